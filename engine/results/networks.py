"""A stored model as a network that is ready to run."""

import torch
from safetensors.torch import load
from torch import nn

from paretoscope.engine.results.model import Model
from paretoscope.engine.spaces.design import Design
from paretoscope.engine.spaces.registry import read_design
from paretoscope.engine.training.devices import find_device, placed


def network_of(
    model: Model, fold: int | None = None, on_cpu: bool = False
) -> tuple[nn.Module, Design]:
    design = read_design(model.design)
    network = design.build(model.info)
    network.load_state_dict(load(model.weights(fold)))
    device = find_device("cpu" if on_cpu or model.settings.device == "cpu" else "auto")
    return placed(network, torch.device(device.kind)).eval(), design
