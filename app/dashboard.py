"""The script that Streamlit runs for every page: the frame and the navigation."""

import streamlit as st

from paretoscope.app import warming
from paretoscope.app.widgets.navigation import PAGES, page, recall, remember
from paretoscope.app.widgets.text import friendly_errors
from paretoscope.assets import FOLDER

st.set_page_config(page_icon=str(FOLDER / "icon.svg"), layout="wide", initial_sidebar_state=230)
st.logo(str(FOLDER / "icon.svg"), size="large")
for name in ("run", "model"):  # the address loses them at a change of page
    if (chosen := recall(name)) is not None:
        remember(name, chosen)
warming.ahead(warming.first_page).result()  # two threads must not import one library at once
with friendly_errors():
    st.navigation([page(name) for name in PAGES]).run()
