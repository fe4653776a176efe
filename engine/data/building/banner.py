"""Noticing an instrument's banner: a plain strip with writing, along the top or bottom edge."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from paretoscope.engine.data.crop import Crop
from paretoscope.engine.data.formats.page import Pixels

_DEEPEST = 0.3
"""Of the image's height."""
_SAME = 0.06
_INK = 0.3
"""Both are shares of the image's range of values."""


@dataclass(frozen=True)
class Strip:
    rows: int
    size: tuple[int, int]
    """Of the image."""
    ink: NDArray[np.bool_] | None = None
    """Where there is writing, if no edge parts the strip from the picture."""


def strips(pixels: Pixels) -> dict[str, Strip]:
    """What looks like a banner in this one image, by edge."""
    height, width = pixels.shape[:2]
    if min(height, width) < 64:
        return {}
    sample = pixels[:: 1 + height // 200, :: 1 + width // 200]
    deep = int(_DEEPEST * height)
    found = {}
    for edge, rows in (("top", pixels[:deep]), ("bottom", pixels[: -deep - 1 : -1])):
        band = rows[:, :: 1 + width // 1600, pixels.shape[2] // 2].astype(np.float32)
        span = float(max(sample.max(), band.max())) - float(min(sample.min(), band.min()))
        if span and (strip := _strip(band / span, (height, width))):
            found[edge] = strip
    return found


def _strip(band: NDArray[np.float32], size: tuple[int, int]) -> Strip | None:
    """`band` runs from the image's edge inward."""
    if np.mean(np.abs(band[1] - np.median(band[1])) < _SAME) < 0.4:
        return None
    sharp = np.abs(band[:, 2:] - band[:, :-2]) > _INK
    if (sharp.sum(axis=1) >= 2).sum() < 3:
        return None
    ground = np.median(band, axis=1, keepdims=True)
    plainness = (np.abs(band - ground) < _SAME).mean(axis=1)
    plain_rows = int(np.argmax(np.append(plainness < 0.4, True)))
    band, ground = band[: plain_rows + 1], ground[: plain_rows + 1]
    ink = np.abs(band - ground) > _INK
    strokes = sharp[: len(band)] & (ink[:, 2:] != ink[:, :-2])
    marked = np.flatnonzero(strokes[:plain_rows].sum(axis=1) >= 2)  # A scale bar will do.
    if len(marked) < 3:
        return None
    changed = (np.abs(np.diff(band, axis=0)) > _SAME).mean(axis=1)
    edges = 1 + np.flatnonzero(changed > 0.6)
    if len(edges := edges[(edges > marked[2]) & (plainness[edges - 1] > 0.75)]):
        return Strip(int(edges[-1]), size)
    blank = np.flatnonzero(plainness[:plain_rows] > 0.98)
    written = np.flatnonzero(strokes[:plain_rows].sum(axis=1) >= 12)
    lines = written[written < blank.max(initial=0)]
    if len(lines) < 4:
        return None
    rows = int(blank[blank > lines[-1]][0])
    return Strip(rows, size, ink[:rows])


def shared_crop(found: Sequence[dict[str, Strip]]) -> tuple[Crop | None, int]:
    """The crop that takes off the banners on which images agree, and how many images have them."""
    cuts: dict[str, float] = {}
    agreeing = 0
    for edge in ("top", "bottom"):
        seen = [strips[edge] for strips in found if edge in strips]
        best = max(([b for b in seen if _alike(a, b)] for a in seen), key=len, default=[])
        if len(best) >= 2 or (len(found) == 1 and best and best[0].ink is None):
            rows = [strip.rows for strip in best]
            shares = [strip.rows / strip.size[0] for strip in best]
            cuts[edge] = (
                max(rows) if max(rows) - min(rows) <= 3 else np.ceil(max(shares) * 1000) / 1000
            )
            agreeing = max(agreeing, len(best))
    return Crop.model_validate(cuts) if cuts else None, agreeing


def _alike(one: Strip, other: Strip) -> bool:
    if (
        abs(one.rows - other.rows) > 3
        and abs(one.rows / one.size[0] - other.rows / other.size[0]) > 0.004
    ):
        return False
    if one.ink is None or other.ink is None:
        return one.ink is other.ink
    # With no edge to go by, it is a header only if much of the writing is the same.
    rows = min(one.rows, other.rows)
    a, b = one.ink[:rows], other.ink[:rows]
    return a.shape == b.shape and bool((a & b).sum() > 0.4 * (a | b).sum())
