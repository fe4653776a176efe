"""The task of giving each pixel a class."""

from functools import cached_property, lru_cache

import numpy as np
import torch
from numpy.random import Generator, default_rng
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.info import UNLABELLED, Split
from paretoscope.engine.spaces.design import Design
from paretoscope.engine.training import inference, metrics, views
from paretoscope.engine.training.devices import as_input, has_room, shared
from paretoscope.engine.training.recipe import Recipe
from paretoscope.engine.training.replaying import Feed

CROP = 64
"""Pixels a side, at the least."""
LIGHT = 0.2
"""How much brighter or darker a crop may be made."""
FOCUS = 0.25
"""The share of crops that are put on a class drawn by lot, so that rare ones are seen."""
VALIDATION_PIXELS = 2**24
PIECE = 2048

Window = tuple[int, slice, slice]
"""An image's index, and rows and columns of it."""
Corner = tuple[int, int, int]
"""An image's index, and a crop's first row and column in it."""


def crop_side(design: Design, size: tuple[int, int]) -> int:
    side = min(max(CROP, 4 * design.stride), max(size))
    return side + -side % design.stride


class Segmenting:
    def __init__(self, data: DataSet, device: torch.device) -> None:
        self.data, self.device = data, device
        self.splits = {"train": data.indices("train"), "val": data.indices("val")}
        self.classes = len(data.info.classes)
        size = int(data.sizes.prod(axis=1).sum()) * (data.image(0)[0, 0].nbytes + 1)
        self.store = device if has_room(device, size) else torch.device("cpu")
        self.pair = lru_cache(maxsize=None if self.store.type == "cuda" else 4096)(self._pair)
        self.anchors = lru_cache(maxsize=4096)(self._anchors)
        self.val = self._validation_windows()

    def _pair(self, i: int) -> tuple[Tensor, Tensor]:
        return shared(self.data.image(i)).to(self.store), shared(self.data.mask(i)).to(self.store)

    def _anchors(self, i: int) -> list[NDArray[np.int64]]:
        """For each class in an image, the flat positions of a few of its pixels."""
        flat, rng = self.data.mask(i).ravel(), default_rng(i)
        found: dict[int, list[NDArray[np.int64]]] = {}
        for start in range(0, len(flat), 2**22):
            piece = flat[start : start + 2**22]
            for value in np.flatnonzero(np.bincount(piece)[:UNLABELLED]):
                places = rng.choice(np.flatnonzero(piece == value), 256)
                found.setdefault(int(value), []).append(start + places)
        return [np.concatenate(places) for places in found.values()]

    def _validation_windows(self) -> list[Window]:
        """The validation images, or a fixed sample of their labelled parts if they are many."""
        windows = [
            (int(i), slice(top, top + PIECE), slice(left, left + PIECE))
            for i in self.data.indices("val")
            for top in range(0, self.data.sizes[i, 0], PIECE)
            for left in range(0, self.data.sizes[i, 1], PIECE)
        ]
        kept, pixels = [], 0
        for place in default_rng(0).permutation(len(windows)):
            i, rows, columns = windows[place]
            mask = self.data.mask(i)[rows, columns]
            if mask.min() != UNLABELLED:
                kept.append(windows[place])
                pixels += mask.size
            if pixels >= VALIDATION_PIXELS:
                break
        return kept

    def _corner(self, i: int, side: int, rng: Generator) -> Corner:
        mask = self.data.mask(i)
        room = np.maximum(np.array(mask.shape) - side, 0)
        # Drawing past the edges and moving back in gives the edges their fair share of crops.
        top, left = rng.integers(-(side // 4), room + side // 4 + 1).clip(0, room)
        blank = mask[top : top + side, left : left + side].min() == UNLABELLED
        if (blank or rng.random() < FOCUS) and (anchors := self.anchors(i)):
            pixel = divmod(rng.choice(anchors[rng.integers(len(anchors))]), mask.shape[1])
            top, left = (pixel - rng.integers(side, size=2)).clip(0, room)
        return i, top, left

    def _corners(self, split: Split, count: int, side: int, rng: Generator) -> list[Corner]:
        return [self._corner(int(i), side, rng) for i in rng.choice(self.splits[split], count)]

    def _crop(self, i: int, top: int, left: int, side: int) -> tuple[Tensor, Tensor]:
        image, truth = (whole[top : top + side, left : left + side] for whole in self.pair(i))
        if truth.shape == (side, side):
            return image, truth
        # A small image is continued with its edge, as the network itself does, and unlabelled.
        rows, columns = (
            torch.arange(side, device=self.store).clamp(max=n - 1) for n in truth.shape
        )
        missing = (0, side - truth.shape[1], 0, side - truth.shape[0])
        return image[rows][:, columns], functional.pad(truth, missing, value=UNLABELLED)

    def _crops(self, corners: list[Corner], side: int) -> list[Tensor]:
        crops = [self._crop(*corner, side) for corner in corners]
        return [torch.stack(part).to(self.device) for part in zip(*crops, strict=True)]

    def _crop_shape(self, design: Design, recipe: Recipe) -> tuple[int, int]:
        """The side of a batch's crops, and their number."""
        size = self.data.info.size
        if recipe.crop:
            parts = 1 + recipe.quartered
            # Normalising a batch of one needs more than one pixel at the deepest level.
            side = max(min(recipe.crop, *size) // parts, 2 * design.stride // parts)
            return side + -side % design.stride, recipe.batch * parts**2
        # A network that sees far needs large crops, and takes fewer of them for the same work.
        side = crop_side(design, size)
        return side, max(min(4, recipe.batch), round(recipe.batch / max(1, side / CROP) ** 2))

    def _drawn(
        self, recipe: Recipe, side: int, count: int, rng: Generator, split: Split
    ) -> tuple[int, list[Corner], NDArray[np.float64]]:
        """A batch's view, and each crop's place and brightness."""
        view = int(rng.integers(views.COUNTS[recipe.flips]))
        corners = self._corners(split, count, side, rng)
        return view, corners, rng.uniform(1 - LIGHT, 1 + LIGHT, count)

    def _lit(self, pixels: Tensor, light: Tensor) -> Tensor:
        darkest = self.data.info.reading.ranges[self.data.info.reading.depth][0]
        gain = light.float().to(self.device).view(-1, 1, 1, 1)
        return torch.addcmul(darkest * (1 - gain), as_input(pixels, self.device), gain)

    def batch(
        self, design: Design, recipe: Recipe, seed: int, step: int, split: Split = "train"
    ) -> tuple[Tensor, Tensor]:
        side, count = self._crop_shape(design, recipe)
        view, corners, light = self._drawn(recipe, side, count, default_rng([seed, step]), split)
        crops = self._crops(corners, side)
        pixels, truth = (views.viewed(part, view).contiguous() for part in crops)
        return self._lit(pixels, torch.from_numpy(light)), truth

    @cached_property
    def _strung(self) -> tuple[Tensor, Tensor, NDArray[np.int64]]:
        """All training pixels in a row on the device, their truth, and each image's start."""
        train, areas = self.splits["train"], np.zeros(len(self.data), np.int64)
        areas[train] = self.data.sizes[train].prod(axis=1)
        starts, total = areas.cumsum() - areas, int(areas.sum())
        like = shared(self.data.image(train[0]))
        pixels = like.new_empty((total, like.shape[2]), device=self.device)
        truth = torch.empty(total, dtype=torch.uint8, device=self.device)
        for i in train:
            place = slice(starts[i], starts[i] + areas[i])
            pixels[place].copy_(shared(self.data.image(i)).flatten(0, 1))
            truth[place].copy_(shared(self.data.mask(i)).flatten())
        return pixels, truth, starts

    def feed(self, design: Design, recipe: Recipe, seed: int) -> Feed | None:
        if self.store != self.device:
            return None
        (side, count), (pixels, truth, starts) = self._crop_shape(design, recipe), self._strung
        line = torch.arange(side, device=self.device)
        grids = views.every_view(torch.cartesian_prod(line, line).view(side, side, 2))

        def lots(step: int) -> NDArray[np.float64]:
            rng = default_rng([seed, step])
            view, corners, light = self._drawn(recipe, side, count, rng, "train")
            chosen, top, left = np.array(corners).T
            height, width = self.data.sizes[chosen].T
            crops = (starts[chosen] + top * width + left, width, height - 1 - top, width - 1 - left)
            return np.concatenate([[view], np.column_stack(crops).ravel(), light])

        def batch(row: Tensor) -> tuple[Tensor, Tensor]:
            view, crops = row[:-count].long().tensor_split([1])
            crops, grid = crops.view(count, 1, 1, 4), grids.index_select(0, view)
            origin, width, last = crops[..., 0], crops[..., 1], crops[..., 2:]
            down, across = torch.minimum(grid, last).unbind(3)
            places = torch.addcmul(origin + across, down, width)
            masks = truth[places].masked_fill_((grid > last).any(3), UNLABELLED)
            return self._lit(pixels[places], row[-count:]), masks

        return Feed(lots, batch)

    def loss(self, logits: Tensor, truth: Tensor, recipe: Recipe) -> Tensor:
        """Cross-entropy plus Dice, which keeps a small class from being given up."""
        classes = torch.arange(self.classes, dtype=torch.uint8, device=self.device)
        wanted = (truth[:, None] == classes[:, None, None]).float()
        labelled = wanted.sum(1, keepdim=True)
        logs = logits.log_softmax(1)
        entropy = -(logs * wanted).sum() / labelled.sum().clamp(min=1)
        chances, axes = logs.exp(), (0, 2, 3)
        overlap = 2 * (chances * wanted).sum(axes) + 1
        dice = overlap / ((chances * labelled).sum(axes) + wanted.sum(axes) + 1)
        return entropy + 1 - (dice[1] if self.classes == 2 else dice.mean())

    def validate(self, network: nn.Module, design: Design, recipe: Recipe) -> metrics.Validation:
        counts = np.zeros((self.classes, self.classes), np.int64)
        for i, rows, columns in self.val[: recipe.validation]:
            predicted = inference.segment(network, design, self.data.image(i)[rows, columns])
            counts += metrics.confusion(self.data.mask(i)[rows, columns], predicted, self.classes)
        return metrics.Validation(metrics.scores(counts, "segment"), counts)

    def losses_in(self, view: int, network: nn.Module, design: Design) -> Tensor:
        rng = default_rng(0)
        side = crop_side(design, self.data.info.size)
        crops = self._crops(self._corners("val", max(16, 2**20 // side**2), side, rng), side)
        pixels, truth = (views.viewed(part, view) for part in crops)
        logits = torch.cat([inference.logits_of(network, some) for some in torch.split(pixels, 16)])
        losses = functional.cross_entropy(
            logits, truth.long(), ignore_index=UNLABELLED, reduction="none"
        )
        return losses.mean((1, 2))
