"""A run's settings: the one type behind the form, the command line and the stored run."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from paretoscope.engine.data.info import DataInfo, some
from paretoscope.engine.errors import UserError
from paretoscope.engine.search.methods.baselines import BASELINES
from paretoscope.engine.search.methods.pairs import SPACES, STRATEGY_TITLES, Pair
from paretoscope.engine.search.methods.registry import GUIDED, LONGER, METHODS, TRAIN, WARM_UP
from paretoscope.engine.search.methods.stages import BudgetName, Method, Published, Stage
from paretoscope.engine.search.objectives import METRICS, OBJECTIVES
from paretoscope.engine.training.recipe import Flips

MINUTES = 2.0
POPULATION = 8
OPTIONS = {
    "theta": ("strategy", "moead"),
    "noise": ("strategy", "single-path"),
    "cell": ("space", "single-path"),
    "prefer": ("space", "channel-groups"),
    "skips": ("space", "ga-cnn"),
}
"""The settings that belong to one strategy or space."""
OF_PUBLISHED = ("epochs", "final_epochs", "side", "validation")


class Settings(BaseModel):
    """What is None or empty is left to `suited_to`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    method: str = "auto"
    space: str | None = None
    """In place of the method's. A published space brings its training and last stage along."""
    strategy: str | None = None
    budget: BudgetName | None = None
    objectives: tuple[str, ...] = ()
    metric: str | None = None
    """Whose shortfall is the error."""
    missed_class: str | None = None
    limits: dict[str, float] = {}
    minutes: float | None = Field(default=None, gt=0, le=100_000)
    generations: int | None = Field(default=None, ge=1, le=100_000)
    population: int | None = Field(default=None, ge=2, le=1000)
    seed: int = Field(default=0, ge=0, lt=2**32)
    flips: Flips | Literal["auto"] = "auto"
    steps: int | None = Field(default=None, ge=1, le=10**9)
    """The most training steps for a new design. None fits them to the budget."""
    look_ahead: int = Field(default=6, ge=1, le=1000)
    """With a budget in generations: how many trials may be asked for before the first is told."""
    workers: int | None = Field(default=None, ge=1, le=512)
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    cluster: str | None = Field(default=None, min_length=1)
    """The address of a Dask scheduler, whose workers then train."""
    pretrained: str = "auto"
    """Where pretrained weights come from: `auto` (the cache), `download`, `none`, or a file."""
    backbone: str | None = None
    backbone_digest: str | None = None
    """What came of that when the run began."""
    parent: int | None = None
    """The model that a `train` run starts from."""
    folds: int | None = Field(default=None, ge=2, le=20)
    """With these, a `train` run cross-validates that model's design."""
    final: bool = False
    """Whether it then also fits the design to all labelled images."""

    epochs: int | None = Field(default=None, ge=1, le=10**6)
    """Of a published method's candidates, in place of what its budget gives."""
    final_epochs: int | None = Field(default=None, ge=1, le=10**6)
    side: int | None = Field(default=None, ge=4, le=100_000)
    """A published method's networks shrink images until the longer side is at most this."""
    validation: int | None = Field(default=None, ge=1)
    """The most validation images."""
    theta: Literal["printed", "mean"] | Annotated[float, Field(ge=0)] | None = None
    noise: float | None = Field(default=None, ge=0, le=100)
    prefer: Literal["accuracy", "balanced", "cost"] | None = None
    """Which member of its front `channel-groups` trains in full."""
    skips: bool = False
    cell: tuple[float, ...] | None = None
    """The genome of a cell that was found before. It is stacked, and nothing is searched."""
    beside: int | None = None
    """The run to which this one is a baseline."""
    baselines: tuple[str, ...] = ()
    """Which ones this run is: any number of given networks, or one search."""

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

    @property
    def host(self) -> Method:
        """The method whose space is searched."""
        return METHODS.get(self.space or self.method, METHODS["auto"])

    @property
    def published(self) -> Published | None:
        return self.host.published

    @property
    def pair(self) -> Pair:
        method = METHODS.get(self.method, self.host)
        space = self.space or (self.method if method.published else "")
        pair = Pair(space, self.strategy or method.search.strategy)
        unfit = pair.strategy == GUIDED and not (self.strategy or pair.heritable)
        return pair._replace(strategy="nsga2") if unfit else pair

    @property
    def guided(self) -> bool:
        return self.method != TRAIN and self.pair.strategy == GUIDED

    @property
    def given_networks(self) -> tuple[str, ...]:
        """The baselines that the run trains in place of a search, in the order of its trials."""
        return tuple(name for name in self.baselines if not BASELINES[name].strategy)

    @property
    def stages(self) -> tuple[Stage, ...]:
        if self.method == TRAIN:
            return ()
        search, published = self.pair.search(), self.published
        if published is None:
            # Under a clock, the guided strategy lengthens its trainings by itself.
            alone = self.guided and not self.generations
            return (WARM_UP, search) if alone else (WARM_UP, search, LONGER)
        if self.given_networks:
            assert published.last.training
            training = published.last.training.for_baselines()
            return (Stage("Training baselines", "baselines", 1, "baseline", training),)
        return (published.last,) if self.cell else (search, published.last)

    @property
    def search_stage(self) -> int:
        """Its place in `stages`: after the warm-up, where there is one."""
        return 0 if self.published else 1

    @property
    def _objectives(self) -> tuple[str, ...]:
        return self.objectives or self.host.objectives

    @property
    def size(self) -> int:
        return self.population or POPULATION

    @property
    def title(self) -> str:
        """What is run, in a few words."""
        if self.folds:
            return f"cross-validation of model {self.parent}"
        if len(self.baselines) > 2:
            return f"{len(self.baselines)} baselines"
        if self.baselines:
            return ", ".join(BASELINES[name].title for name in self.baselines)
        if self.method == TRAIN or not (self.space or self.strategy):
            return self.method + (", carried cell" if self.cell else "")
        space, strategy = self.pair
        return f"{strategy} on {space}" if space else f"{self.method} with {strategy}"

    def checked(self) -> Self:
        """Refuse what is wrong whatever the data."""
        if self.parent is None or self.method != TRAIN:
            _one_of("method", self.method, list(METHODS))
        for name in (*self._objectives, *self.limits):
            _one_of("objective", name, list(OBJECTIVES))
        for kind, given, known in (
            ("metric", self.metric, list(METRICS)),
            ("space", self.space, list(SPACES)),
            ("strategy", self.strategy, list(STRATEGY_TITLES)),
            *(("baseline", name, list(BASELINES)) for name in self.baselines),
        ):
            if given is not None:
                _one_of(kind, given, known)
        if self.stages:
            self._check_options()
        if "error" not in self._objectives or len(set(self._objectives)) not in (2, 3):
            raise UserError(
                "Choose two or three objectives, one of them the error: a search that is not "
                "asked for good answers finds models that are of no use."
            )
        if self.minutes and self.generations:
            raise UserError("Give the budget in minutes or in generations, not in both.")
        return self

    def _check_options(self) -> None:
        for option, (kind, name) in OPTIONS.items():
            value = getattr(self, option)
            if value is not None and value is not False and getattr(self.pair, kind) != name:
                raise UserError(f"The setting {option} belongs to the {kind} {name} alone.")
        if self.pretrained not in ("auto", "none") and not self.guided:
            raise UserError(f"The setting pretrained belongs to the strategy {GUIDED} alone.")
        wrong = [f"The setting {name}" for name in OF_PUBLISHED if getattr(self, name)]
        wrong += ["The budget paper"] * (self.budget == "paper")
        if wrong and not self.published:
            raise UserError(
                f"{wrong[0]} is for the published methods. This one fits itself to the minutes or "
                "generations that it is given."
            )

    def _budgeted(self) -> dict[str, Any]:
        if not self.published:
            minutes = self.minutes or (None if self.generations else MINUTES)
            return {"minutes": minutes, "population": self.size}
        size = self.published.sizes[self.budget or "quick"]
        return {
            "budget": self.budget or "quick",
            "population": self.population or size.population,
            "generations": self.generations or (None if self.minutes else size.generations),
            "side": self.side or size.side,
            "validation": self.validation or size.validation,
            "flips": "none" if self.flips == "auto" else self.flips,  # the papers have none
        }

    def suited_to(self, info: DataInfo) -> Self:
        """Checked against a data set, and with the defaults that depend on it filled in."""
        self.checked().pair.check_task(info, "space" if self.space else "method")
        if self.metric == "auc" and info.task == "segment":
            raise UserError("The metric auc is for classification. For masks, use f1 or iou.")
        if self.pretrained not in ("auto", "none") and info.task == "segment":
            raise UserError("The pretrained networks classify. Masks are learnt without them.")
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
                "objectives": tuple(dict.fromkeys(("error", *self._objectives))),
                "metric": self.metric or self.default_metric(info),
                "missed_class": missed_class,
                **self._budgeted(),
            }
        )

    def measures(self, objective: str) -> bool:
        return objective in self._objectives or objective in self.limits

    def default_metric(self, info: DataInfo) -> str:
        """Plain accuracy only where guessing the commonest class would not look good."""
        if self.host.metric or info.task == "segment":
            return self.host.metric or "f1"
        counts = [count for count in info.split_counts["train"] if count]
        lopsided = max(counts) > 0.6 * sum(counts) or max(counts) > 4 * min(counts)
        return "balanced_accuracy" if lopsided else "accuracy"


def _one_of(kind: str, name: str, known: list[str]) -> None:
    if name not in known:
        raise UserError(f"There is no {kind} {name!r}. Choose from {some(known, 20)}.")
