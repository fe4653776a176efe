"""New search: the images, a few settings, and the button."""

import streamlit as st

from paretoscope.app.widgets.data_preview import preview
from paretoscope.app.widgets.search_form import (
    data_field,
    device_note,
    settings_fields,
    start_search,
)

st.title("New search")
left, right = st.columns([5, 2], gap="large")
with left:
    data = data_field()
if data is None:
    right.info("Choose the images first. The settings' defaults are enough after that.")
    st.stop()
with right:
    button = st.container()
    settings = settings_fields(data.info)
    with button:
        if st.button("Start the search", type="primary", width="stretch"):
            start_search(data.info.id, settings)
with left:
    preview(data)
with right:
    device_note()
