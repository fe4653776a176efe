"""Present: a search replayed for an audience."""

import streamlit as st

from paretoscope.app.widgets.chart import prepare_charts
from paretoscope.app.widgets.runs import chosen_run, follow, needs_models, progress
from paretoscope.app.widgets.stage import stage
from paretoscope.engine.results.reading import RunView, read_runs


def present(run: RunView) -> None:
    if run.models:
        stage(run, read_runs())
        return
    st.title("Present")
    if not run.active:
        needs_models(run)
    progress(run)
    st.info("The first models appear here a few seconds after training begins.")
    prepare_charts()


follow(chosen_run("Present"), present)
