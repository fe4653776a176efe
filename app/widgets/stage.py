"""The replay over the whole window."""

from collections.abc import Sequence

import streamlit as st

from paretoscope.app.figures.replay import replay
from paretoscope.app.widgets.models import selected_model
from paretoscope.app.widgets.navigation import go, remember
from paretoscope.app.widgets.runs import long_title
from paretoscope.assets import text_of
from paretoscope.engine.results.reading import RunView

_component = st.components.v2.component(
    "paretoscope_stage",
    js=text_of("plots.js", "replay.js", "present.js"),
    css=text_of("replay.css"),
    isolate_styles=False,
)


def stage(run: RunView, others: Sequence[RunView]) -> None:
    """For a run that has a model."""
    data = {
        "title": f"{run.info.name}, {run.settings.title}" + " (searching)" * run.active,
        "runs": [(each.id, long_title(each)) for each in others],
        "replay": replay(run, selected_model(run)),
    }
    events = {f"on_{name}_change": lambda: None for name in ("model", "run", "leave")}
    told = _component(key="stage", data=data, **events)  # type: ignore[arg-type]
    if isinstance(told.model, int):
        remember("model", told.model)
    if isinstance(told.run, int):
        remember("run", told.run)
        st.rerun()
    if told.leave:
        go("monitor")
