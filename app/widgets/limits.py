"""Fields for hard limits and for time, in units that people type."""

from collections.abc import Iterable

import streamlit as st

from paretoscope.engine.search.objectives import FIGURES
from paretoscope.engine.search.settings import MINUTES

# The field's unit, and how much of the objective one of it is.
_UNITS = {
    "flops": ("MFLOPs", 1e6),
    "params": ("thousand parameters", 1e3),
    "latency": ("ms an image", 1.0),
    "bytes": ("kB", 1e3),
}


def limit_fields(names: Iterable[str], key: str) -> dict[str, float]:
    """The limits that are filled in."""
    limits = {}
    for name in names:
        objective = FIGURES[name]
        unit, factor = _UNITS.get(name, ("%", 0.01))
        value = st.number_input(
            f"{objective.title} at most ({unit})",
            min_value=1e-6 if objective.is_cost else 0.0,
            max_value=None if objective.is_cost else 100.0,
            value=None,
            step=1.0,
            format="%g",
            placeholder="No limit",
            help=objective.help,
            key=f"{key}_{name}",
            persist_state="session",
        )
        if value is not None:
            limits[name] = value * factor
    return limits


def minutes_field(key: str | None = None) -> float:
    return st.number_input("Minutes", 0.1, 10_000.0, MINUTES, step=1.0, format="%g", key=key)
