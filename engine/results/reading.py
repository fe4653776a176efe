"""Runs and models as pages and commands see them. Quick to import: no torch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from paretoscope.db import queries
from paretoscope.db.tables import Dossier, Generation, Run, Trial
from paretoscope.engine import storage
from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.errors import UserError
from paretoscope.engine.home import size_of
from paretoscope.engine.results import dossiers
from paretoscope.engine.results.fronts import front_of
from paretoscope.engine.results.ledger import Ledger, read_ledger
from paretoscope.engine.results.model import Model
from paretoscope.engine.search import records
from paretoscope.engine.search.methods.baselines import BASELINES
from paretoscope.engine.search.settings import Settings
from paretoscope.engine.spaces.backbones import BACKBONES
from paretoscope.engine.training.curves import Point
from paretoscope.engine.training.recipe import VALIDATION_IMAGES

MOST_CHARTED = 400


class Beside(NamedTuple):
    """A baseline that has been trained."""

    name: str
    title: str
    model: Model


@dataclass(frozen=True)
class RunView:
    """A run at one moment. Its trials are read when first needed."""

    row: Run
    info: DataInfo
    settings: Settings

    @classmethod
    def of(cls, row: Run) -> "RunView":
        return cls(row, DataInfo.model_validate(row.data), Settings.model_validate(row.settings))

    def __repr__(self) -> str:
        front = "".join(f"\n  {model!r}" for model in self.front)
        return f"<Run {self.id} on {self.info.name}, {self.row.status}. Its front:{front}>"

    @property
    def id(self) -> int:
        return self.row.id

    @property
    def active(self) -> bool:
        return self.row.status in records.ACTIVE

    @property
    def changing(self) -> bool:
        """Whether it or one of its baselines is active."""
        return self.active or any(run.active for run in self.baseline_runs)

    @property
    def resumable(self) -> bool:
        return self.row.status in records.RESUMABLE

    @property
    def flips(self) -> str | None:
        """The flips and turns that training uses; None until the warm-up has decided."""
        if self.settings.flips != "auto":
            return self.settings.flips
        state = self.row.state or {}
        return None if state.get("stage") == 0 else state.get("flips")

    @property
    def pretrained(self) -> str:
        """In words, if there is anything to say."""
        if self.settings.backbone and self.settings.guided:
            return f"with a pretrained {BACKBONES[self.settings.backbone].title}"
        if self.settings.pretrained == "download" and not self.settings.backbone:
            return "without pretrained weights, as the download from huggingface.co failed"
        return ""

    @property
    def seconds_left(self) -> float | None:
        """None where it cannot be told yet."""
        row = self.row
        if self.settings.minutes:
            return max(0, 60 * self.settings.minutes - row.elapsed)
        return row.elapsed * (1 / row.progress - 1) if row.progress > 0.05 else None

    @cached_property
    def _ledger(self) -> Ledger:
        return read_ledger(self.row, self.info, self.settings)

    @cached_property
    def _dossiers(self) -> dict[int, Dossier]:
        with storage.database() as session:
            return {each.model_id: each for each in queries.dossiers(session, self.id)}

    def _settled(self, models: Sequence[Model]) -> list[Model]:
        known = self._dossiers
        return [each.settled_by(known[each.id]) if each.id in known else each for each in models]

    @property
    def trials(self) -> Sequence[Trial]:
        return self._ledger.trials

    @cached_property
    def generations(self) -> Sequence[Generation]:
        with storage.database() as session:
            return queries.generations(session, self.id)

    @cached_property
    def notes(self) -> dict[int, dict[str, float]]:
        """The strategy's own figures, by generation."""
        with storage.database() as session:
            return queries.notes(session, self.id)

    @cached_property
    def last_generation(self) -> int:
        return max((trial.generation for trial in self.trials), default=0)

    @cached_property
    def models(self) -> list[Model]:
        return self._settled(self._ledger.models)

    @cached_property
    def charted(self) -> list[Model]:
        """All that were ever on a front, and as many of the others as a chart can show."""
        models, needed = self.models, {model.id for model in self._ledger.milestones}
        # A power of two, so that a live chart keeps its points as the run grows.
        step = 1 << (len(models) // MOST_CHARTED).bit_length()
        return [model for model in models if model.number % step == 0 or model.id in needed]

    @property
    def failures(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.failure is not None]

    @cached_property
    def front(self) -> list[Model]:
        """Least error first."""
        return self._settled(front_of(self._ledger.milestones, self.settings))

    @property
    def own_pick(self) -> Model | None:
        """The model that a published method would itself choose, once its last stage has one."""
        number = None if self.settings.given_networks else (self.row.state or {}).get("pick")
        return next((model for model in self.models if model.number == number), None)

    @property
    def last_chosen(self) -> Model | None:
        """The model that the user last picked."""
        dossier = dossiers.last_chosen(self.id)
        return next((m for m in self.models if dossier and m.id == dossier.model_id), None)

    @property
    def notable(self) -> list[Model]:
        """The models worth offering: the front, picked and kept ones, and baselines."""
        own = (model for model in self.models if model.kept or not self.settings.stages)
        beside = (each.model for each in (*self.given_networks, *self.baselines))
        every = (*self.front, self.own_pick, self.last_chosen, *own, *beside)
        return list(dict.fromkeys(filter(None, every)))

    @cached_property
    def baseline_runs(self) -> list["RunView"]:
        with storage.database() as session:
            rows = queries.runs_beside(session, self.row)
        return [RunView.of(records.current(row)) for row in rows]

    @cached_property
    def baselines(self) -> list[Beside]:
        """Of a baseline that is a search, its own pick. Of one trained twice, the later."""
        found: dict[str, Beside] = {}
        for run in self.baseline_runs:
            own = run.given_networks
            if not run.settings.given_networks and run.own_pick:
                own = [Beside(run.settings.baselines[0], run.settings.title, run.own_pick)]
            found |= {each.name: each for each in own}
        # On an axis of generations they stand beside the last one.
        return [
            each._replace(model=replace(each.model, generation=self.last_generation))
            for each in found.values()
        ]

    @property
    def given_networks(self) -> list[Beside]:
        """Its own models, if it is a run of baselines that searches nothing."""
        names = self.settings.given_networks
        numbered = ((names[model.number], model) for model in self.models if names)
        return [Beside(name, BASELINES[name].title, model) for name, model in numbered]

    @property
    def validation_images(self) -> int:
        if self.settings.folds:
            return self.info.splits["train"] + self.info.splits["val"]
        return min(self.info.splits["val"], self.settings.validation or VALIDATION_IMAGES)

    @property
    def disk(self) -> int:
        """The bytes of its files."""
        return size_of(storage.run_folder(self.id))

    @property
    def best(self) -> str:
        """The front's best score, in words."""
        return self.front[0].score if self.front else ""

    def document(self) -> dict[str, Any]:
        row = self.row
        return {
            "run": row.id,
            "method": self.settings.method,
            "stages": [stage.title for stage in self.settings.stages],
            "status": row.status,
            "data": self.info.name,
            "metric": self.settings.metric,
            "generations": self.last_generation,
            "evaluated": len(self.trials),
            "failed": len(self.failures),
            "seconds": round(row.elapsed, 1),
            "bytes": self.disk,
            "device": row.device,
            "flips": self.flips,
            "message": row.message,
            "settings": row.settings,
            "front": [model.document() for model in self.front],
            "pick": self.own_pick and self.own_pick.document(),
            "baselines": [each.model.document() | {"name": each.name} for each in self.baselines],
            "notes": self.notes,
        }


def read_run(run_id: int) -> RunView:
    return RunView.of(records.current(records.load(run_id)))


def read_runs() -> list[RunView]:
    """Newest first."""
    with storage.database() as session:
        rows = queries.runs(session)
    return [RunView.of(records.current(row)) for row in rows]


def read_model(model_id: int) -> Model:
    with storage.database() as session:
        trial = session.get(Trial, model_id) if abs(model_id) <= records.LARGEST_ID else None
    if trial is None or trial.failure is not None or not trial.is_model:
        raise UserError(
            f"There is no model {model_id}. The command `paretoscope front RUN` lists a run's best."
        )
    run = RunView.of(records.load(trial.run_id))
    return Model.of(trial, run.info, run.settings).settled_by(dossiers.read(model_id))


def kept_models() -> list[Model]:
    with storage.database() as session:
        ids = queries.kept(session)
    return [read_model(model_id) for model_id in ids]


def read_curve(trial_id: int) -> list[Point]:
    with storage.database() as session:
        return [Point.model_validate(point) for point in queries.curve(session, trial_id)]
