"""What users do to a model: keep, train, cross-validate or export it, and set its threshold."""

import streamlit as st

from paretoscope.app.widgets.limits import minutes_field
from paretoscope.app.widgets.navigation import go
from paretoscope.app.widgets.text import friendly_errors, plain
from paretoscope.engine.results import dossiers
from paretoscope.engine.results.handover.outputs import zip_of
from paretoscope.engine.results.model import Model
from paretoscope.engine.results.scores.held_out import threshold_of
from paretoscope.engine.results.scores.wishes import Wish, threshold_in_words
from paretoscope.engine.search import retraining


def keep_form(model: Model) -> None:
    icon = ":material/bookmark_added:" if model.kept else ":material/bookmark:"
    with st.popover("Keep", icon=icon), st.form(f"keep_{model.id}", border=False):
        st.write("A kept model is listed on Home, and its run cannot be deleted.")
        name = st.text_input("Its name", model.name, dossiers.LONGEST_NAME)
        keeps = st.form_submit_button("Keep it", type="primary")
        if (model.kept and st.form_submit_button("Let it go")) or keeps:
            dossiers.keep(model.id, name, keeps)
            st.rerun()


def longer_form(model: Model) -> None:
    with st.popover("Train longer", icon=":material/more_time:", disabled=model.cross_validated):
        st.write("A copy goes on training, in a run of its own. This model stays as it is.")
        minutes = minutes_field()
        if st.button("Train it", type="primary"):
            with friendly_errors():
                go("monitor", run=retraining.train_longer(model.id, minutes=minutes))


def folds_form(model: Model) -> None:
    with st.popover("Cross-validate", icon=":material/repeat:"):
        st.write(
            f"The design of model {model.id} is trained anew {retraining.FOLDS} times, each "
            "without some of the patients or specimens, so that every training image gets a fair "
            "answer. Those answers give surer scores, and set the threshold and calibration."
        )
        minutes = minutes_field("fold_minutes")
        final = st.checkbox(
            "Also fit it to all labelled images",
            help="The test images too, so that fit has no test score of its own.",
        )
        if st.button("Start it", type="primary"):
            with friendly_errors():
                go("monitor", run=retraining.cross_validate(model.id, final=final, minutes=minutes))


def wish_fields(classes: tuple[str, ...], key: str) -> Wish | None:
    with st.container(horizontal=True):
        name = st.selectbox(
            "Class that must not be missed",
            classes,
            None,
            placeholder="None",
            key=f"{key}_class",
            persist_state="session",
        )
        share = st.number_input(
            "Find at least (%)",
            1.0,
            100.0,
            95.0,
            1.0,
            "%g",
            help="The sensitivity. The more it must find, the more false alarms it raises.",
            key=f"{key}_share",
            persist_state="session",
            width=150,
        )
    return None if name is None else Wish(name, share / 100)


def rule_in_words(model: Model) -> None:
    if threshold := threshold_of(model):
        st.info(plain(threshold_in_words(model, threshold)), icon=":material/flag:")
    elif model.info.task == "classify":
        st.caption("It answers the likeliest class. Threshold, on Inspect, can favour one.")


def zipped_bundle(model: Model) -> bytes:
    settled = dossiers.read(model.id).model_dump_json(exclude={"chosen", "reason"})
    return _zipped(model.id, settled, model)


@st.cache_data(max_entries=4, show_spinner="Exporting and checking")
def _zipped(model_id: int, dossier: str, _model: Model) -> bytes:
    from paretoscope.engine.results.handover.exporting import bundle

    return zip_of(bundle(_model).items())
