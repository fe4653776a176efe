"""Hands the planner's jobs to workers, slice by slice, and writes down all that happens."""

from collections.abc import Callable
from dataclasses import replace
from math import inf

from sqlmodel import SQLModel

from paretoscope.db import queries
from paretoscope.db.tables import Generation, Run, Trial
from paretoscope.engine import storage
from paretoscope.engine.data.info import DataInfo, counted
from paretoscope.engine.errors import UserError
from paretoscope.engine.search.planning.budget import Budget
from paretoscope.engine.search.planning.plan import Job, Plan
from paretoscope.engine.search.planning.planner import Closed, Planner, Result
from paretoscope.engine.search.pruning import Pruner
from paretoscope.engine.search.settings import Settings
from paretoscope.engine.search.trials import trial_of
from paretoscope.engine.search.workers import slicing
from paretoscope.engine.search.workers.dispatching import Dispatcher
from paretoscope.engine.search.workers.pool import Pool
from paretoscope.engine.spaces.registry import read_design
from paretoscope.engine.training.slices import Outcome, Slice

TICK = 0.25
"""Seconds between writes of a run's progress."""
HOPELESS = 20
"""Failures in a row after which the fault cannot be the designs'."""
NO_WORKER = "Waiting for a worker to join the cluster"


class Coordinator:
    def __init__(self, run: Run, clock: Callable[[], float], pool: Pool) -> None:
        """`clock` gives the seconds of the budget that are spent."""
        self.id, self._clock, self._waited, self.pool = run.id, clock, 0.0, pool
        self.info = DataInfo.model_validate(run.data)
        self.settings = Settings.model_validate(run.settings)
        self.plan = Plan.model_validate(run.state or {})
        if self.plan.prunable is None:
            self.plan.prunable = self.plan.asked
        with storage.database() as session:
            trials = queries.trials(session, run.id)
        results = {
            read_design(trial.design).key: Result(trial.number, trial.metrics | trial.objectives)
            for trial in reversed(trials)
        }
        budget = Budget(self.settings, pool.size)
        self.planner = Planner(self.plan, budget, self.info, pool.device.kind, results)
        self.dispatcher, self.pruner = Dispatcher(pool, self._patience), Pruner(run.id)
        for trial in sorted(trials, key=lambda trial: trial.id):
            self._judge(trial)
        self.has_model = any(trial.failure is None and trial.is_model for trial in trials)
        self.last_failure = next((each.failure for each in reversed(trials) if each.failure), "")
        self.request: str | None = None
        self._saved = -inf

    def clock(self) -> float:
        return self._clock() - self._waited

    def work(self) -> str:
        """Search until the budget is spent or the user steps in, and return the new status."""
        status = self._loop()
        if status != "paused":
            # Trials that were waiting their turn to be told still belong to a generation.
            for job in self.plan.jobs:
                if job.ended:
                    self.plan.told.setdefault(job.generation, 0)
            self.planner.strategy.rest()
            self._save(*self._generations(self.planner.close_all()))
        if status == "finished" and not self.has_model and self.settings.folds:
            from paretoscope.engine.search.folding import pooled_models

            self._save(*pooled_models(self.id, self.clock()))
        elif status == "finished" and not self.has_model:
            raise UserError(f"No design could be trained. The last one said: {self.last_failure}")
        return status

    def _loop(self) -> str:
        self._save()
        pool, news, last_call = self.pool, True, inf
        while True:
            began = self._clock()
            if self.request:
                last_call = min(last_call, began + 1.5 * slicing.LONGEST_SLICE)
                if self.request == "stopped" or not pool.busy or began > last_call:
                    self._save()
                    return self.request
            if pool.size and pool.size != self.planner.budget.workers:
                self.planner.budget, news = replace(self.planner.budget, workers=pool.size), True
            if news and not self.request and (pool.has_room() or self.plan.jobs):
                asked = self.plan.asked
                self._save(*self._generations(self.planner.advance(self.clock(), hurried=True)))
                if not self.plan.jobs:
                    return "finished"
                news = self.plan.asked > asked and self.planner.budget.seconds is not None
            if self.has_model and self.planner.may_be_cut_off and self._overdue():
                return "finished"
            if not self.request:
                self.dispatcher.hand_out(self.plan.jobs, self._slice)
            thinking = news and self.plan.jobs and not self.request
            for number, outcome in self.dispatcher.collect(0 if thinking else TICK):
                job = next(job for job in self.plan.jobs if job.number == number)
                self._take(job, outcome)
                news |= job.ended
            if not self.request:  # slices that go on need not wait for the next proposal
                self.dispatcher.hand_out(self.plan.jobs, self._slice)
            if not pool.size:
                self._waited += self._clock() - began
            if self._clock() >= self._saved + TICK:
                self._save()

    def _overdue(self) -> bool:
        seconds = self.planner.budget.seconds
        return seconds is not None and self.clock() > seconds + max(3.5, 0.07 * seconds)

    def _slice(self, job: Job) -> Slice:
        self.planner.fit(job, self.clock())
        return slicing.slice_of(self.id, job, self.settings, self.info, self.pool.device.kind)

    def _patience(self, work: Slice) -> float:
        return slicing.patience(work, self.planner.problem.costs(work.design).flops, self.info)

    def _judge(self, trial: Trial) -> None:
        """Networks that were given, and not searched for, always keep their weights."""
        searched = len(self.settings.stages) > 1 and trial.number >= (self.plan.prunable or 0)
        self.pruner.add(trial, may_go=searched)

    def _take(self, job: Job, outcome: Outcome) -> None:
        checkpoint = storage.checkpoint_file(self.id, job.number)
        job.steps, job.seconds = outcome.reached.steps, outcome.reached.seconds
        if outcome.scores is None and outcome.failure is None:
            storage.write_whole(checkpoint, outcome.content)
            job.curve, job.overhead = outcome.reached.curve, outcome.overhead
            job.done = job.length.share(job.steps, job.seconds)
            return
        if outcome.scores:
            storage.write_whole(storage.weights_file(self.id, job.number), outcome.content)
        costs = self.planner.problem.costs(read_design(job.design))
        trial = trial_of(self.id, self.clock(), job, outcome, costs, self.settings, self.info)
        self.has_model |= trial.is_model and not trial.failure
        self.last_failure = outcome.failure or self.last_failure
        self.plan.failures = 0 if outcome.scores else self.plan.failures + (not outcome.diverged)
        self.planner.end(job, trial.metrics | trial.objectives, outcome.scores)
        self._judge(trial)
        self._save(trial)
        checkpoint.unlink(missing_ok=True)
        if self.plan.failures >= HOPELESS:
            raise UserError(f"{HOPELESS} designs in a row failed. The last said: {outcome.failure}")

    def _generations(self, closed: list[Closed]) -> list[Generation]:
        now = self.clock()
        return [Generation(run_id=self.id, finished=now, **each._asdict()) for each in closed]

    def _save(self, *rows: SQLModel) -> None:
        """Write new rows together with the state that follows them, and read the user's request."""
        with storage.database(writes=True) as session:
            session.add_all(rows)
            run = session.get_one(Run, self.id)
            run.elapsed = self.clock()
            run.progress = self.planner.progress(run.elapsed)
            run.state = self.planner.state().model_dump(mode="json")
            doing = "Cross-validating" if self.settings.folds else self.planner.stage.title
            run.activity = doing if self.plan.asked else run.activity
            run.activity = run.activity if self.pool.size else NO_WORKER
            run.device = f"{self.pool.device.name}, {counted(self.pool.size, 'worker')}"
            run.message = self.pool.device.advice
            self.request, self._saved = run.request, self._clock()
        self.pruner.prune(self.planner.needed())
