"""The part of Monitor that shows a run's models."""

import streamlit as st

from paretoscope.app.figures.front import Scene, front_in_2d, front_in_3d, hypervolume
from paretoscope.app.widgets.chart import chart
from paretoscope.app.widgets.models import card, model_table, selected_model
from paretoscope.app.widgets.navigation import page
from paretoscope.app.widgets.text import plain
from paretoscope.engine.results.fronts import front_of, hypervolume_curve
from paretoscope.engine.results.reading import RunView


def _generation_slider(run: RunView) -> int:
    """At its right end it follows the search; anywhere else it stays where it was put."""
    key, held, last = f"generation_{run.id}", f"held_{run.id}", run.last_generation

    def hold() -> None:
        st.session_state[held] = st.session_state[key] if st.session_state[key] < last else None

    first = min(model.generation for model in run.charted)
    if first == last:
        return last
    st.session_state[key] = last if st.session_state.get(held) is None else st.session_state[held]
    return st.slider(
        "Show up to generation",
        first,
        last,
        key=key,
        on_change=hold,
        help="Go back to replay the search."
        + ("" if run.settings.published else " Generation 0 is a short warm-up."),
    )


def live_front(run: RunView) -> None:
    left, right = st.columns([3, 1])
    with right:
        place = st.container()
        generation = _generation_slider(run)
    shown = [model for model in run.charted if model.generation <= generation]
    front, selected = front_of(shown, run.settings), selected_model(run)
    own = own if (own := run.own_pick) and own.generation <= generation else None
    marks = {"selected": selected, "pick": own, "pick_title": "The method's pick"}
    scene = Scene.of(run, shown=shown, front=front, **marks)
    with left:
        chart(front_in_3d(scene), f"front_{run.id}")
    with place:
        heading = "Selected" if selected else scene.pick_title if own else "Most accurate"
        card(selected or own or front[0], heading)
        st.caption("Drag to turn the chart, click a point to select it. Blue ones are unbeaten.")
        if len(run.charted) < len(run.models):
            st.caption(f"Of {len(run.models):,} models, only some of the beaten ones are drawn.")

    others = run.settings.objectives[1:]
    *views, last = st.columns(len(others) + 1)
    for name, column in zip(others, views, strict=True):
        with column:
            chart(front_in_2d(scene, name), f"flat_{run.id}_{name}")
    with last:
        chart(hypervolume(hypervolume_curve(run.charted, run.settings)), f"volume_{run.id}")
    table = st.expander("The front as a table", key="front_table", on_change="rerun")
    if table.open:
        with table:
            model_table(front)
            st.page_link(page("export"), label="Download it on Export")


def fitted_models(run: RunView) -> None:
    """What a cross-validation ends in."""
    st.caption(
        f"The score is from {run.validation_images:,} images, each answered by a network of this "
        "design that never saw its patient or specimen. A final fit has no test score."
    )
    for column, model in zip(st.columns(3), run.models, strict=False):
        with column:
            card(model, "With the test images" if model.final else "Without the test images")


def failures(run: RunView) -> None:
    if failed := run.failures:
        with st.expander(f"Designs that could not be trained: {len(failed)}"):
            for trial in failed[-20:]:
                st.markdown(plain(f"{trial.summary}. {trial.failure}"))
