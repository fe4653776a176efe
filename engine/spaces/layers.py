"""Layers that the families share."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from paretoscope.engine.data.info import DataInfo


class Intake(nn.Module):
    """Shrinks stored pixels by a whole factor, and scales them to mean 0 and deviation 1."""

    scale: Tensor
    shift: Tensor

    def __init__(self, info: DataInfo, shrink: int) -> None:
        super().__init__()
        self.shrink = shrink
        scale = 1 / torch.tensor(info.std).clamp(min=1e-12)
        self.register_buffer("scale", scale)
        self.register_buffer("shift", -torch.tensor(info.mean) * scale)

    def forward(self, pixels: Tensor) -> Tensor:
        if self.shrink > 1:
            pixels = functional.avg_pool2d(pixels, self.shrink, ceil_mode=True)
        # Whole rows at a time: a CPU does not vectorise a loop over three channels.
        rows = pixels.permute(0, 2, 3, 1)
        width = rows.shape[2]
        scaled = torch.addcmul(self.shift.repeat(width), rows.flatten(2), self.scale.repeat(width))
        return scaled.reshape(rows.shape).permute(0, 3, 1, 2)


class Block(nn.Sequential):
    """A convolution, batch normalisation and ReLU. Inspect shows each block's feature maps."""

    def __init__(self, inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> None:
        super().__init__(
            nn.Conv2d(inputs, outputs, kernel, stride, (kernel - stride + 1) // 2, bias=False),
            nn.BatchNorm2d(outputs),
            nn.ReLU(inplace=True),
        )
