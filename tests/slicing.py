"""Training as a worker does, slice by slice, on each device that there is."""

import dataclasses

import pytest
import torch

from paretoscope.engine.spaces.compact import Compact
from paretoscope.engine.spaces.unet import UNet
from paretoscope.engine.training.trainer import train

CLASSIFIER = Compact(shrink=1, patch=1, widths=(8, 16), depths=(1, 1))
SEGMENTER = UNet(shrink=2, widths=(4, 8), depth=1)
GPUS = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
DEVICES = ["cpu"] + [
    pytest.param(name, marks=[pytest.mark.gpu, pytest.mark.skipif(not there, reason=f"no {name}")])
    for name, there in GPUS.items()
]
CUDA = DEVICES[1:2]


def in_slices(work):
    outcome = train(work)
    while not (outcome.scores or outcome.failure):
        outcome = train(dataclasses.replace(work, start=outcome.content))
    return outcome
