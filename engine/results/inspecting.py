"""Looking at what a model does, on validation images."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.info import UNLABELLED
from paretoscope.engine.data.pictures import Picture, overlay
from paretoscope.engine.data.scaling import for_screen
from paretoscope.engine.results.model import Model
from paretoscope.engine.results.networks import network_of
from paretoscope.engine.training import inference, metrics
from paretoscope.engine.training.devices import shared
from paretoscope.engine.training.recipe import Recipe
from paretoscope.engine.training.tasks import TASKS

MISSED = (0, 114, 255)
FALSELY_MARKED = (235, 40, 30)
FOUND = (255, 255, 255)
LARGEST_SIDE = 1536
"""Of the part of an image that is shown."""
MAPPED_SIDE = 512
MOST_MAPS = 32


class Segmentation(NamedTuple):
    image: Picture
    """H×W×3."""
    truth: Picture
    """H×W class numbers."""
    predicted: Picture
    partial: bool
    """Whether this is only the middle of the image."""

    def _grey(self) -> NDArray[Any]:
        """The image's own colours could hide a class's."""
        return np.repeat(self.image.mean(axis=2, keepdims=True), 3, axis=2)

    def overlays(self) -> tuple[Picture, Picture]:
        """The labels, and the model's answer, in the classes' colours."""
        grey = self._grey().astype(np.uint8)
        return overlay(grey, self.truth, 0.6), overlay(grey, self.predicted, 0.6)

    def errors(self, label: int) -> Picture:
        """For one class: blue where it was missed, red where falsely marked, white where found."""
        true = self.truth == label
        marked = (self.predicted == label) & (self.truth != UNLABELLED)
        picture = 0.6 * self._grey()
        picture[true & marked] = 0.5 * (picture[true & marked] + FOUND)
        picture[true & ~marked] = MISSED
        picture[marked & ~true] = FALSELY_MARKED
        return np.asarray(picture, np.uint8)


class Layer(NamedTuple):
    name: str
    """Empty for a layer that has only its number."""
    title: str
    maps: list[Picture]
    """The first `MOST_MAPS` channels, each stretched over the greys by itself."""
    mean: Picture
    """Of all its channels."""


class Inspector:
    """Holds one model's network and data, to answer many questions."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.data = DataSet.open(model.info.id)
        self.network, self.design = network_of(model)
        self.images: list[int] = self.data.indices("val").tolist()

    def confusion(self) -> metrics.Counts:
        """On the very images that gave the model's score."""
        task = TASKS[self.data.info.task](self.data, torch.device("cpu"))
        recipe = Recipe.model_validate(self.model.recipe)
        return task.validate(self.network, self.design, recipe).counts

    def sample(self, count: int) -> list[int]:
        """Some validation images; when classifying, the classes take turns."""
        if self.data.info.task == "segment":
            return self.images[:count]
        labels = self.data.labels[self.images]
        turn = np.empty(len(labels), np.int64)
        for label in np.unique(labels):
            turn[labels == label] = np.arange(np.count_nonzero(labels == label))
        return [self.images[i] for i in np.lexsort((labels, turn))[:count]]

    def caption(self, i: int) -> str:
        if self.data.info.task == "segment":
            return self.data.name(i)
        return f"{self.data.info.classes[self.data.labels[i]]}: {self.data.name(i)}"

    def _part(self, i: int, for_maps: bool) -> NDArray[Any]:
        image = self.data.image(i)
        if self.data.info.task == "classify":
            return image
        return _middle(image, MAPPED_SIDE if for_maps else LARGEST_SIDE)

    def picture(self, i: int, for_maps: bool = False) -> Picture:
        """The image, or the part of a large one that is segmented or that feature maps show."""
        return for_screen(self._part(i, for_maps), self.data.info.reading)

    def answers(self, chosen: list[int]) -> list[tuple[str, str, float]]:
        """Each image's true class, the model's answer, and its confidence."""
        classes = self.data.info.classes
        chances = inference.classify(self.network, self.data.images, np.array(chosen))
        return [
            (classes[self.data.labels[i]], classes[row.argmax()], float(row.max()))
            for i, row in zip(chosen, chances, strict=True)
        ]

    def segmentation(self, i: int) -> Segmentation:
        mask = self.data.mask(i)
        predicted = inference.segment(self.network, self.design, self._part(i, for_maps=False))
        truth = _middle(mask, LARGEST_SIDE)
        return Segmentation(self.picture(i), truth, predicted, truth.size < mask.size)

    def feature_maps(self, i: int) -> list[Layer]:
        """Every block's output for the middle of one image, from first to last."""
        layers: list[Layer] = []

        def keep(name: str, _: nn.Module, __: object, output: Tensor) -> None:
            channels, height, width = output.shape[1:]
            maps = torch.cat((output[0, :MOST_MAPS], output.mean(1))).cpu().numpy()
            maps = maps - maps.min(axis=(1, 2), keepdims=True)
            stretched = 255 * maps / maps.max(axis=(1, 2), keepdims=True).clip(1e-9)
            *greys, mean = stretched.astype(np.uint8)
            label = ", ".join(filter(None, (str(len(layers) + 1), name)))
            title = f"{label}: {channels} maps of {height}×{width}"
            layers.append(Layer(name, title, greys, mean))

        network, _ = network_of(self.model)  # a copy: hooks would disturb other readers
        for name, layer in self.design.shown_layers(network):
            layer.register_forward_hook(partial(keep, name))
        inference.logits_of(network, shared(self._part(i, for_maps=True))[None])
        return layers


def _middle(image: NDArray[Any], side: int) -> NDArray[Any]:
    top, left = (max(0, (length - side) // 2) for length in image.shape[:2])
    return image[top : top + side, left : left + side]
