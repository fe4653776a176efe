"""Well-known classifiers, sized for small images.

Each function takes the image's channels, and gives the layers and the maps that they end in.
They import torchvision themselves, as that takes a second.
"""

import torch
from torch import nn

from paretoscope.engine.spaces.layers import Block
from paretoscope.engine.spaces.published.channel_groups import STRIDES, WIDTHS, mobile_layers

Trunk = tuple[list[nn.Module], int]


def mobilenet_v1(channels: int) -> Trunk:
    return mobile_layers(channels), WIDTHS[-1]


def mobilenet_v2(channels: int) -> Trunk:
    from torchvision.models.mobilenetv2 import InvertedResidual

    widths = (24, 16, 32, 32, 32, 64, 64, 64, 96)
    blocks = map(InvertedResidual, widths, widths[1:], STRIDES[1:], (1, *[6] * 7))
    first = Block(channels, widths[0], stride=2, activation=nn.ReLU6)
    return [first, *blocks, Block(widths[-1], WIDTHS[-1], 1, activation=nn.ReLU6)], WIDTHS[-1]


def shufflenet_v2(channels: int) -> Trunk:
    from torchvision.models import ShuffleNetV2

    whole = ShuffleNetV2([3, 3, 2], [24, 120, 240, 400, 400], num_classes=1)
    units = (*whole.stage2, *whole.stage3, *whole.stage4)
    return [Block(channels, 24, stride=2), *units, whole.conv5], 400


def densenet(channels: int) -> Trunk:
    from torchvision.models import DenseNet

    whole = DenseNet(20, (2, 3, 2), 24, bn_size=2, num_classes=1)
    # The first four are its stem, which quarters the image.
    layers = [Block(channels, 24, stride=2), *whole.features[4:], nn.ReLU(inplace=True)]
    return _rounding_up(layers), whole.classifier.in_features


def alexnet(channels: int) -> Trunk:
    """With batch normalisation, and a 5×5 first layer at stride 2 in place of 11×11 at 4."""
    from torchvision.models import AlexNet

    with torch.device("meta"):  # its dense layers are not wanted, and hold 58 million weights
        first, *rest = AlexNet().features
    layers: list[nn.Module] = [Block(channels, first.out_channels, 5, 2)]
    for layer in rest:
        if isinstance(layer, nn.Conv2d):
            layers.append(Block(layer.in_channels, layer.out_channels, layer.kernel_size[0]))
        elif isinstance(layer, nn.MaxPool2d):
            layers.append(nn.MaxPool2d(layer.kernel_size, layer.stride, padding=1))
    return layers, 256


def vgg_10(channels: int) -> Trunk:
    return _vgg(channels, [32, 32, "M", 64, 64, "M", 128, 128, 128, "M"]), 128


def vgg_11(channels: int) -> Trunk:
    from torchvision.models.vgg import cfgs

    return _vgg(channels, cfgs["A"]), 512


def _vgg(channels: int, plan: list[int | str]) -> list[nn.Module]:
    from torchvision.models.vgg import make_layers

    first, *rest = make_layers(plan, batch_norm=True)
    for layer in rest:
        if isinstance(layer, nn.Conv2d):
            layer.bias = None  # the normalisation cancels it, and it would mark an output layer
    return _rounding_up([nn.Conv2d(channels, first.out_channels, 3, 1, 1, bias=False), *rest])


def _rounding_up(layers: list[nn.Module]) -> list[nn.Module]:
    """So that no pooling leaves nothing."""
    for layer in nn.Sequential(*layers).modules():
        if isinstance(layer, nn.MaxPool2d | nn.AvgPool2d):
            layer.ceil_mode = True
    return layers
