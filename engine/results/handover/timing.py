"""How long an exported model takes on this computer, and how large its file is."""

import platform
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from hashlib import sha256

import numpy as np
import psutil
from filelock import Timeout
from pydantic import BaseModel

from paretoscope.engine.progress import Progress, silent
from paretoscope.engine.results import dossiers
from paretoscope.engine.results.model import Model
from paretoscope.engine.search.liveness import cores_lock
from paretoscope.engine.search.objectives import in_words

BUSY = "The computer was busy, so the times are rough. They are taken again when it is quiet."
GLANCES = 5
"""Tenths of a second in which the computer may fall quiet."""


class Footprint(BaseModel):
    latency: float
    """Milliseconds for one image, in ONNX Runtime on one core."""
    bytes: int
    quiet: bool
    computer: str

    def __str__(self) -> str:
        time = "roughly " * (not self.quiet) + in_words("latency", self.latency)
        return f"{time} an image, {in_words('bytes', self.bytes)}"


def _computer() -> str:
    return sha256(f"{platform.node()} {platform.machine()}".encode()).hexdigest()[:12]


@contextmanager
def _stillness() -> Iterator[bool]:
    """Whether the computer is quiet. If no search runs, none begins until the block ends."""
    with ExitStack() as stack:
        try:
            stack.enter_context(cores_lock().acquire(blocking=False))
        except Timeout:
            yield False
        else:
            yield any(psutil.cpu_percent(0.1) < 30 for _ in range(GLANCES))


def footprints(models: Iterable[Model], progress: Progress = silent) -> dict[Model, Footprint]:
    """Each is measured once on a computer, or until that was quiet at the time."""
    models, known = list(models), {}
    for model in models:
        if (stored := dossiers.read(model.id).footprint) and stored["computer"] == _computer():
            known[model] = Footprint.model_validate(stored)
    if wanting := [model for model in models if model not in known or not known[model].quiet]:
        with _stillness() as quiet:
            for done, model in enumerate(wanting):
                if quiet or model not in known:
                    progress("Timing the exported models", done, len(wanting))
                    known[model] = _measured(model, quiet)
                    dossiers.update(model.id, footprint=known[model].model_dump())
    return {model: known[model] for model in models}


def _measured(model: Model, quiet: bool) -> Footprint:
    from paretoscope.engine.results.handover.graph import graph_of, runner
    from paretoscope.engine.results.networks import network_of
    from paretoscope.engine.training.costs import milliseconds, timed_size

    info = model.info
    # Any temperature but 1 gives the graph its full size, and none needs the model's answers.
    graph = graph_of(network_of(model, on_cpu=True)[0], info, 2)
    shape = (1, info.channels, *timed_size(info))
    pixels = np.random.default_rng(0).normal(info.mean[0], info.std[0], shape).astype(np.float32)
    latency = milliseconds(partial(runner(graph), pixels), info, passes=200)
    return Footprint(latency=latency, bytes=len(graph), quiet=quiet, computer=_computer())
