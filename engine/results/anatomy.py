"""What models are made of: their genes, and their layers with shapes and costs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from torch import nn

from paretoscope.engine.results.model import Model
from paretoscope.engine.spaces.registry import read_design
from paretoscope.engine.training.costs import weighted_layers

MOST_GENES = 12

Gene = float | str | None


class Part(NamedTuple):
    """A layer that has weights."""

    kind: str
    shape: tuple[int, ...]
    """Of what it puts out for one image: channels, and for maps their height and width."""
    flops: int
    params: int


def parts_of(model: Model) -> list[Part]:
    network = read_design(model.design).build(model.info)
    return [
        Part(_kind(module), shape, flops, sum(each.numel() for each in module.parameters()))
        for module, shape, flops in weighted_layers(network, model.info)
    ]


def _kind(module: nn.Conv2d | nn.ConvTranspose2d | nn.Linear) -> str:
    if isinstance(module, nn.Linear):
        return "dense"
    way = "depthwise" if module.groups == module.in_channels > 1 else "convolution"
    way = "up-convolution" if module.transposed else way
    return "{}×{} ".format(*module.kernel_size) + way


def genes_of(models: Sequence[Model]) -> dict[str, list[Gene]]:
    """Those in which the models differ, with a value a model: None where it has no such gene."""
    designs = [
        dict(pair for name, value in read_design(model.design) for pair in _flat(name, value))
        for model in models
    ]
    shared = Counter(name for design in designs for name in design)
    genes = {name: [design.get(name) for design in designs] for name, _ in shared.most_common()}
    return dict([pair for pair in genes.items() if len(set(pair[1])) > 1][:MOST_GENES])


def _flat(name: str, value: Any) -> Iterator[tuple[str, Gene]]:
    if isinstance(value, bool):
        yield name, "yes" if value else "no"
    elif not isinstance(value, tuple):
        yield name, value
    elif not any(isinstance(item, tuple) for item in value):
        yield from ((f"{name} {place}", item) for place, item in enumerate(value, 1))
    else:  # a list of layers or edges, of any length
        yield name, len(value)
        yield from Counter(x for item in value for x in item if isinstance(x, str)).items()
        for field in getattr(value[0], "_fields", ()):
            if not isinstance(getattr(value[0], field), str):
                yield from _flat(f"largest {field}", max(getattr(item, field) for item in value))
