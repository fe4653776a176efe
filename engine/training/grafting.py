"""Starting a network from the weights of a relative with other widths and depths."""

from collections.abc import Mapping

import torch
from torch import Tensor
from torch.nn import functional

from paretoscope.engine.spaces.design import Heritable


def grafted(
    design: Heritable, own: Mapping[str, Tensor], parent: Heritable, theirs: Mapping[str, Tensor]
) -> dict[str, Tensor]:
    """`own`, with as much of `theirs` as fits."""
    tensors, sources = dict(own), parent.parts()
    for role, prefix in design.parts().items():
        for name in (name for name in own if name.startswith(prefix)):
            source = role in sources and sources[role] + name.removeprefix(prefix)
            if source and source in theirs:
                tensors[name] = _fitted(theirs[source], own[name])
            elif own[name].ndim == 4 and not source:
                tensors[name] = _passing_on(own[name])
    return tensors


def _fitted(given: Tensor, new: Tensor) -> Tensor:
    """Channels past the new width are dropped. New ones keep their random weights, and nothing
    old reads them yet, so a wider child begins with its parent's answers."""
    if given.shape == new.shape:
        return given
    if given.shape[2:] != new.shape[2:]:
        gain = given.shape[2:].numel() / new.shape[2:].numel()
        given = gain * functional.adaptive_avg_pool2d(given, (new.shape[2], new.shape[3]))
    corner = tuple(slice(min(sizes)) for sizes in zip(given.shape, new.shape, strict=True))
    fitted = new.cpu().clone()
    fitted[corner[0]] = 0
    fitted[corner] = given[corner]
    return fitted


def _passing_on(kernel: Tensor) -> Tensor:
    """A layer that the parent lacks begins by handing on its input, nearly unchanged."""
    groups = kernel.shape[0] if kernel.shape[1] == 1 else 1
    return 0.2 * kernel.cpu() + torch.nn.init.dirac_(torch.empty(kernel.shape), groups)
