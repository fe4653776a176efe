"""The pretrained networks that a search can cut short and tune. Free of torch."""

from typing import NamedTuple


class Backbone(NamedTuple):
    title: str
    stem: tuple[str, ...]
    stages: tuple[str, ...]
    """The names of timm's modules, in the order in which an image passes them."""


BACKBONES = {
    "mobilenetv4_conv_small.e2400_r224_in1k": Backbone(
        "MobileNetV4", ("conv_stem", "bn1"), tuple(f"blocks.{i}" for i in range(5))
    ),
    "resnet18.a1_in1k": Backbone(
        "ResNet-18", ("conv1", "bn1", "act1", "maxpool"), tuple(f"layer{i}" for i in range(1, 5))
    ),
}
"""By their names in timm. The first is preferred: a CPU tunes it several times faster."""
