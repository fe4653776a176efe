"""Monitor: a run's front as it grows, and the run's controls."""

import streamlit as st

from paretoscope.app import warming
from paretoscope.app.widgets.baselines import baseline_form, baseline_list
from paretoscope.app.widgets.chart import prepare_charts
from paretoscope.app.widgets.live_front import failures, fitted_models, live_front
from paretoscope.app.widgets.method_progress import method_progress
from paretoscope.app.widgets.navigation import go
from paretoscope.app.widgets.runs import badge, chosen_run, controls, follow, progress, title_of
from paretoscope.app.widgets.text import plain
from paretoscope.engine.results.reading import RunView


def monitor(run: RunView) -> None:
    # What comes and goes stays inside containers: a chart that changed place would flicker.
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(f"{plain(title_of(run))} {badge(run)}", anchor=False, width="stretch")
        with st.container(horizontal=True, width="content"):
            controls(run)
            baseline_form(run)
        if run.models and st.button(
            "Choose a model", key="choose", type="secondary" if run.active else "primary"
        ):
            go("choose")
    with st.container(gap="xsmall"):
        progress(run)
    with st.container():
        if run.models:
            (fitted_models if run.settings.folds else live_front)(run)
        waiting = st.empty()
    with st.container():
        baseline_list(run)
    if not method_progress(run) and run.active and not run.models:
        waiting.info("The first results appear here a few seconds after training begins.")
    failures(run)
    prepare_charts()
    if run.models and not (run.changing or run.resumable):
        warming.ahead(warming.networks)  # for Choose, which comes next


follow(chosen_run("Monitor"), monitor)
