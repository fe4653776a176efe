"""Seeded, stratified splits that keep together what belongs together."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

TRAIN, VAL, TEST, OPEN = 0, 1, 2, -1
HELD_OUT = 0.15
"""The share of a split that has to be made."""

Numbers = NDArray[np.int64]


def linked(keys: Iterable[Sequence[Hashable | None]], pairs: Numbers, count: int) -> Numbers:
    """A unit number an image: those that share any key, or form one of the pairs, get the same."""
    parent = list(range(count))

    def root(i: int) -> int:
        while parent[i] != i:
            parent[i] = i = parent[parent[i]]
        return i

    links: list[tuple[int, int]] = [(a, b) for a, b in pairs.tolist()]
    for column in keys:
        first: dict[Hashable, int] = {}
        links += [(first.setdefault(key, i), i) for i, key in enumerate(column) if key is not None]
    for a, b in links:
        low, high = sorted((root(a), root(b)))
        parent[high] = low
    return np.unique([root(i) for i in range(count)], return_inverse=True)[1]


def split_by_class(labels: Numbers, units: Numbers, make: Sequence[int], seed: int) -> Numbers:
    """Each image's split: train, or one of `make`. A class fills train first, then val and test."""
    rng = np.random.default_rng(seed)
    totals = np.bincount(labels)
    members: dict[int, list[int]] = {}
    for unit, label in zip(units.tolist(), labels.tolist(), strict=True):
        members.setdefault(unit, []).append(label)
    sizes = totals.tolist()
    strata: dict[int, list[int]] = {}
    for unit in rng.permutation(list(members)).tolist():
        strata.setdefault(min(members[unit], key=sizes.__getitem__), []).append(unit)

    shares = {TRAIN: 1 - HELD_OUT * len(make)} | dict.fromkeys(make, HELD_OUT)
    filled = {split: [0] * len(totals) for split in shares}
    chosen = np.zeros(units.max() + 1, np.int64)
    for label in sorted(strata, key=sizes.__getitem__):
        # Large groups go first, so that small ones can even out what they leave.
        waiting = sorted(strata[label], key=lambda u: -int(20 * len(members[u]) / sizes[label]))
        for done, unit in enumerate(waiting):
            empty = [split for split in shares if not filled[split][label]]
            if len(waiting) - done <= len(empty):
                split = empty[0]
            else:
                half = members[unit].count(label) / 2
                split = min(shares, key=lambda s: (filled[s][label] + half) / shares[s])
            chosen[unit] = split
            for member in members[unit]:
                filled[split][member] += 1
    return chosen[units]


def split_by_area(areas: Numbers, units: Numbers, make: Sequence[int], seed: int) -> Numbers:
    """The same for masks, from N×classes pixel counts: the most even of many random splits."""
    rng = np.random.default_rng(seed)
    units = np.unique(units, return_inverse=True)[1]
    count = int(units.max()) + 1
    weights = np.zeros((count, areas.shape[1] + 1))
    np.add.at(weights, units, np.column_stack([areas, np.ones(len(areas))]))
    weights = weights[:, weights.sum(axis=0) > 0]
    weights /= weights.sum(axis=0)
    make = make[: count - 1]
    each = max(1, round(HELD_OUT * count))
    seats = np.array([*np.repeat(make, each), *[TRAIN] * (count - each * len(make))], np.int64)

    def unevenness(splits: Numbers) -> float:
        held = np.array([weights[splits == split].sum(axis=0) for split in (TRAIN, *make)])
        absent = 10 * (held[0] == 0).sum() + (held[1:] == 0).sum()
        return float(absent + ((held[1:] - HELD_OUT) ** 2).sum())

    tries = max(4, min(300, 300_000 // count))
    return min((rng.permutation(seats) for _ in range(tries)), key=unevenness)[units]
