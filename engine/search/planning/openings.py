"""The strategy with which each kind of stage begins, given what the stage before has found."""

from collections.abc import Sequence
from typing import cast

from paretoscope.engine.errors import UserError
from paretoscope.engine.search.methods.stages import Stage
from paretoscope.engine.search.planning.budget import Budget
from paretoscope.engine.search.planning.plan import Plan
from paretoscope.engine.search.planning.problem import DesignProblem
from paretoscope.engine.search.settings import Settings
from paretoscope.engine.spaces.design import Stackable
from paretoscope.engine.spaces.published.autoencoder import FIXED
from paretoscope.engine.spaces.published.baselines import NETWORKS
from paretoscope.engine.strategies.forecast import Guide
from paretoscope.engine.strategies.guided import Guided
from paretoscope.engine.strategies.listed import Listed, alike, idle, longer
from paretoscope.engine.strategies.moead import Moead, best_by_pbi
from paretoscope.engine.strategies.nsga2 import Nsga2
from paretoscope.engine.strategies.pacing import Pacing
from paretoscope.engine.strategies.protocol import Genome, Member, Proposal, Strategy
from paretoscope.engine.strategies.registry import STRATEGIES
from paretoscope.engine.strategies.selection import ranked, undominated

NOISE = 1.0


def kind_of(stage: Stage) -> type[Strategy]:
    return Nsga2 if stage.strategy == "accuracy-only" else STRATEGIES.get(stage.strategy, Listed)


def opening(
    stage: Stage,
    budget: Budget,
    plan: Plan,
    problem: DesignProblem,
    before: tuple[DesignProblem, Strategy],
) -> Strategy:
    settings, kind = budget.settings, kind_of(stage)
    if kind is Guided:
        return _guided(budget, plan, cast(Guide, problem), before[1].population)
    if kind is not Listed:
        return _search(kind, stage, settings, plan)
    match stage.strategy:
        case "warm-up":
            scouts = [Proposal(genome=genome, generation=0) for genome in problem.scouts()]
            return Listed(size=len(scouts), proposals=scouts)
        case "single-path":
            return alike([(0, NOISE if settings.noise is None else settings.noise)])
        case "all-paths":
            return alike([(1, 0)])
        case "fixed":
            return alike([FIXED])
        case "baselines":
            return alike([(NETWORKS.index(name),) for name in settings.baselines])
        case "sweep" if settings.cell:
            return alike(_variants(problem, settings.cell, problem))
    if not plan.front:
        return idle()
    best = min(plan.front, key=lambda member: member.objectives)
    match stage.strategy:
        case "longer":
            count = max(5, budget.workers - 1 if plan.deadline else 0)
            return longer(plan.contenders[0], plan.front, count)
        case "best-pbi":
            theta = Moead(size=1).theta if settings.theta is None else settings.theta
            pick = best_by_pbi(before[1].population or plan.front, theta)
            return alike([pick.genome], parent=pick.number)
        case "preferred":
            return alike([preferred(plan.front, settings.prefer or "balanced").genome])
        case "sweep":
            # A cell's stacks begin anew; an encoder's begin from its weights.
            parent = best.number if stage.space == "tvcae" else None
            return alike(_variants(before[0], best.genome, problem), parent)
    return alike([best.genome])


def pacing_of(budget: Budget, plan: Plan, guide: Guide) -> Pacing:
    if not budget.seconds:
        return Pacing(steps=budget.short.steps or 0)
    span, workers = plan.allowance / budget.workers, budget.workers
    return Pacing(span=span, workers=workers, cases=guide.cases, leaping=guide.segments)


def _guided(budget: Budget, plan: Plan, guide: Guide, scouts: Sequence[Member]) -> Guided:
    settings, pacing = budget.settings, pacing_of(budget, plan, guide)
    latency = settings.limits.get("latency")
    strategy = Guided(seed=settings.seed, size=settings.size, pacing=pacing, latency=latency)
    for scout in scouts:
        strategy.learn(scout)
    return strategy


def _search(kind: type[Strategy], stage: Stage, settings: Settings, plan: Plan) -> Strategy:
    given = {"seed": settings.seed, "size": settings.size, "population": ranked(plan.front)}
    if kind is Nsga2:
        given["waits"] = stage.training is not None
    if settings.theta is not None:
        given["theta"] = settings.theta
    return kind.model_validate(given)


def preferred(members: Sequence[Member], prefer: str) -> Member:
    """The most accurate, the middle or the cheapest member of the front."""
    front = sorted(undominated(members), key=lambda member: member.objectives)
    return front[{"accuracy": 0, "balanced": (len(front) - 1) // 2, "cost": -1}[prefer]]


def _variants(source: DesignProblem, genome: Genome, problem: DesignProblem) -> list[Genome]:
    """Dearest first, so that the workers end together."""
    variants = cast(Stackable, source.space).variants(genome)
    if fitting := list({problem.design(v): v for v in variants if problem.fits(v)}.values()):
        return fitting[::-1]
    raise UserError("No stack of what the search found fits the limits. Raise them.")
