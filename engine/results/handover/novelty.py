"""Telling images that are unlike those that a model learnt from.

An image is summed up by its brightness, colour and roughness. It is unusual where its nearest
training images are much further off than those of nearly any training or validation image. This
finds another stain, camera, focus or subject. It cannot find a new disease that looks ordinary.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from paretoscope.engine.data.dataset import DataSet

Numbers = NDArray[Any]

EXAMPLES = {"train": 600, "val": 200}
SAMPLED_SIDE = 48
NEIGHBOURS = 3
ALLOWANCE = 1.5
FLOOR = 0.03
"""Differences below this share of the pixels' deviation mean nothing."""


class Familiar:
    def __init__(self, data: DataSet) -> None:
        self.unit = max(float(np.mean(data.info.std)), 1e-12)
        rng = np.random.default_rng(0)
        train, val = (
            np.array([self._traits(data.image(i)) for i in rng.permutation(images)[: EXAMPLES[s]]])
            for s, images in (("train", data.indices("train")), ("val", data.indices("val")))
        )
        count, width = train.shape
        covariance = np.atleast_2d(np.cov(train.T, bias=True))
        doubt = width / (count + width)  # few images say little of how traits go together
        covariance = (1 - doubt) * covariance + np.diag(doubt * covariance.diagonal() + FLOOR**2)
        self.whitening = np.linalg.inv(np.linalg.cholesky(covariance)).T
        self.known = train @ self.whitening
        own = np.concatenate((self._distances(train, skip=count > 1), self._distances(val)))
        self.limit = ALLOWANCE * max(1, float(np.quantile(own, 0.99)))

    def unusual(self, image: Numbers) -> bool:
        """Of H×W×C pixels, as the data set would have stored them."""
        return bool(self._distances(self._traits(image)[None])[0] > self.limit)

    def _distances(self, traits: Numbers, skip: int = 0) -> Numbers:
        apart = np.sort(cdist(traits @ self.whitening, self.known), axis=1)
        return np.asarray(apart[:, skip : skip + NEIGHBOURS].mean(1))

    def _traits(self, image: Numbers) -> Numbers:
        step = max(1, min(image.shape[:2]) // SAMPLED_SIDE)

        def grid(down: int = 0, across: int = 0) -> Numbers:
            return np.asarray(image[down::step, across::step] / np.float32(self.unit))

        pixels = grid()
        grey = pixels.mean(2)
        planes = np.dstack((grey, pixels[..., 1:] - grey[..., None])).reshape(grey.size, -1)
        levels = np.sort(planes, axis=0)[[grey.size * k // 20 for k in (1, 10, 19)]]
        roughness = []
        for lag in (1, 4):
            others = (other for other in (grid(down=lag), grid(across=lag)) if other.size)
            steps = [np.abs(o - pixels[: len(o), : o.shape[1]]).mean() for o in others]
            roughness.append(np.log(FLOOR + sum(steps)))
        return np.concatenate((levels.ravel(), roughness))
