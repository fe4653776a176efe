"""Synthetic micrographs of an etched alloy, for segmentation.

Plain and lamellar grains have the same mean brightness, so only texture tells them apart, and
coarse lamellae need a wide view. Carbides are as bright as lamellae and polishing scratches.
"""

import numpy as np
from numpy.typing import NDArray

from paretoscope.engine.data.builtin.textures import Field, blurred, clouds, soft

CLASSES = ("plain grain", "lamellar grain", "carbide")
SIDE = 160
_Y, _X = np.mgrid[:SIDE, :SIDE].astype(np.float32)


def generate(
    count: int = 48, seed: int = 0
) -> tuple[list[NDArray[np.uint8]], list[NDArray[np.uint8]]]:
    """Grey images and their masks."""
    rng = np.random.default_rng(seed)
    pairs = [_micrograph(rng) for _ in range(count)]
    return [image for image, _ in pairs], [mask for _, mask in pairs]


def _micrograph(rng: np.random.Generator) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    def cloud(grain: float) -> Field:
        return np.asarray(clouds(rng, 1, SIDE, grain)[0])

    x, y = _X + 2 * cloud(9), _Y + 2 * cloud(9)
    count = int(rng.integers(12, 26))
    seeds = rng.uniform(-10, SIDE + 10, (2, count, 1, 1)).astype(np.float32)
    distances = np.sqrt((x - seeds[0]) ** 2 + (y - seeds[1]) ** 2)
    grain = distances.argmin(axis=0)
    nearest, second = np.partition(distances, 1, axis=0)[:2]
    to_boundary = (second - nearest) / 2

    def by_grain(low: float, high: float) -> Field:
        return np.asarray(rng.uniform(low, high, count)[grain], np.float32)

    lamellar = by_grain(0, 1) < 0.45
    angle = by_grain(0, np.pi)
    across = (x * np.cos(angle) + y * np.sin(angle) + 0.5 * cloud(3)) / by_grain(3.2, 9)
    faded = np.clip(0.9 + 0.45 * cloud(6), 0, 1.2)
    lamellae = np.tanh(2 * np.sin(2 * np.pi * across)) * by_grain(0.05, 0.17) * faded
    pitting = cloud(0.9) * by_grain(0.01, 0.06)
    image = by_grain(0.36, 0.52) + np.where(lamellar, lamellae + 0.4 * pitting, pitting)
    image -= 0.2 * soft(0.7 - to_boundary) * np.clip(0.7 + 0.4 * cloud(8), 0, 1)

    network = 1.6 * cloud(12) - 0.1 + 0.35 * cloud(2) - to_boundary
    carbide = soft(
        np.maximum(np.where(network + to_boundary > 0.8, network, -1), 3 * (cloud(2.4) - 2.3))
    )
    relief = carbide - np.roll(carbide, (1, 1), (0, 1))
    image += carbide * (rng.uniform(0.6, 0.7) - image) + 0.09 * relief

    for _ in range(rng.integers(1, 5)):
        turn, (px, py) = rng.uniform(0, np.pi), rng.uniform(0, SIDE, 2)
        off = np.abs((_X - px) * np.cos(turn) + (_Y - py) * np.sin(turn))
        image += rng.uniform(-0.12, 0.18) * soft(0.5 - off)
    image = blurred(image[None].astype(np.float32), rng.uniform(0.45, 0.85))[0]
    image = (image - 0.45) * rng.uniform(0.9, 1.4) + rng.uniform(0.38, 0.52) + 0.035 * cloud(30)
    image += rng.normal(0, rng.uniform(0.025, 0.06), image.shape)
    mask = np.where(carbide > 0.5, 2, lamellar).astype(np.uint8)
    return np.clip(255 * image, 0, 255).astype(np.uint8), mask
