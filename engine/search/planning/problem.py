"""A space as a strategy meets it: on one data set, within limits, with no design trained twice."""

from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from typing import cast

import numpy as np
from numpy.random import Generator

from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.errors import UserError
from paretoscope.engine.search.methods.pairs import OWN_SPACES
from paretoscope.engine.search.objectives import excess, in_words
from paretoscope.engine.search.planning.workload import choices_of
from paretoscope.engine.search.settings import Settings
from paretoscope.engine.spaces.design import Design, Space
from paretoscope.engine.spaces.joined import Joined
from paretoscope.engine.spaces.pretrained import PretrainedSpace
from paretoscope.engine.spaces.registry import FAMILIES
from paretoscope.engine.strategies.protocol import Genome
from paretoscope.engine.strategies.selection import spread
from paretoscope.engine.training.costs import Costs, profile

REMEMBERED = 1024
"""Designs whose costs are held. With no bound, a long run would slow down."""
PULLS = 6
"""How often a drawn genome that is over the limits is crossed with the cheapest."""


class DesignProblem:
    def __init__(
        self,
        info: DataInfo,
        settings: Settings,
        space: str = "",
        ceiling: float = np.inf,
        tried: Iterable[str] = (),
    ) -> None:
        """`ceiling` is the most FLOPs that the budget can train; `tried` holds designs' keys."""
        family = FAMILIES[space or settings.space or OWN_SPACES[info.task]]
        # Only a stage that searches asks for more than designs.
        self.space = cast(Space, family.space(info, choices_of(settings)))
        if settings.backbone:
            self.space = Joined(self.space, PretrainedSpace(info, choices_of(settings)))
        self.design = lru_cache(REMEMBERED)(self.space.design)
        self.profile = lru_cache(REMEMBERED)(lambda design: profile(design, info))
        self.tried = set(tried)
        self._asked_limits, self._ceiling = settings.limits, ceiling

    @cached_property
    def _all_rungs(self) -> list[Genome]:
        return list({self.design(genome): genome for genome in self.space.rungs()}.values())

    @cached_property
    def limits(self) -> Mapping[str, float]:
        limits = self._asked_limits
        if self._ceiling == np.inf:
            return limits
        # However short the budget, there must be a few sizes to choose from.
        ceiling = max(self._ceiling, self.flops(self._all_rungs[:4][-1]))
        return {**limits, "flops": min(ceiling, limits.get("flops", np.inf))}

    @cached_property
    def rungs(self) -> list[Genome]:
        """Empty for a space that has no ladder."""
        if len(self._all_rungs) == 1:
            return []
        allowed = sorted(filter(self.fits, self._all_rungs), key=self.flops)
        # The very smallest design learns next to nothing, and is there for tight limits.
        return allowed[1:] or allowed

    def check_limits(self) -> None:
        """Refuse limits that no design meets."""
        smallest = self.design(self._all_rungs[0]).smallest_model()
        for name, least in self.costs(smallest)._asdict().items():
            if least > (limit := self._asked_limits.get(name, np.inf)):
                raise UserError(
                    f"No design fits the limit of {in_words(name, limit)}: the smallest "
                    f"for these images has {in_words(name, least)}. Raise the limit on {name}."
                )

    def costs(self, design: Design) -> Costs:
        return self.profile(design).costs

    def flops(self, genome: Genome) -> int:
        return self.costs(self.design(genome)).flops

    def sample(self, rng: Generator) -> Genome:
        genome = self.space.sample(rng)
        if self.rungs:
            return genome
        # With no ladder to start from, tight limits could leave a strategy with nothing.
        for _ in range(PULLS):
            if self.fits(genome):
                return genome
            genome = self.cross(genome, self._all_rungs[0], rng)
        return genome if self.fits(genome) else self._all_rungs[0]

    def cross(self, first: Genome, second: Genome, rng: Generator) -> Genome:
        return self.space.cross(first, second, rng)

    def mutate(self, genome: Genome, rng: Generator) -> Genome:
        return self.space.mutate(genome, rng)

    def fits(self, genome: Genome) -> bool:
        if not self.limits:
            return True
        return not excess(self.costs(self.design(genome).smallest_model())._asdict(), self.limits)

    def admits(self, genome: Genome) -> bool:
        return self.design(genome).key not in self.tried and self.fits(genome)

    def ladder(self, count: int) -> list[Genome]:
        return spread(self.rungs, count)

    def scouts(self) -> list[Genome]:
        """A small and a middling design, which learn enough in a moment to judge flips by."""
        rungs = self.rungs or self._all_rungs
        return [rungs[place] for place in sorted({len(rungs) // 4, len(rungs) // 2})]
