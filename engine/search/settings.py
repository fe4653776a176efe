"""A run's settings: the one type behind the form, the command line and the stored run."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from paretoscope.engine.data.info import DataInfo, some
from paretoscope.engine.errors import UserError
from paretoscope.engine.search.methods import METHODS, TRAIN
from paretoscope.engine.search.objectives import METRICS, OBJECTIVES
from paretoscope.engine.training.recipe import Flips

MINUTES = 2.0


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    method: str = "auto"
    objectives: tuple[str, ...] = ("error", "flops", "params")
    metric: str | None = None
    """Whose shortfall is the error. None leaves the choice to `suited_to`."""
    missed_class: str | None = None
    limits: dict[str, float] = {}
    minutes: float | None = Field(default=None, gt=0, le=100_000)
    generations: int | None = Field(default=None, ge=1, le=100_000)
    population: int = Field(default=8, ge=2, le=1000)
    seed: int = Field(default=0, ge=0, lt=2**32)
    flips: Flips | Literal["auto"] = "auto"
    steps: int | None = Field(default=None, ge=1, le=10**9)
    """The most training steps for a new design. None fits them to the budget."""
    look_ahead: int = Field(default=6, ge=1, le=1000)
    """With a budget in generations: how many trials may be asked for before the first is told."""
    workers: int | None = Field(default=None, ge=1, le=512)
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    parent: int | None = None
    """The model that a `train` run starts from."""

    @classmethod
    def of(cls, **given: Any) -> Self:
        """Settings from a user's values, None meaning the default. Faults are `UserError`s."""
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            faults = error.errors()
            name, value = faults[0]["loc"][0], faults[0]["input"]
            causes = " Or: ".join(f"{fault['msg']}." for fault in faults if fault["loc"][0] == name)
            raise UserError(f"The setting {name} cannot be {value!r}. {causes}") from None

    def checked(self) -> Self:
        """Refuse what is wrong whatever the data."""
        if self.parent is None or self.method != TRAIN:
            _one_of("method", self.method, list(METHODS))
        for name in (*self.objectives, *self.limits):
            _one_of("objective", name, list(OBJECTIVES))
        if self.metric is not None:
            _one_of("metric", self.metric, list(METRICS))
        if "error" not in self.objectives or len(set(self.objectives)) not in (2, 3):
            raise UserError(
                "Choose two or three objectives, one of them the error: a search that is not "
                "asked for good answers finds models that are of no use."
            )
        if self.minutes and self.generations:
            raise UserError("Give the budget in minutes or in generations, not in both.")
        return self

    def suited_to(self, info: DataInfo) -> Self:
        """Checked against a data set, and with the defaults that depend on it filled in."""
        self.checked()
        if self.metric == "auc" and info.task == "segment":
            raise UserError("The metric auc is for classification. For masks, use f1 or iou.")
        missed_class = self.missed_class
        if self.measures("missed") and missed_class is None:
            if info.task != "segment" or len(info.classes) != 2:
                raise UserError(
                    "Say which class must not be missed (--missed-class): "
                    f"{some(info.classes, 20)}."
                )
            missed_class = info.classes[1]
        if missed_class is not None:
            _one_of("class", missed_class, list(info.classes))
            if not info.split_counts["val"][info.classes.index(missed_class)]:
                raise UserError(
                    f"No validation image shows the class {missed_class!r}, so its missed cases "
                    "cannot be counted. Add images of it, or move some to validation."
                )
        return self.model_copy(
            update={
                "objectives": tuple(dict.fromkeys(("error", *self.objectives))),
                "metric": self.metric or default_metric(info),
                "missed_class": missed_class,
                "minutes": self.minutes or (None if self.generations else MINUTES),
            }
        )

    def measures(self, objective: str) -> bool:
        return objective in self.objectives or objective in self.limits


def default_metric(info: DataInfo) -> str:
    """Plain accuracy only where guessing the commonest class would not look good."""
    if info.task == "segment":
        return "f1"
    counts = [count for count in info.split_counts["train"] if count]
    lopsided = max(counts) > 0.6 * sum(counts) or max(counts) > 4 * min(counts)
    return "balanced_accuracy" if lopsided else "accuracy"


def _one_of(kind: str, name: str, known: list[str]) -> None:
    if name not in known:
        raise UserError(f"There is no {kind} {name!r}. Choose from {some(known, 20)}.")
