import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from paretoscope.engine.spaces.design import Choices
from paretoscope.engine.spaces.published import baselines
from paretoscope.engine.spaces.published.adamo import AdamoSpace
from paretoscope.engine.spaces.unet import UNetSpace
from paretoscope.engine.training import inference

from drawing import info_of

INFO = info_of("segment", (601, 433), 1)
seeds = st.integers(0, 10**6)


def furthest_touched(design, seed):
    """How far one pixel's influence spreads along a row."""
    network = design.build(INFO).eval()
    for parameter in network.parameters():
        torch.nn.init.zeros_(parameter)
    place = 2 * design.reach + seed % design.stride
    pixels = torch.full((1, 1, 4, 4 * design.reach + design.stride), 101.0)
    pixels[..., place] = torch.nan  # spreads to all that it can touch
    with torch.no_grad():
        touched = network(pixels).isnan().any((0, 1, 2)).nonzero()
    return (touched - place).abs().max()


@given(shrink=st.integers(1, 3), levels=st.integers(1, 3), depth=st.integers(1, 3), seed=seeds)
def test_no_pixel_depends_on_one_beyond_the_reach(shrink, levels, depth, seed):
    design = UNetSpace(INFO).design((shrink, 2, 1, levels, depth, 1 + seed % 2, seed // 2 % 2))
    assert 0 < furthest_touched(design, seed) <= design.reach


@settings(max_examples=12)
@given(side=st.sampled_from((None, 301, 201)), seed=seeds)
def test_adamos_reach_is_enough_and_no_more(side, seed):
    space = AdamoSpace(INFO, Choices(side))
    design = space.design(space.sample(np.random.default_rng(seed)))
    spare = design.reach - furthest_touched(design, seed)
    assert 0 <= spare <= 2 * design.stride


@pytest.mark.parametrize(
    "design",
    [
        UNetSpace(INFO).design((1, 4, 2, 2, 1, 2, 1)),
        UNetSpace(INFO).design((3, 4, 2, 2, 2, 1, 0)),
        AdamoSpace(INFO, Choices(301)).design((0, 1, 0.01, 4, 1, 3, 1, 3, 5, 1, 1, 1, 1)),
        baselines.BaselineSpace(INFO).design((baselines.NETWORKS.index("u-net"),)),
    ],
    ids=lambda design: design.family,
)
def test_tiles_leave_no_seams(design, monkeypatch):
    monkeypatch.setattr(baselines, "UNET_WIDTHS", (4,) * 5)  # the reach is the same
    torch.manual_seed(0)
    network = design.build(INFO)
    torch.nn.init.zeros_(network.head.bias)
    image = np.random.default_rng(0).integers(0, 255, (801, 433, 1), np.uint8)
    for layer in network.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1  # so that one pass settles it, and all classes appear
    network(torch.tensor(image[:96, :96]).permute(2, 0, 1)[None].float())
    whole = inference.logits_of(network, torch.tensor(image)[None])[0].argmax(0).numpy()
    monkeypatch.setattr(inference, "TILE", 50)

    assert len(np.unique(whole)) > 1
    assert (inference.segment(network, design, image) != whole).mean() < 1e-4
