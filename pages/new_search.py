"""New search: the images, a few settings, and the button."""

import streamlit as st

from paretoscope.app.widgets.data_preview import preview
from paretoscope.app.widgets.methods import method_gallery
from paretoscope.app.widgets.search_form import data_field, device_note, start_search
from paretoscope.app.widgets.settings_form import settings_fields
from paretoscope.app.widgets.text import plain
from paretoscope.engine.errors import UserError

st.title("New search")
left, right = st.columns([5, 2], gap="large")
with left:
    data = data_field()
if data is None:
    right.info("Choose the images first. The settings' defaults are enough after that.")
else:
    with right:
        top = st.container()
        try:
            settings = settings_fields(data.info)
        except UserError as error:
            top.error(plain(str(error)))
        else:
            with top:
                if st.button("Start the search", type="primary", width="stretch"):
                    start_search(data.info.id, settings)
    with left:
        preview(data)
method_gallery()
with right:
    device_note()
