"""Inspect: what one model does."""

import streamlit as st

from paretoscope.app.widgets import inspection
from paretoscope.app.widgets.models import longer_form, selected_model
from paretoscope.app.widgets.navigation import remember
from paretoscope.app.widgets.runs import chosen_run, needs_models
from paretoscope.engine.search.objectives import in_words

run = chosen_run("Inspect a model")
st.title("Inspect a model")
needs_models(run)

model = selected_model(run) or run.own_pick or run.front[0]
beside = (each.model for each in (*run.given_networks, *run.baselines))
offered = {each.id: each for each in (*run.front, run.own_pick, *beside, model) if each}
remember("model", model.id)
st.session_state["model_box"] = model.id
row = st.container(horizontal=True, vertical_alignment="bottom")
row.selectbox(
    "Model",
    offered,
    format_func=lambda key: (
        f"Model {key}: {offered[key].score} on validation, "
        f"{in_words('flops', offered[key].flops)} ({offered[key].summary})"
    ),
    key="model_box",
    on_change=lambda: remember("model", st.session_state["model_box"]),
)
with row:
    longer_form(model)

classifies = run.info.task == "classify"
views = {
    "Answers": inspection.answers if classifies else inspection.overlays,
    "Confusion matrix": inspection.confusion,
    "Feature maps": inspection.feature_maps,
}
if model.design["family"] == "channel-groups" and model.settings.beside is None:
    views["Beside hand-set"] = inspection.beside_hand_set
if model.design["family"] == "single-path":
    views["Cell"] = inspection.cell
views |= {"Learning curves": inspection.curves, "Test score": inspection.test_score}
for tab, view in zip(
    st.tabs(list(views), key="view", on_change="rerun"), views.values(), strict=True
):
    if tab.open:
        with tab:
            view(inspection.inspector_of(model.id))
st.caption(f"To run it on new images: `paretoscope predict {model.id} FOLDER --out RESULTS`")
