"""The script that Streamlit runs for every page: the frame and the navigation."""

import streamlit as st

from paretoscope.app.widgets.navigation import ASSETS, PAGES, page, recall, remember
from paretoscope.app.widgets.text import friendly_errors

st.set_page_config(page_icon=str(ASSETS / "icon.svg"), layout="wide", initial_sidebar_state=210)
st.logo(str(ASSETS / "icon.svg"), size="large")
for name in ("run", "model"):  # the address loses them at a change of page
    if (chosen := recall(name)) is not None:
        remember(name, chosen)
with friendly_errors():
    st.navigation([page(name) for name in PAGES]).run()
