"""Choose: a preference and limits, and the model that follows from them."""

import streamlit as st

from paretoscope.app.figures.front import Scene, front_in_3d
from paretoscope.app.widgets.chart import chart
from paretoscope.app.widgets.limits import limit_fields
from paretoscope.app.widgets.models import card, model_table, selected_model
from paretoscope.app.widgets.navigation import remember
from paretoscope.app.widgets.runs import chosen_run, needs_models
from paretoscope.app.widgets.text import friendly_errors, plain
from paretoscope.engine.results.choosing import PREFERENCES, pick
from paretoscope.engine.search.objectives import OBJECTIVES

run = chosen_run("Choose a model")
st.title("Choose a model")
needs_models(run)

left, right = st.columns([5, 2], gap="medium")
with left:
    prefer = st.segmented_control(
        "What matters most?",
        PREFERENCES,
        default="balanced",
        required=True,
        format_func=PREFERENCES.__getitem__,
        key="prefer",
        persist_state="session",
    )
with right:
    answer = st.container()
    with st.expander("Hard limits"):
        limits = limit_fields(run.models[0].objectives, f"limit_{run.id}")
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

picked = None
with left.container(), friendly_errors():
    picked = pick(run, prefer, limits, weights)
    st.success(plain(picked.reason))
    if (own := run.own_pick) and own is not picked.model:
        st.caption(plain(f"The method's own pick is model {own.id}, with {own.score}."))
    # A new pick becomes the selection. A click on the chart may then select another.
    if st.session_state.get("last_pick") != picked.model.id:
        st.session_state["last_pick"] = picked.model.id
        remember("model", picked.model.id)

best, front = (picked.model, picked.front) if picked else (None, [])
selected = selected_model(run)
other = None if selected is best else selected
with answer:
    if best:
        card(best, "Your pick")
    if other:
        card(other, "Selected")
with left:
    scene = Scene(
        run.settings.objectives, run.models, run.models, front, other, best, baselines=run.baselines
    )
    chart(front_in_3d(scene, 440), f"choice_{run.id}")
    if front:
        model_table(front)
