"""Choosing the images of a new search, and starting it."""

import streamlit as st

from paretoscope.app.widgets.navigation import go, page
from paretoscope.app.widgets.text import friendly_errors, plain, progress_bar
from paretoscope.engine.data import catalog
from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.importing import import_data, import_together
from paretoscope.engine.data.questions import Question
from paretoscope.engine.search import runs
from paretoscope.engine.search.settings import Settings


def _sources() -> list[str | None]:
    imported = {info.id: info.name for info in catalog.imported()}
    wanted = st.session_state.get("data_id")
    kinds = ["My own images", "A sample", "MedMNIST", *(["Imported before"] if imported else [])]
    default = "Imported before" if wanted in imported else "A sample"
    kind = st.segmented_control("Images", kinds, default=default, required=True)
    if kind == "My own images":
        st.page_link(page("data"), label="Upload them, or change how they are read, on Data")
        path = st.text_input(
            "Path of a folder, zip or npz on this computer",
            help="A folder for each class; or, to segment, a folder `images` beside `masks`.",
        )
        return [path]
    if kind == "Imported before":
        place = list(imported).index(wanted) if wanted in imported else 0
        first = st.selectbox("Data set", imported, place, format_func=imported.__getitem__)
        others = [key for key in imported if key != first]
        if not others:
            return [first]
        more = st.multiselect(
            "Together with",
            others,
            format_func=imported.__getitem__,
            placeholder="No other",
            help="The sets are searched as one, and a test score is also given for each.",
        )
        return [first, *more]
    named = catalog.SAMPLES if kind == "A sample" else catalog.MEDMNIST
    name = st.selectbox(
        "Data set",
        named,
        index=0 if kind == "A sample" else None,
        format_func=lambda name: f"{name}: {named[name]}",
        placeholder="Choose one. It is downloaded the first time.",
    )
    return [name]


def data_field() -> DataSet | None:
    """The chosen data set, once it can be read."""
    if sources := list(filter(None, _sources())):
        with friendly_errors(), progress_bar() as progress:
            try:
                return import_together(sources, progress=progress, keep=False)
            except Question as question:
                st.warning(plain(question.text))
                if st.button("Answer this on the Data page", type="primary"):
                    st.session_state["data_source"] = sources[0]
                    go("data")
    return None


@st.cache_resource(show_spinner=False)
def _device() -> tuple[str, str]:
    from paretoscope.engine.training.devices import find_device

    return find_device()[1:3]


def device_note() -> None:
    name, advice = _device()
    st.caption(plain(f"This computer trains on: {name}"))
    if advice:
        st.warning(plain(advice))


def start_search(source: str, settings: Settings) -> None:
    with friendly_errors(), progress_bar() as progress:
        go("monitor", run=runs.start(import_data(source, progress=progress).info, settings))
