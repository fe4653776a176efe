"""A Plotly chart that keeps its camera as points arrive, reports clicks in 3D, and saves for print.

`st.plotly_chart` does none of that.
"""

import streamlit as st

from paretoscope.app.figures.style import Figure
from paretoscope.app.widgets.navigation import remember
from paretoscope.assets import text_of

_component = st.components.v2.component(
    "paretoscope_chart", js=text_of("plots.js", "chart.js"), isolate_styles=False
)


def chart(figure: Figure, key: str) -> None:
    """A click on a point with `customdata` selects the model of that id. The key names the file
    that the chart is saved as."""

    def select() -> None:
        if isinstance(model := st.session_state[key].get("model"), int):
            remember("model", model)

    data = {"key": key, "figure": figure}
    _component(key=key, data=data, height=figure["layout"]["height"], on_model_change=select)


def prepare_charts() -> None:
    """Have the browser load Plotly while the user waits or reads."""
    _component(key="prepare_charts", data={}, height=1)
