"""Finding copies of one image, also resized, saved again or slightly cropped.

Coarse outlines propose pairs, in time that grows with the number of images and not with its
square. A pair then counts only if its fine detail agrees too, once the two are lined up: images
of one kind share an outline, but not their speckle.
"""

import hashlib
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from paretoscope.engine.data.building.looking import THUMB, Looks, shrinker
from paretoscope.engine.data.building.staging import Stage
from paretoscope.engine.data.builtin.textures import Field
from paretoscope.engine.data.splitting.likeness import agreement, lined_up, own_noise
from paretoscope.engine.data.splitting.splits import Numbers

_OUTLINE = 8
_LEAF = 1024
_CROWD = 5
"""A copy must be much nearer than the image that is this far down the list of neighbours."""
_SMALLEST = 16
"""Below this many pixels a side, only equal images can be told to be copies."""
_CUTS = ((0.05, 0.95), (0.0, 0.92), (0.08, 1.0))
_CROPS = (*((cut, cut) for cut in _CUTS), (_CUTS[1], _CUTS[2]), (_CUTS[2], _CUTS[1]))
_WHOLE = (0.0, 1.0), (0.0, 1.0)


def find_copies(staged: Stage, looks: Looks) -> Numbers:
    """Pairs of images, as rows of two numbers. Constant images are nobody's copies."""
    file_sizes = np.array([record.file_size for record in staged.records])
    first: dict[bytes, int] = {}
    equal = []
    for i in np.flatnonzero(~looks.constant).tolist():
        digest = hashlib.sha1(looks.thumbs[i].data, usedforsecurity=False)
        digest.update(looks.tints[i].astype(np.float16).data)
        if (original := first.setdefault(digest.digest(), i)) != i:
            equal.append((original, i))
    distinct = np.array(list(first.values()), np.int64)
    distinct = distinct[file_sizes[distinct].min(axis=1) >= _SMALLEST]
    found = [np.array(equal, np.int64).reshape(-1, 2)]
    if len(distinct) > 1:
        found += _near_copies(staged, looks, distinct, np.ptp(file_sizes[distinct], axis=0).any())
    return np.concatenate(found)


def _near_copies(staged: Stage, looks: Looks, among: Numbers, sizes_differ: bool) -> list[Numbers]:
    outlines = _outlines(looks, among, _WHOLE)
    pairs, ratios = _neighbours(outlines, [outlines])
    found = _confirmed(looks, among[pairs[ratios < 0.5]], staged, align=False)
    # A crop changes the size. A large set all of one size is not worth the search.
    if len(among) <= 2 * _LEAF or sizes_differ:
        crops = [outlines, *(_outlines(looks, among, crop) for crop in _CROPS)]
        pairs, ratios = _neighbours(outlines, crops)
        count = max(64, min(300, (ratios < 0.7).sum()), (ratios < 0.5).sum())
        likeliest = np.argsort(ratios, kind="stable")[:count]
        found += _confirmed(looks, among[pairs[likeliest]], staged, align=True)
    return found


def _outlines(looks: Looks, among: Numbers, crop: tuple[tuple[float, float], ...]) -> Field:
    """Each image, or a crop of it, as a short unit vector."""
    down, across = (shrinker(THUMB, _OUTLINE, *cut) for cut in crop)
    parts = np.array_split(among, 1 + len(among) // 2048)
    small = np.concatenate(
        [down @ looks.thumbs[part].astype(np.float32) @ across.T for part in parts]
    )
    vectors = small.reshape(len(among), -1)
    vectors -= vectors.mean(axis=1, keepdims=True)
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6))


def _neighbours(outlines: Field, queries: list[Field]) -> tuple[Numbers, Field]:
    """Each image's nearest two, and their distance as a share of the distance to the crowd."""
    pairs, ratios = [], []
    rng = np.random.default_rng(0)
    for _ in range(1 if len(outlines) <= _LEAF else 2):  # A cut can part a pair, but seldom twice.
        for leaf in _leaves(outlines, np.arange(len(outlines)), rng):
            likeness = queries[0][leaf] @ outlines[leaf].T
            for query in queries[1:]:
                np.maximum(likeness, query[leaf] @ outlines[leaf].T, out=likeness)
            rows = np.arange(len(leaf))
            likeness[rows, rows] = -1
            nearest, distances = [], []
            for _ in range(_CROWD):
                nearest.append(likeness.argmax(axis=1))
                distances.append(np.sqrt(np.maximum(1 - likeness[rows, nearest[-1]], 1e-6)))
                likeness[rows, nearest[-1]] = -1
            for rank in range(min(2, len(leaf) - 1)):
                pairs.append(np.column_stack([leaf, leaf[nearest[rank]]]))
                ratios.append(distances[rank] / distances[-1])
    return np.concatenate(pairs), np.concatenate(ratios)


def _leaves(outlines: Field, members: Numbers, rng: np.random.Generator) -> Iterator[Numbers]:
    """Sets of similar images, made by halving along a direction in which they differ much."""
    if len(members) <= _LEAF:
        yield members
        return
    sample = outlines[rng.choice(members, 64, replace=False)]
    direction = rng.standard_normal(64) @ (sample - sample.mean(axis=0))
    order = np.argsort(outlines[members] @ direction.astype(np.float32), kind="stable")
    for half in np.array_split(members[order], 2):
        yield from _leaves(outlines, half, rng)


def _confirmed(looks: Looks, pairs: Numbers, staged: Stage, align: bool) -> list[Numbers]:
    pairs = np.unique(np.sort(pairs, axis=1), axis=0)
    grey = looks.grey[pairs].any(axis=1, keepdims=True)
    shift: NDArray[np.float32] = looks.tints[pairs[:, 0]] - looks.tints[pairs[:, 1]]
    shift = np.where(grey, shift.mean(axis=1, keepdims=True), shift)
    pairs = pairs[np.abs(shift).max(axis=1) < 20]
    found = []
    for start in range(0, len(pairs), 128):
        part = pairs[start : start + 128]
        one, other = (looks.thumbs[part[:, side]].astype(np.float32) for side in (0, 1))
        records = [(staged.records[a], staged.records[b]) for a, b in part]
        resized = np.array([a.file_size != b.file_size for a, b in records])
        if align:
            other, stretch = lined_up(other, one)
        score, detail = agreement(one, other)
        same = score > np.where(resized, 0.88, 0.93)
        # Bare shapes on a plain ground can be lined up with any other of their kind.
        same &= (detail > np.where(resized, 0.4, 0.6)) | ((score > 0.99) & (not align))
        if align:  # A crop that has its old size again has been stretched along both axes.
            same &= resized | (stretch > 0.01).all(axis=1) | (stretch < -0.01).all(axis=1)
        else:
            for i in np.flatnonzero(same & ~resized):
                same[i] = not own_noise(*(staged.read(record.pixels)[0] for record in records[i]))
        found.append(part[same])
    return found
