"""Multi-objective architecture search for people with labelled images.

In Python: `search`, `run`, `pick`, `evaluate`, `predict`, `export` and `report`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from paretoscope.api import UserError, evaluate, export, pick, predict, report, run, search

__all__ = ["UserError", "evaluate", "export", "pick", "predict", "report", "run", "search"]


def __getattr__(name: str) -> object:
    """Loaded on first use: every command and worker imports this file."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("paretoscope.api"), name)


def __dir__() -> list[str]:
    return __all__
