"""What the guided strategy may know of Paretoscope's own designs before they are trained."""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from math import dist, inf, log10
from typing import cast

from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.search.planning.budget import FLOPS_A_SECOND
from paretoscope.engine.search.planning.problem import REMEMBERED, DesignProblem
from paretoscope.engine.search.planning.workload import batch_images, validation_images
from paretoscope.engine.search.settings import Settings
from paretoscope.engine.spaces.design import Heritable
from paretoscope.engine.strategies.forecast import Outlook
from paretoscope.engine.strategies.protocol import Genome
from paretoscope.engine.training.recipe import needs_balance, recipe_for

LAYER_SECONDS = 5e-4
"""What a layer adds to a step, however small it is."""
VALUE_FLOPS = 250
"""Normalising and moving one value of a feature map takes as long as so much arithmetic."""
PIXEL_FLOPS = 700
"""The same for segmenting's loss, for one class of one pixel."""
TRIAL_SECONDS = 0.1
MASK_CASES = 3000
"""Pixels are many but far from independent. So many cases give about the noise that is seen."""


class DesignGuide(DesignProblem):
    def __init__(
        self, info: DataInfo, settings: Settings, device: str, ceiling: float, tried: Iterable[str]
    ) -> None:
        # Under a clock, the strategy itself sees what is too slow to be worth its time.
        super().__init__(info, settings, "", inf if settings.minutes else ceiling, tried)
        self._info, self._settings, self._speed = info, settings, FLOPS_A_SECOND[device]
        self._scouts_ceiling, self.segments = ceiling, info.task == "segment"
        self.outlook = lru_cache(REMEMBERED)(self._outlook)
        self.kinship = lru_cache(32 * REMEMBERED)(self._kinship)

    @cached_property
    def cases(self) -> float:
        info = self._info
        if info.task == "segment":
            return MASK_CASES
        counts = [count for count in info.split_counts["val"] if count]
        if needs_balance(str(self._settings.metric)) or self._settings.metric == "auc":
            return len(counts) ** 2 / sum(1 / count for count in counts)
        return sum(counts)

    def scouts(self) -> list[Genome]:
        plain = self._settings.model_copy(update={"backbone": None})
        return DesignProblem(self._info, plain, ceiling=self._scouts_ceiling).scouts()

    def _kinship(self, parent: Genome, child: Genome) -> float:
        return cast(Heritable, self.design(child)).kinship(cast(Heritable, self.design(parent)))

    def _outlook(self, genome: Genome) -> Outlook:
        info, design = self._info, cast(Heritable, self.design(genome))
        profile = self.profile(design)
        work = profile.flops + VALUE_FLOPS * profile.values / 3
        if info.task == "segment":
            work += PIXEL_FLOPS * len(info.classes) * info.size[0] * info.size[1] / 3
        recipe = design.trained_by(recipe_for(info, "none", "", profile.flops))
        images = batch_images(recipe, info)
        pace = LAYER_SECONDS * profile.layers + 3 * images * work / self._speed
        latency = 1000 * (LAYER_SECONDS / 10 * profile.layers + work / FLOPS_A_SECOND["cpu"])
        known = {"flops": profile.flops, "params": profile.params, "latency": latency}
        costs = [known[name] for name in self._settings.objectives if name in known]
        rungs = (cast(Heritable, self.design(rung)) for rung in self._all_rungs)
        return Outlook(
            family=design.family,
            flops=profile.flops,
            costs=tuple(map(log10, costs or [profile.flops])),
            traits=design.traits,
            oddness=min(dist(r.traits, design.traits) for r in rungs if r.family == design.family),
            lesson=(recipe.batch / 128) ** 0.5,
            pace=pace,
            latency=latency,
            scoring=TRIAL_SECONDS + validation_images(info) * work / self._speed,
        )
