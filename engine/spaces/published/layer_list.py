"""GA-CNN's networks: a fixed head, a list of layers of any length, and a dense tail."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from torch import Tensor, nn

from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.spaces.design import Design
from paretoscope.engine.spaces.layers import Intake, shrunk
from paretoscope.engine.training.costs import costs

ALPHA, BETA = 0.9, 0.1
"""The weights of the loss and of the added parameters in the fitness."""

Kind = Literal["convolution", "strided", "max", "average"]
Size = tuple[int, int]


class Layer(NamedTuple):
    """A 3×3 convolution with ReLU, at stride 1 or 2, or a 2×2 pooling, which has no maps."""

    kind: Kind
    maps: int = 0
    valid: bool = False
    """Unpadded, so that the maps lose their border."""
    skip: bool = False
    """Whether the input is added to the output."""

    @property
    def stride(self) -> int:
        return 1 if self.kind == "convolution" else 2

    def after(self, size: Size) -> Size:
        height, width = (-(-(side - 2 * self.valid) // self.stride) for side in size)
        return height, width


HEAD = (Layer("convolution", 32), Layer("convolution", 32), Layer("max"))
DROPOUT = 0.3
UNITS = 128


def fitted(layers: Iterable[Layer], size: Size) -> tuple[Layer, ...]:
    """The layers, such that they leave something of the image: a convolution with no room is
    padded, and a layer of the list that would halve a single pixel is left out."""
    kept: list[Layer] = []
    for layer in layers:
        if layer.stride == 1 or max(size) > 1 or len(kept) < len(HEAD):
            kept.append(layer._replace(valid=layer.valid and min(size) >= 3))
            size = kept[-1].after(size)
    return tuple(kept)


class LayerList(Design):
    """With the defaults, it is the starting network."""

    family: Literal["ga-cnn"] = "ga-cnn"
    shrink: int
    layers: tuple[Layer, ...] = HEAD
    """The head's three, then the list."""
    dropout: float = DROPOUT
    units: int = UNITS

    def build(self, info: DataInfo) -> nn.Module:
        channels, size = info.channels, shrunk(info, self.shrink)
        layers: list[nn.Module] = []
        for layer in self.layers:
            pooling = nn.MaxPool2d if layer.kind == "max" else nn.AvgPool2d
            layers.append(_Conv(channels, layer) if layer.maps else pooling(2, ceil_mode=True))
            channels, size = layer.maps or channels, layer.after(size)
        features = channels * size[0] * size[1]
        tail = nn.Sequential(
            nn.Dropout(self.dropout),
            nn.Flatten(),
            nn.BatchNorm1d(features),
            nn.Linear(features, self.units),
            nn.ReLU(inplace=True),
            nn.Linear(self.units, len(info.classes)),
        )
        return nn.Sequential(Intake(info, self.shrink), *layers, tail)

    def summary(self, info: DataInfo) -> str:
        layers = "-".join(
            f"{layer.maps}{'↓' * (layer.stride - 1)}{'+' * layer.skip}" if layer.maps else "pool"
            for layer in self.layers
        )
        side = max(shrunk(info, self.shrink))
        return f"{side} px, layers {layers}, {self.units} units, dropout {self.dropout:g}"

    def measures(self, metrics: Mapping[str, float], info: DataInfo) -> dict[str, float]:
        own, start = (costs(each, info).params for each in (self, LayerList(shrink=self.shrink)))
        unfitness = ALPHA * metrics["loss"] + BETA * max(0, own / start - 1)
        return {"unfitness": unfitness, "fitness": 1 / max(unfitness, 1e-9)}

    def shown_layers(self, network: nn.Module) -> list[tuple[str, nn.Module]]:
        return [("", layer) for layer in network.modules() if isinstance(layer, _Conv)]


class _Conv(nn.Module):
    def __init__(self, inputs: int, layer: Layer) -> None:
        super().__init__()
        self.valid = layer.valid
        self.convolution = nn.Conv2d(inputs, layer.maps, 3, layer.stride, int(not layer.valid))
        # With no normalisation between the layers, torch's default start fades with depth.
        nn.init.kaiming_uniform_(self.convolution.weight, nonlinearity="relu")
        self.shortcut: nn.Module | None = None
        if layer.skip and (inputs, 1) == (layer.maps, layer.stride):
            self.shortcut = nn.Identity()
        elif layer.skip:
            self.shortcut = nn.Conv2d(inputs, layer.maps, 1, layer.stride)

    def forward(self, maps: Tensor) -> Tensor:
        result: Tensor = self.convolution(maps)
        if self.shortcut is not None:
            result = result + self.shortcut(maps[:, :, 1:-1, 1:-1] if self.valid else maps)
        return result.relu_()
