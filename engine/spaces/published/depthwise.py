"""A depthwise convolution that trains quickly on a CPU."""

from torch import Tensor, nn
from torch.nn import functional


class Depthwise(nn.Conv2d):
    """Keeps the maps' size. The kernel is odd, and the dilation 1 or 2.

    A CPU has no fast gradient for a dilated kernel, nor for one that is padded by half the maps'
    side or more. So training computes the same numbers from plain ones, 2 to 10 times as fast.
    """

    def __init__(self, width: int, kernel: int, dilation: int = 1) -> None:
        padding = dilation * (kernel // 2)
        super().__init__(width, width, kernel, 1, padding, dilation, width, bias=False)

    def forward(self, maps: Tensor) -> Tensor:
        if not (self.training and maps.is_cpu):
            return super().forward(maps)
        return (_plain if self.dilation[0] == 1 else _dilated)(maps, self.weight)


def _plain(maps: Tensor, kernel: Tensor) -> Tensor:
    width, rows, columns = maps.shape[1:]
    radius = kernel.shape[2] // 2
    if min(rows, columns) > 2 * radius:
        return functional.conv2d(maps, kernel, padding=radius, groups=width)
    # Weights further out than the maps are long meet only padding.
    down, across = min(radius, rows - 1), min(radius, columns - 1)
    kernel = kernel[:, :, radius - down : radius + down + 1, radius - across : radius + across + 1]
    return functional.conv2d(
        functional.pad(maps, (across, across, down, down)), kernel, groups=width
    )


def _dilated(maps: Tensor, kernel: Tensor) -> Tensor:
    """Even and odd rows and columns never meet, so they are four images of half the size."""
    count, width, rows, columns = maps.shape
    down, across = -(-rows // 2), -(-columns // 2)
    # All with the channels last, so that the gradients come back in that layout too.
    pixels = maps.permute(0, 2, 3, 1)
    if rows % 2 or columns % 2:
        pixels = functional.pad(pixels, (0, 0, 0, columns % 2, 0, rows % 2))
    apart = pixels.reshape(count, down, 2, across, 2, width).permute(0, 2, 4, 1, 3, 5)
    halves = _plain(apart.reshape(4 * count, down, across, width).permute(0, 3, 1, 2), kernel)
    woven = halves.permute(0, 2, 3, 1).reshape(apart.shape).permute(0, 3, 1, 4, 2, 5)
    return woven.reshape(pixels.shape)[:, :rows, :columns].permute(0, 3, 1, 2)
