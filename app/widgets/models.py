"""Showing models, and which one is selected."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import streamlit as st

from paretoscope.app.widgets.navigation import go, recall, remember
from paretoscope.app.widgets.runs import chosen_run, needs_models
from paretoscope.app.widgets.text import plain, table
from paretoscope.engine.results.model import DROPPED, Model
from paretoscope.engine.results.reading import RunView, kept_models
from paretoscope.engine.search.objectives import FIGURES, METRICS

if TYPE_CHECKING:
    from paretoscope.engine.results.scores.wishes import Met

PENDING = "pending_pick"
"""In the session: the last `Pick`, until the user goes on with its model."""


def selected_model(run: RunView) -> Model | None:
    chosen = recall("model")
    models = (*run.models, *(each.model for each in run.baselines))
    return next((model for model in models if model.id == chosen), None)


def model_page(title: str) -> tuple[RunView, Model]:
    """Begin a page that is about one model."""
    run = chosen_run(title)
    st.title(title)
    needs_models(run)
    if (model := selected_model(run)) and not model.usable:
        st.toast(f"Model {model.id} {DROPPED}")
        model = None
    model = model or run.last_chosen or run.own_pick or run.front[0]
    if (picked := st.session_state.get(PENDING)) and picked.model == model:
        st.session_state.pop(PENDING).adopt()
    remember("model", model.id)
    return run, model


def model_box(run: RunView, model: Model) -> None:
    offered = {each.id: each for each in (*run.notable, model)}
    st.session_state["model_box"] = model.id
    st.selectbox(
        "Model",
        offered,
        format_func=lambda key: (
            f"{offered[key].title}: {offered[key].score} on {offered[key].basis}, "
            f"{offered[key].figure('flops')} ({offered[key].summary})"
        ),
        key="model_box",
        on_change=lambda: remember("model", st.session_state["model_box"]),
    )


def _score_title(model: Model) -> str:
    return f"{model.basis.capitalize()} {METRICS[str(model.settings.metric)]}"


def card(model: Model, heading: str, met: "Met | None" = None) -> None:
    """A model's figures, and the way on to Inspect. Those of a wish take the score's place."""
    error, metric = model.objectives["error"], str(model.settings.metric)
    with st.container(border=True):
        st.markdown(f"**{heading}: m{plain(model.title[1:])}**")
        flatters = (
            "The search chose by these images, so this can flatter. Inspect has a test score."
        )
        if met:
            for name, words in (("sensitivity", "Cases found"), ("specificity", "Others cleared")):
                st.metric(f"{words} ({name})", f"{met.answers.scores[name]:.1%}", help=flatters)
        else:
            st.metric(_score_title(model), f"{1 - error:.1%}", help=flatters)
        lines = [f"Wrong on about {100 * error:.0f} in 100"] * (metric == "accuracy" and not met)
        lines += [
            f"{FIGURES[n].title}: {model.figure(n)}" for n in model.objectives if n != "error"
        ]
        st.markdown("  \n".join(lines))
        st.caption(model.summary)
        if not model.usable:
            st.caption(f"It {DROPPED}")
        # Keyed by the model, so that a click on a card that is being redrawn is not lost.
        elif st.button("See what it does", key=f"inspect_{model.id}", width="stretch"):
            go("inspect_model", model=model.id)


def _unbroken(figure: str) -> str:
    """So that the design's column is the one that wraps."""
    return figure.replace(" ", "\N{NO-BREAK SPACE}").replace("\N{NO-BREAK SPACE}(", " (")


def model_table(
    models: Sequence[Model],
    titles: Sequence[str] = (),
    more: Mapping[str, Sequence[str]] | None = None,
) -> None:
    """`more` holds further columns, by title. They follow the score."""
    names = [n for n in models[0].objectives if n != "error"]
    names = [n for n in names if all(n in model.objectives for model in models)]
    more, titles = more or {}, titles or [model.name for model in models]
    header = (
        "Model",
        _score_title(models[0]),
        *more,
        *(FIGURES[n].title + " (parameters)" * (n == "params") for n in names),
        "Design",
    )
    rows = [
        (
            f"{model.id}: {titles[place]}" if titles[place] else str(model.id),
            f"{1 - model.objectives['error']:.1%}",
            *(_unbroken(column[place]) for column in more.values()),
            *(_unbroken(model.figure(name, brief=name == "params")) for name in names),
            model.summary,
        )
        for place, model in enumerate(models)
    ]
    table(header, rows)


def kept_list() -> None:
    if models := kept_models():
        st.header("Models that you keep")
    for model in models:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            facts = f"{model.info.name} · {model.score} on {model.basis} · {model.costs}"
            st.markdown(f"**{plain(model.title)}**  \n:small[{plain(facts)}]", width="stretch")
            for page, label in (("inspect_model", "Inspect"), ("predict", "Predict")):
                if st.button(label, key=f"kept_{page}_{model.id}"):
                    go(page, run=model.run_id, model=model.id)
