"""Choosing a run, and showing and steering its progress."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from paretoscope.app.widgets.limits import minutes_field
from paretoscope.app.widgets.navigation import go, recall, remember
from paretoscope.app.widgets.text import friendly_errors, plain
from paretoscope.engine.errors import UserError
from paretoscope.engine.results.reading import RunView, read_run, read_runs
from paretoscope.engine.search import runs
from paretoscope.engine.search.planning.reopening import why_not

_COLOURS = {"running": "blue", "finished": "green", "failed": "red", "stopped": "gray"}
_FLIPS = {
    "none": "Trains on upright images only",
    "mirror": "Also trains on mirrored images",
    "all": "Also trains on flipped and turned images",
}
_NOTES = {
    "paused": "Paused. The rest of the budget is kept.",
    "interrupted": "The search was cut off. Resume to carry on where it was.",
}


def title_of(run: RunView) -> str:
    return f"Run {run.id}: {run.info.name}"


def long_title(run: RunView) -> str:
    return f"{run.id}: {run.info.name}, {run.settings.title}"


def badge(run: RunView) -> str:
    """The status, as Markdown."""
    return f":{_COLOURS.get(run.row.status, 'orange')}-badge[{run.row.status}]"


def chosen_run(title: str) -> RunView:
    """The run that the page is about. With no run at all, the page says so and ends."""
    known = {run.id: run for run in read_runs()}
    if not known:
        st.title(title)
        st.info("There is no search yet. Start one, and its models will appear here.")
        if st.button("Start a search", type="primary"):
            go("new_search")
        st.stop()
    wanted = recall("run")
    st.session_state["run_box"] = wanted if wanted in known else next(iter(known))
    chosen = st.sidebar.selectbox(
        "Run",
        known,
        format_func=lambda run_id: long_title(known[run_id]),
        key="run_box",
        on_change=lambda: remember("run", st.session_state["run_box"]),
    )
    remember("run", chosen)
    return known[chosen]


def _waits(run: RunView) -> bool:
    return run.row.status == "queued" and not run.row.request and bool(runs.in_the_way(run.id))


def _pace(run: RunView) -> float | None:
    """Seconds between two looks at a run. Each redraw takes time from the search."""
    if _waits(run):
        return 5
    if run.row.request or (run.active and not run.models):
        return 0.5
    if run.active and run.row.elapsed < 12:  # models come fastest at first
        return 2
    return 5 if run.changing or run.resumable else None


def follow(opened: RunView, draw: Callable[[RunView], None]) -> None:
    """Draw a run, and again for as long as it may change."""
    pace = _pace(opened)

    @st.fragment(run_every=pace)
    def watch() -> None:
        try:
            run = read_run(opened.id)
        except UserError:  # deleted from elsewhere
            st.rerun()
        if _pace(run) != pace:
            st.rerun()
        draw(run)

    watch()


def needs_models(run: RunView) -> None:
    """End the page unless the run has a model."""
    if not run.models:
        st.info(f"This run is {run.row.status}, and has no model{' yet' * run.active}.")
        if st.button("Watch the search" if run.active else "Open it on Monitor", type="primary"):
            go("monitor")
        st.stop()


def _steer(action: Callable[[int], None], run_id: int) -> None:
    with friendly_errors():
        action(run_id)


def controls(run: RunView) -> None:
    if run.active and not run.row.request:
        st.button("Pause", icon=":material/pause:", on_click=_steer, args=(runs.pause, run.id))
    if run.resumable:
        again = (runs.resume, run.id)
        st.button("Resume", icon=":material/play_arrow:", on_click=_steer, args=again)
    if _waits(run):
        st.button("Pause the other and start now", on_click=_steer, args=(runs.start_now, run.id))
    if run.row.status == "finished" and not why_not(run.settings, run.row.state or {}):
        with st.popover("More time", icon=":material/more_time:"):
            st.write("The search goes on from where it ended, and keeps its models.")
            more = partial(runs.resume, minutes=minutes_field("more_minutes"))
            st.button("Search on", type="primary", on_click=_steer, args=(more, run.id))
    if run.resumable and run.settings.cluster:
        here = partial(runs.resume, cluster="none", device="auto")
        st.button("Resume on this computer", on_click=_steer, args=(here, run.id))
    if run.active or run.row.status in ("paused", "interrupted"):
        with st.popover("Stop", icon=":material/stop:"):
            st.write("A stopped search keeps its models, and cannot be resumed.")
            st.button("Stop it", type="primary", on_click=_steer, args=(runs.stop, run.id))


def _clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def progress(run: RunView) -> None:
    row = run.row
    doing = _NOTES.get(row.status, f"{row.status.capitalize()} after {_clock(row.elapsed)}.")
    if row.request:
        doing = "Pausing…" if row.request == "paused" else "Stopping…"
    elif run.active:
        unknown = run.seconds_left is None or row.status == "queued"
        left = "" if unknown else f" · about {_clock(run.seconds_left or 0)} left"
        doing = f"{row.activity}{left}"
    st.progress(row.progress, doing)
    facts = (
        run.settings.title,
        f"{len(run.trials)} designs trained",
        f"{len(run.front)} on the front",
        row.device,
        _FLIPS.get(run.flips or "", ""),
        run.pretrained,
    )
    st.caption(plain(" · ".join(filter(None, facts))))
    if row.message:
        (st.error if row.status == "failed" else st.warning)(plain(row.message))


@st.dialog("Delete this run?")
def confirm_deletion(run: RunView) -> None:
    st.write(plain(f"{title_of(run)} and its {len(run.models)} models will be gone for good."))
    if st.button("Delete it", type="primary"):
        with friendly_errors():
            runs.delete(run.id)
            st.rerun()
