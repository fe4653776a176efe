"""Random fields and soft edges, from which the synthetic samples are drawn."""

import numpy as np
from numpy.typing import NDArray

Field = NDArray[np.float32]


def blurred(fields: Field, radius: float | Field) -> Field:
    """N×S×S fields under a Gaussian blur: of one radius in pixels, or of one a field."""
    steps = np.arange(fields.shape[-1], dtype=np.float32)
    radii = np.asarray(radius, np.float32).reshape(-1, 1, 1)
    kernel = np.exp(np.maximum(-0.5 * ((steps[:, None] - steps) / radii) ** 2, -20))
    kernel /= kernel.sum(axis=2, keepdims=True)
    return np.asarray(kernel @ fields @ kernel.swapaxes(1, 2), np.float32)


def clouds(rng: np.random.Generator, count: int, side: int, grain: float | Field) -> Field:
    """`count` smooth random fields of unit spread, with features about `grain` pixels across."""
    fields = blurred(rng.standard_normal((count, side, side), np.float32), grain)
    fields -= fields.mean(axis=(1, 2), keepdims=True)
    return np.asarray(fields / fields.std(axis=(1, 2), keepdims=True), np.float32)


def soft(depth: Field) -> Field:
    """Coverage from 0 to 1, given how many pixels inside a shape's edge each pixel lies."""
    return np.asarray(np.clip(depth + 0.5, 0, 1), np.float32)
