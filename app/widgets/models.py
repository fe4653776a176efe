"""Showing models, and which one is selected."""

from collections.abc import Sequence

import streamlit as st

from paretoscope.app.widgets.navigation import go, recall
from paretoscope.app.widgets.text import table
from paretoscope.engine.results.model import Model
from paretoscope.engine.results.reading import RunView
from paretoscope.engine.search.objectives import METRICS, OBJECTIVES, in_words


def selected_model(run: RunView) -> Model | None:
    chosen = recall("model")
    return next((model for model in run.models if model.id == chosen), None)


def card(model: Model, heading: str) -> None:
    """A model's figures, and the way on to Inspect."""
    error, metric = model.objectives["error"], str(model.settings.metric)
    with st.container(border=True):
        st.markdown(f"**{heading}: model {model.id}**")
        st.metric(
            f"Validation {METRICS[metric]}",
            f"{1 - error:.1%}",
            help="The search chose by these images, so this can flatter. Inspect has a test score.",
        )
        lines = [f"Wrong on about {100 * error:.0f} in 100"] if metric == "accuracy" else []
        lines += [
            f"{OBJECTIVES[name].title}: {in_words(name, value)}"
            for name, value in model.objectives.items()
            if name != "error"
        ]
        st.markdown("  \n".join(lines))
        st.caption(model.summary)
        if st.button("See what it does", key=f"inspect_{heading}", width="stretch"):
            go("inspect_model", model=model.id)


def model_table(models: Sequence[Model]) -> None:
    names = [name for name in models[0].objectives if name != "error"]
    metric = METRICS[str(models[0].settings.metric)]
    header = ("Model", f"Validation {metric}", *(OBJECTIVES[n].title for n in names), "Design")
    rows = [
        (
            str(model.id),
            f"{1 - model.objectives['error']:.1%}",
            *(in_words(name, model.objectives[name]) for name in names),
            model.summary,
        )
        for model in models
    ]
    table(header, rows)
