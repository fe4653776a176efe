"""Takes a run through its stages: asks strategies for work, and tells them what came of it.

It reads no clock, file or database. With a budget in generations the order of asking and telling
is fixed, whenever results arrive, which is what makes such a run repeatable.
"""

from collections.abc import Iterable
from math import inf
from typing import NamedTuple

from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.search.budget import Budget
from paretoscope.engine.search.methods import LONGER, WARM_UP, Stage, stages_of
from paretoscope.engine.search.objectives import excess, scaled
from paretoscope.engine.search.plan import Job, Plan
from paretoscope.engine.search.problem import DesignProblem, workload
from paretoscope.engine.strategies.listed import Listed, idle, longer
from paretoscope.engine.strategies.nsga2 import Nsga2
from paretoscope.engine.strategies.protocol import Member, Proposal, Strategy
from paretoscope.engine.strategies.random_search import RandomSearch
from paretoscope.engine.strategies.selection import ranked, undominated
from paretoscope.engine.training.recipe import recipe_for
from paretoscope.engine.training.trainer import Scores
from paretoscope.engine.training.views import COUNTS

STRATEGIES: dict[str, type[Strategy]] = {"nsga2": Nsga2, "random": RandomSearch}

SHORTEST = 0.3
"""Seconds. No trial begins with less left of its stage."""
NEAR = 1.1
"""Times the least error: what still counts as nearly the best."""
PENALTY = 100
"""Puts a model that breaks a limit behind every one that does not."""


class Closed(NamedTuple):
    """A generation that is complete."""

    number: int
    title: str
    population: list[int]


class Planner:
    def __init__(
        self, plan: Plan, budget: Budget, info: DataInfo, device: str, tried: Iterable[str]
    ) -> None:
        self.plan, self.budget, self.info, self.settings = plan, budget, info, budget.settings
        self.stages = stages_of(self.settings.method)
        ceiling = budget.flops_ceiling(device, *workload(info))
        self.problem = DesignProblem(info, self.settings.limits, ceiling, tried)
        kind = STRATEGIES.get(self.stage.strategy, Listed)
        stored = plan.strategy
        self.strategy = kind.model_validate(stored) if stored else idle()

    @property
    def stage(self) -> Stage:
        return self.stages[self.plan.stage] if self.plan.stage >= 0 else LONGER

    def state(self) -> Plan:
        self.plan.strategy = self.strategy.model_dump(mode="json")
        return self.plan

    def advance(self, now: float) -> list[Closed]:
        """Ask and tell until only results can help. If no job is then left, the run is over."""
        plan, closed = self.plan, []
        timed = self.budget.seconds is not None
        window = self.budget.workers if timed else self.settings.look_ahead
        while True:
            ended = next((job for job in plan.jobs[: None if timed else 1] if job.ended), None)
            if not (timed and ended) and len(plan.jobs) < window and self._ask(now):
                continue
            if ended:
                closed += self._tell(ended)
            elif plan.jobs:
                return closed
            else:
                closed += self.close_all()
                if plan.stage + 1 == len(self.stages):
                    return closed
                self._next_stage(now)

    def fit(self, job: Job, now: float) -> None:
        """Before each slice: cut the job's time to what its stage has left, less its scoring.

        So it still completes its schedule after time was lost, as to the start after a pause.
        """
        if job.length.seconds and self.plan.deadline is not None:
            left = self.plan.deadline - now - job.scoring
            seconds = min(job.length.seconds, job.seconds + max(SHORTEST, left))
            job.length = job.length.model_copy(update={"seconds": seconds})

    def end(self, job: Job, objectives: dict[str, float], scores: Scores | None) -> None:
        job.ended, job.done = True, 1.0
        self.plan.failures = 0 if scores else self.plan.failures + 1
        if scores:
            over = excess(objectives, self.settings.limits)
            point = tuple(
                PENALTY * (1 + over) if over else scaled(name, objectives[name])
                for name in self.settings.objectives
            )
            job.member = Member(number=job.number, genome=job.genome, objectives=point)
            job.flips, job.scoring = scores.flips, scores.seconds

    def progress(self, now: float) -> float:
        """From 0 to 1."""
        if self.budget.seconds:
            return min(1, now / self.budget.seconds)
        plan = self.plan
        if self.stage is WARM_UP:
            return 0
        trials = sum(plan.told.values()) + sum(job.done for job in plan.jobs)
        generations = max(0, plan.closed - 1) + trials / max(1, self.strategy.size)
        return min(1, generations / (self.settings.generations or 1))

    def _next_stage(self, now: float) -> None:
        plan, settings = self.plan, self.settings
        plan.stage += 1
        plan.first_generation = plan.closed
        plan.deadline = self.budget.deadline(plan.stage, now)
        plan.allowance = self.budget.allowance(plan.stage, now)
        if self.stage is WARM_UP:
            scouts = [Proposal(genome=genome, generation=0) for genome in self.problem.scouts()]
            self.strategy = Listed(size=len(scouts), proposals=scouts)
        elif self.stage is LONGER:
            count = max(5, self.budget.workers - 1 if plan.deadline else 0)
            self.strategy = longer(plan.contenders[0], plan.front, count) if plan.front else idle()
        else:
            self.strategy = STRATEGIES[self.stage.strategy](
                seed=settings.seed, size=settings.population, population=ranked(plan.front)
            )

    def _ask(self, now: float) -> bool:
        plan, settings = self.plan, self.settings
        generations = self.budget.generations(self.stage)
        if generations is not None and self.strategy.asked >= generations * self.strategy.size:
            return False
        least = SHORTEST if self.stage is LONGER else (self.budget.short.seconds or 0) / 3
        if plan.deadline is not None and plan.deadline - now < least:
            return False
        proposal = self.strategy.ask(self.problem)
        if proposal is None:
            return False
        design = self.problem.design(proposal.genome)
        self.problem.tried.add(design.key)
        flips = (plan.flips or "none") if settings.flips == "auto" else settings.flips
        scoring = 0 if proposal.parent is None else plan.scoring[proposal.parent]
        length = self.budget.short
        if proposal.share is not None:
            length = self.budget.portion(proposal.share * plan.allowance, scoring)
        job = Job(
            number=plan.asked,
            generation=plan.first_generation + proposal.generation,
            genome=proposal.genome,
            design=design.model_dump(mode="json"),
            recipe=recipe_for(self.info, flips, str(settings.metric)),
            length=length,
            parent=proposal.parent,
            try_flips=settings.flips == "auto" and self.stage is WARM_UP,
            scoring=scoring,
        )
        plan.asked += 1
        plan.jobs.append(job)
        return True

    def _tell(self, job: Job) -> list[Closed]:
        plan = self.plan
        plan.jobs.remove(job)
        self.strategy.tell(0, job.member)
        if job.member:
            plan.front = undominated([*plan.front, job.member])
            plan.contenders = self._contenders([*plan.contenders, job.member])
            known = plan.scoring | {job.number: job.scoring}
            kept = (*plan.front, *plan.contenders)
            plan.scoring = {member.number: known[member.number] for member in kept}
        if job.flips:
            plan.flips = min(job.flips, plan.flips or "all", key=COUNTS.__getitem__)
        plan.told[job.generation] = plan.told.get(job.generation, 0) + 1
        complete = plan.told[job.generation] == self.strategy.size
        return [self._close(job.generation)] if complete else []

    def _contenders(self, members: list[Member]) -> list[Member]:
        """A large design that nearly matches the best after a short training will pass it after
        a long one, as a rule, though for now it is off the front."""
        least = min(member.objectives[0] for member in members)
        near = [member for member in members if member.objectives[0] <= NEAR * least]
        near.sort(key=lambda member: (-self.problem.flops(member.genome), member.objectives))
        # Of these, only one that has less error than every larger one can ever come first.
        errors = [member.objectives[0] for member in near]
        return [each for i, each in enumerate(near) if errors[i] < min(errors[:i], default=inf)]

    def close_all(self) -> list[Closed]:
        """End the generations that have begun, though they are short of trials."""
        return [self._close(generation) for generation in sorted(self.plan.told)]

    def _close(self, generation: int) -> Closed:
        del self.plan.told[generation]
        self.plan.closed += 1
        kept = [member.number for member in self.strategy.population]
        return Closed(generation, self.stage.title, kept)
