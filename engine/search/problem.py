"""A space as a strategy meets it: on one data set, within limits, with no design tried twice."""

from collections.abc import Iterable, Mapping
from functools import cache
from math import prod

import numpy as np

from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.errors import UserError
from paretoscope.engine.search.objectives import excess, in_words
from paretoscope.engine.spaces.registry import FAMILIES
from paretoscope.engine.strategies.protocol import Genome
from paretoscope.engine.training import classifying, segmenting
from paretoscope.engine.training.costs import costs
from paretoscope.engine.training.recipe import recipe_for


def workload(info: DataInfo) -> tuple[float, float]:
    """A training batch and the validation set, each in images of the data's own size."""
    batch = recipe_for(info, "none", "accuracy").batch
    if info.task == "classify":
        return batch, min(info.splits["val"], classifying.VALIDATION_IMAGES)
    pixels = prod(info.size)
    validation = min(info.splits["val"], segmenting.VALIDATION_PIXELS / pixels)
    return batch * min(1, segmenting.CROP**2 / pixels), validation


class DesignProblem:
    def __init__(
        self,
        info: DataInfo,
        limits: Mapping[str, float],
        ceiling: float = np.inf,
        tried: Iterable[str] = (),
    ) -> None:
        """`ceiling` is the most FLOPs that the budget can train; `tried` holds designs' keys."""
        space = next(each.space for each in FAMILIES.values() if each.task == info.task)(info)
        self.sample, self.cross, self.mutate = space.sample, space.cross, space.mutate
        self.design = space.design
        self.costs = cache(lambda design: costs(design, info))
        self.tried = set(tried)
        rungs = list({space.design(genome): genome for genome in space.rungs()}.values())
        for name, least in self.costs(space.design(rungs[0]))._asdict().items():
            if least > limits.get(name, np.inf):
                raise UserError(
                    f"No design fits the limit of {in_words(name, limits[name])}: the smallest "
                    f"for these images has {in_words(name, least)}. Raise the limit on {name}."
                )
        # However short the budget, there must be a few sizes to choose from.
        ceiling = max(ceiling, self.flops(rungs[min(3, len(rungs) - 1)]))
        self.limits = {**limits, "flops": min(ceiling, limits.get("flops", np.inf))}
        allowed = sorted(filter(self._fits, rungs), key=self.flops)
        # The very smallest design learns next to nothing, and is there for tight limits.
        self.rungs = allowed[1:] or allowed

    def flops(self, genome: Genome) -> int:
        return self.costs(self.design(genome)).flops

    def _fits(self, genome: Genome) -> bool:
        return not excess(self.costs(self.design(genome))._asdict(), self.limits)

    def admits(self, genome: Genome) -> bool:
        return self.design(genome).key not in self.tried and self._fits(genome)

    def ladder(self, count: int) -> list[Genome]:
        places = np.linspace(0, len(self.rungs) - 1, count).round().astype(int)
        return [self.rungs[place] for place in np.unique(places)]

    def scouts(self) -> list[Genome]:
        """A small and a middling design, which learn enough in a moment to judge flips by."""
        places = {len(self.rungs) // 4, len(self.rungs) // 2}
        return [self.rungs[place] for place in sorted(places)]
