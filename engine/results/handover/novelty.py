"""Telling images that are unlike those that a model learnt from.

An image is summed up by its brightness, colour and roughness. It is unusual where its nearest
training images are much further off than those of nearly any training or validation image. This
finds another stain, camera, focus or subject. It cannot find a new disease that looks ordinary.
"""

from itertools import batched
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.info import Split
from paretoscope.engine.training.inference import batch_size

Numbers = NDArray[Any]

EXAMPLES = {"train": 600, "val": 200}
SAMPLED_SIDE = 32
LAGS = (1, 4)
"""Roughness is the difference between pixels so far apart."""
IN_CACHE = 64
"""Images that are summed up at once. With more, the time goes to fetching memory."""
NEIGHBOURS = 3
ALLOWANCE = 1.5
FLOOR = 0.03
"""Differences below this share of the pixels' deviation mean nothing."""


class Familiar:
    def __init__(self, data: DataSet) -> None:
        self.unit = max(float(np.mean(data.info.std)), 1e-12)
        train, val = self._examples(data, "train"), self._examples(data, "val")
        count, width = train.shape
        covariance = np.atleast_2d(np.cov(train.T, bias=True))
        doubt = width / (count + width)  # few images say little of how traits go together
        covariance = (1 - doubt) * covariance + np.diag(doubt * covariance.diagonal() + FLOOR**2)
        self.whitening = np.linalg.inv(np.linalg.cholesky(covariance)).T
        self.known = train @ self.whitening
        own = np.concatenate((self._distances(train, skip=count > 1), self._distances(val)))
        self.limit = ALLOWANCE * max(1, float(np.quantile(own, 0.99)))

    def unusual(self, images: Numbers) -> list[bool]:
        """Of N×H×W×C pixels, as the data set would have stored them."""
        flags: list[bool] = (self._distances(self._traits(images)) > self.limit).tolist()
        return flags

    def _distances(self, traits: Numbers, skip: int = 0) -> Numbers:
        apart = np.sort(cdist(traits @ self.whitening, self.known), axis=1)
        return np.asarray(apart[:, skip : skip + NEIGHBOURS].mean(1))

    def _examples(self, data: DataSet, split: Split) -> Numbers:
        chosen = np.random.default_rng(0).permutation(data.indices(split))[: EXAMPLES[split]]
        if data.info.task == "classify":
            step = batch_size(data.info.size)
            batches = (data.images[list(some)] for some in batched(chosen, step))
        else:
            batches = (data.image(i)[None] for i in chosen)
        return np.concatenate([self._traits(batch) for batch in batches])

    def _traits(self, images: Numbers) -> Numbers:
        parts = (images[first : first + IN_CACHE] for first in range(0, len(images), IN_CACHE))
        return np.concatenate(list(map(self._traits_of_few, parts)))

    def _traits_of_few(self, images: Numbers) -> Numbers:
        step = max(1, min(images.shape[1:3]) // SAMPLED_SIDE)

        def grid(down: int = 0, across: int = 0) -> Numbers:
            """Channels first, since NumPy is slow along a last axis of three."""
            planes = images[:, down::step, across::step].transpose(0, 3, 1, 2)
            return np.ascontiguousarray(planes) / np.float32(self.unit)

        def shifted(down: int = 0, across: int = 0) -> Numbers:
            if (down + across) % step:
                return grid(down, across)
            return pixels[..., down // step :, across // step :]

        pixels = grid()
        grey = pixels.mean(1, keepdims=True)
        planes = np.concatenate((grey, pixels[:, 1:] - grey), axis=1).reshape(*pixels.shape[:2], -1)
        levels = np.sort(planes)[..., [planes.shape[2] * k // 20 for k in (1, 10, 19)]]
        roughness = np.full((len(images), len(LAGS)), FLOOR)
        for place, lag in enumerate(LAGS):
            for other in filter(np.size, (shifted(down=lag), shifted(across=lag))):
                rows, columns = other.shape[2:]
                # As one expression, these take mypy a minute.
                change = other - pixels[..., :rows, :columns]
                mean = np.abs(change).mean((1, 2, 3))
                roughness[:, place] += mean
        return np.column_stack((levels.reshape(len(images), -1), np.log(roughness)))
