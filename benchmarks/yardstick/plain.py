"""Training as people write it by hand: data in memory, flips, AdamW and one-cycle.

The opponents that stand for today's practice use this, and nothing of the product's trainer.
"""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.flop_counter import FlopCounterMode

CROP, CROPS = 128, 8
UNLABELLED = 255


class Images:
    """One npz of N×H×W×C images, with labels or masks, for each split."""

    def __init__(self, file: Path, *splits: str) -> None:
        with np.load(file) as arrays:
            mean, std = (torch.tensor(arrays[name]) for name in ("mean", "std"))
            self.classes = int(arrays["classes"])
            self.x = {
                split: ((torch.tensor(arrays[f"{split}_x"]) - mean) / std).permute(0, 3, 1, 2)
                for split in splits
            }
            self.y = {split: torch.tensor(arrays[f"{split}_y"]).long() for split in splits}
        self.shape = self.x[splits[0]].shape[1:]
        self.segments = self.y[splits[0]].ndim > 1

    def epoch(self, batch: int) -> int:
        """Its steps."""
        images = len(self.x["train"])
        if self.segments:
            return images * self.shape[1:].numel() // (CROP**2 * CROPS)
        return max(1, images // batch)

    def crops(self) -> tuple[Tensor, Tensor]:
        x, y = self.x["train"], self.y["train"]
        ends = (len(x), x.shape[2] - CROP + 1, x.shape[3] - CROP + 1)
        places = zip(*(torch.randint(end, (CROPS,)).tolist() for end in ends), strict=True)
        cut = [
            (i, ..., slice(top, top + CROP), slice(left, left + CROP)) for i, top, left in places
        ]
        return torch.stack([x[place] for place in cut]), torch.stack([y[place] for place in cut])


def _loss(logits: Tensor, truth: Tensor) -> Tensor:
    loss = functional.cross_entropy(logits, truth, ignore_index=UNLABELLED)
    if truth.ndim == 1:
        return loss
    marked = logits.softmax(1) * (truth != UNLABELLED)[:, None]
    true = truth[:, None] == torch.arange(logits.shape[1])[:, None, None]
    overlap, total = (marked * true).sum((0, 2, 3)), (marked + true).sum((0, 2, 3))
    return loss + 1 - ((2 * overlap + 1) / (total + 1)).mean()


def fit(network: nn.Module, images: Images, rate: float, steps: int, batch: int) -> None:
    network.train()
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps)
    for step in range(steps):
        if images.segments:
            x, y = images.crops()
        else:
            place = step % images.epoch(batch)
            if place == 0:
                order = torch.randperm(len(images.x["train"]))
            chosen = order[place * batch : (place + 1) * batch]
            x, y = images.x["train"][chosen], images.y["train"][chosen]
        axes = [axis for axis in (-1, -2) if torch.rand(()) < 0.5]
        x, y = x.flip(axes), y.flip(axes) if images.segments else y
        optimiser.zero_grad()
        torch.autograd.backward(_loss(network(x), y))
        optimiser.step()
        schedule.step()


@torch.inference_mode()
def score(network: nn.Module, images: Images, split: str) -> float:
    """Accuracy. For masks, the foreground's F1 with two classes, else the mean IoU."""
    network.eval()
    batches = torch.split(images.x[split], 1 if images.segments else 256)
    answers, truth = torch.cat([network(x).max(1).indices for x in batches]), images.y[split]
    if not images.segments:
        return float((answers == truth).float().mean())
    pairs = (truth * images.classes + answers)[truth != UNLABELLED]
    counts = pairs.bincount(minlength=images.classes**2).view(images.classes, -1)
    hits, both = counts.diagonal(), counts.sum(0) + counts.sum(1)
    return float(2 * hits[1] / both[1] if images.classes == 2 else (hits / (both - hits)).nanmean())


def flops_of(network: nn.Module, images: Images) -> int:
    with FlopCounterMode(display=False) as counter, torch.no_grad():
        network.eval()(torch.zeros(1, *images.shape))
    return int(counter.get_total_flops())
