"""How workers start. Free of torch, so that they can load it while the coordinator does."""

import multiprocessing
import os
import sys
from multiprocessing.context import SpawnContext
from typing import cast


def prepared_context() -> SpawnContext:
    """On Linux, workers are forked from a server with torch loaded: they start at once and share
    its memory. Elsewhere, or with PARETOSCOPE_START_METHOD=spawn, each starts afresh."""
    method = "forkserver" if sys.platform == "linux" else "spawn"
    method = os.environ.get("PARETOSCOPE_START_METHOD", method)
    context = multiprocessing.get_context(method)
    if method == "forkserver":
        from multiprocessing import forkserver

        context.set_forkserver_preload(["paretoscope.engine.search.workers.loaded"])
        forkserver.ensure_running()
    return cast(SpawnContext, context)
