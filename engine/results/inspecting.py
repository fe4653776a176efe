"""Looking at what a model does, on images that it did not learn from."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import nn

from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.formats.scaling import for_screen
from paretoscope.engine.data.info import UNLABELLED
from paretoscope.engine.data.pictures import Picture, overlay
from paretoscope.engine.results import probing
from paretoscope.engine.results.model import Model
from paretoscope.engine.results.networks import network_of
from paretoscope.engine.results.scores.answers import Classified
from paretoscope.engine.results.scores.held_out import decided, held_out
from paretoscope.engine.spaces.design import Design
from paretoscope.engine.training import inference

MISSED = (0, 114, 255)
FALSELY_MARKED = (235, 40, 30)
FOUND = (255, 255, 255)
LARGEST_SIDE = 1536
"""Of the part of an image that is shown."""
MAPPED_SIDE = 512


class Segmentation(NamedTuple):
    image: Picture
    """H×W×3."""
    truth: Picture
    """H×W class numbers."""
    predicted: Picture
    partial: bool
    """Whether this is only the middle of the image."""
    chances: Picture
    """H×W: the probability of the class that was asked about, from 0 to 255."""

    def _grey(self) -> NDArray[Any]:
        """The image's own colours could hide a class's."""
        return np.repeat(self.image.mean(axis=2, keepdims=True), 3, axis=2)

    def overlays(self, opacity: float = 0.6) -> tuple[Picture, Picture]:
        """The labels, and the model's answer, in the classes' colours."""
        grey = self._grey().astype(np.uint8)
        return overlay(grey, self.truth, opacity), overlay(grey, self.predicted, opacity)

    def errors(self, label: int, opacity: float = 1) -> Picture:
        """For one class: blue where it was missed, red where falsely marked, white where found."""
        true = self.truth == label
        marked = (self.predicted == label) & (self.truth != UNLABELLED)
        grey = self._grey()
        picture = 0.6 * grey
        picture[true & marked] = 0.5 * (picture[true & marked] + FOUND)
        picture[true & ~marked] = MISSED
        picture[marked & ~true] = FALSELY_MARKED
        return np.asarray(opacity * picture + (1 - opacity) * grey, np.uint8)


class Answer(NamedTuple):
    image: int
    label: str
    said: str
    confidence: float


class Inspector:
    """Holds one model's data, to answer many questions."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.data = DataSet.open(model.info.id)
        self.images: list[int] = held_out(model).images.tolist()

    def network_for(self, i: int) -> tuple[nn.Module, Design]:
        """A copy of its own: after cross-validation, of the network that never saw this image."""
        fold = int(self.model.folds()[i]) if self.model.cross_validated else None
        return network_of(self.model, fold)

    def sample(self, count: int) -> list[int]:
        """Some held-out images; when classifying, the classes take turns."""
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

    def answers(self) -> dict[int, Answer]:
        """By image, calibrated and under the threshold that the model has now."""
        said, classes = decided(self.model), self.data.info.classes
        assert isinstance(said, Classified)
        columns = (said.images, said.truth, said.predicted, said.confidence)
        return {
            i: Answer(i, classes[label], classes[answer], confidence)
            for i, label, answer, confidence in zip(*(c.tolist() for c in columns), strict=True)
        }

    def mistakes(self) -> list[Answer]:
        """The most confident first."""
        wrong = (each for each in self.answers().values() if each.said != each.label)
        return sorted(wrong, key=lambda each: -each.confidence)

    def segmentation(self, i: int, label: int = 1) -> Segmentation:
        mask, image = self.data.mask(i), self._part(i, for_maps=False)
        predicted, chances = np.empty((2, *image.shape[:2]), np.uint8)
        for place, logits in inference.tiles(*self.network_for(i), image):
            predicted[place] = logits.max(0).indices.cpu().numpy()
            chances[place] = (255 * logits.softmax(0)[label]).round().cpu().numpy()
        truth = _middle(mask, LARGEST_SIDE)
        return Segmentation(self.picture(i), truth, predicted, truth.size < mask.size, chances)

    def feature_maps(
        self, i: int, opened: int = 0, first: int = 0, every: bool = False
    ) -> list[probing.Layer]:
        image = self._part(i, for_maps=True)
        return probing.feature_maps(*self.network_for(i), image, opened, first, every)

    def evidence(self, i: int, label: int, layer: int | None = None) -> Picture:
        """The image, coloured where it speaks for a class."""
        heat = probing.grad_cam(*self.network_for(i), self.data.image(i), label, layer)
        return probing.heated(self.picture(i), heat)


def shared_images(inspectors: Sequence[Inspector], count: int) -> list[int]:
    """Images that all of them hold out. Those on which classifiers disagree come first."""
    first, *others = inspectors
    held = set(first.images).intersection(*(each.images for each in others))
    images = [i for i in first.sample(len(first.images)) if i in held]
    if first.data.info.task == "classify":
        answers = [each.answers() for each in inspectors]
        images.sort(key=lambda i: len({each[i].said for each in answers}) == 1)
    return images[:count]


def _middle(image: NDArray[Any], side: int) -> NDArray[Any]:
    top, left = (max(0, (length - side) // 2) for length in image.shape[:2])
    return image[top : top + side, left : left + side]
