"""Weights and training state as safetensors, never as pickles."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from safetensors.torch import load, save
from torch import Tensor, nn

from paretoscope.engine.training.optimisers import Optimisers


@dataclass
class Reached:
    """How far a training has come."""

    steps: int = 0
    seconds: float = 0.0


def _saved(tensors: Mapping[str, Tensor]) -> bytes:
    return save({name: tensor.cpu().contiguous() for name, tensor in tensors.items()})


def weights(network: nn.Module) -> bytes:
    return _saved(network.state_dict())


def checkpoint(network: nn.Module, optimisers: Optimisers, reached: Reached) -> bytes:
    clock = torch.tensor([reached.steps, reached.seconds], dtype=torch.float64)
    return _saved({**network.state_dict(), **optimisers.tensors(), "/reached": clock})


def restore(content: bytes, network: nn.Module, optimisers: Optimisers) -> Reached:
    """Carry on from a checkpoint, or start anew from bare weights."""
    tensors = load(content)
    network.load_state_dict({name: tensors.pop(name) for name in network.state_dict()})
    if not tensors:
        return Reached()
    for name, tensor in optimisers.tensors().items():
        tensor.copy_(tensors[name])
    steps, seconds = tensors["/reached"].tolist()
    return Reached(int(steps), seconds)
