"""The fields of a new search, and starting it."""

import streamlit as st

from paretoscope.app.widgets.limits import limit_fields
from paretoscope.app.widgets.navigation import go, page
from paretoscope.app.widgets.text import friendly_errors, plain, progress_bar
from paretoscope.engine.data import catalog
from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.importing import import_data
from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.data.questions import Question
from paretoscope.engine.search import runs
from paretoscope.engine.search.methods import METHODS
from paretoscope.engine.search.objectives import METRICS, OBJECTIVES
from paretoscope.engine.search.settings import MINUTES, Settings, default_metric

_FLIPS = {
    "auto": "Decide by a short trial",
    "none": "Never",
    "mirror": "Left to right only",
    "all": "Every flip and quarter turn",
}


def _source() -> str | None:
    imported = {info.id: info.name for info in catalog.imported()}
    wanted = st.session_state.get("data_id")
    kinds = ["My own images", "A sample", "MedMNIST", *(["Imported before"] if imported else [])]
    default = "Imported before" if wanted in imported else "A sample"
    kind = st.segmented_control("Images", kinds, default=default, required=True)
    if kind == "My own images":
        st.page_link(page("data"), label="Upload them, or change how they are read, on Data")
        return st.text_input(
            "Path of a folder, zip or npz on this computer",
            help="A folder for each class; or, to segment, a folder `images` beside `masks`.",
        )
    if kind == "Imported before":
        place = list(imported).index(wanted) if wanted in imported else 0
        return st.selectbox("Data set", imported, place, format_func=imported.__getitem__)
    named = catalog.SAMPLES if kind == "A sample" else catalog.MEDMNIST
    return st.selectbox(
        "Data set",
        named,
        index=0 if kind == "A sample" else None,
        format_func=lambda name: f"{name}: {named[name]}",
        placeholder="Choose one. It is downloaded the first time.",
    )


def data_field() -> DataSet | None:
    """The chosen data set, once it can be read."""
    if source := _source():
        with friendly_errors(), progress_bar() as progress:
            try:
                return import_data(source, progress=progress, keep=False)
            except Question as question:
                st.warning(plain(question.text))
                if st.button("Answer this on the Data page", type="primary"):
                    st.session_state["data_source"] = source
                    go("data")
    return None


def settings_fields(info: DataInfo) -> Settings:
    minutes = st.number_input("Minutes", 0.1, 10_000.0, MINUTES, step=1.0, format="%g")
    method = st.selectbox("Method", METHODS, format_func=lambda name: METHODS[name].title)
    st.caption(METHODS[method].description)
    others = st.multiselect(
        "Besides the error, keep low",
        [name for name in OBJECTIVES if name != "error"],
        Settings().objectives[1:],
        format_func=lambda name: OBJECTIVES[name].title,
        max_selections=2,
        help="  \n".join(f"**{each.title}.** {each.help}" for each in OBJECTIVES.values()),
    )
    missed = st.selectbox("Class not to miss", info.classes) if "missed" in others else None
    with st.expander("Limits"):
        limits = limit_fields(("flops", "params", "latency"), "search_limit")
    with st.expander("Expert settings"):
        metrics = [name for name in METRICS if name != "auc" or info.task == "classify"]
        place = metrics.index(default_metric(info))
        expert = {
            "metric": st.selectbox("Score", metrics, place, format_func=METRICS.__getitem__),
            "flips": st.selectbox(
                "Train on flipped images", _FLIPS, format_func=_FLIPS.__getitem__
            ),
            "population": st.number_input("Designs a generation", 2, 1000, Settings().population),
            "generations": st.number_input(
                "Generations", 1, 100_000, None, placeholder="As many as the minutes allow"
            ),
            "seed": st.number_input("Seed", 0, 2**32 - 1, 0),
            "device": st.selectbox("Device", ("auto", "cpu", "cuda", "mps")),
            "workers": st.number_input("Workers", 1, 512, None, placeholder="One a core or GPU"),
        }
    return Settings.of(
        minutes=None if expert["generations"] else minutes,
        method=method,
        objectives=("error", *others),
        missed_class=missed,
        limits=limits,
        **expert,
    )


@st.cache_resource(show_spinner=False)
def _device() -> tuple[str, str]:
    from paretoscope.engine.training.devices import find_device

    return find_device()[1:]


def device_note() -> None:
    name, advice = _device()
    st.caption(plain(f"This computer trains on: {name}"))
    if advice:
        st.warning(plain(advice))


def start_search(source: str, settings: Settings) -> None:
    with friendly_errors(), progress_bar() as progress:
        go("monitor", run=runs.start(import_data(source, progress=progress).info, settings))
