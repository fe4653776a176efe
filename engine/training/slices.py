"""The one unit of work, and what comes of it."""

from dataclasses import dataclass, field
from math import inf

from paretoscope.engine.spaces.design import Design
from paretoscope.engine.strategies.protocol import Genome
from paretoscope.engine.training.checkpoints import Reached
from paretoscope.engine.training.metrics import Counts
from paretoscope.engine.training.recipe import Flips, Length, Recipe


@dataclass(frozen=True)
class Slice:
    """Every step's randomness follows from the seed and the step's number. So on a CPU, a length
    in steps gives the same weights wherever the slices are cut."""

    data_id: str
    design: Design
    recipe: Recipe
    length: Length
    """Of the whole training, which may take many slices."""
    seed: int = 0
    start: bytes | None = None
    """The last slice's checkpoint, or weights to begin from."""
    relative: Design | None = None
    """Whose weights those are, if they must be grafted onto this design."""
    seconds: float = inf
    """When to hand back a checkpoint."""
    device: str = "cpu"
    metric: str = "accuracy"
    """The score that the curve follows."""
    try_flips: bool = False
    time_it: bool = False
    graphs: bool = True
    """Whether a CUDA card may replay its steps."""
    folds: bytes = b""
    """Each image's, where the recipe names a fold."""


@dataclass(frozen=True)
class Scores:
    """On validation images."""

    metrics: dict[str, float]
    counts: Counts
    """The confusion matrix."""
    seconds: float
    """What scoring took."""
    latency: float | None = None
    flips: Flips | None = None
    """Those that do the data no harm, if they were tried."""
    found: Genome | None = None
    """What a supernet has come to prefer."""


@dataclass(frozen=True)
class Outcome:
    """A checkpoint to carry on from, or weights with their scores, or a failure."""

    content: bytes = b""
    reached: Reached = field(default_factory=Reached)
    scores: Scores | None = None
    failure: str | None = None
    diverged: bool = False
    """Whether the failure is that, which is the design's own doing."""
    doubtful: bool = False
    """Whether the failure may be another's doing, as when a process is killed."""
    overhead: float = 0.0
    """The seconds that building the network, and reading and writing its checkpoint, took."""
