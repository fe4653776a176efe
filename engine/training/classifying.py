"""The task of giving each image a class."""

from functools import lru_cache
from math import prod

import numpy as np
import torch
from numpy.random import Generator, default_rng
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.info import Split
from paretoscope.engine.spaces.design import Design
from paretoscope.engine.spaces.layers import averaged, shrunk
from paretoscope.engine.training import inference, metrics, views, warping
from paretoscope.engine.training.devices import as_input, has_room, shared
from paretoscope.engine.training.recipe import VALIDATION_IMAGES, Recipe
from paretoscope.engine.training.replaying import Feed

KEPT_VALUES = 2**27
"""Of the largest set whose training images each worker keeps in shrunken copies."""


@lru_cache(maxsize=4)
def _shuffled(count: int, seed: int, epoch: int) -> NDArray[np.int64]:
    return default_rng([seed, epoch, 0]).permutation(count)


def stratified(
    chosen: NDArray[np.int64], labels: NDArray[np.int64], count: int
) -> NDArray[np.int64]:
    """A fixed `count` of the chosen images, each class in its proportion and with at least one."""
    if count >= len(chosen):
        return chosen
    shuffled, places = default_rng(0).permutation(chosen), np.empty(len(chosen))
    for label in np.unique(labels[chosen]):
        members = labels[shuffled] == label
        places[members] = np.linspace(0, 1, members.sum(), endpoint=False)
    return np.sort(shuffled[np.argsort(places, kind="stable")[:count]])


class Classifying:
    def __init__(self, data: DataSet, device: torch.device) -> None:
        self.data, self.device = data, device
        self.train = data.indices("train")
        self.val = default_rng(0).permutation(data.indices("val"))[:VALIDATION_IMAGES]
        self.part = lru_cache(maxsize=4)(self._part)
        self.images = shared(data.images)
        if has_room(device, data.images.nbytes):
            self.images = self.images.to(device)
        self.learnt_from = torch.from_numpy(self.train)
        self.places = torch.full((len(data),), -1)
        self.places[self.learnt_from] = torch.arange(len(self.train))
        self.kept = lru_cache(maxsize=4)(self._kept)
        self.labels = torch.from_numpy(data.labels).to(self.images.device)
        counts = np.bincount(data.labels[self.train], minlength=len(data.info.classes))
        rarity = counts.sum() / np.count_nonzero(counts) / counts.clip(1) * (counts > 0)
        self.rarity = torch.tensor(rarity, dtype=torch.float32, device=device)

    def _part(self, split: Split, recipe: Recipe) -> NDArray[np.int64]:
        """The images of a split that the recipe uses."""
        if split == "train":
            return stratified(self.train, self.data.labels, recipe.images(len(self.train)))
        return stratified(np.sort(self.val), self.data.labels, recipe.validation or len(self.val))

    def _drawn(
        self, recipe: Recipe, seed: int, step: int, split: Split
    ) -> tuple[NDArray[np.int64], int, Generator | None]:
        """A step's images, their view, and what draws their warps if they get any."""
        part = self.part(split, recipe)
        count = len(part)
        epoch, place = divmod(step, max(1, count // recipe.batch))
        order = _shuffled(count, seed, epoch)[place * recipe.batch :][: recipe.batch]
        # Normalisation cannot learn from a lone image.
        chosen = part[order].repeat(1 + (count == 1))
        view = default_rng([seed, step, 1]).integers(views.COUNTS[recipe.flips])
        return chosen, int(view), default_rng([seed, step, 2]) if recipe.warps(step) else None

    def batch(
        self, design: Design, recipe: Recipe, seed: int, step: int, split: Split = "train"
    ) -> tuple[Tensor, Tensor]:
        numbers, view, rng = self._drawn(recipe, seed, step, split)
        chosen = torch.from_numpy(numbers).to(self.images.device)
        pixels = as_input(views.viewed(self._shrunk(chosen, design.shrunk_by), view), self.device)
        if rng:
            pixels = warping.warped(pixels, recipe, self.data.info, rng)
        return pixels, self.labels[chosen].to(self.device)

    def feed(self, design: Design, recipe: Recipe, seed: int) -> Feed | None:
        info, size = self.data.info, shrunk(self.data.info, design.shrunk_by)
        # For a side of one pixel, `affine_grid` copies from the host, which cannot be recorded.
        if self.images.device.type != self.device.type or (recipe.warp and min(size) == 1):
            return None
        count = len(self._drawn(recipe, seed, 0, "train")[0])
        places = views.every_view(torch.arange(prod(size), device=self.device).view(size))
        unwarped = np.tile(warping.UNCHANGED, count * recipe.warp)

        def lots(step: int) -> NDArray[np.float64]:
            chosen, view, rng = self._drawn(recipe, seed, step, "train")
            warps = warping.lots(count, size, recipe, info, rng).ravel() if rng else unwarped
            return np.concatenate([[view], chosen, warps], dtype=np.float64)

        def batch(row: Tensor) -> tuple[Tensor, Tensor]:
            view, chosen = row[: 1 + count].long().tensor_split([1])
            images = self._shrunk(chosen, design.shrunk_by).flatten(1, 2)
            pixels = as_input(images[:, places.index_select(0, view)[0]], self.device)
            if recipe.warp:
                pixels = warping.applied(pixels, row[1 + count :].float().view(count, -1))
            return pixels, self.labels[chosen]

        return Feed(lots, batch)

    def _shrunk(self, chosen: Tensor, shrink: int) -> Tensor:
        """N×H×W×C. For a cheap design, shrinking each batch anew would be most of the work."""
        if shrink == 1:
            return self.images.index_select(0, chosen)
        if self.device.type != "cpu" or self.images.numel() > KEPT_VALUES:
            return self._averaged(chosen, shrink)
        return self.kept(shrink).index_select(0, self.places[chosen])

    def _averaged(self, chosen: Tensor, shrink: int) -> Tensor:
        pixels = as_input(self.images.index_select(0, chosen), self.device)
        return averaged(pixels, shrink).permute(0, 2, 3, 1)

    def _kept(self, shrink: int) -> Tensor:
        pieces = torch.split(self.learnt_from, inference.batch_size(self.data.info.size))
        return torch.cat([self._averaged(piece, shrink) for piece in pieces])

    def loss(self, logits: Tensor, truth: Tensor, recipe: Recipe) -> Tensor:
        losses = functional.cross_entropy(
            logits, truth, label_smoothing=recipe.smoothing, reduction="none"
        )
        return (losses * self.rarity[truth] if recipe.balance else losses).mean()

    def validate(self, network: nn.Module, design: Design, recipe: Recipe) -> metrics.Validation:
        chosen = self.part("val", recipe)
        truth = self.data.labels[chosen]
        probabilities = inference.classify(network, self.data.images, chosen)
        counts = metrics.confusion(truth, probabilities.argmax(1), len(self.rarity))
        entropy = -np.log(probabilities[np.arange(len(truth)), truth].clip(1e-30)).mean()
        further = {"auc": metrics.auc(truth, probabilities), "loss": float(entropy)}
        return metrics.Validation(metrics.scores(counts, "classify") | further, counts)

    def losses_in(self, view: int, network: nn.Module, design: Design) -> Tensor:
        losses = []
        some = torch.from_numpy(self.val[:600]).to(self.images.device)
        for chosen in torch.split(some, inference.batch_size(self.data.info.size)):
            logits = inference.logits_of(network, views.viewed(self.images[chosen], view))
            truth = self.labels[chosen].to(self.device)
            losses.append(functional.cross_entropy(logits, truth, reduction="none"))
        return torch.cat(losses)
