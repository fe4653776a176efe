from math import log

import pytest
import torch
from torch.nn import functional

from paretoscope.engine.spaces.published.autoencoder import FIXED, AutoencoderSpace
from paretoscope.engine.spaces.published.stacked import StackedSpace

from drawing import info_of

INFO = info_of(size=(8, 8), channels=1)
SPACE, STACKS = AutoencoderSpace(INFO), StackedSpace(INFO)
GENES = (20, 2, 1e-3, 24, 3, 1e-2)


def test_real_genes_are_rounded_and_held_within_the_bounds():
    assert SPACE.design((20.4, 1.2, 0.001004, 23.6, 3.4, 0.5)) == SPACE.design(GENES)


def test_the_variants_are_one_to_three_stacks_under_one_or_two_dense_layers():
    variants = SPACE.variants(FIXED)
    assert variants == [(stacks, dense, *FIXED) for stacks in (1, 2, 3) for dense in (1, 2)]
    assert STACKS.variants(variants[3]) == variants
    assert SPACE.design(FIXED).smallest_model() == STACKS.design(variants[0])


def test_the_penalty_weighs_each_layers_mean_squared_filter():
    networks = SPACE.design(GENES).build(INFO), STACKS.design((2, 1, *GENES)).build(INFO)
    for network in networks:
        for parameter in network.parameters():
            torch.nn.init.ones_(parameter)
    first, second = (1e-3 * inputs * 2**2 + 1e-2 * 20 * 3**2 for inputs in (1, 24))
    penalties = [network.penalty().item() for network in networks]
    assert penalties == pytest.approx([first, first + second])


@pytest.mark.parametrize(
    ("parent", "prefix"),
    [(SPACE.design(GENES), "encoder"), (STACKS.design((1, 2, *GENES)), "stacks.0")],
)
def test_every_stack_inherits_the_encoder(parent, prefix):
    design, weights = STACKS.design((3, 1, *GENES)), parent.build(INFO).state_dict()
    inherited = design.inherited(weights)
    for name in design.build(INFO).state_dict():
        if name.startswith("stacks."):
            assert inherited[name] is weights[prefix + name[len("stacks.0") :]]


def test_a_classifier_keeps_all_its_own_weights():
    design = STACKS.design((3, 2, *GENES))
    weights = design.build(INFO).state_dict()
    assert all(design.inherited(weights)[name] is tensor for name, tensor in weights.items())


def test_three_stacks_of_five_layers_learn():
    torch.manual_seed(0)
    network = STACKS.design((3, 2, *(20, 2, 1e-2) * 5)).build(INFO)
    pixels, labels = 255 * torch.rand(12, 1, 8, 8), torch.arange(12) % 3
    optimiser = torch.optim.Adam(network.parameters())
    for _ in range(15):
        optimiser.zero_grad()
        loss = functional.cross_entropy(network(pixels), labels)
        (loss + network.penalty()).backward()
        optimiser.step()
    assert loss < log(3) / 2
