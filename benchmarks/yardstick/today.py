"""What people write today: Optuna's default sampler, TPE, over small networks, a process a core.

    python today.py ARRAYS.npz FOLDER SEED MOST_FLOPS

It searches until it is killed. Each finished trial leaves its weights in FOLDER, and is reported.
"""

import sys
from math import log10
from pathlib import Path
from typing import Any

import optuna
import torch
from torch import Tensor, nn
from torch.nn import functional

from paretoscope.benchmarks.yardstick import plain
from paretoscope.benchmarks.yardstick.reporting import report, study_in

BATCH = 128
MOST_WORK = 4e12
"""FLOPs of one training: about two minutes of a core. No one trial may eat the budget."""


def _block(before: int, after: int, genes: dict[str, Any], stride: int = 1) -> nn.Sequential:
    kernel = genes["kernel"]
    shape: dict[str, Any] = {"stride": stride, "padding": kernel // 2, "bias": False}
    if genes["separable"] and before > 3:
        layers = [
            nn.Conv2d(before, before, kernel, groups=before, **shape),
            nn.Conv2d(before, after, 1, bias=False),
        ]
    else:
        layers = [nn.Conv2d(before, after, kernel, **shape)]
    return nn.Sequential(*layers, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


def _classifier(genes: dict[str, Any], images: plain.Images) -> nn.Module:
    width = genes["width"]
    layers: list[nn.Module] = [_block(images.shape[0], width, genes, genes["stride"])]
    for layer in range(1, genes["depth"]):
        growth = 1 + layer % 2
        layers.append(_block(width, growth * width, genes, growth))
        width *= growth
    head = nn.Linear(width, images.classes)
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), head)


class _UNet(nn.Module):
    def __init__(self, genes: dict[str, Any], images: plain.Images) -> None:
        super().__init__()
        widths = [genes["width"] * 2**level for level in range(genes["depth"])]
        self.down, self.up = nn.ModuleList(), nn.ModuleList()
        before, stride = images.shape[0], genes["stride"]
        for width in widths:
            self.down.append(_block(before, width, genes, stride) + _block(width, width, genes))
            before, stride = width, 2
        self.up.extend(_block(3 * width, width, genes) for width in reversed(widths[:-1]))
        self.head = nn.Conv2d(widths[0], images.classes, 1)

    def forward(self, x: Tensor) -> Tensor:
        size, skips = x.shape[2:], []
        for block in self.down:
            x = block(x)
            skips.append(x)
        for block, skip in zip(self.up, reversed(skips[:-1]), strict=True):
            x = block(torch.cat([functional.interpolate(x, skip.shape[2:]), skip], 1))
        enlarged: Tensor = functional.interpolate(self.head(x), size, mode="bilinear")
        return enlarged


def build(genes: dict[str, Any], images: plain.Images) -> nn.Module:
    return (_UNet if images.segments else _classifier)(genes, images)


def main(arrays: Path, folder: Path, seed: int, most_flops: float) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    images = plain.Images(arrays, "train", "val")
    few = len(images.x["train"]) < 2000
    batch = BATCH // 4 if few else BATCH

    def objective(trial: optuna.Trial) -> tuple[float, float]:
        trial.suggest_int("width", 4, 32 if images.segments else 48, log=True)
        trial.suggest_int("depth", 2, 4 if images.segments else 5)
        trial.suggest_categorical("kernel", (3, 5))
        trial.suggest_categorical("stride", (1, 2, 4))
        trial.suggest_categorical("separable", (False, True))
        rate = trial.suggest_float("rate", 2e-3, 5e-2, log=True)
        epochs = trial.suggest_int("epochs", *((5, 60) if few else (3, 25)), log=True)
        network = build(trial.params, images)
        flops = plain.flops_of(network, images)
        if flops > most_flops or 3 * flops * epochs * len(images.x["train"]) > MOST_WORK:
            raise optuna.TrialPruned
        plain.fit(network, images, rate, epochs * images.epoch(batch), batch)
        error = 1 - plain.score(network, images, "val")
        torch.save(network.state_dict(), folder / f"{trial.number}.pt")
        report(folder, trial.number, error, flops, trial.params)
        return error, log10(flops)

    study_in(folder, optuna.samplers.TPESampler(seed=seed)).optimize(objective)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]), float(sys.argv[4]))
