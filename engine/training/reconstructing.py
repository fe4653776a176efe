"""The task of giving each image back. It reads no label."""

from functools import lru_cache

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.info import Split
from paretoscope.engine.spaces.design import Design
from paretoscope.engine.spaces.layers import Intake
from paretoscope.engine.spaces.published.autoencoder import Autoencoder
from paretoscope.engine.training import inference, metrics
from paretoscope.engine.training.classifying import Classifying
from paretoscope.engine.training.devices import as_input
from paretoscope.engine.training.recipe import Recipe


class Reconstructing(Classifying):
    """The truth is the image as the network takes it in: shrunk, and of deviation 1."""

    def __init__(self, data: DataSet, device: torch.device) -> None:
        super().__init__(data, device)
        self.intake = lru_cache(maxsize=1)(self._intake)

    def _intake(self, design: Design) -> nn.Module:
        assert isinstance(design, Autoencoder)
        return Intake(self.data.info, design.shrink).to(self.device)

    def batch(
        self, design: Design, recipe: Recipe, seed: int, step: int, split: Split = "train"
    ) -> tuple[Tensor, Tensor]:
        pixels, _ = super().batch(design, recipe, seed, step, split)
        return pixels, self.intake(design)(pixels)

    def loss(self, logits: Tensor, truth: Tensor, recipe: Recipe) -> Tensor:
        return functional.mse_loss(logits, truth)

    def validate(self, network: nn.Module, design: Design, recipe: Recipe) -> metrics.Validation:
        chosen = torch.from_numpy(self.val[: recipe.validation]).to(self.images.device)
        total = 0.0
        for some in torch.split(chosen, inference.batch_size(self.data.info.size)):
            truth = self.intake(design)(as_input(self.images[some], self.device))
            output = inference.logits_of(network, self.images[some])
            total += len(some) * float(self.loss(output, truth, recipe))
        return metrics.Validation({"loss": total / len(chosen)}, np.zeros((0, 0), np.int64))
