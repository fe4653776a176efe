import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.utils.flop_counter import FlopCounterMode

from paretoscope.engine.spaces.layers import Intake
from paretoscope.engine.spaces.registry import FAMILIES, read_design
from paretoscope.engine.spaces.unet import UNetSpace
from paretoscope.engine.training import inference
from paretoscope.engine.training.costs import costs

from drawing import info_of

every_family = pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
sides = st.integers(1, 70)
seeds = st.integers(0, 10**6)


@every_family
@given(size=st.tuples(sides, sides), channels=st.sampled_from((1, 3)), seed=seeds)
def test_any_child_builds_learns_and_costs_what_torch_counts(family, size, channels, seed):
    info, rng = info_of(family.task, size, channels), np.random.default_rng(seed)
    space = family.space(info)
    design = space.design(space.mutate(space.cross(space.sample(rng), space.sample(rng), rng), rng))
    network, pixels = design.build(info), 255 * torch.rand(2, channels, *size)

    logits = network(pixels)
    logits.square().sum().backward()
    with FlopCounterMode(display=False) as counter:
        network.eval()(pixels[:1])

    assert logits.shape == (2, 3, *(size if family.task == "segment" else ()))
    assert all(parameter.grad is not None for parameter in network.parameters())
    assert costs(design, info) == (
        counter.get_total_flops(),
        sum(parameter.numel() for parameter in network.parameters()),
    )
    assert read_design(design.model_dump(mode="json")) == design


@every_family
@pytest.mark.parametrize("size", [(16, 16), (28, 28), (96, 128), (960, 999)])
def test_the_ladder_spans_three_orders_and_starts_at_the_very_cheapest(family, size):
    info, rng = info_of(family.task, size), np.random.default_rng(0)
    space = family.space(info)
    ladder = [costs(space.design(genome), info) for genome in space.rungs()]
    drawn = [costs(space.design(space.sample(rng)), info) for _ in range(30)]

    assert max(rung.flops for rung in ladder) > 1000 * ladder[0].flops
    assert ladder[0].flops == min(each.flops for each in ladder + drawn)
    assert len({space.design(genome).shrink for genome in space.rungs()}) > 1


def test_genes_without_effect_give_one_design():
    space = FAMILIES["compact"].space(info_of())
    first, second = (space.design((1, 2, 8, 2, 2, 1, 1, unused, unused)) for unused in (1, 3))
    assert first.key == second.key != space.design((1, 2, 8, 2, 3, 1, 1, 1, 1)).key


def test_the_intake_averages_and_scales():
    info = info_of().model_copy(update={"mean": (10, 20, 30), "std": (1, 2, 4)})
    pixels = torch.rand(2, 3, 4, 6)
    mean, std = (torch.tensor(values)[:, None, None] for values in (info.mean, info.std))
    expected = (pixels.reshape(2, 3, 2, 2, 3, 2).mean((3, 5)) - mean) / std
    torch.testing.assert_close(Intake(info, 2)(pixels), expected)


@given(shrink=st.integers(1, 3), levels=st.integers(1, 3), depth=st.integers(1, 3), seed=seeds)
def test_no_pixel_depends_on_one_beyond_the_reach(shrink, levels, depth, seed):
    info = info_of("segment", (300, 300), 1)
    design = UNetSpace(info).design((shrink, 2, 1, levels, depth))
    network = design.build(info).eval()
    for parameter in network.parameters():
        torch.nn.init.ones_(parameter)
    place = 150 + seed % design.stride
    pixels = torch.full((1, 1, 24, 300), 101.0)
    pixels[..., place] = torch.inf  # spreads to all that it can touch

    touched = (~network(pixels).isfinite()).any((0, 1, 2)).nonzero()

    assert 0 < (touched - place).abs().max() <= design.reach


@pytest.mark.parametrize("genome", [(1, 4, 2, 2, 1), (3, 4, 2, 2, 2)])
def test_tiles_leave_no_seams(genome, monkeypatch):
    torch.manual_seed(0)
    info = info_of("segment", (601, 433), 1)
    design = UNetSpace(info).design(genome)
    network = design.build(info)
    image = np.random.default_rng(0).integers(0, 255, (601, 433, 1), np.uint8)
    for _ in range(60):  # settles the normalisation, so that all classes appear
        network(torch.tensor(image[:96, :96]).permute(2, 0, 1)[None].float())
    whole = inference.logits_of(network, torch.tensor(image)[None])[0].argmax(0).numpy()
    monkeypatch.setattr(inference, "TILE", 50)

    assert len(np.unique(whole)) > 1
    assert (inference.segment(network, design, image) != whole).mean() < 1e-4
