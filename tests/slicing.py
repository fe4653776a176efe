"""Training as a worker does, slice by slice, on each device that there is."""

import dataclasses

import pytest
import torch

from paretoscope.engine.training.trainer import train

GPUS = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
DEVICES = ["cpu"] + [
    pytest.param(name, marks=[pytest.mark.gpu, pytest.mark.skipif(not there, reason=f"no {name}")])
    for name, there in GPUS.items()
]


def in_slices(work):
    outcome = train(work)
    while not (outcome.scores or outcome.failure):
        outcome = train(dataclasses.replace(work, start=outcome.content))
    return outcome
