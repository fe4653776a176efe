"""Hands the planner's jobs to workers, slice by slice, and writes down all that happens."""

from collections.abc import Callable
from contextlib import closing
from multiprocessing.context import SpawnContext

import numpy as np
from sqlmodel import SQLModel

from paretoscope.db import queries
from paretoscope.db.tables import Generation, Run
from paretoscope.engine import storage
from paretoscope.engine.data.info import DataInfo, counted
from paretoscope.engine.errors import UserError
from paretoscope.engine.search import backbones
from paretoscope.engine.search.budget import Budget
from paretoscope.engine.search.plan import Job, Plan
from paretoscope.engine.search.planner import Closed, Planner, Result
from paretoscope.engine.search.pool import Pool, worker_count
from paretoscope.engine.search.settings import Settings
from paretoscope.engine.search.trials import trial_of
from paretoscope.engine.spaces.registry import read_design
from paretoscope.engine.training.devices import find_device
from paretoscope.engine.training.slices import Outcome, Slice

SLICE_SECONDS = 2.0
LONGEST_SLICE = 20.0
"""A network that is slow to build and save gets longer slices, but a pause waits for them."""
TICK = 0.25
HOPELESS = 20
"""Failures in a row after which the fault cannot be the designs'."""


class Coordinator:
    def __init__(self, run: Run, clock: Callable[[], float]) -> None:
        """`clock` gives the seconds of the budget that are spent."""
        self.id, self.clock = run.id, clock
        self.info = DataInfo.model_validate(run.data)
        self.settings = Settings.model_validate(run.settings)
        self.device = find_device(self.settings.device)
        workers = worker_count(self.device.kind, replayed=not self.settings.published)
        self.budget = Budget(self.settings, self.settings.workers or workers)
        self.plan = Plan.model_validate(run.state or {})
        with storage.database() as session:
            trials = queries.trials(session, run.id)
        results = {
            read_design(trial.design).key: Result(trial.number, trial.metrics | trial.objectives)
            for trial in reversed(trials)
        }
        self.planner = Planner(self.plan, self.budget, self.info, self.device.kind, results)
        self.has_model = any(trial.failure is None and trial.is_model for trial in trials)
        self.last_failure = next((each.failure for each in reversed(trials) if each.failure), "")

    def work(self, context: SpawnContext) -> str:
        """Search until the budget is spent or the user steps in, and return the new status."""
        with closing(Pool(context, self.budget.workers, self.device.kind)) as pool:
            status = self._loop(pool)
        if status != "paused":
            # Trials that were waiting their turn to be told still belong to a generation.
            for job in self.plan.jobs:
                if job.ended:
                    self.plan.told.setdefault(job.generation, 0)
            self._save(*self._generations(self.planner.close_all()))
        if status == "finished" and not self.has_model and self.settings.folds:
            from paretoscope.engine.search.folding import pooled_models

            self._save(*pooled_models(self.id, self.clock()))
        elif status == "finished" and not self.has_model:
            raise UserError(f"No design could be trained. The last one said: {self.last_failure}")
        return status

    def _loop(self, pool: Pool) -> str:
        request, news = self._save(), True
        while True:
            if request == "stopped" or (request == "paused" and not pool.busy):
                return request
            if news and not request and (pool.has_room or self.plan.jobs):
                closed, news = self.planner.advance(self.clock()), False
                request = self._save(*self._generations(closed))
                if not self.plan.jobs:
                    return "finished"
            if self.has_model and self.planner.may_be_cut_off and self._overdue():
                return "finished"
            if not request:
                self._hand_out(pool)
            for number, outcome in pool.collect(TICK):
                job = next(job for job in self.plan.jobs if job.number == number)
                self._take(job, outcome)
                news |= job.ended
            request = self._save()

    def _overdue(self) -> bool:
        seconds = self.budget.seconds
        return seconds is not None and self.clock() > seconds + max(3.5, 0.07 * seconds)

    def _hand_out(self, pool: Pool) -> None:
        for job in self.plan.jobs:
            if pool.has_room and not (job.ended or job.repeats) and job.number not in pool.busy:
                self.planner.fit(job, self.clock())
                pool.submit(job.number, self._slice(job))

    def _slice(self, job: Job) -> Slice:
        start = storage.checkpoint_file(self.id, job.number)
        if not start.exists() and job.parent is not None:
            start = storage.weights_file(self.id, job.parent)
        elif not start.exists() and job.design["family"] == "pretrained":
            start = backbones.weights_of(self.settings)
        return Slice(
            data_id=self.info.id,
            design=read_design(job.design),
            recipe=job.recipe,
            length=job.length,
            seed=int(np.random.SeedSequence([self.settings.seed, job.number]).generate_state(1)[0]),
            start=start.read_bytes() if start.exists() else None,
            relative=read_design(job.relative) if job.relative else None,
            seconds=min(max(SLICE_SECONDS, 20 * job.overhead), LONGEST_SLICE),
            device=self.device.kind,
            metric=str(self.settings.metric),
            try_flips=job.try_flips,
            time_it=self.settings.measures("latency"),
            folds=storage.folds_file(self.id).read_bytes() if self.settings.folds else b"",
        )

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
        self._save(trial)
        checkpoint.unlink(missing_ok=True)
        if self.plan.failures >= HOPELESS:
            raise UserError(f"{HOPELESS} designs in a row failed. The last said: {outcome.failure}")

    def _generations(self, closed: list[Closed]) -> list[Generation]:
        now = self.clock()
        return [Generation(run_id=self.id, finished=now, **each._asdict()) for each in closed]

    def _save(self, *rows: SQLModel) -> str | None:
        """Write new rows together with the state that follows them; return the user's request."""
        with storage.database(writes=True) as session:
            session.add_all(rows)
            run = session.get_one(Run, self.id)
            run.elapsed = self.clock()
            run.progress = self.planner.progress(run.elapsed)
            run.state = self.planner.state().model_dump(mode="json")
            doing = "Cross-validating" if self.settings.folds else self.planner.stage.title
            run.activity = doing if self.plan.asked else run.activity
            run.device = f"{self.device.name}, {counted(self.budget.workers, 'worker')}"
            run.message = self.device.advice
            return run.request
