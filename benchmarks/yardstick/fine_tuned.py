"""A pretrained ResNet-18, fine-tuned on all cores until the time is up.

    python fine_tuned.py ARRAYS.npz FOLDER SEED END

END is the `time.time()` at which it will be killed. It reports as `today.py` does.
"""

import sys
import time
from pathlib import Path

import timm
import torch
from torch import nn

from paretoscope.benchmarks.yardstick import plain
from paretoscope.benchmarks.yardstick.reporting import report

RATE, BATCH = 1e-3, 32
TRIAL_STEPS = 12


def build(images: plain.Images, pretrained: bool = False) -> nn.Module:
    shape = {"num_classes": images.classes, "in_chans": images.shape[0]}
    return timm.create_model("resnet18.a1_in1k", pretrained, **shape)  # type: ignore[arg-type]


def main(arrays: Path, folder: Path, seed: int, end: float) -> None:
    torch.manual_seed(seed)
    images = plain.Images(arrays, "train", "val")
    network = build(images, pretrained=True)
    plain.fit(network, images, RATE / 10, 2, BATCH)  # the first steps are slow
    began = time.time()
    plain.fit(network, images, RATE / 10, TRIAL_STEPS, BATCH)
    pace = (time.time() - began) / TRIAL_STEPS
    plain.fit(network, images, RATE, int(0.9 * (end - time.time()) / pace), BATCH)
    error = 1 - plain.score(network, images, "val")
    torch.save(network.state_dict(), folder / "0.pt")
    report(folder, 0, error, plain.flops_of(network, images), {})


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]), float(sys.argv[4]))
