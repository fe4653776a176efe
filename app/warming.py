"""Work that the dashboard does ahead, while the browser loads or the user reads."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from importlib import import_module

SAMPLE = "synthetic-cells"

_thread = ThreadPoolExecutor(1)


@cache
def ahead(work: Callable[[], object]) -> Future[object]:
    """Begin it, once. Whoever needs the work waits for the result."""
    return _thread.submit(work)


def first_page() -> None:
    import_module("paretoscope.engine.results.reading")


def sample() -> None:
    from paretoscope.engine.data.importing import import_data

    import_data(SAMPLE, keep=False)


def networks() -> None:
    import_module("torch")
