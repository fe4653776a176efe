"""Dropping the weights of trials that were beaten from the start, once nothing needs them."""

from collections.abc import Set as AbstractSet

import numpy as np
from numpy.typing import NDArray

from paretoscope.db import queries
from paretoscope.db.tables import Trial
from paretoscope.engine import storage


class Pruner:
    """A model is beaten if one that was asked for and ended before it is as good in every
    figure. So it was never on a front, live or replayed, and no limit can make it the pick."""

    def __init__(self, run_id: int) -> None:
        self._run_id, self._beaten = run_id, set[int]()
        self._unbeaten: dict[bool, NDArray[np.float64]] = {}
        """For models and for other trials: a row each, of its number and its figures."""

    def add(self, trial: Trial, may_go: bool) -> None:
        """In the order in which they ended."""
        if trial.failure:
            return
        figures = [value for _, value in sorted(trial.objectives.items())]
        point = np.array([trial.number, *(figures or [trial.metrics.get("loss", 0)])])
        rows = self._unbeaten.get(trial.is_model, point[None][:0])
        if not (rows <= point).all(axis=1).any():
            kept = rows[(rows[:, 1:] < point[1:]).any(axis=1)]
            self._unbeaten[trial.is_model] = np.vstack((kept, point))
        elif may_go:
            self._beaten.add(trial.number)

    def prune(self, needed: AbstractSet[int]) -> None:
        """Call only once the state that no longer needs the others has been stored."""
        if not (going := self._beaten - needed):
            return
        self._beaten -= going
        with storage.database(writes=True) as session:  # so that none is kept meanwhile
            for number in going - set(queries.with_dossiers(session, self._run_id)):
                storage.weights_file(self._run_id, number).unlink(missing_ok=True)
                storage.answers_file(self._run_id, number).unlink(missing_ok=True)
