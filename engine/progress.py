"""How long jobs tell their caller where they are."""

from collections.abc import Callable

Progress = Callable[[str, float, float], None]
"""Called with what is being done, how much is done, and how much there is in all."""


def silent(what: str, done: float, total: float) -> None:
    """The `Progress` of a caller that does not watch."""
