"""Predict: a model's answers for new images."""

import streamlit as st

from paretoscope.app.widgets.model_actions import rule_in_words
from paretoscope.app.widgets.models import model_box, model_page
from paretoscope.app.widgets.new_images import prediction_form, predictions

run, model = model_page("Run a model on new images")
model_box(run, model)
with st.container():
    rule_in_words(model)
with st.container():
    prediction_form(model)
predictions(model)
