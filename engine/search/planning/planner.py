"""Takes a run through its stages: asks strategies for work, and tells them what came of it.

It reads no clock, file or database. With a budget in generations the order of asking and telling
is fixed, whenever results arrive, which is what makes such a run repeatable.
"""

from collections.abc import Mapping
from math import inf
from typing import NamedTuple, cast

from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.search.methods.registry import LONGER, WARM_UP
from paretoscope.engine.search.methods.stages import Stage
from paretoscope.engine.search.objectives import OBJECTIVES, excess, scaled
from paretoscope.engine.search.planning.budget import Budget
from paretoscope.engine.search.planning.guide import DesignGuide
from paretoscope.engine.search.planning.openings import kind_of, opening, pacing_of
from paretoscope.engine.search.planning.plan import Job, Plan, Searched
from paretoscope.engine.search.planning.problem import DesignProblem
from paretoscope.engine.search.planning.reopening import rewind
from paretoscope.engine.search.planning.workload import own_workload, published_work
from paretoscope.engine.spaces.design import Design
from paretoscope.engine.spaces.registry import read_design
from paretoscope.engine.strategies.forecast import Guide
from paretoscope.engine.strategies.guided import Guided
from paretoscope.engine.strategies.listed import Listed, idle
from paretoscope.engine.strategies.pbi import PENALTY
from paretoscope.engine.strategies.protocol import Member, Proposal
from paretoscope.engine.strategies.selection import joined
from paretoscope.engine.training.recipe import Length, Recipe, recipe_for
from paretoscope.engine.training.slices import Scores
from paretoscope.engine.training.views import COUNTS

SHORTEST = 0.3
"""Seconds. No trial begins with less left of its stage."""
NEAR = 1.1
"""Times the least error: what still counts as nearly the best."""
STALE = 200
"""Proposals in a row that were all tried before, after which a search has converged."""
PATIENCE = 20
"""Proposals that a stage may make after its time is up, while none has succeeded."""


class Closed(NamedTuple):
    """A generation that is complete."""

    number: int
    title: str
    population: list[int]
    notes: dict[str, float]


class Result(NamedTuple):
    """Of a trial that has ended."""

    number: int
    figures: Mapping[str, float]
    """Its metrics and objectives. Empty if it failed."""


class Planner:
    def __init__(
        self, plan: Plan, budget: Budget, info: DataInfo, device: str, results: Mapping[str, Result]
    ) -> None:
        """`results` has the first trial of each design, by the design's key."""
        self.plan, self.budget, self.info, self.settings = plan, budget, info, budget.settings
        self.stages, self.results = self.settings.stages, dict(results)
        if plan.reopening:
            rewind(plan, self.settings)
        own = self.settings.published is None
        self._ceiling = budget.flops_ceiling(device, *own_workload(info)) if own else inf
        self._device = device
        self.problem = self._problem()
        stored = plan.strategy
        self.strategy = kind_of(self.stage).model_validate(stored) if stored else idle()

    def _problem(self) -> DesignProblem:
        tried = [*self.results, *(read_design(job.design).key for job in self.plan.jobs)]
        if self.settings.guided:
            return DesignGuide(self.info, self.settings, self._device, self._ceiling, tried)
        return DesignProblem(self.info, self.settings, self.stage.space, self._ceiling, tried)

    @property
    def stage(self) -> Stage:
        return self.stages[self.plan.stage] if self.plan.stage >= 0 else LONGER

    @property
    def may_be_cut_off(self) -> bool:
        """A published method is not itself without its last stage."""
        return self.settings.published is None or self.plan.pick is not None

    def state(self) -> Plan:
        self.plan.strategy = self.strategy.model_dump(mode="json")
        return self.plan

    def needed(self) -> set[int]:
        """The trials whose weights a later one may start from."""
        plan = self.plan
        members = {member.number for member in (*plan.front, *plan.contenders)}
        jobs = {n for job in plan.jobs for n in (job.number, job.parent) if n is not None}
        earlier = plan.searched.parents if plan.searched else set()
        members |= set() if plan.pick is None else {plan.pick}
        return members | jobs | earlier | self.strategy.parents()

    def advance(self, now: float, hurried: bool = False) -> list[Closed]:
        """Ask and tell until only results can help. If no job is then left, the run is over.

        If `hurried` and under a clock, return with each new job, so that it can begin at once.
        """
        plan, closed = self.plan, list[Closed]()
        if plan.reopening:
            self._reopen(now)
        timed = self.budget.seconds is not None
        while True:
            self._answer_repeats()
            ended = next((job for job in plan.jobs[: None if timed else 1] if job.ended), None)
            if timed:
                room = not ended and sum(not j.repeats for j in plan.jobs) < self.budget.workers
            else:
                room = len(plan.jobs) < self.settings.look_ahead
            if room and self._ask(now):
                if hurried and timed:
                    return closed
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

    def end(self, job: Job, figures: Mapping[str, float], scores: Scores | None) -> None:
        result = Result(job.number, figures)
        self.results.setdefault(read_design(job.design).key, result)
        if scores:
            job.flips, job.scoring = scores.flips, scores.seconds
            job.genome = scores.found or job.genome
        self._settle(job, result)

    def _answer_repeats(self) -> None:
        for job in self.plan.jobs:
            if job.repeats in self.results and not job.ended:
                self._settle(job, self.results[str(job.repeats)])

    def _settle(self, job: Job, result: Result) -> None:
        job.ended, job.done, job.curve = True, 1.0, []
        if figures := result.figures:
            over = excess(figures, self.settings.limits)
            aim = self.stage.aim or self.settings.objectives
            point = (scaled(n, figures[n]) if n in OBJECTIVES else figures[n] for n in aim)
            objectives = tuple(PENALTY * (1 + over) if over else value for value in point)
            job.member = Member(number=result.number, genome=job.genome, objectives=objectives)
            if self.settings.guided:
                used = {"steps": job.steps, "seconds": job.seconds if self.budget.seconds else 0}
                known = {name: figures[name] for name in ("error", "latency") if name in figures}
                job.member.measured = known | used

    def _planned(self) -> int | None:
        """The number of the stage's proposals, unless time decides."""
        generations, strategy = self.budget.generations(self.stage), self.strategy
        if isinstance(strategy, Listed):
            return 0 if generations == 0 else len(strategy.proposals)
        return generations and strategy.trials_for(generations)

    def progress(self, now: float) -> float:
        """From 0 to 1."""
        plan = self.plan
        if self.budget.seconds:
            return min(1, now / self.budget.seconds)
        if plan.stage < 0:
            return 1 - sum(1 - job.done for job in plan.jobs) / plan.asked if plan.asked else 0
        done = self.strategy.asked - sum(1 - job.done for job in plan.jobs)
        shares = plan.shares or [s.share * bool(self.budget.generations(s)) for s in self.stages]
        own = shares[plan.stage] * done / (self._planned() or 1)
        return min(1, (sum(shares[: plan.stage]) + own) / sum(shares))

    def _next_stage(self, now: float) -> None:
        plan, before = self.plan, (self.problem, self.strategy)
        space = self.stage.space
        if plan.stage == self.settings.search_stage:
            self.strategy.rest()
            plan.searched = Searched(
                strategy=self.strategy.model_dump(mode="json"),
                front=plan.front,
                scoring=plan.scoring,
                parents=self.strategy.parents() | {member.number for member in plan.front},
            )
        plan.stage += 1
        plan.first_generation, plan.renumbering = plan.closed, False
        self._budget_stage(now)
        if self.stage.space != space:  # else the costs that it has worked out still serve
            self.problem = self._problem()
        self.strategy = opening(self.stage, self.budget, plan, self.problem, before)
        if self.stage.training:  # its members may be told other figures than the last stage's
            plan.front, plan.contenders = [], []

    def _budget_stage(self, now: float) -> None:
        self.plan.deadline = self.budget.deadline(self.plan.stage, now)
        self.plan.allowance = self.budget.allowance(self.plan.stage, now)
        self.plan.stale = 0

    def _reopen(self, now: float) -> None:
        plan = self.plan
        for job in plan.jobs:  # cut off at the end
            self.strategy.tell(job.ticket, job.member)
        plan.jobs, plan.reopening, plan.renumbering = [], False, True
        if plan.stage == self.settings.search_stage:
            self._budget_stage(now)
        if isinstance(self.strategy, Guided):
            self.strategy.pacing = pacing_of(self.budget, plan, cast(Guide, self.problem))
            self.strategy.leaps = 0

    def _has_time(self, now: float) -> bool:
        plan, stage = self.plan, self.stage
        if plan.deadline is None:
            return True
        if stage.training and not plan.front and not plan.jobs:
            return self.strategy.asked < PATIENCE
        any_length = isinstance(self.strategy, Listed) or self.settings.guided
        return plan.deadline - now >= (
            SHORTEST if any_length else (self.budget.trial_seconds(stage) or 0) / 3
        )

    def _ask(self, now: float) -> bool:
        plan, planned = self.plan, self._planned()
        if planned is not None and self.strategy.asked >= planned:
            return False
        if not self._has_time(now) or (planned is None and plan.stale >= STALE):
            return False
        if plan.deadline is not None:
            self.strategy.look_at_clock(plan.deadline - now, self.budget.workers)
        ticket, proposal = self.strategy.asked, self.strategy.ask(self.problem)
        if proposal is None:
            return False
        if plan.renumbering:
            plan.first_generation, plan.renumbering = plan.closed - proposal.generation, False
        design = self.problem.design(proposal.genome)
        usual = (proposal.share, proposal.seconds, proposal.parent) == (None, None, None)
        repeats = usual and design.key in self.problem.tried
        plan.stale = plan.stale + 1 if repeats else 0
        self.problem.tried.add(design.key)
        scoring = 0 if proposal.parent is None else plan.scoring.get(proposal.parent, 0)
        recipe, length = self._work(design, proposal, scoring)
        relative = self.problem.design(proposal.relative) if proposal.relative else None
        job = Job(
            number=plan.asked,
            ticket=ticket,
            generation=plan.first_generation + proposal.generation,
            genome=proposal.genome,
            design=design.model_dump(mode="json"),
            recipe=recipe,
            length=length,
            parent=proposal.parent,
            relative=relative.model_dump(mode="json") if relative else None,
            repeats=design.key if repeats else None,
            try_flips=self.settings.flips == "auto" and self.stage is WARM_UP,
            scoring=scoring,
        )
        plan.asked += 1
        plan.jobs.append(job)
        return True

    def _work(self, design: Design, proposal: Proposal, scoring: float) -> tuple[Recipe, Length]:
        settings, budget, stage = self.settings, self.budget, self.stage
        flops = self.problem.costs(design).flops
        if stage.training:
            recipe, steps = published_work(settings, stage, design, flops, self.info)
            length = Length(steps=steps, seconds=budget.trial_seconds(stage))
        else:
            flips = (self.plan.flips or "none") if settings.flips == "auto" else settings.flips
            recipe = design.trained_by(recipe_for(self.info, flips, str(settings.metric), flops))
            length = budget.short
            if proposal.steps:
                recipe = recipe.going_on(
                    *proposal.steps, self.problem.costs(design).params, self.info
                )
            if settings.measures("potential"):
                recipe = recipe.model_copy(update={"check_every": max(1, (length.steps or 0) // 5)})
        if proposal.share is not None and (budget.seconds or not stage.training):
            length = budget.portion(proposal.share * self.plan.allowance, scoring)
        if proposal.seconds:
            new = proposal.relative != proposal.genome
            length = Length(steps=settings.steps if new else None, seconds=proposal.seconds)
        return recipe, length

    def _tell(self, job: Job) -> list[Closed]:
        plan = self.plan
        plan.jobs.remove(job)
        self.strategy.tell(job.ticket, job.member)
        if job.member and not job.repeats:
            plan.front = joined(plan.front, job.member)
            if LONGER in self.stages:
                plan.contenders = self._contenders([*plan.contenders, job.member])
            elif self.settings.published and self.stages[-1:] == (self.stage,):
                plan.pick = min(plan.front, key=lambda member: member.objectives).number
            known = plan.scoring | {job.number: job.scoring}
            kept = (*plan.front, *plan.contenders)
            plan.scoring = {member.number: known[member.number] for member in kept}
        if job.flips:
            plan.flips = min(job.flips, plan.flips or "all", key=COUNTS.__getitem__)
        plan.told[job.generation] = plan.told.get(job.generation, 0) + 1
        size = self.strategy.trials_in(job.generation - plan.first_generation)
        return [self._close(job.generation)] if plan.told[job.generation] == size else []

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
        return [self._close(generation, whole=False) for generation in sorted(self.plan.told)]

    def _close(self, generation: int, whole: bool = True) -> Closed:
        del self.plan.told[generation]
        self.plan.closed += 1
        kept = [member.number for member in self.strategy.population]
        return Closed(generation, self.stage.title, kept, self.strategy.notes() if whole else {})
