"""Synthetic cells in a stained smear, for classification.

The kinds overlap in size and colour, which a tiny network can see. What settles them takes more:
the nucleus's shape, fine granules, clear vacuoles, and ignoring the neighbours.
"""

import numpy as np
from numpy.typing import NDArray

from paretoscope.engine.data.builtin.textures import Field, blurred, clouds, soft

CLASSES = ("round", "indented", "lobed", "granular", "vacuolated")
SIDE = 32
_ROUND, _INDENTED, _LOBED, _GRANULAR, _VACUOLATED = range(5)
_Y, _X = np.mgrid[:SIDE, :SIDE].astype(np.float32) - np.float32((SIDE - 1) / 2)

# How much red, green and blue light each substance absorbs.
_RED_CELL, _PLASMA, _NUCLEUS, _GRANULE = np.array(
    [[0.13, 0.36, 0.30], [0.27, 0.33, 0.12], [0.72, 1.25, 0.36], [0.25, 0.62, 0.33]], np.float32
)


def generate(count: int = 5000, seed: int = 0) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """N×32×32×3 images and their labels."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.arange(count) % len(CLASSES))
    batches = np.array_split(labels, max(1, count // 100))  # Small enough to stay in the cache.
    return np.concatenate([_Smear(rng, batch).photograph() for batch in batches]), labels


class _Smear:
    def __init__(self, rng: np.random.Generator, labels: NDArray[np.int64]) -> None:
        self.rng, self.labels = rng, labels
        x, y = _X - self.between(-2.5, 2.5), _Y - self.between(-2.5, 2.5)
        angle, stretch = self.between(0, 2 * np.pi), self.between(0.9, 1.1)
        self.u = (x * np.cos(angle) + y * np.sin(angle)) * stretch + 0.55 * self.clouds(2.2)
        self.v = (y * np.cos(angle) - x * np.sin(angle)) / stretch + 0.55 * self.clouds(2.2)
        self.radius = self.between(8.6, 11.2) + self.by_kind(-1.1, 0.2, -0.2, 0.3, 1.0)

    def between(self, low: float, high: float) -> Field:
        return self.rng.uniform(low, high, (len(self.labels), 1, 1)).astype(np.float32)

    def by_kind(self, *values: float) -> Field:
        return np.array(values, np.float32)[self.labels, None, None]

    def clouds(self, grain: float) -> Field:
        return clouds(self.rng, len(self.labels), SIDE, grain)

    def disc(self, u: Field | float, v: Field | float, radius: Field) -> Field:
        """How deep each pixel lies in a disc, placed in the cell's own frame."""
        return np.asarray(radius - np.sqrt((self.u - u) ** 2 + (self.v - v) ** 2), np.float32)

    def nucleus(self) -> Field:
        r = self.radius
        whole = self.disc(r * self.between(0, 0.2), 0, r * self.between(0.5, 0.66))
        bite = self.disc(r * self.between(0.42, 0.63), 0, r * self.between(0.25, 0.38))
        indented = np.minimum(self.disc(0, 0, r * self.between(0.55, 0.7)), -bite)
        turn = self.between(1.6, 2.2)
        lobes = [
            self.disc(
                0.38 * r * np.cos(n * turn),
                0.38 * r * np.sin(n * turn),
                r * self.between(0.27, 0.39),
            )
            for n in range(3)
        ]
        # Granular and vacuolated cells have a nucleus of any shape, so it cannot give them away.
        shape = np.where(self.labels <= _LOBED, self.labels, self.rng.integers(0, 3, len(r)))
        return soft(np.choose(shape[:, None, None], [whole, indented, np.max(lobes, axis=0)]))

    def vacuoles(self) -> Field:
        holes = []
        for _ in range(3):
            angle, far = self.between(0, 2 * np.pi), self.radius * self.between(0.45, 0.8)
            holes.append(
                self.disc(far * np.cos(angle), far * np.sin(angle), self.between(0.8, 1.7))
            )
        return soft(np.max(holes, axis=0)) * self.by_kind(0, 0, 0, 0, 1)

    def neighbours(self) -> tuple[Field, Field]:
        """Red cells with their pale centres, and specks of dark debris."""
        red = np.zeros_like(self.u)
        for _ in range(5):
            angle, far = self.between(0, 2 * np.pi), self.between(12, 20)
            depth = self.disc(far * np.cos(angle), far * np.sin(angle), self.between(5, 6.5))
            red += soft(depth) * (1 - 0.55 * soft((depth - 3.8) / 2.5))
        angle, far = self.between(0, 2 * np.pi), self.between(12, 18)
        return red, soft(self.disc(far * np.cos(angle), far * np.sin(angle), self.between(-2, 3.5)))

    def photograph(self) -> NDArray[np.uint8]:
        cell, nucleus = soft(self.disc(0, 0, self.radius)), self.nucleus()
        red, debris = self.neighbours()
        stained = cell * (1 - 0.9 * self.vacuoles())
        specks = soft(
            2
            * (self.clouds(0.55) - self.by_kind(2.1, 2.1, 1.9, 0.7, 2.1) - self.between(-0.3, 0.3))
        )
        amounts = [
            red * (1 - 0.6 * cell) * self.between(0.7, 1.3),
            stained * (self.between(0.65, 1.3) + self.by_kind(0.3, 0, -0.2, -0.15, 0.2)),
            stained * nucleus * (self.between(0.52, 1.05) + 0.13 * self.clouds(0.9)) + 0.7 * debris,
            stained * (1 - nucleus) * specks * self.between(0.6, 1.1),
        ]
        focus = self.between(0.35, 0.7)
        inks = np.array([_RED_CELL, _PLASMA, _NUCLEUS, _GRANULE])
        inks = inks * self.rng.uniform(0.82, 1.18, (len(cell), 4, 3)).astype(np.float32)
        absorbed = np.stack([blurred(a, focus) for a in amounts], axis=-1) @ inks[:, None]
        lamp = np.array([246, 236, 226], np.float32) * self.between(0.88, 1.03)[..., None]
        noise = (
            self.rng.standard_normal(absorbed.shape, np.float32) * self.between(2.5, 6.5)[..., None]
        )
        return np.asarray(np.clip(lamp * np.exp(-absorbed) + noise, 0, 255), np.uint8)
