from itertools import product

import numpy as np
import pytest
import torch
from torch.nn import functional

from paretoscope.engine.spaces.published.cell import CellSpace
from paretoscope.engine.spaces.published.cell_graph import EDGES, NOTHING, OPERATIONS, derived
from paretoscope.engine.spaces.published.depthwise import Depthwise
from paretoscope.engine.spaces.published.supernet import SupernetSpace

from drawing import info_of

INFO = info_of(size=(4, 4))
CELL = CellSpace(INFO).sample(np.random.default_rng(0))[:-2]


def supernet(all_paths=0, noise=1):
    torch.manual_seed(0)
    return SupernetSpace(INFO).design((all_paths, noise)).build(INFO)


def computed(network):
    """The (edge, operation) of every operation that one pass runs, in any cell."""
    ran, hooks = [], []
    for name, layer in network.named_modules():
        if name.split(".")[-2:-1] == ["operations"]:
            place = divmod(int(name.split(".")[-1]), NOTHING)
            hooks.append(layer.register_forward_hook(lambda *_, place=place: ran.append(place)))
    output = network(255 * torch.rand(2, 3, 4, 4))
    for hook in hooks:
        hook.remove()
    return ran, output


@pytest.mark.parametrize(("repeats", "groups", "depth"), [(1, 4, 9), (2, 4, 14), (3, 2, 11)])
def test_the_depth_is_the_papers(repeats, groups, depth):
    info = info_of()
    design = CellSpace(info).design((*CELL, repeats, groups))
    assert design.depth == len(design.build(info).layers) == depth
    assert design.genome == (*CELL, repeats, groups)


@pytest.mark.parametrize(
    ("size", "groups"), [((1, 1), [1]), ((4, 3), [1]), ((5, 2), [1, 2]), ((16, 16), [2, 3])]
)
def test_a_cell_from_larger_images_is_stacked_as_far_as_fits(size, groups):
    variants = SupernetSpace(info_of(size=size)).variants((*CELL, 2, 5))
    assert sorted(variants) == [(*CELL, *stack) for stack in product((1, 2, 3), groups)]
    assert variants[0][-2:] == (1, groups[0])


@pytest.mark.parametrize(("side", "search", "most"), [(17, 4, 4), (32, 4, 4), (224, 4, 5)])
def test_the_search_has_four_groups_and_the_sweep_up_to_five(side, search, most):
    space = SupernetSpace(info_of(size=(side, side)))
    assert space.design((0, 1)).groups == search
    assert space.cells.design((*CELL, 1, 9)).groups == most


def test_each_node_keeps_its_two_most_probable_edges_nothing_aside():
    chances = np.full((14, 6), 0.01)
    for source, node, operation, chance in (
        (0, 2, 4, 0.2), (1, 2, 1, 0.3),
        (0, 3, 5, 0.9), (1, 3, 2, 0.2), (2, 3, 3, 0.3),
        (0, 4, 0, 0.5), (1, 4, 1, 0.3), (3, 4, 2, 0.4), (3, 4, 5, 0.5),
        (0, 5, 0, 0.3), (2, 5, 4, 0.4), (4, 5, 0, 0.35), (4, 5, 3, 0.45),
    ):  # fmt: skip
        chances[EDGES.index((source, node)), operation] = chance
    assert derived(chances) == (
        (0, "identity"), (1, "separable 5×5"),
        (1, "dilated 3×3"), (2, "dilated 5×5"),
        (0, "separable 3×3"), (3, "dilated 3×3"),
        (2, "identity"), (4, "dilated 5×5"),
    )  # fmt: skip


def test_only_the_active_operations_run():
    network = supernet()
    network.choose(0)
    cells = 4  # N = 2 at two sizes

    for mode, chosen in ((True, network.active), (False, network.alpha.argmax(1).tolist())):
        expected = [(edge, each) for edge, each in enumerate(chosen) if each != NOTHING]
        assert computed(network.train(mode))[0] == cells * expected
    assert network.active != chosen
    assert computed(supernet(all_paths=1))[0] == cells * list(product(range(14), range(5)))


def test_the_noise_draws_by_probability_and_fades():
    network = supernet()
    chances = torch.tensor([0.4, 0.2, 0.1, 0.1, 0.1, 0.1])
    network.alpha.data[:] = chances.log()
    draws = []
    for _ in range(300):
        network.choose(0)
        draws += network.active
    network.choose(1)

    np.testing.assert_allclose(np.bincount(draws) / len(draws), chances, atol=0.03)
    assert network.active == [0] * 14


class Worth(torch.nn.Module):
    """Stands in for an operation that helps or harms by a known amount."""

    def __init__(self, worth):
        super().__init__()
        self.worth = worth

    def forward(self, maps):
        return torch.full_like(maps, self.worth)


def searched(noise, start):
    """The probabilities after real steps on alpha, where operation e % 6 is the best on edge e."""
    network = supernet(noise=noise)
    network.alpha.data[:, start] += 0.5
    nodes = network.layers[0].nodes
    for edge, operation in product(range(14), range(NOTHING)):
        nodes.operations[edge * NOTHING + operation] = Worth(1 if operation == edge % 6 else -1)
    optimiser = torch.optim.Adam([network.alpha], 0.05, betas=(0.5, 0.999))
    for step in range(100):
        network.choose(step / 100)
        optimiser.zero_grad()
        worth = nodes([torch.zeros(1, 1), torch.zeros(1, 1)], network.paths()).sum()
        (0 * network.alpha.sum() - worth).backward()
        optimiser.step()
    return network.probabilities()


def test_every_operation_can_win_under_noise_from_behind():
    assert searched(noise=1, start=1).argmax(1).tolist() == [edge % 6 for edge in range(14)]


def test_without_noise_an_edge_on_nothing_stays_there():
    assert searched(noise=0, start=NOTHING).argmax(1).tolist() == [NOTHING] * 14


def test_the_loss_reaches_alpha_on_the_active_edges_even_if_there_are_none():
    network = supernet()
    network.choose(0)
    computed(network)[1].square().sum().backward()
    moved = network.alpha.grad.abs().sum(1) > 0
    assert moved.tolist() == [each != NOTHING for each in network.active]

    network.alpha.data[:, NOTHING] = 1
    network.choose(1)
    ran, output = computed(network)
    assert ran == []
    assert not torch.autograd.grad(output.sum(), network.alpha)[0].any()


def test_the_find_is_a_genome_of_the_cell_space():
    network = supernet()
    network.alpha.data[:, 3] = 1
    design = CellSpace(INFO).design(network.found())
    assert {name for _, name in design.edges} == {OPERATIONS[3]}
    assert (design.repeats, design.groups) == (2, 1)


@pytest.mark.parametrize("size", [(1, 1), (2, 5), (7, 4), (12, 11)])
@pytest.mark.parametrize(("kernel", "dilation"), list(product((3, 5), (1, 2))))
def test_the_fast_depthwise_convolution_is_torchs(size, kernel, dilation):
    torch.manual_seed(0)
    layer, maps = Depthwise(3, kernel, dilation), torch.randn(2, 3, *size, requires_grad=True)
    expected = functional.conv2d(maps, layer.weight, None, 1, "same", dilation, 3)
    ours, torchs = (
        (each, *torch.autograd.grad(each.square().sum(), (maps, layer.weight)))
        for each in (layer(maps), expected)
    )
    torch.testing.assert_close(ours, torchs, atol=1e-4, rtol=1e-4)
