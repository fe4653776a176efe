"""Flips and quarter turns, and the trial that tells whether a data set can bear them."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from paretoscope.engine.training.recipe import Flips

UPRIGHT, MIRRORED, UPSIDE_DOWN, TRANSPOSED = 0, 1, 2, 4
COUNTS: dict[Flips, int] = {"none": 1, "mirror": 2, "all": 8}


def viewed(batch: Tensor, view: int) -> Tensor:
    """N×H×W(×C) in one of eight views, a sum of the constants above.

    Oblong images are not transposed: the network will never be shown that shape.
    """
    axes = [axis for axis, bit in ((2, MIRRORED), (1, UPSIDE_DOWN)) if view & bit]
    if axes:
        batch = batch.flip(axes)
    turn = view & TRANSPOSED and batch.shape[1] == batch.shape[2]
    return batch.transpose(1, 2) if turn else batch


def every_view(image: Tensor) -> Tensor:
    """8×H×W(×C), from H×W(×C). Of pixels' places, it lets a graph look a view up."""
    return torch.cat([viewed(image[None], view) for view in range(COUNTS["all"])])


def harmless_flips(losses: dict[int, NDArray[np.float32]]) -> Flips:
    """Judge by a network that was trained on upright images alone.

    `losses` holds its loss on each validation image, by view. Where orientation means nothing,
    the other views are as good as more validation images and cost it nothing. A view does harm
    if the loss rises by more than a third, and by 2.5 standard errors. A smaller rise comes of
    such things as the side from which a microscope's light falls, which are better unlearnt.
    """
    upright = losses[UPRIGHT]

    def harms(view: int) -> bool:
        rise = losses[view] - upright
        return bool(rise.mean() > max(upright.mean() / 3, 2.5 * rise.std() / len(rise) ** 0.5))

    if harms(MIRRORED):
        return "none"
    return "mirror" if harms(UPSIDE_DOWN) or harms(TRANSPOSED) else "all"
