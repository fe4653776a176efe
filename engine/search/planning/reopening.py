"""Taking a finished run back to its search, to go on with more time."""

from collections.abc import Mapping
from typing import Any

from paretoscope.engine.errors import UserError
from paretoscope.engine.search.planning.plan import Plan
from paretoscope.engine.search.settings import Settings

_ONE_TRAINING = ("single-path", "all-paths", "fixed")


def why_not(settings: Settings, state: Mapping[str, Any]) -> str:
    """Empty for a run that can be given more time."""
    if len(settings.stages) < 2 or settings.pair.strategy in _ONE_TRAINING:
        return "It trains given networks, and has nothing more to search for."
    passed = state.get("stage", 0) > settings.search_stage and not state.get("searched")
    if passed or state.get("prunable") is None:
        return "An earlier release made it, and did not keep what its search would need."
    return ""


def prolonged(settings: Settings, elapsed: float, minutes: float) -> Settings:
    if not 0 < minutes <= 10_000:
        raise UserError(f"Cannot add {minutes:g} minutes. Give a number above 0, up to 10,000.")
    return settings.model_copy(update={"minutes": elapsed / 60 + minutes, "generations": None})


def rewind(plan: Plan, settings: Settings) -> None:
    """To the stage that searches, if a later one has begun."""
    if plan.stage > settings.search_stage and (searched := plan.searched):
        plan.stage, plan.strategy, plan.jobs = settings.search_stage, searched.strategy, []
        if settings.published:  # its last stage's members were told other figures
            plan.front, plan.scoring = searched.front, searched.scoring
