"""The hand-designed networks that the published methods are compared with."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from torch import nn

from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.spaces.design import NO_CHOICES, Choices, Design
from paretoscope.engine.spaces.layers import Intake, pooled_head, shrunk
from paretoscope.engine.spaces.published import known_networks
from paretoscope.engine.spaces.published.channel_groups import HAND_SET, ChannelGroupsSpace
from paretoscope.engine.spaces.published.classic_unet import ClassicUNet, reach_of, stride_of
from paretoscope.engine.strategies.protocol import Genome

UNET_WIDTHS = (64, 128, 256, 512, 1024)
UNET_KERNELS = (3,) * len(UNET_WIDTHS)
UNITS = 256


class _Classifier(NamedTuple):
    title: str
    trunk: Callable[[int], known_networks.Trunk]
    dense: bool = False
    """Whether it has hidden dense layers."""


_CLASSIFIERS = {
    "mobilenet-v1": _Classifier("MobileNet v1, ten layers", known_networks.mobilenet_v1),
    "mobilenet-v2": _Classifier("MobileNet v2, ten layers", known_networks.mobilenet_v2),
    "shufflenet-v2": _Classifier("ShuffleNet v2, ten layers", known_networks.shufflenet_v2),
    "densenet": _Classifier("DenseNet, ten layers", known_networks.densenet),
    "alexnet": _Classifier("AlexNet", known_networks.alexnet, dense=True),
    "vgg-10": _Classifier("VGG, ten layers", known_networks.vgg_10, dense=True),
    "vgg-11": _Classifier("VGG-11", known_networks.vgg_11, dense=True),
}

NETWORKS = ("u-net", "hand-set", *_CLASSIFIERS)


class Baseline(Design):
    family: Literal["baseline"] = "baseline"
    shrink: int
    network: str

    @property
    def stride(self) -> int:
        return stride_of(self.shrink, UNET_KERNELS) if self.network == "u-net" else 1

    @property
    def reach(self) -> int:
        return reach_of(self.shrink, UNET_KERNELS) if self.network == "u-net" else 0

    def build(self, info: DataInfo) -> nn.Module:
        if self.network == "u-net":
            return ClassicUNet(info, self.shrink, UNET_WIDTHS, UNET_KERNELS)
        classifier = _CLASSIFIERS[self.network]
        layers, maps = classifier.trunk(info.channels)
        head = _dense_head(maps, info) if classifier.dense else pooled_head(maps, info)
        return nn.Sequential(Intake(info, self.shrink), *layers, head)

    def summary(self, info: DataInfo) -> str:
        if self.network == "u-net":
            size = "full size" if self.shrink == 1 else f"1/{self.shrink} size"
            return f"U-Net, five levels, {size}"
        return f"{_CLASSIFIERS[self.network].title}, {max(shrunk(info, self.shrink))} px"

    def shown_layers(self, network: nn.Module) -> list[tuple[str, nn.Module]]:
        if self.network == "u-net":
            return super().shown_layers(network)
        parts = (nn.Conv2d, nn.BatchNorm2d, nn.MaxPool2d)
        layers = list(network.children())[1:-1]
        return [("", layer) for layer in layers if not isinstance(layer, parts)]


def _dense_head(maps: int, info: DataInfo) -> nn.Module:
    """AlexNet's and VGG's three dense layers, at a sixteenth of their width."""
    layers: list[nn.Module] = [nn.AdaptiveAvgPool2d(1), nn.Flatten()]
    for inputs in (maps, UNITS):
        layers += nn.Linear(inputs, UNITS), nn.ReLU(inplace=True), nn.Dropout(0.5)
    return nn.Sequential(*layers, nn.Linear(UNITS, len(info.classes)))


class BaselineSpace:
    """One gene: the network's place in `NETWORKS`."""

    def __init__(self, info: DataInfo, choices: Choices = NO_CHOICES) -> None:
        self.info, self.choices = info, choices

    def design(self, genome: Genome) -> Design:
        network = NETWORKS[int(genome[0])]
        if network == "hand-set":
            return ChannelGroupsSpace(self.info, self.choices).design(HAND_SET)
        return Baseline(shrink=self.choices.shrink(self.info), network=network)
