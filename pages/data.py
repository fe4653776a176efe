"""Data: bring images, see how they were read, put that right, and store them."""

import streamlit as st

from paretoscope.app.widgets.data_editing import controls, questions
from paretoscope.app.widgets.data_preview import preview
from paretoscope.app.widgets.data_shelf import shelf
from paretoscope.app.widgets.data_source import read, source_field
from paretoscope.app.widgets.navigation import go
from paretoscope.engine.data import catalog

st.title("Data")
draft = source_field()
if draft is None:
    shelf()
elif data := read(draft):
    preview(data)
    questions(data.info, draft)
    controls(data, draft)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name", data.info.name, width=300, key=f"name {data.info.id}")
        search = st.button("Save and search on it", type="primary")
        if st.button("Save") or search:
            st.session_state["data_id"] = catalog.keep(data.info.id, name.strip() or None).id
            del st.session_state["data_draft"]
            go("new_search" if search else "data")
