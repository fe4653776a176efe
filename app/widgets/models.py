"""Showing models, and which one is selected."""

from collections.abc import Sequence

import streamlit as st

from paretoscope.app.widgets.limits import minutes_field
from paretoscope.app.widgets.navigation import go, recall
from paretoscope.app.widgets.text import friendly_errors, table
from paretoscope.engine.results.model import Model
from paretoscope.engine.results.reading import RunView
from paretoscope.engine.search import runs
from paretoscope.engine.search.objectives import METRICS, OBJECTIVES, in_words


def selected_model(run: RunView) -> Model | None:
    chosen = recall("model")
    models = (*run.models, *(each.model for each in run.baselines))
    return next((model for model in models if model.id == chosen), None)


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
        # Keyed by the model, so that a click on a card that is being redrawn is not lost.
        if st.button("See what it does", key=f"inspect_{model.id}", width="stretch"):
            go("inspect_model", model=model.id)


def model_table(models: Sequence[Model], titles: Sequence[str] = ()) -> None:
    names = [name for name in models[0].objectives if name != "error"]
    metric = METRICS[str(models[0].settings.metric)]
    header = ("Model", f"Validation {metric}", *(OBJECTIVES[n].title for n in names), "Design")
    rows = [
        (
            f"{model.id}: {titles[place]}" if titles else str(model.id),
            f"{1 - model.objectives['error']:.1%}",
            *(in_words(name, model.objectives[name]) for name in names),
            model.summary,
        )
        for place, model in enumerate(models)
    ]
    table(header, rows)


def longer_form(model: Model) -> None:
    with st.popover("Train longer", icon=":material/more_time:"):
        st.write("A copy goes on training, in a run of its own. This model stays as it is.")
        minutes = minutes_field()
        if st.button("Train it", type="primary"):
            with friendly_errors():
                go("monitor", run=runs.train_longer(model.id, minutes=minutes))
