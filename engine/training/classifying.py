"""The task of giving each image a class."""

from functools import lru_cache

import numpy as np
import torch
from numpy.random import default_rng
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.spaces.design import Design
from paretoscope.engine.training import inference, metrics, views
from paretoscope.engine.training.devices import as_input, has_room, shared
from paretoscope.engine.training.recipe import Recipe

SMOOTHING = 0.1
VALIDATION_IMAGES = 10_000


@lru_cache(maxsize=2)
def _shuffled(count: int, seed: int, epoch: int) -> NDArray[np.int64]:
    return default_rng([seed, epoch, 0]).permutation(count)


class Classifying:
    def __init__(self, data: DataSet, device: torch.device) -> None:
        self.data, self.device = data, device
        self.train = data.indices("train")
        self.val = np.sort(default_rng(0).permutation(data.indices("val"))[:VALIDATION_IMAGES])
        self.images = shared(data.images)
        if has_room(device, data.images.nbytes):
            self.images = self.images.to(device)
        self.labels = torch.from_numpy(data.labels).to(self.images.device)
        counts = np.bincount(data.labels[self.train], minlength=len(data.info.classes))
        rarity = counts.sum() / np.count_nonzero(counts) / counts.clip(1) * (counts > 0)
        self.rarity = torch.tensor(rarity, dtype=torch.float32, device=device)

    def batch(self, design: Design, recipe: Recipe, seed: int, step: int) -> tuple[Tensor, Tensor]:
        count = len(self.train)
        epoch, place = divmod(step, max(1, count // recipe.batch))
        order = _shuffled(count, seed, epoch)[place * recipe.batch :][: recipe.batch]
        chosen = torch.from_numpy(self.train[order]).to(self.images.device)
        view = default_rng([seed, step, 1]).integers(views.COUNTS[recipe.flips])
        pixels = views.viewed(self.images.index_select(0, chosen), int(view))
        return as_input(pixels, self.device), self.labels[chosen].to(self.device)

    def loss(self, logits: Tensor, truth: Tensor, recipe: Recipe) -> Tensor:
        losses = functional.cross_entropy(
            logits, truth, label_smoothing=SMOOTHING, reduction="none"
        )
        return (losses * self.rarity[truth] if recipe.balance else losses).mean()

    def validate(
        self, network: nn.Module, design: Design
    ) -> tuple[metrics.Counts, dict[str, float]]:
        truth = self.data.labels[self.val]
        probabilities = inference.classify(network, self.data.images, self.val)
        counts = metrics.confusion(truth, probabilities.argmax(1), len(self.rarity))
        return counts, {"auc": metrics.auc(truth, probabilities)}

    def losses_in(self, view: int, network: nn.Module, design: Design) -> Tensor:
        losses = []
        some = torch.from_numpy(default_rng(0).permutation(self.val)[:600]).to(self.images.device)
        for chosen in torch.split(some, inference.batch_size(self.data.info.size)):
            logits = inference.logits_of(network, views.viewed(self.images[chosen], view))
            truth = self.labels[chosen].to(self.device)
            losses.append(functional.cross_entropy(logits, truth, reduction="none"))
        return torch.cat(losses)
