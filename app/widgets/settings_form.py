"""The fields of a search's settings."""

from typing import Any, NoReturn

import streamlit as st

from paretoscope.app.widgets.limits import limit_fields, minutes_field
from paretoscope.app.widgets.navigation import go
from paretoscope.app.widgets.text import plain
from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.results.choosing import PREFERENCES
from paretoscope.engine.results.reading import read_runs
from paretoscope.engine.search import backbones, derived, runs
from paretoscope.engine.search.methods.pairs import STRATEGY_TITLES, methods_for, spaces_for
from paretoscope.engine.search.methods.registry import METHODS
from paretoscope.engine.search.objectives import METRICS, OBJECTIVES, time_in_words
from paretoscope.engine.search.settings import Settings

_FLIPS = {
    "auto": "Decide by a short trial",
    "none": "Never",
    "mirror": "Left to right only",
    "all": "Every flip and quarter turn",
}
_BUDGETS = {"quick": "Quick", "paper": "As in the paper", "minutes": "Minutes"}
_THETAS = {"printed": "Adaptive, as printed", "mean": "Adaptive, mean"} | {
    value: f"Fixed at {value:g}" for value in (0.5, 1.0, 5.0)
}
_OWN = "The method's"


def carry_cell(model_id: int) -> NoReturn:
    """Go to the form, set up to stack this model's cell."""
    st.session_state.update(method_box="single-path", cell_box=model_id, carried_model=model_id)
    go("new_search")


def settings_fields(info: DataInfo) -> Settings:
    """Raises a `UserError` for settings that do not go together."""
    budget_place = st.container()
    method = st.selectbox(
        "Method",
        methods_for(info.task),
        format_func=lambda name: METHODS[name].title,
        key="method_box",
        persist_state="session",
    )
    paper = published.paper if (published := METHODS[method].published) else None
    st.caption(METHODS[method].description + (f" Paper: *{paper.name}*." if paper else ""))
    aims_place = st.container()
    with st.expander("Limits"):
        limits = limit_fields(("flops", "params", "latency"), "search_limit")
    with st.expander("Expert settings"):
        chosen = Settings(method=method, **_pair_fields(info))
        expert = _expert_fields(info, chosen)
    with aims_place:
        aims = _objective_fields(info, chosen) | _option_fields(chosen)
        if backbones.could_help(chosen, info) and not expert.get("pretrained"):
            aims["pretrained"] = _pretrained_field()
    with budget_place:
        budget = _budget_fields(chosen)
    if expert["generations"]:
        budget["minutes"] = None
    given = chosen.model_dump(include={"method", "space", "strategy"}) | expert | aims | budget
    settings = Settings.of(limits=limits, **given).suited_to(info)
    if settings.budget == "paper":
        expected = time_in_words(_expected(info.id, settings.model_dump_json(), info, settings))
        budget_place.info(plain(f"On this computer it will take about {expected}."))
    return settings


@st.cache_data(max_entries=16, show_spinner="Estimating the time")
def _expected(data_id: str, key: str, _info: DataInfo, _settings: Settings) -> float:
    return runs.expected_seconds(_info, _settings) or 0


def _budget_fields(chosen: Settings) -> dict[str, Any]:
    budget = "minutes"
    if chosen.published:
        budget = st.segmented_control(
            "Budget",
            list(_BUDGETS),
            default="quick",
            required=True,
            format_func=_BUDGETS.__getitem__,
            help="Quick takes a few minutes: a small population, short trainings, small images.",
        )
    if budget != "minutes":
        return {"budget": budget}
    return {"minutes": minutes_field()}


def _objective_fields(info: DataInfo, chosen: Settings) -> dict[str, Any]:
    others = st.multiselect(
        "Besides the error, keep low",
        [name for name in OBJECTIVES if name != "error"],
        chosen.host.objectives[1:],
        format_func=lambda name: OBJECTIVES[name].title,
        max_selections=2,
        help="  \n".join(f"**{each.title}.** {each.help}" for each in OBJECTIVES.values()),
    )
    missed = st.selectbox("Class not to miss", info.classes) if "missed" in others else None
    return {"objectives": ("error", *others), "missed_class": missed}


def _pretrained_field() -> str:
    why = "They have learnt from a million photographs, which helps most where yours are few."
    if backbones.cached():
        return "auto" if st.checkbox("Also tune pretrained networks", True, help=why) else "none"
    allowed = st.checkbox(
        "Download a pretrained network, and tune it too",
        help=f"{why} The download is 15 MB from huggingface.co, once. No image is sent.",
    )
    return "download" if allowed else "none"


def _option_fields(chosen: Settings) -> dict[str, Any]:
    """Those of one space that its users should see."""
    space = chosen.pair.space
    if space == "channel-groups":
        title = "Which design to train in full"
        return {"prefer": st.selectbox(title, PREFERENCES, 1, PREFERENCES.__getitem__)}
    if space == "ga-cnn":
        return {"skips": st.checkbox("Allow skip connections")}
    if space != "single-path":
        return {}
    picks = (run.own_pick for run in read_runs() if run.settings.pair.space == space)
    cells = {model.id: f"Model {model.id}, from {model.info.name}" for model in picks if model}
    if wanted := st.session_state.get("carried_model"):
        cells = {wanted: cells.get(wanted, f"Model {wanted}")} | cells
    if not cells:
        return {}
    model = st.selectbox(
        "Reuse the cell of",
        cells,
        None,
        cells.__getitem__,
        placeholder="None: search for a new one",
        key="cell_box",
        persist_state="session",
    )
    return {"cell": model and derived.cell_of(model)}


def _pair_fields(info: DataInfo) -> dict[str, Any]:
    return {
        "space": st.selectbox("Space", spaces_for(info.task), None, placeholder=_OWN),
        "strategy": st.selectbox(
            "Strategy", STRATEGY_TITLES, None, STRATEGY_TITLES.__getitem__, placeholder=_OWN
        ),
    }


def _expert_fields(info: DataInfo, chosen: Settings) -> dict[str, Any]:
    metrics = [name for name in METRICS if name != "auc" or info.task == "classify"]
    place = metrics.index(chosen.default_metric(info))
    flips = {key: title for key, title in _FLIPS.items() if key != "auto" or not chosen.published}
    given: dict[str, Any] = {}
    if chosen.pair.strategy == "moead":
        given["theta"] = st.selectbox("Penalty θ", _THETAS, format_func=_THETAS.__getitem__)
    if chosen.pair.strategy == "single-path":
        given["noise"] = st.number_input("Noise", 0.0, 100.0, 1.0, help="0 is the paper's rule.")
    if chosen.guided and info.task == "classify":
        file = st.text_input("Pretrained weights", placeholder="The path of a safetensors file")
        given["pretrained"] = file.strip() or None
    if chosen.published:
        for name, title, least in (
            ("epochs", "Epochs a candidate", 1),
            ("final_epochs", "Epochs in the last stage", 1),
            ("side", "Pixels a side, at most", 4),
        ):
            given[name] = st.number_input(title, least, 100_000, None, placeholder="The budget's")
    return given | {
        "metric": st.selectbox("Score", metrics, place, format_func=METRICS.__getitem__),
        "flips": st.selectbox("Train on flipped images", flips, format_func=flips.__getitem__),
        "population": st.number_input("Designs a generation", 2, 1000, None, placeholder=_OWN),
        "generations": st.number_input(
            "Generations", 1, 100_000, None, placeholder="As many as the budget allows"
        ),
        "seed": st.number_input("Seed", 0, 2**32 - 1, 0),
        "device": st.selectbox("Device", ("auto", "cpu", "cuda", "mps")),
        "workers": st.number_input("Workers", 1, 512, None, placeholder="To suit the device"),
        "cluster": st.text_input(
            "Cluster",
            placeholder="None: this computer",
            help="The address of a Dask scheduler. Your images are sent to its workers.",
        ).strip()
        or None,
    }
