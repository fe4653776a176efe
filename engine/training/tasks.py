"""What the trainer needs of a task. A new one is a file and a line here."""

from collections.abc import Callable
from functools import lru_cache
from typing import Protocol

import torch
from torch import Tensor, nn

from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.info import Split
from paretoscope.engine.data.splitting.folds import Folded
from paretoscope.engine.spaces.design import Design
from paretoscope.engine.training.classifying import Classifying
from paretoscope.engine.training.metrics import Validation
from paretoscope.engine.training.recipe import Recipe
from paretoscope.engine.training.reconstructing import Reconstructing
from paretoscope.engine.training.replaying import Feed
from paretoscope.engine.training.segmenting import Segmenting


class Task(Protocol):
    """A data set, ready on a device. Only a final fit reads test images."""

    data: DataSet
    device: torch.device

    def batch(
        self, design: Design, recipe: Recipe, seed: int, step: int, split: Split = "train"
    ) -> tuple[Tensor, Tensor]:
        """Augmented input and its truth. They depend on the arguments alone."""

    def feed(self, design: Design, recipe: Recipe, seed: int) -> Feed | None:
        """The same training batches, for a graph. None unless the data is on the device."""

    def loss(self, logits: Tensor, truth: Tensor, recipe: Recipe) -> Tensor: ...

    def validate(self, network: nn.Module, design: Design, recipe: Recipe) -> Validation: ...

    def losses_in(self, view: int, network: nn.Module, design: Design) -> Tensor:
        """The loss on each of a fixed sample of validation images, flipped or turned."""


TASKS: dict[str, Callable[[DataSet, torch.device], Task]] = {
    "classify": Classifying,
    "segment": Segmenting,
    "reconstruct": Reconstructing,
}


@lru_cache(maxsize=1)
def task_on(
    data_id: str,
    device: str,
    reconstruct: bool = False,
    folds: bytes = b"",
    held: int | None = None,
) -> Task:
    data = DataSet.open(data_id)
    if held is not None:
        data = Folded(data, folds, held)
    return TASKS["reconstruct" if reconstruct else data.info.task](data, torch.device(device))
