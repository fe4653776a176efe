"""A worker's code, for a process that will do nothing else. The fork server imports this."""

from paretoscope.engine import loading

with loading.for_good():
    from paretoscope.engine.search.workers.worker import serve

__all__ = ["serve"]
