"""Home: what this is, a sample search, and the runs so far."""

import time

import streamlit as st

from paretoscope.app import warming
from paretoscope.app.widgets.chart import prepare_charts
from paretoscope.app.widgets.methods import method_gallery
from paretoscope.app.widgets.models import kept_list
from paretoscope.app.widgets.navigation import go
from paretoscope.app.widgets.runs import badge, confirm_deletion, title_of
from paretoscope.app.widgets.search_form import start_search
from paretoscope.app.widgets.text import plain
from paretoscope.engine.home import home, size_of
from paretoscope.engine.results.reading import read_runs
from paretoscope.engine.search.objectives import in_words
from paretoscope.engine.search.settings import Settings

st.title("Paretoscope")
st.markdown(
    "Give it labelled images. It trains many small neural networks on them and shows the best "
    "trade-offs between **how good** a network is and **what it costs** to run. You pick one and "
    "see what it does. Your images stay on this computer."
)
with st.container(horizontal=True):
    sample = st.button("Try a one-minute sample search", type="primary", icon=":material/bolt:")
    if st.button("Search on my own images"):
        go("data")
if sample:
    with st.spinner("Drawing the sample"):
        warming.ahead(warming.sample).exception()  # a fault shows again, in the next line
    start_search(warming.SAMPLE, Settings(minutes=1))

kept_list()

st.header("Your runs")
runs = read_runs()
if not runs:
    st.caption(
        "None yet. The sample tells five kinds of synthetic cells apart, and needs no setup."
    )
for run in runs:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(run.row.created))
        best = f" · best {run.best}" if run.best else ""
        st.markdown(
            f"**{plain(title_of(run))}** {badge(run)}  \n"
            f":small[{plain(when)} · {plain(run.settings.title)} · {len(run.models)} models{best}"
            f" · {in_words('bytes', run.disk)}]",
            width="stretch",
        )
        if st.button("Open", key=f"open_{run.id}"):
            go("monitor", run=run.id)
        if st.button("Delete", key=f"delete_{run.id}", type="tertiary"):
            confirm_deletion(run)
method_gallery()
st.caption(plain(f"With its data sets, {home()} takes {in_words('bytes', size_of(home()))}."))
st.caption("Paretoscope is a research tool, not a medical device.")
prepare_charts()
if not any(run.active for run in runs):
    warming.ahead(warming.networks if runs else warming.sample)
