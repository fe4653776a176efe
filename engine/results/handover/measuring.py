"""Areas and objects in a mask.

Pixels of one class that touch, even at a corner, are one object. One that reaches the edge is
counted, but is cut off there, so it is left out of the mean and median sizes.
"""

from collections.abc import Iterator
from math import pi, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage


class Thing(NamedTuple):
    """One object. Its diameter is that of a disc of its area; its box is in the file's pixels."""

    pixels: int
    diameter_px: float
    area_um2: float | None
    diameter_um: float | None
    left: int
    top: int
    width: int
    height: int
    at_edge: bool


class Measures(NamedTuple):
    area_fraction: float
    pixels: int
    area_um2: float | None
    objects: int
    edge_objects: int
    mean_diameter_px: float | None
    median_diameter_px: float | None
    mean_diameter_um: float | None
    median_diameter_um: float | None


def _times(value: float | None, factor: float | None, power: int = 1) -> float | None:
    return None if value is None or factor is None else float(f"{value * factor**power:.6g}")


def measure(
    marked: NDArray[np.bool_], pixel_size: float | None, corner: tuple[int, int] = (0, 0)
) -> tuple[Measures, list[Thing]]:
    """`corner` is the row and column of the file at which `marked` begins."""
    things = list(_things(marked, pixel_size, corner))
    pixels = sum(thing.pixels for thing in things)
    whole = [2 * sqrt(thing.pixels / pi) for thing in things if not thing.at_edge]
    typical = (float(np.mean(whole)), float(np.median(whole))) if whole else (None, None)
    (mean, median), (mean_um, median_um) = (
        [_times(size, unit) for size in typical] for unit in (1, pixel_size)
    )
    area = (round(pixels / marked.size, 6), pixels, _times(pixels, pixel_size, 2))
    counts = (len(things), len(things) - len(whole))
    return Measures(*area, *counts, mean, median, mean_um, median_um), things


def _things(
    marked: NDArray[np.bool_], pixel_size: float | None, corner: tuple[int, int]
) -> Iterator[Thing]:
    numbers, _ = ndimage.label(marked, np.ones((3, 3)))
    sizes = np.bincount(numbers[marked])[1:].tolist()
    for pixels, (rows, columns) in zip(sizes, ndimage.find_objects(numbers), strict=True):
        diameter = 2 * sqrt(pixels / pi)
        gaps = rows.start, columns.start, len(marked) - rows.stop, marked.shape[1] - columns.stop
        yield Thing(
            pixels,
            round(diameter, 3),
            _times(pixels, pixel_size, 2),
            _times(diameter, pixel_size),
            left=corner[1] + columns.start,
            top=corner[0] + rows.start,
            width=columns.stop - columns.start,
            height=rows.stop - rows.start,
            at_edge=0 in gaps,
        )
