"""Which slice goes to the pool next, and what becomes of one that is lost or hangs.

A worker can die through no fault of its design, so the slice is tried again, in a process of its
own. It begins from the same checkpoint, and so changes no result. On a card it then goes without
graphs, which need more memory and which not every driver records.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace

from paretoscope.engine.clock import awake
from paretoscope.engine.search.objectives import time_in_words
from paretoscope.engine.search.planning.plan import Job
from paretoscope.engine.search.workers.pool import Pool
from paretoscope.engine.training.slices import Outcome, Slice

STRIKES = 3
"""In one slice, after which the design has failed. A hang counts as two."""
RESCUES = 3
"""Slices in a row that worked only at their second try, after which none gets graphs."""


class Dispatcher:
    def __init__(self, pool: Pool, patience: Callable[[Slice], float]) -> None:
        """`patience` gives the seconds after which a slice is taken to hang."""
        self._pool, self._patience = pool, patience
        self._strikes, self._rescued = Counter[int](), 0
        self._allowed: dict[int, tuple[float, float]] = {}
        """When each slice began, and the seconds that it may take."""

    def hand_out(self, jobs: Iterable[Job], slice_of: Callable[[Job], Slice]) -> None:
        busy, strikes = self._pool.busy, self._strikes
        waiting = (job for job in jobs if not (job.ended or job.repeats or job.number in busy))
        for job in sorted(waiting, key=lambda job: job.number not in strikes):
            if not self._pool.has_room(alone := job.number in strikes):
                break
            work = replace(slice_of(job), graphs=not alone and self._rescued < RESCUES)
            self._allowed[job.number] = awake(), self._patience(work) * (1 + strikes[job.number])
            self._pool.submit(job.number, work, alone)

    def collect(self, timeout: float) -> list[tuple[int, Outcome]]:
        """The outcomes that stand."""
        outcomes = self._pool.collect(timeout)
        for ticket in self._pool.busy:
            began, seconds = self._allowed[ticket]
            if awake() > began + seconds and ticket in self._pool.busy:
                self._pool.abandon(ticket)
                self._strikes[ticket] += 1
                failure = f"It gave no answer in {time_in_words(seconds)}."
                outcomes.append((ticket, Outcome(failure=failure, doubtful=True)))
        standing = []
        for ticket, outcome in outcomes:
            if not outcome.failure and self._rescued < RESCUES:
                self._rescued = self._rescued + 1 if ticket in self._strikes else 0
            self._strikes[ticket] += 1
            if not outcome.doubtful or self._strikes[ticket] >= STRIKES:
                del self._strikes[ticket], self._allowed[ticket]
                standing.append((ticket, outcome))
        return standing
