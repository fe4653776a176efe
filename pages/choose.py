"""Choose: a preference, limits and a wish, and the model that follows from them."""

import streamlit as st

from paretoscope.app.figures.front import Scene, front_in_3d
from paretoscope.app.widgets import weighing
from paretoscope.app.widgets.chart import chart
from paretoscope.app.widgets.limits import limit_fields
from paretoscope.app.widgets.model_actions import wish_fields
from paretoscope.app.widgets.models import PENDING, card, selected_model
from paretoscope.app.widgets.navigation import remember
from paretoscope.app.widgets.runs import chosen_run, needs_models
from paretoscope.app.widgets.text import plain, progress_bar
from paretoscope.engine.errors import UserError
from paretoscope.engine.results.choosing import PICKS, NoneFits, pick
from paretoscope.engine.search.objectives import OBJECTIVES, OF_EXPORTS

run = chosen_run("Choose a model")
st.title("Choose a model")
needs_models(run)

left, right = st.columns([5, 2], gap="medium")
with left:
    prefer = st.segmented_control(
        "What matters most?",
        PICKS,
        default="balanced",
        required=True,
        format_func=PICKS.__getitem__,
        key="prefer",
        persist_state="session",
    )
with right:
    answer, wish = st.container(), None
    if run.info.task == "classify":
        with st.expander("Cases that must be found"):
            wish = wish_fields(run.info.classes, f"wish_{run.id}")
    with st.expander("Hard limits"):
        names = dict.fromkeys((*OF_EXPORTS, *run.models[0].objectives))
        limits = limit_fields(names, f"limit_{run.id}")
    with st.expander("Weights, for a balanced pick"):
        weights = {
            name: st.slider(
                f"Weight of {OBJECTIVES[name].title.lower()}",
                max_value=10,
                value=1,
                key=f"weight_{name}",
                disabled=prefer != "balanced",
                persist_state="session",
            )
            for name in run.settings.objectives
        }

picked = nearest = None
with left.container(), progress_bar() as progress:
    try:
        picked = pick(run, prefer, limits, weights, wish, progress)
    except UserError as error:
        st.error(plain(str(error)))
        nearest = error.nearest if isinstance(error, NoneFits) else None
    st.session_state[PENDING] = picked
    if picked:
        st.success(plain(picked.reason))
        for warning in picked.warnings:
            st.warning(plain(warning))
        if picked.met:
            st.caption(
                "The model gets this threshold when you go on to Inspect, Predict or Export."
            )
        if (own := run.own_pick) and own != picked.model:
            st.caption(plain(f"The method's own pick is model {own.id}, with {own.score}."))
        # A new pick becomes the selection. A click on the chart may then select another.
        if st.session_state.get("last_pick") != (picked.model.id, wish):
            st.session_state["last_pick"] = (picked.model.id, wish)
            remember("model", picked.model.id)

best, front = (picked.model, picked.front) if picked else (None, [])
selected = selected_model(run)
other = None if selected in (best, nearest) else selected
with answer:
    if picked:
        card(picked.model, "Your pick", picked.met)
    for model, heading in ((nearest, "The nearest"), (other, "Selected")):
        if model:
            card(model, heading)
with left:
    tabs = st.tabs(["The front", "Side by side", "Genes"], key="weighing", on_change="rerun")
    with tabs[0]:
        if tabs[0].open:
            scene = Scene.of(run, front=front, selected=other or nearest, pick=best)
            chart(front_in_3d(scene, 440), f"choice_{run.id}")
            if picked:
                weighing.how_sure(picked, wish)
    if tabs[1].open:
        with tabs[1]:
            weighing.side_by_side(run, [model for model in (best, other) if model and model.usable])
    if tabs[2].open:
        with tabs[2]:
            weighing.genes(run)
