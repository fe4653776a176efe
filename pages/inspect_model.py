"""Inspect: what one model does."""

import streamlit as st

from paretoscope.app.widgets import inspection
from paretoscope.app.widgets.models import selected_model
from paretoscope.app.widgets.navigation import remember
from paretoscope.app.widgets.runs import chosen_run, needs_models
from paretoscope.engine.search.objectives import in_words

run = chosen_run("Inspect a model")
st.title("Inspect a model")
needs_models(run)

model = selected_model(run) or run.front[0]
offered = {each.id: each for each in (*run.front, model)}
remember("model", model.id)
st.session_state["model_box"] = model.id
st.selectbox(
    "Model",
    offered,
    format_func=lambda key: (
        f"Model {key}: {offered[key].score} on validation, "
        f"{in_words('flops', offered[key].flops)} ({offered[key].summary})"
    ),
    key="model_box",
    on_change=lambda: remember("model", st.session_state["model_box"]),
)

classifies = run.info.task == "classify"
views = {
    "Answers": inspection.answers if classifies else inspection.overlays,
    "Confusion matrix": inspection.confusion,
    "Feature maps": inspection.feature_maps,
    "Test score": inspection.test_score,
}
for tab, view in zip(
    st.tabs(list(views), key="view", on_change="rerun"), views.values(), strict=True
):
    if tab.open:
        with tab:
            view(inspection.inspector_of(model.id))
st.caption(f"To run it on new images: `paretoscope predict {model.id} FOLDER --out RESULTS`")
