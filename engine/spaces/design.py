"""What a design and a space are."""

from collections.abc import Iterable
from hashlib import sha256
from typing import Protocol

from numpy.random import Generator
from pydantic import BaseModel, ConfigDict
from torch import nn

from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.strategies.protocol import Genome


class Design(BaseModel):
    """A network as plain data. With a data set's description, its layers and costs follow."""

    model_config = ConfigDict(frozen=True)

    family: str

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

    def build(self, info: DataInfo) -> nn.Module:
        """A new network from N×C×H×W stored pixel values to logits, N×K or N×K×H×W."""
        raise NotImplementedError

    def summary(self, info: DataInfo) -> str:
        """The design in a line."""
        raise NotImplementedError


class Space(Protocol):
    """The designs of one family that suit one data set."""

    def design(self, genome: Genome) -> Design: ...

    def rungs(self) -> Iterable[Genome]:
        """Well-proportioned genomes, from the very cheapest to the dearest."""

    def sample(self, rng: Generator) -> Genome: ...

    def cross(self, first: Genome, second: Genome, rng: Generator) -> Genome: ...

    def mutate(self, genome: Genome, rng: Generator) -> Genome: ...
