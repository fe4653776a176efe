"""How a network is trained, and for how long: plain data, free of torch."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from paretoscope.engine.data.info import DataInfo

Flips = Literal["none", "mirror", "all"]
"""Which views training may use: upright only, also left-right, or every flip and quarter turn."""


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True)

    batch: int
    flips: Flips
    balance: bool = False
    """Train as if the classes were equally common."""
    rate: float = 0.04
    """Muon's, on the convolutions."""
    head_rate: float = 0.02
    """AdamW's, on all else."""
    decay: float = 0.1
    hold: float = 0.0
    """The share of the training before the rates begin to fall."""


def recipe_for(info: DataInfo, flips: Flips, metric: str) -> Recipe:
    if info.task == "segment":
        return Recipe(batch=16, flips=flips)
    # A small set gains more from many steps than from steady ones.
    batch = min(128, max(32, info.splits["train"] // 128 * 8))
    balance = metric in ("balanced_accuracy", "f1", "iou")
    return Recipe(batch=batch, flips=flips, balance=balance, hold=0.4)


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
