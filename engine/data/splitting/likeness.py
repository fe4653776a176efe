"""Whether two miniatures show the same picture. Miniatures come in N×32×32 batches."""

from typing import Any

import numpy as np

from paretoscope.engine.data.building.looking import THUMB
from paretoscope.engine.data.builtin.textures import Field, blurred
from paretoscope.engine.data.formats.page import Pixels

_INNER = (slice(None), slice(4, -4), slice(4, -4))
"""The part that a slight crop leaves in both."""
_STEPS = np.arange(THUMB, dtype=np.float32)
_FROM_CENTRE = _STEPS - _STEPS.mean()
_NOISE = 1.0
"""Grey levels of a miniature that saving as JPEG can change."""


def lined_up(moving: Field, fixed: Field) -> tuple[Field, Field]:
    """`moving`, warped onto `fixed` by Gauss-Newton steps, and its stretch along each axis."""
    warp = np.zeros((len(moving), 4), np.float32)
    for radius, steps in ((2.0, 3), (0.8, 3)):
        source, target = blurred(moving, radius), blurred(fixed, radius)
        down, across = np.gradient(target, axis=(1, 2))
        slopes: list[Any] = [down, down * _FROM_CENTRE[:, None], across, across * _FROM_CENTRE]
        terms = np.stack([_flat(term) for term in (*slopes, np.ones_like(target))], axis=1)
        normal = terms @ terms.swapaxes(1, 2) + 1e-2 * np.eye(5)
        solver = (np.linalg.pinv(normal) @ terms)[:, :4]
        for _ in range(steps):
            warp += (solver @ _flat(target - _warped(source, warp))[..., None])[..., 0]
            warp = warp.clip([-4, -0.25] * 2, [4, 0.25] * 2).astype(np.float32)
    return _warped(moving, warp), warp[:, 1::2]


def agreement(one: Field, other: Field) -> tuple[Field, Field]:
    """The correlation of their fine detail, and the share of the area that has any detail.

    Detail is squashed, so that a faint speckle weighs as much as a bold edge.
    """
    a, b = (_flat(np.tanh((blurred(x, 0.7) - blurred(x, 1.4)) / _NOISE)) for x in (one, other))
    score = (a * b).sum(axis=1) / (np.sqrt((a * a).sum(axis=1) * (b * b).sum(axis=1)) + 1e-3)
    detailed = _flat(np.hypot(*np.gradient(one, axis=(1, 2)))) > _NOISE / 8
    return score, detailed.mean(axis=1, dtype=np.float32)


def own_noise(one: Pixels, other: Pixels) -> bool:
    """Whether two images of one size each have a pixel noise that the other lacks.

    Saving again keeps or smooths the noise, so a copy's differs by no more than its strength.
    Independent noise differs by √2 times that.
    """
    step = 1 + len(one) // 128
    a, b = (np.diff(pixels[::step].mean(axis=2), axis=1) for pixels in (one, other))

    def strength(changes: Pixels) -> float:
        """Without the strongest quarter, which are the picture's edges."""
        return float(np.sort(np.abs(changes), axis=None)[: 1 + 3 * changes.size // 4].mean())

    return strength(a - b) > 1.25 * max(strength(a), strength(b))


def _flat(fields: Field) -> Field:
    return fields[_INNER].reshape(len(fields), -1)


def _warped(fields: Field, warp: Field) -> Field:
    def sampler(shift: Field, stretch: Field) -> Field:
        places = (_STEPS + shift[:, None] + stretch[:, None] * _FROM_CENTRE).clip(0, THUMB - 1)
        return np.asarray(np.maximum(0, 1 - np.abs(places[..., None] - _STEPS)), np.float32)

    down, across = sampler(warp[:, 0], warp[:, 1]), sampler(warp[:, 2], warp[:, 3])
    return np.asarray(down @ fields @ across.swapaxes(1, 2))
