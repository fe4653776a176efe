"""Running a model on new images from the dashboard."""

import tempfile
from pathlib import Path
from typing import NamedTuple

import streamlit as st

from paretoscope.app.widgets.pictures import show, swatches
from paretoscope.app.widgets.text import friendly_errors, plain, progress_bar
from paretoscope.engine.data import catalog, uploads
from paretoscope.engine.data.info import counted, some
from paretoscope.engine.data.sources import typed_path
from paretoscope.engine.errors import UserError
from paretoscope.engine.home import home
from paretoscope.engine.results.handover.outputs import zip_of
from paretoscope.engine.results.handover.predicting import Predicted, predict
from paretoscope.engine.results.model import Model
from paretoscope.engine.results.scores.held_out import threshold_of

WAYS = ("A path on this computer", "Upload images", "Upload a folder", "Upload a zip")


class _Result(NamedTuple):
    of: object
    """The model and its threshold."""
    done: Predicted
    scratch: tempfile.TemporaryDirectory[str] | None
    """Where the files are, unless the user named a folder. It goes when the session does."""


def prediction_form(model: Model) -> None:
    way = st.segmented_control("New images", WAYS, default=WAYS[0], required=True)
    path, files, pixel_size = "", [], None
    with st.form("predict", border=False):
        if way == WAYS[0]:
            path = st.text_input("Path of an image, a folder or a zip").strip()
        elif way == WAYS[3]:
            files = list(filter(None, [st.file_uploader("Zip", "zip")]))
        elif way == WAYS[2]:
            files = st.file_uploader("Folder", accept_multiple_files="directory")
        else:
            files = st.file_uploader("Images", accept_multiple_files=True)
        with st.expander("More settings"):
            if model.info.task == "segment":
                pixel_size = st.number_input(
                    "Micrometres a pixel",
                    1e-6,
                    None,
                    None,
                    0.1,
                    "%g",
                    placeholder="As the files say",
                )
            out = st.text_input("Also save the results in this folder").strip()
            overwrite = st.checkbox("Replace earlier results there (--overwrite)")
            skip = st.checkbox("Leave out files that cannot be read")
        if not st.form_submit_button("Run the model", type="primary"):
            return
    st.session_state.pop("predicted", None)
    with friendly_errors(), progress_bar() as progress:
        if not (path or files):
            raise UserError("Give some images first.")
        sent = [uploads.receive([(file.name, file) for file in files])] if files else []
        scratch = None if out else tempfile.TemporaryDirectory(dir=home("uploads"))
        try:
            paths = [Path(sent[0]) if sent else typed_path(path)]
            folder = Path(scratch.name) if scratch else typed_path(out)
            done = predict(model, paths, folder, overwrite, progress, pixel_size, skip)
        finally:
            catalog.forget_uploads(sent)
        st.session_state["predicted"] = _Result((model, threshold_of(model)), done, scratch)


def predictions(model: Model) -> None:
    result: _Result | None = st.session_state.get("predicted")
    if not result or result.of != (model, threshold_of(model)):
        return
    done, folder = result.done, result.done.table.parent
    saved = "Download the results to keep them." if result.scratch else f"They are in {folder}."
    st.success(plain(f"It has run on {counted(done.images, 'image')}. {saved}"))
    if done.unusual:
        st.warning(plain(f"Unlike the training images, so may be wrong: {some(done.unusual)}."))
    if done.skipped:
        st.warning(plain(f"Left out: {some(done.skipped)}."))
    with st.container(horizontal=True):
        table = done.table
        st.download_button("Download the table", table.read_bytes, table.name, on_click="ignore")
        if model.info.task == "segment":
            st.download_button(
                "Download masks, overlays and tables",
                lambda: zip_of((name, (folder / name).read_bytes()) for name in done.files),
                "results.zip",
                on_click="ignore",
            )
    st.dataframe(done.rows, hide_index=True, placeholder="")
    if model.info.task == "segment":
        crop = model.info.reading.crop
        st.caption(
            f"Measured inside the crop {crop}. "
            * bool(crop)
            + "Objects that touch, even at a corner, count as one. Those at the edge are counted, "
            "but left out of the diameters."
        )
        swatches(model.info.classes)
    with st.container(horizontal=True):
        for picture, caption in done.previews:
            show(picture, 150 if model.info.task == "classify" else 340, caption)
