"""Inspect: what one model does."""

import streamlit as st

from paretoscope.app.widgets import inspection, model_actions, scoring
from paretoscope.app.widgets.models import model_box, model_page
from paretoscope.app.widgets.navigation import page
from paretoscope.engine.results.inspecting import Inspector

run, model = model_page("Inspect a model")
with st.container(horizontal=True, vertical_alignment="bottom"):
    model_box(run, model)
    model_actions.keep_form(model)
    model_actions.longer_form(model)
    model_actions.folds_form(model)
with st.container():
    model_actions.rule_in_words(model)

views = {"Answers": inspection.overlays, "Scores": scoring.held_out_scores}
if run.info.task == "classify":
    views |= {
        "Answers": inspection.answers,
        "Mistakes": inspection.mistakes,
        "Threshold": scoring.threshold,
        "Where it looks": inspection.evidence,
    }
views |= {"Feature maps": inspection.feature_maps, "Layers": inspection.layers}
if model.design["family"] == "channel-groups" and model.settings.beside is None:
    views["Beside hand-set"] = inspection.beside_hand_set
if model.design["family"] == "single-path":
    views["Cell"] = inspection.cell
views |= {
    "Learning curves": inspection.curves,
    "Test score": scoring.test_score,
    "Other images": scoring.other_images,
}
for tab, view in zip(
    st.tabs(list(views), key="view", on_change="rerun"), views.values(), strict=True
):
    if tab.open:
        with tab:
            view(Inspector(model))
with st.container(horizontal=True):
    st.page_link(page("predict"), label="Run it on new images")
    st.page_link(page("export"), label="Take it away")
