"""The tables. A change here needs a migration in `migrations/versions`."""

from typing import Any

from sqlmodel import JSON, Field, SQLModel

Document = dict[str, Any]


class Run(SQLModel, table=True):
    """One search."""

    # Ids are shown to users and name files, so a deleted one is never given out again.
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: int = Field(default=None, primary_key=True)
    created: float
    """Seconds since 1970."""
    data_id: str = Field(index=True)
    data: Document = Field(sa_type=JSON)
    """The data set's description."""
    settings: Document = Field(sa_type=JSON)
    status: str = "queued"
    request: str | None = None
    """The status that the user has asked the coordinator to go to."""
    elapsed: float = 0.0
    """Seconds of the budget that are spent."""
    progress: float = 0.0
    """From 0 to 1."""
    activity: str = "Starting"
    device: str = ""
    message: str = ""
    """Why the run failed, or advice on its device."""
    state: Document | None = Field(default=None, sa_type=JSON)
    """All that the coordinator needs to carry on."""


class Trial(SQLModel, table=True):
    """A piece of work that has ended, with scores or with a failure. It never changes."""

    __table_args__ = ({"sqlite_autoincrement": True},)

    id: int = Field(default=None, primary_key=True)
    run_id: int = Field(foreign_key="run.id", ondelete="CASCADE", index=True)
    number: int
    """Its place in the order in which the run asked for work."""
    generation: int
    finished: float
    """The run's elapsed seconds when it ended."""
    design: Document = Field(sa_type=JSON)
    summary: str
    """The design in a line."""
    recipe: Document = Field(sa_type=JSON)
    flops: int
    params: int
    steps: int
    seconds: float
    """Of training."""
    scoring: float
    """Seconds that the validation took."""
    metrics: dict[str, float] = Field(sa_type=JSON)
    """On validation images."""
    objectives: dict[str, float] = Field(sa_type=JSON)
    """Every objective that is known, searched for or not."""
    failure: str | None = None
    is_model: bool = True
    """False for a step on the way, such as an autoencoder or a supernet."""
    curve: list[Document] = Field(default=[], sa_type=JSON)
    """Its learning curve."""


class Dossier(SQLModel, table=True):
    """What has been settled or measured for a model since its training."""

    model_id: int = Field(foreign_key="trial.id", ondelete="CASCADE", primary_key=True)
    name: str = ""
    kept: bool = False
    chosen: float | None = None
    """When it was last picked, in seconds since 1970."""
    reason: str = ""
    threshold: Document | None = Field(default=None, sa_type=JSON)
    footprint: Document | None = Field(default=None, sa_type=JSON)
    """The exported model's size and time."""
    evaluation: Document | None = Field(default=None, sa_type=JSON)
    """Its scores at the last look at its own test images."""


class Generation(SQLModel, table=True):
    """A generation whose trials have all ended."""

    run_id: int = Field(foreign_key="run.id", ondelete="CASCADE", primary_key=True)
    number: int = Field(primary_key=True)
    title: str
    finished: float
    """The run's elapsed seconds when it ended."""
    population: list[int] = Field(sa_type=JSON)
    """The `number` of each trial that the strategy kept."""
    notes: dict[str, float] = Field(default={}, sa_type=JSON)
    """The strategy's own figures, such as θ."""


class Look(SQLModel, table=True):
    """One scoring of a model on test images. Looks outlive their run: the images were seen."""

    id: int = Field(default=None, primary_key=True)
    created: float
    model_id: int
    data_id: str = Field(index=True)
