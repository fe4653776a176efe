import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from paretoscope.engine.spaces.compact import Compact
from paretoscope.engine.spaces.registry import FAMILIES
from paretoscope.engine.spaces.unet import UNet
from paretoscope.engine.training.checkpoints import restore, weights

from drawing import info_of

CLASSIFIER = Compact(shrink=1, patch=2, widths=(4, 8), depths=(1, 1), kinds=(2, 1), hidden=16)
SEGMENTER = UNet(shrink=1, patch=2, widths=(4, 8), depth=2)


def family_of(parent, child, info):
    """The parent's network with random weights, and the child's with what it inherits."""
    elder, younger = parent.build(info).eval(), child.build(info).eval()
    for parameter in elder.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    restore(weights(elder), child, younger, relative=parent)
    return elder, younger


@pytest.mark.parametrize(
    ("parent", "changes"),
    [
        (CLASSIFIER, {}),
        (CLASSIFIER, {"widths": (6, 12), "hidden": 32}),
        (SEGMENTER, {"widths": (8, 12)}),
    ],
)
def test_a_wider_child_begins_with_its_parents_answers(parent, changes):
    info = info_of(FAMILIES[parent.family].task, (16, 16))
    elder, younger = family_of(parent, type(parent)(**parent.model_dump() | changes), info)
    pixels = 255 * torch.rand(2, info.channels, 16, 16)
    torch.testing.assert_close(younger(pixels), elder(pixels))


def test_layers_keep_their_role_when_others_are_added():
    deeper = CLASSIFIER.model_copy(update={"depths": (2, 1)})
    elder, younger = family_of(CLASSIFIER, deeper, info_of())
    assert torch.equal(younger[6][0].weight, elder[5][0].weight)
    assert younger[3][0].weight[:, :, 1, 1].diagonal().min() > 0.9
    elder, younger = family_of(
        SEGMENTER, UNet(shrink=1, widths=(4, 8, 16), depth=2), info_of("segment")
    )
    assert torch.equal(younger.up[1][0].weight, elder.up[0][0].weight)


@pytest.mark.parametrize("name", ["compact", "unet"])
@settings(max_examples=15)
@given(seed=st.integers(0, 10**6))
def test_any_design_can_inherit_from_any_other(name, seed):
    info, rng = info_of(FAMILIES[name].task, (17, 20)), np.random.default_rng(seed)
    space = FAMILIES[name].space(info)
    parent, child = (space.design(space.sample(rng)) for _ in range(2))
    _, younger = family_of(parent, child, info)
    assert younger.train()(255 * torch.rand(2, info.channels, 17, 20)).isfinite().all()
    assert 0 <= child.kinship(parent) <= child.kinship(child) < 1
