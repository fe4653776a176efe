"""Cutting a run's jobs into slices."""

import numpy as np

from paretoscope.engine import storage
from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.search import backbones
from paretoscope.engine.search.planning.budget import FLOPS_A_SECOND
from paretoscope.engine.search.planning.plan import Job
from paretoscope.engine.search.planning.workload import batch_images, validation_images
from paretoscope.engine.search.settings import Settings
from paretoscope.engine.spaces.registry import read_design
from paretoscope.engine.training.slices import Slice

SLICE_SECONDS = 2.0
LONGEST_SLICE = 20.0
"""A network that is slow to build and save gets longer slices, but a pause waits for them."""
GRACE = 90.0
SLACK = 50
"""A slice hangs after the grace, and so many times what its last step and scores should take."""


def slice_of(run_id: int, job: Job, settings: Settings, info: DataInfo, device: str) -> Slice:
    start = storage.checkpoint_file(run_id, job.number)
    if not start.exists() and job.parent is not None:
        start = storage.weights_file(run_id, job.parent)
    elif not start.exists() and job.design["family"] == "pretrained":
        start = backbones.weights_of(settings)
    return Slice(
        data_id=info.id,
        design=read_design(job.design),
        recipe=job.recipe,
        length=job.length,
        seed=int(np.random.SeedSequence([settings.seed, job.number]).generate_state(1)[0]),
        start=start.read_bytes() if start.exists() else None,
        relative=read_design(job.relative) if job.relative else None,
        seconds=min(max(SLICE_SECONDS, 20 * job.overhead), LONGEST_SLICE),
        device=device,
        metric=str(settings.metric),
        try_flips=job.try_flips,
        time_it=settings.measures("latency"),
        folds=storage.folds_file(run_id).read_bytes() if settings.folds else b"",
    )


def patience(work: Slice, flops: int, info: DataInfo) -> float:
    """The seconds after which a slice is taken to hang."""
    images = 15 * batch_images(work.recipe, info) + validation_images(info)
    return GRACE + work.seconds + SLACK * images * flops / FLOPS_A_SECOND[work.device]
