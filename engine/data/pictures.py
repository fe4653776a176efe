"""Pictures of a data set, for people to check how it was read."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.formats.page import resized, resized_mask
from paretoscope.engine.data.formats.scaling import for_screen
from paretoscope.engine.data.info import UNLABELLED, Reading

Picture = NDArray[np.uint8]

CLASS_COLOURS = (
    *("#8c8c8c", "#e69f00", "#56b4e9", "#009e73", "#f0e442", "#0072b2", "#d55e00", "#cc79a7"),
    *("#332288", "#999933", "#882255", "#44aa99"),
)
"""By class number: Okabe and Ito's colours, then Paul Tol's. Overlays leave class 0 clear."""


def class_colour(number: int) -> str:
    """Past the end of the list the colours repeat, all but the first."""
    return CLASS_COLOURS[number and 1 + (number - 1) % (len(CLASS_COLOURS) - 1)]


def overlay(rgb: Picture, mask: Picture, opacity: float = 0.45) -> Picture:
    """The image with its classes tinted, and dark stripes where it is unlabelled."""
    colours = np.array([list(bytes.fromhex(class_colour(n)[1:])) for n in range(256)], np.float32)
    tinted = ((mask != 0) & (mask != UNLABELLED))[..., None]
    blend = np.float32(1 - opacity) * rgb + (opacity * colours + 0.5)[mask]
    out = np.where(tinted, blend.astype(np.uint8), rgb)
    rows, columns = np.nonzero(mask == UNLABELLED)
    stripe = (rows + columns) % 8 < 3
    out[rows[stripe], columns[stripe]] //= 3
    return out


def enlarged(picture: Picture, side: int) -> Picture:
    """By a whole number, up to `side`. That keeps small images crisp, which a browser blurs."""
    factor = max(1, side // max(picture.shape[:2]))
    return picture.repeat(factor, axis=0).repeat(factor, axis=1)


def _at_most(image: NDArray[Any], side: int) -> tuple[int, int]:
    height, width = image.shape[:2]
    scale = min(1, side / max(height, width))
    return max(1, round(height * scale)), max(1, round(width * scale))


def shrunk_to(picture: Picture, side: int) -> Picture:
    return resized(picture, _at_most(picture, side))


def gallery(data: DataSet, count: int = 12) -> list[tuple[Picture, str]]:
    """Small training images with their captions: `count`, or more if needed to show each class."""
    return [_shown(data, i) for i in _varied(data, count)]


def _varied(data: DataSet, count: int) -> list[int]:
    order = np.random.default_rng(0).permutation(data.indices("train"))
    if data.info.task == "classify":
        of_class = [order[data.labels[order] == n] for n in range(len(data.info.classes))]
        turns = [
            (turn, i) for members in of_class for turn, i in enumerate(members[:count].tolist())
        ]
        firsts = sum(len(members) > 0 for members in of_class)
        chosen = [i for _, i in sorted(turns, key=lambda turn: turn[0])[: max(count, firsts)]]
        return sorted(chosen, key=lambda i: data.labels[i])
    missing = {n for n, pixels in enumerate(data.info.split_counts["train"]) if pixels}
    chosen = []
    for i in order.tolist():
        if not missing:
            break
        if shown := {n for n in missing if (data.mask(i) == n).any()}:
            chosen.append(i)
            missing -= shown
    others = [i for i in order[:count].tolist() if i not in chosen]
    return sorted(chosen + others[: max(0, count - len(chosen))])


def _shown(data: DataSet, i: int) -> tuple[Picture, str]:
    if data.info.task == "classify":
        return small_picture(data.image(i), data.info.reading), data.info.classes[data.labels[i]]
    return small_picture(data.image(i), data.info.reading, data.mask(i)), data.name(i)


def small_picture(
    image: NDArray[Any], reading: Reading, mask: Picture | None = None, side: int = 320
) -> Picture:
    """Stored pixels for the screen, no longer than `side`, tinted by their mask if there is one."""
    size = _at_most(image, side)
    step = max(1, max(image.shape[:2]) // side // 4)  # A huge micrograph need not be read whole.
    picture = for_screen(resized(image[::step, ::step], size), reading)
    return picture if mask is None else overlay(picture, resized_mask(mask[::step, ::step], size))
