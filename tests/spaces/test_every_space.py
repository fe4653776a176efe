import json

import numpy as np
import pytest
import torch
from hypothesis import example, given, settings
from hypothesis import strategies as st
from torch.utils.flop_counter import FlopCounterMode

from paretoscope.engine.search.methods.baselines import BASELINES
from paretoscope.engine.spaces.design import Choices
from paretoscope.engine.spaces.layers import Intake
from paretoscope.engine.spaces.published.baselines import NETWORKS, BaselineSpace
from paretoscope.engine.spaces.registry import FAMILIES, read_design
from paretoscope.engine.training.costs import costs
from paretoscope.engine.training.devices import placed

from drawing import info_of
from searchable import SEARCHABLE

every_family = pytest.mark.parametrize("family", SEARCHABLE.values(), ids=SEARCHABLE)
sides = st.integers(1, 70)
seeds = st.integers(0, 10**6)


def check(design, info):
    """What the rest of the product takes for granted of any design."""
    network = placed(design.build(info), torch.device("cpu"))
    pixels = 255 * torch.rand(2, *info.size, info.channels).permute(0, 3, 1, 2)
    output = network(pixels)
    output.square().sum().backward()
    shown, maps = design.shown_layers(network), []
    for _, layer in shown:
        layer.register_forward_hook(lambda _, __, output: maps.append(output.ndim))
    with FlopCounterMode(display=False) as counter, torch.no_grad():
        network.eval()(pixels[:1])

    if design.is_model:
        assert output.shape == (2, 3, *(info.size if info.task == "segment" else ()))
        assert maps == [4] * len(shown) != []
    else:
        assert output.shape == Intake(info, design.shrink)(pixels).shape
    assert all(parameter.grad is not None for parameter in network.parameters())
    assert costs(design, info) == (
        counter.get_total_flops(),
        sum(parameter.numel() for parameter in network.parameters()),
    )
    assert read_design(json.loads(design.model_dump_json())).key == design.key
    assert 0 < len(design.summary(info)) < 140


def descendant(space, rng, generations):
    genome = space.sample(rng)
    for _ in range(generations):
        genome = space.mutate(space.cross(genome, space.sample(rng), rng), rng)
    return genome


def test_all_but_the_supernet_and_the_baselines_can_be_searched():
    assert FAMILIES.keys() - SEARCHABLE.keys() == {"supernet", "baseline"}


@every_family
@settings(max_examples=8)
@given(size=st.tuples(sides, sides), channels=st.sampled_from((1, 3)), seed=seeds)
@example(size=(1, 1), channels=3, seed=1)
@example(size=(2, 37), channels=1, seed=2)
def test_any_descendant_builds_learns_and_costs_what_torch_counts(family, size, channels, seed):
    info, rng = info_of(family.task, size, channels), np.random.default_rng(seed)
    space = family.space(info, Choices(side=13, skips=True))
    check(space.design(descendant(space, rng, 1 + seed % 5)), info)


@pytest.mark.parametrize(("size", "channels"), [((1, 1), 3), ((17, 30), 1)])
@pytest.mark.parametrize("name", NETWORKS)
def test_every_baseline_builds_learns_and_costs_what_torch_counts(name, size, channels):
    info = info_of(BASELINES[name].task, size, channels)
    check(BaselineSpace(info, Choices(side=15)).design((NETWORKS.index(name),)), info)


@every_family
def test_swapped_parents_give_the_sibling(family):
    space, rng = family.space(info_of(family.task), Choices()), np.random.default_rng(0)
    novel = 0
    for seed in range(20):
        parents = [descendant(space, rng, 2) for _ in range(2)]
        pair = [
            space.cross(*each, np.random.default_rng(seed)) for each in (parents, parents[::-1])
        ]
        novel += pair[0] not in parents
        # What one child does not get, the other does.
        assert sum(map(len, pair)) <= sum(map(len, parents))
        if sum(map(len, pair)) == sum(map(len, parents)):
            assert sum(map(sum, pair)) == pytest.approx(sum(map(sum, parents)))
        assert space.cross(parents[0], parents[0], rng) == parents[0]
    assert novel > (10 if len(parents[0]) > 2 else 3)


@every_family
def test_the_first_rung_is_the_cheapest(family):
    info, rng = info_of(family.task, (9, 12)), np.random.default_rng(0)
    space = family.space(info, Choices())
    first = next(iter(space.rungs()))
    others = [space.mutate(first, rng) for _ in range(15)] + [space.sample(rng) for _ in range(3)]
    least, *rest = (costs(space.design(genome), info).flops for genome in (first, *others))
    assert least <= min(rest)


@pytest.mark.parametrize("family", [FAMILIES["compact"], FAMILIES["unet"]])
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
    first, second = (
        space.design((1, 2, 8, 2, 2, 0, 1, unused, unused, unused, 1, unused, unused, 0, unused))
        for unused in (1, 2)
    )
    deeper = space.design((1, 2, 8, 2, 3, 0, 1, 1, 1, 1, 1, 1, 1, 0, 1))
    assert first.key == second.key != deeper.key


def test_the_intake_averages_and_scales():
    info = info_of().model_copy(update={"mean": (10, 20, 30), "std": (1, 2, 4)})
    pixels = torch.rand(2, 3, 4, 6)
    mean, std = (torch.tensor(values)[:, None, None] for values in (info.mean, info.std))
    expected = (pixels.reshape(2, 3, 2, 2, 3, 2).mean((3, 5)) - mean) / std
    torch.testing.assert_close(Intake(info, 2)(pixels), expected)
