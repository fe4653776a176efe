"""Layers that the families share."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from paretoscope.engine.data.info import DataInfo

Activation = Callable[[], nn.Module]
RELU: Activation = partial(nn.ReLU, inplace=True)


class Intake(nn.Module):
    """Shrinks stored pixels by a whole factor, and scales them to mean 0 and deviation 1.

    A classifier's images all have one size, so any that come smaller were shrunk already.
    """

    scale: Tensor
    shift: Tensor

    def __init__(self, info: DataInfo, shrink: int) -> None:
        super().__init__()
        self.shrink = shrink
        self.ready = shrunk(info, shrink) if info.task == "classify" else None
        scale = 1 / torch.tensor(info.std).clamp(min=1e-12)
        self.register_buffer("scale", scale)
        self.register_buffer("shift", -torch.tensor(info.mean) * scale)

    def forward(self, pixels: Tensor) -> Tensor:
        exporting = torch.jit.is_tracing()  # type: ignore[attr-defined,no-untyped-call]
        if self.shrink > 1 and (exporting or pixels.shape[2:] != self.ready):
            pixels = averaged(pixels, self.shrink)
        if exporting:
            return pixels * self.scale[:, None, None] + self.shift[:, None, None]
        # Whole rows at a time: a CPU does not vectorise a loop over three channels.
        rows = pixels.permute(0, 2, 3, 1)
        width = rows.shape[2]
        scaled = torch.addcmul(self.shift.repeat(width), rows.flatten(2), self.scale.repeat(width))
        return scaled.reshape(rows.shape).permute(0, 3, 1, 2)


def averaged(pixels: Tensor, shrink: int) -> Tensor:
    return functional.avg_pool2d(pixels, shrink, ceil_mode=True, count_include_pad=False)


def depthwise(channels: int) -> nn.Conv2d:
    """The 3×3 half of a separable layer. A 1×1 `Block` follows it."""
    return nn.Conv2d(channels, channels, 3, padding=1, groups=channels, bias=False)


class Block(nn.Sequential):
    """A convolution, batch normalisation and an activation. Inspect shows each block's maps."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        kernel: int = 3,
        stride: int = 1,
        groups: int = 1,
        activation: Activation = RELU,
    ) -> None:
        padding = (kernel - stride + 1) // 2
        super().__init__(
            nn.Conv2d(inputs, outputs, kernel, stride, padding, groups=groups, bias=False),
            nn.BatchNorm2d(outputs),
            activation(),
        )


def pooled_head(channels: int, info: DataInfo) -> nn.Module:
    """From maps to class logits, by each map's mean."""
    output = nn.Linear(channels, len(info.classes))
    return nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten(), output)


def shrunk(info: DataInfo, shrink: int) -> tuple[int, int]:
    """The height and width that `Intake` gives. Poolings and strides round up as it does."""
    height, width = info.size
    return -(-height // shrink), -(-width // shrink)


def padded(pixels: Tensor, stride: int) -> Tensor:
    """With the last row and column repeated until both sides are multiples of the stride."""
    height, width = pixels.shape[2:]
    # An exported network meets other sizes than the one that it was traced on.
    if torch.jit.is_tracing() or height % stride or width % stride:  # type: ignore[attr-defined,no-untyped-call]
        below, right = ((stride - side % stride) % stride for side in (height, width))
        return functional.pad(pixels, (0, right, 0, below), mode="replicate")
    return pixels


def enlarged(logits: Tensor, shrink: int, pixels: Tensor) -> Tensor:
    """Logits for these pixels, from those for a padded and shrunken copy."""
    # With so few channels, one plane after another is the faster layout.
    logits = logits.contiguous()
    if shrink > 1:
        logits = functional.interpolate(logits, scale_factor=shrink, mode="bilinear")
    return logits[:, :, : pixels.shape[2], : pixels.shape[3]]
