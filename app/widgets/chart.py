"""A Plotly chart that keeps its camera as points arrive, and reports clicks in 3D.

`st.plotly_chart` does neither.
"""

import streamlit as st

from paretoscope.app.figures.style import Figure
from paretoscope.app.widgets.navigation import ASSETS, remember

_component = st.components.v2.component(
    "paretoscope_chart", js=(ASSETS / "chart.js").read_text(encoding="utf-8"), isolate_styles=False
)


def chart(figure: Figure, key: str) -> None:
    """A click on a point with `customdata` selects the model of that id."""

    def select() -> None:
        if isinstance(model := st.session_state[key].get("model"), int):
            remember("model", model)

    data = {"key": key, "figure": figure}
    _component(key=key, data=data, height=figure["layout"]["height"], on_model_change=select)
