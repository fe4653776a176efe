"""What a job that has ended is written down as."""

from paretoscope.db.tables import Trial
from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.search.planning.plan import Job
from paretoscope.engine.search.settings import Settings
from paretoscope.engine.spaces.registry import read_design
from paretoscope.engine.training import curves
from paretoscope.engine.training.costs import Costs
from paretoscope.engine.training.metrics import Counts, class_rates
from paretoscope.engine.training.slices import Outcome


def trial_of(
    run_id: int,
    now: float,
    job: Job,
    outcome: Outcome,
    costs: Costs,
    settings: Settings,
    info: DataInfo,
) -> Trial:
    design, scores, curve = read_design(job.design), outcome.scores, outcome.reached.curve
    metrics: dict[str, float] = {}
    objectives: dict[str, float] = {}
    if scores:
        metrics = scores.metrics | design.measures(scores.metrics, info)
    if scores and design.is_model:
        objectives = {"error": 1 - metrics[str(settings.metric)], **costs._asdict()}
        if scores.latency is not None:
            objectives["latency"] = scores.latency
        if settings.missed_class is not None:
            objectives["missed"], metrics["false_alarms"] = errors_for(
                scores.counts, settings, info
            )
        if settings.measures("potential"):
            objectives["potential"] = curves.potential(curve)
        if job.recipe.check_every:
            metrics["late_error"] = 1 - curves.late_score(curve)
    return Trial(
        run_id=run_id,
        finished=now,
        number=job.number,
        generation=job.generation,
        design=job.design,
        summary=design.summary(info),
        recipe=job.recipe.model_dump(),
        flops=costs.flops,
        params=costs.params,
        steps=outcome.reached.steps,
        seconds=outcome.reached.seconds,
        scoring=scores.seconds if scores else 0,
        metrics=metrics,
        objectives=objectives,
        failure=outcome.failure,
        is_model=design.is_model and job.recipe.fold is None,
        curve=[point.model_dump(exclude_none=True) for point in curve],
    )


def errors_for(counts: Counts, settings: Settings, info: DataInfo) -> tuple[float, float]:
    """One minus the sensitivity, and one minus the specificity, for the class not to be missed."""
    place = info.classes.index(str(settings.missed_class))
    found, cleared = (class_rates(counts, name)[place] for name in ("sensitivity", "specificity"))
    return 1 - found, 1 - cleared
