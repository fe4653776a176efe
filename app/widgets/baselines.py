"""Training baselines for a run, and listing them."""

from collections.abc import Sequence

import streamlit as st

from paretoscope.app.widgets.models import model_table
from paretoscope.app.widgets.navigation import go
from paretoscope.app.widgets.runs import badge
from paretoscope.app.widgets.text import friendly_errors, plain
from paretoscope.engine.results.reading import RunView
from paretoscope.engine.search import derived
from paretoscope.engine.search.methods.baselines import BASELINES, fitting, of_method
from paretoscope.engine.search.objectives import time_in_words

_expected_seconds = st.cache_data(max_entries=16, show_spinner=False)(derived.expected_seconds)


def train_button(label: str, run: RunView, names: Sequence[str]) -> None:
    if names and run.settings.budget == "paper":
        with friendly_errors():
            st.caption(
                f"At the paper's budget: about {time_in_words(_expected_seconds(run.id, names))}."
            )
    if st.button(label, type="primary", disabled=not names):
        with friendly_errors():
            derived.train_baselines(run.id, names)
            st.rerun()


def baseline_form(run: RunView) -> None:
    """For a run that is itself a baseline, the way back."""
    if (beside := run.settings.beside) is not None:
        if st.button(f"Beside run {beside}", icon=":material/compare_arrows:"):
            go("monitor", run=beside)
        return
    if not run.models:
        return
    with st.popover("Baselines", icon=":material/compare_arrows:"):
        st.write("Train what the papers compare with, and see it beside this run's front.")
        begun = {name for each in run.baseline_runs for name in each.settings.baselines}
        names = st.multiselect(
            "Baselines to train",
            fitting(run.info.task),
            [name for name in of_method(run.settings.pair.space) if name not in begun],
            format_func=lambda name: BASELINES[name].title,
        )
        train_button("Train them", run, names)


def baseline_list(run: RunView) -> None:
    if not run.baseline_runs:
        return
    st.subheader("Baselines", anchor=False)
    for each in run.baseline_runs:
        if each.row.status != "finished" or (each.failures and not each.settings.strategy):
            with st.container(horizontal=True, vertical_alignment="center"):
                lost = f", {len(each.failures)} failed" if each.failures else ""
                st.markdown(
                    f"{plain(each.settings.title)} {badge(each)} {each.row.progress:.0%}{lost}"
                )
                if st.button("Watch", key=f"watch_{each.id}", type="tertiary"):
                    go("monitor", run=each.id)
    if run.baselines:
        model_table([each.model for each in run.baselines], [each.title for each in run.baselines])
