import numpy as np
import pytest

from paretoscope.engine.spaces.published.baselines import NETWORKS, BaselineSpace
from paretoscope.engine.spaces.published.channel_groups import (
    HAND_SET,
    ChannelGroupsSpace,
    repaired,
)
from paretoscope.engine.training.costs import costs

from drawing import info_of

INFO = info_of()
SPACE = ChannelGroupsSpace(INFO)


@pytest.mark.parametrize(
    ("genome", "expected"),
    [((80, 5, 11, 198, 13, 29), [7_714, 48_294]), (HAND_SET, [8_704, 54_400])],
)
def test_the_modules_have_the_published_weights(genome, expected):
    design = SPACE.design(genome)
    shown = design.shown_layers(design.build(INFO))
    names = [name for name, _ in shown]
    modules = (shown[place][1][-1].branches for place in (2, 6))

    assert [sum(each.numel() for each in module.parameters()) for module in modules] == expected
    assert (names[2], names[6], names[9:]) == ("module one", "module two", ["last layer"])


def test_every_child_has_the_sums_and_no_empty_group():
    rng = np.random.default_rng(0)
    genomes = [(1, 1, 94, 238, 1, 1), repaired((-5, 0, 1, 900, -3, 0.5))]
    for _ in range(200):
        genomes.append(SPACE.cross(genomes[-1], SPACE.sample(rng), rng))
        genomes.append(SPACE.mutate(genomes[-2], rng))
    splits = np.reshape(genomes, (-1, 2, 3))

    assert (splits.sum(2) == (96, 240)).all()
    assert splits.min() == 1
    assert all(repaired(genome) == genome for genome in genomes)


def test_samples_cover_the_simplex_evenly():
    rng = np.random.default_rng(0)
    shares = np.array([SPACE.sample(rng) for _ in range(1000)]) / np.repeat((96, 240), 3)
    # Each corner, where one share is over a half, is a quarter of the triangle.
    np.testing.assert_allclose((shares > 0.5).mean(0), 0.25, atol=0.05)


def test_children_are_normal_around_the_parents_mean():
    rng = np.random.default_rng(0)
    parents = (36, 30, 30, 90, 70, 80), (28, 34, 34, 70, 90, 80)
    children = np.array([SPACE.cross(*parents, rng) for _ in range(500)])
    np.testing.assert_allclose(children.mean(0), np.mean(parents, 0), atol=1.5)
    assert 5 < children[:, 3].std() < 10  # half their distance, less what the repair takes


@pytest.mark.parametrize("name", ["mobilenet-v1", "mobilenet-v2", "shufflenet-v2", "densenet"])
def test_the_ten_layer_baselines_cost_about_as_much(name):
    hand_set, other = (BaselineSpace(INFO).design((NETWORKS.index(n),)) for n in ("hand-set", name))
    assert hand_set == SPACE.design(HAND_SET)
    assert costs(other, INFO).flops == pytest.approx(costs(hand_set, INFO).flops, rel=0.2)
