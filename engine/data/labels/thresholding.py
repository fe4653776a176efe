"""The few values that masks were drawn with, after blurring or JPEG has made many of them.

Each function takes a whole set's codes, their pixel counts, and the counts of their inner pixels.
"""

import numpy as np
from numpy.typing import NDArray

from paretoscope.engine.data.labels.masks import COLOUR, colour_codes, rgb_of

Codes = NDArray[np.int64]


def is_blurred(codes: Codes, counts: Codes, inner: Codes) -> bool:
    """Whether several values lie only along edges, as smoothing or resizing leaves them."""
    thin = inner < 0.05 * counts
    if codes[-1] >= COLOUR:
        return bool(thin.sum() > 12)
    if codes[0] == 0 and codes[-1] == 255 and len(codes) > 2 and thin[1:-1].all():
        specks = counts[1:-1].sum() < 0.01 * min(counts[0], counts[-1])
        if specks or codes[-2] > 240:
            return True
    numbered = codes[codes != 255].max(initial=0) <= 32
    return bool(thin[1:-1].sum() >= max(3, len(codes) / 2)) and not numbered


def levels(codes: Codes, counts: Codes, inner: Codes) -> Codes | None:
    """Each code as the nearest of the few that fill areas, or None if there are no such few."""
    colours = rgb_of(codes)
    reach = np.ptp(colours, axis=0).max() / 6

    def distances(level: int) -> Codes:
        return np.asarray(np.abs(colours - colours[level]).max(axis=1))

    found = [int(np.argmax(inner + counts / counts.sum()))]
    far = distances(found[0]) > reach
    marked = counts[far].sum()
    while far.any() and len(found) <= 12:
        best = int(np.argmax(np.where(far, inner, -1)))
        near = far & (distances(best) <= reach)
        # JPEG leaves few pixels exactly flat, so a heap of them near one value counts as well.
        heap = counts[distances(best) <= reach / 3].sum() > 0.6 * counts[near].sum()
        solid = inner[best] > 0.1 * counts[best] or (heap and inner[best] > 0)
        if reach < 3 and len(found) > 1:  # Among small numbers, JPEG's own errors form patches.
            solid = inner[best] > 0.5 * counts[best]
        if not solid or counts[near].sum() < 0.002 * marked:
            break
        found.append(best)
        far &= ~near
    if len(found) == 1 and far.any():  # Lines so thin that they are all edge.
        furthest = int(np.argmax(distances(found[0])))
        if counts[furthest] < 2 * np.median(counts) and len(codes) > 32 and codes[-1] < COLOUR:
            return None
        found.append(furthest)
    nearest = np.array([((colours - colours[level]) ** 2).sum(axis=1) for level in found])
    close = nearest.min(axis=0) <= 3 * (reach / 3) ** 2
    if len(found) > 12 or counts[close].sum() < 0.7 * counts.sum():
        return None
    return np.asarray(codes[found][nearest.argmin(axis=0)])


def paints(codes: Codes, counts: Codes, inner: Codes, painted: bool) -> Codes | None:
    """Where flat colours lie on a grey picture: each code as its paint, or 0. Otherwise None.

    Paints are told apart by hue, which stays where small patches lose their strength.
    `painted` says that the picture is known to be there.
    """
    colours = rgb_of(codes)
    strength = np.ptp(colours, axis=1)
    grey, strong = strength <= 40, strength > max(60, 0.4 * strength.max())
    textured = counts[grey].sum() > max(5 * inner[grey].sum(), 0.05 * counts.sum())
    if not (painted or textured) or inner[strong].sum() <= 0.03 * counts[strong].sum():
        return None
    hues = (colours - colours.min(axis=1, keepdims=True)) / np.maximum(strength, 1)[:, None]
    found, left = [], strong.copy()
    while counts[left].sum() > 0.005 * counts[strong].sum():
        best = int(np.argmax(np.where(left, counts * strength.astype(float) ** 4, -1)))
        near = left & (np.abs(hues - hues[best]).max(axis=1) < 0.4)
        # Where two paints meet they mix to a third hue, but to a weak one.
        if (
            strength[best] > 0.65 * strength.max()
            and counts[near].sum() > 0.002 * counts[strong].sum()
        ):
            found.append(best)
        left &= ~near
    if not found:
        return None
    nearest = np.argmin([np.abs(hues - hues[best]).sum(axis=1) for best in found], axis=0)
    return np.asarray(np.where(strong, codes[found][nearest], 0))


def purified(codes: Codes) -> Codes:
    """JPEG turns pure blue into #0000fe in one set and #0100ff in the next."""
    colours = rgb_of(codes)
    if colours.max() > 255 or colours.max() < 64:
        return codes
    pure = np.where(colours < 8, 0, np.where(colours > 247, 255, colours))
    return np.asarray(colour_codes(pure.astype(np.uint8)), np.int64)
