"""Weights and training state as safetensors, never as pickles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import cast

import torch
from pydantic import TypeAdapter
from safetensors.torch import load, save
from torch import Tensor, nn

from paretoscope.engine.spaces.design import Design, Heritable
from paretoscope.engine.training.curves import Point
from paretoscope.engine.training.grafting import grafted
from paretoscope.engine.training.optimisers import Optimiser

_CURVE = TypeAdapter(list[Point])


@dataclass
class Reached:
    """How far a training has come."""

    steps: int = 0
    seconds: float = 0.0
    loss: float = 0.0
    """The sum since the curve's last point."""
    curve: list[Point] = field(default_factory=list)
    best: bytes = b""
    """The weights of the best check, where the recipe keeps them."""


def _saved(tensors: Mapping[str, Tensor]) -> bytes:
    return save({name: tensor.cpu().contiguous() for name, tensor in tensors.items()})


def weights(network: nn.Module) -> bytes:
    return _saved(network.state_dict())


def checkpoint(network: nn.Module, optimisers: Sequence[Optimiser], reached: Reached) -> bytes:
    tensors = dict(network.state_dict())
    for optimiser in optimisers:
        tensors |= optimiser.tensors()
    numbers = [reached.steps, reached.seconds, reached.loss]
    tensors["/reached"] = torch.tensor(numbers, dtype=torch.float64)
    for name, content in (("/curve", _CURVE.dump_json(reached.curve)), ("/best", reached.best)):
        if content:
            tensors[name] = torch.frombuffer(bytearray(content), dtype=torch.uint8)
    return _saved(tensors)


def restore(
    content: bytes,
    design: Design,
    network: nn.Module,
    optimisers: Sequence[Optimiser] = (),
    relative: Design | None = None,
) -> Reached:
    """Carry on from a checkpoint, or start anew from those of a parent's weights that fit.

    `relative` is the parent's design, where its layers must be matched with this one's.
    """
    tensors, own = load(content), network.state_dict()
    given: Mapping[str, Tensor] = tensors
    if "/reached" not in tensors and relative:
        given = grafted(cast(Heritable, design), own, cast(Heritable, relative), tensors)
    elif "/reached" not in tensors:
        given = design.inherited(tensors)
    fitting = (name for name in own if name in given and given[name].shape == own[name].shape)
    network.load_state_dict(own | {name: given[name] for name in fitting})
    if "/reached" not in tensors:
        return Reached()
    for optimiser in optimisers:
        optimiser.load(tensors)
    steps, *numbers = tensors["/reached"].tolist()
    reached = Reached(int(steps), *numbers)
    if "/curve" in tensors:
        reached.curve = _CURVE.validate_json(tensors["/curve"].numpy().tobytes())
    if "/best" in tensors:
        reached.best = tensors["/best"].numpy().tobytes()
    return reached
