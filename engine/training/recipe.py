"""How a network is trained, and for how long: plain data, free of torch."""

from math import cos, floor, pi
from typing import Literal

from pydantic import BaseModel, ConfigDict

from paretoscope.engine.data.info import DataInfo

Flips = Literal["none", "mirror", "all"]
"""Which views training may use: upright only, also left-right, or every flip and quarter turn."""

WARM_UP = 0.03
PASSES, CAPACITY = 40, 5
"""After so many passes over the training images, a network with so many parameters for each knows
them by heart. Short of that, warping them does harm."""
WARPED = 0.85
"""The share of a training with warps. The rest fits the network to images as they really are."""
VALIDATION_IMAGES = 10_000
FEWEST_IMAGES = 256
"""No `portion` leaves fewer: a tenth of a small set would not tell designs apart."""


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True)

    batch: int
    flips: Flips = "none"
    warp: bool = False
    """Classifying: shift, zoom, tilt and tint the images of every other batch."""
    balance: bool = False
    """Train as if the classes were equally common."""
    optimiser: str = "muon"
    """Muon with AdamW, or the name of a class in `torch.optim`."""
    rate: float = 0.04
    head_rate: float = 0.02
    """Of the second optimiser: AdamW's on all that Muon leaves, or a supernet's alpha's."""
    vigour: float = 1.0
    """Linear: a multiple of both rates, below 1 where a short training goes on from a long one."""
    momentum: float = 0.0
    """SGD's."""
    decay: float = 0.1
    """Of the weights. 0 leaves a class of `torch.optim` with its own default."""
    schedule: Literal["linear", "constant", "cosine", "steps"] = "linear"
    hold: float = 0.0
    """Linear: the share of the training before the rates begin to fall."""
    lowest: float = 0.0
    """Cosine: the last rate, as a share of the first."""
    smoothing: float = 0.1
    reconstruct: bool = False
    """Learn to give the images back, whatever their labels."""
    portion: float = 1.0
    """Classifying: train on this share of each class."""
    crop: int | None = None
    """Segmenting: the side of training crops. None suits it, and the batch, to the design."""
    quartered: bool = False
    """Segmenting: take four crops of half that side, from images drawn by lot, for each one."""
    validation: int | None = None
    """The most validation images."""
    check_every: int | None = None
    """Validate after each so many steps, and not only at the end."""
    keep_best: bool = False
    """End with the weights of the best check."""
    fold: int | None = None
    """In a cross-validation: the fold that is held out, `ALL_FOLDS` or `EVERY_IMAGE`."""

    @property
    def is_own(self) -> bool:
        return self.optimiser == "muon"

    def factor(self, share: float) -> float:
        """The rate at this share of the training, as a multiple of the full one."""
        match self.schedule:
            case "linear":
                return self.vigour * min(0.1 + share / WARM_UP, 1, (1 - share) / (1 - self.hold))
            case "cosine":
                return self.lowest + (1 - self.lowest) * (1 + cos(pi * share)) / 2
            case "steps":
                return 0.1 ** floor(4 * share)
            case "constant":
                return 1

    def going_on(self, inherited: float, steps: float, params: int, info: DataInfo) -> "Recipe":
        """For so many more steps, of weights that have had the inherited ones."""
        count, total = info.splits["train"], inherited + steps
        by_heart = params > CAPACITY * count and total * self.batch > PASSES * count
        warp = by_heart and info.task == "classify"
        return self.model_copy(update={"vigour": round(max(0.3, steps / total), 2), "warp": warp})

    def warps(self, batch_number: int) -> bool:
        """Warping blurs, so every other batch stays as validation will be."""
        return self.warp and batch_number % 2 == 1

    def batch_number(self, step: int, share: float) -> int:
        """Of the batch that a step gets, so far along the training. The last get unwarped ones."""
        return 2 * step if self.warp and share > WARPED else step

    def images(self, count: int) -> int:
        """How many of `count` training images it trains on."""
        return min(count, max(FEWEST_IMAGES, round(self.portion * count)))

    def epoch(self, info: DataInfo) -> int:
        """The steps of one pass over its training images."""
        return max(1, self.images(info.splits["train"]) // self.batch)


def needs_balance(metric: str) -> bool:
    return metric in ("balanced_accuracy", "f1", "iou")


def recipe_for(info: DataInfo, flips: Flips, metric: str, flops: float = 2e5) -> Recipe:
    """Paretoscope's own, for a design of about these `flops`."""
    if info.task == "segment":
        return Recipe(batch=16, flips=flips, rate=0.025, head_rate=0.012, hold=0.4)
    # A small set gains more from many steps than from steady ones.
    batch = max(32, info.splits["train"] // 128 * 8)
    # A tiny design's step is mostly overhead, and more images come nearly free.
    batch = min(batch, 256 if flops < 3e4 else 128)
    return Recipe(batch=batch, flips=flips, balance=needs_balance(metric), hold=0.4)


class Length(BaseModel):
    """Training ends at the first of these that is reached. At least one is given."""

    model_config = ConfigDict(frozen=True)

    steps: int | None = None
    seconds: float | None = None

    def share(self, steps: int, seconds: float) -> float:
        """How far along the schedule training is, from 0 to 1."""
        by_steps = steps / self.steps if self.steps else 0
        by_clock = seconds / self.seconds if self.seconds else 0
        return min(1, max(by_steps, by_clock))
