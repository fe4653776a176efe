"""Data: bring images, see how they were read, put that right, and store them."""

import streamlit as st

from paretoscope.app.widgets.data_editing import controls, questions
from paretoscope.app.widgets.data_preview import preview
from paretoscope.app.widgets.data_shelf import saving, shelf
from paretoscope.app.widgets.data_source import read, source_field, way_back

st.title("Data")
draft = source_field()
if draft is None:
    shelf()
    st.stop()
with (buttons := st.container(horizontal=True, vertical_alignment="bottom")):
    way_back(draft)
if data := read(draft):
    with buttons:
        saving(data.info)
    preview(data)
    questions(data.info, draft)
    controls(data, draft)
