"""The part of Monitor that shows what is particular to a run's method."""

import streamlit as st

from paretoscope.app.figures import cell
from paretoscope.app.figures.lines import by_generation, reconstruction_errors
from paretoscope.app.widgets.chart import chart
from paretoscope.app.widgets.curves import learning_curves
from paretoscope.app.widgets.pictures import strip
from paretoscope.db.tables import Trial
from paretoscope.engine.data.pictures import Picture
from paretoscope.engine.results import watching
from paretoscope.engine.results.reading import RunView
from paretoscope.engine.spaces.published.cell_graph import derived


def method_progress(run: RunView) -> bool:
    """Says whether there was anything to show."""
    shown = False
    for view in (_under_way, _cell_search, _autoencoders, _notes):
        with st.container():
            shown |= view(run)
    return shown


def _under_way(run: RunView) -> bool:
    if curves := watching.under_way(run):
        st.subheader("In training", anchor=False)
        learning_curves(curves, str(run.settings.metric), f"live_{run.id}")
    return bool(curves)


def _notes(run: RunView) -> bool:
    if notes := watching.notes(run):
        st.subheader("By generation", anchor=False)
        if notes[0].name == "theta":
            st.caption("The higher θ, the closer MOEA/D holds each member to its own trade-off.")
        chart(by_generation(notes), f"notes_{run.id}")
    return bool(notes)


def _cell_search(run: RunView) -> bool:
    points = watching.cell_search(run)
    if not (points and points[-1].probabilities):
        return False
    st.subheader("The cell search", anchor=False)
    left, right = st.columns(2)
    with left:
        st.caption("How probable each operation is on each edge.")
        chart(cell.probabilities_now(points[-1]), f"chances_{run.id}")
    with right:
        st.caption("The cell that follows: each node keeps its two most probable edges.")
        chart(cell.cell_graph(derived(points[-1].probabilities)), f"cell_{run.id}")
    places = range(len(cell.EDGE_NAMES))
    edge = st.selectbox("Follow the edge", places, 0, cell.EDGE_NAMES.__getitem__, width=260)
    chart(cell.probabilities_over_time(points, edge), f"edge_{run.id}")
    return True


@st.cache_data(max_entries=8, show_spinner=False)
def _reconstructions(trial_id: int, data_id: str, _trial: Trial) -> list[tuple[Picture, Picture]]:
    from paretoscope.engine.results.reconstructions import reconstructions

    return reconstructions(_trial, data_id)


def _autoencoders(run: RunView) -> bool:
    trials = watching.autoencoders(run)
    if not trials:
        return False
    st.subheader("The autoencoders", anchor=False)
    left, right = st.columns([2, 3])
    with left:
        chart(reconstruction_errors([each.metrics["loss"] for each in trials]), f"loss_{run.id}")
    best = min(trials, key=lambda trial: trial.metrics["loss"])
    with right:
        originals, rebuilt = zip(*_reconstructions(best.id, run.info.id, best), strict=True)
        strip("Validation images, at the size that the network sees", originals)
        strip(f"Their reconstructions by the best {best.summary}", rebuilt)
    return True
