"""What a design and a space are."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from hashlib import sha256
from math import exp
from typing import ClassVar, NamedTuple, Protocol, runtime_checkable

from numpy.random import Generator
from pydantic import BaseModel, ConfigDict
from torch import Tensor, nn

from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.spaces.layers import Block
from paretoscope.engine.strategies.protocol import Genome
from paretoscope.engine.training.recipe import Recipe

KEPT = 0.9
"""Of a design's own training, when its schedule begins again."""
DISTANT = 4
"""Traits this far apart in all leave a parent's weights no better than random ones."""


class Design(BaseModel):
    """A network as plain data. With a data set's description, its layers and costs follow."""

    model_config = ConfigDict(frozen=True)

    family: str

    is_model: ClassVar[bool] = True
    """False for a network that is only a step on the way, such as an autoencoder."""

    @property
    def key(self) -> str:
        """Equal for equal networks, whichever genomes they came from."""
        return sha256(self.model_dump_json().encode()).hexdigest()[:16]

    @property
    def stride(self) -> int:
        """Segmenting: shifting the input by a multiple of this only shifts the output."""
        return 1

    @property
    def reach(self) -> int:
        """Segmenting: no output pixel depends on an input pixel further away than this."""
        return 0

    @property
    def shrunk_by(self) -> int:
        """Classifying: it also takes images that were shrunk by this factor already."""
        return 1

    def build(self, info: DataInfo) -> nn.Module:
        """A new network from N×C×H×W stored pixel values to logits, N×K or N×K×H×W."""
        raise NotImplementedError

    def summary(self, info: DataInfo) -> str:
        """The design in a line."""
        raise NotImplementedError

    def trained_by(self, recipe: Recipe) -> Recipe:
        """The recipe, with whatever of it this design has genes for."""
        return recipe

    def inherited(self, weights: Mapping[str, Tensor]) -> Mapping[str, Tensor]:
        """A parent's weights under this network's names. Those of another shape are ignored."""
        return weights

    def smallest_model(self) -> "Design":
        """What limits on costs are held against: the cheapest model that this design leads to."""
        return self

    def measures(self, metrics: Mapping[str, float], info: DataInfo) -> dict[str, float]:
        """Further figures that follow from the validation scores, such as a fitness."""
        return {}

    def shown_layers(self, network: nn.Module) -> list[tuple[str, nn.Module]]:
        """The layers whose feature maps are worth a look, first to last, each with a name or ''."""
        return [("", layer) for layer in network.modules() if isinstance(layer, Block)]


class Heritable(Design):
    """One of Paretoscope's own, which can begin from a relative's weights."""

    @cached_property
    def traits(self) -> tuple[float, ...]:
        """Relatives whose traits are less than 1 apart do about equally well for their cost."""
        raise NotImplementedError

    def parts(self) -> dict[str, str]:
        """By its role, which relatives share, the start of the names of each layer's tensors."""
        raise NotImplementedError

    def kinship(self, parent: "Heritable") -> float:
        """The share of the parent's training that its weights bring to this design."""
        if parent.family != self.family:
            return 0
        distance = sum(abs(a - b) for a, b in zip(self.traits, parent.traits, strict=True))
        return KEPT * exp(-distance / 2) if distance < DISTANT else 0


class Choices(NamedTuple):
    """What a run's settings say about its space."""

    side: int | None = None
    """Where resolution is no gene: images are shrunk until the longer side is at most this."""
    skips: bool = False
    """Whether layer lists may have skip connections."""
    backbone: str | None = None

    def shrink(self, info: DataInfo) -> int:
        return -(-max(info.size) // self.side) if self.side else 1


NO_CHOICES = Choices()


class Designs(Protocol):
    """The designs of one family that suit one data set."""

    def design(self, genome: Genome) -> Design: ...


@runtime_checkable
class Space(Designs, Protocol):
    """Designs that a strategy can search among."""

    def rungs(self) -> Iterable[Genome]:
        """The very cheapest genome; then any well-proportioned ones to start from, by cost."""

    def sample(self, rng: Generator) -> Genome: ...

    def cross(self, first: Genome, second: Genome, rng: Generator) -> Genome:
        """With the parents swapped and an equal generator, it gives this child's sibling."""

    def mutate(self, genome: Genome, rng: Generator) -> Genome: ...


@runtime_checkable
class Stackable(Protocol):
    """A space whose finds are then built at several sizes."""

    def variants(self, genome: Genome) -> list[Genome]:
        """The genomes of the models that are made of this find."""
