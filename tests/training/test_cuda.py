"""What only a card can show. The CPU is the reference."""

import copy
from dataclasses import replace
from itertools import islice
from time import monotonic, sleep

import numpy as np
import pytest
import torch

from paretoscope.engine.search.workers.pool import LANES
from paretoscope.engine.search.workers.worker import Inbox, outcomes
from paretoscope.engine.spaces.design import Choices
from paretoscope.engine.spaces.registry import FAMILIES
from paretoscope.engine.training import checkpoints, trainer
from paretoscope.engine.training.devices import placed
from paretoscope.engine.training.recipe import Length
from paretoscope.engine.training.tasks import task_on
from paretoscope.engine.training.trainer import stepping, train

from drawing import info_of
from searchable import SEARCHABLE
from slicing import CUDA, in_slices

pytestmark = pytest.mark.parametrize("device", CUDA)


def in_lanes(slices):
    inbox = Inbox()
    for item in enumerate(slices):
        inbox.put(item)
    ended = dict(islice(outcomes(inbox), len(slices)))
    return [ended[ticket] for ticket in range(len(slices))]


@pytest.mark.parametrize("name", SEARCHABLE)
def test_a_card_gives_the_cpus_answers_and_gradients(name, device):
    info = info_of(SEARCHABLE[name].task, size=(27, 22))
    space, rng = SEARCHABLE[name].space(info, Choices()), np.random.default_rng(0)
    for seed in range(6 if name in ("compact", "unet") else 1):
        torch.manual_seed(seed)
        design = space.design(space.sample(rng))
        built, found = design.build(info).double().eval(), []
        for parameter in built.parameters():  # a head of zeros would pass no gradient on
            parameter.data += 0.01 * torch.randn_like(parameter)
        pixels = 255 * torch.rand(4, *info.size, 3, dtype=torch.float64).permute(0, 3, 1, 2)
        for place in ("cpu", device):
            network = placed(copy.deepcopy(built), torch.device(place))
            output = network(pixels.to(place))
            found.append([output, *torch.autograd.grad(output.sin().sum(), network.parameters())])
        torch.testing.assert_close(*found, check_device=False, atol=1e-5, rtol=1e-4)


def test_designs_drawn_by_lot_all_train_side_by_side(work, device):
    info = task_on(work.data_id, device).data.info
    space, rng = FAMILIES[work.design.family].space(info, Choices()), np.random.default_rng(0)
    recipe = work.recipe.model_copy(update={"warp": True})
    designs = [space.design(space.sample(rng)) for _ in range(LANES)]
    for outcome in in_lanes(
        [replace(work, device=device, design=d, recipe=recipe) for d in designs]
    ):
        assert outcome.scores, outcome.failure
        assert outcome.reached.curve[-1].loss < 0.9 * outcome.reached.curve[0].loss


def test_lanes_that_begin_and_end_leave_the_others_alone(work, device):
    lengths = [Length(steps=steps) for steps in (600, 5, 120, 40, 300, 120)]
    slices = [replace(work, device=device, length=length) for length in lengths]
    for together, alone in zip(in_lanes(slices), map(train, slices), strict=True):
        losses = ([point.loss for point in each.reached.curve] for each in (together, alone))
        assert next(losses) == pytest.approx(next(losses), abs=0.05)


def test_a_checkpoint_goes_on_on_the_other_device(work, device):
    for first, second in ((device, "cpu"), ("cpu", device)):
        begun = train(replace(work, device=first, seconds=0))
        outcome = in_slices(replace(work, device=second, start=begun.content))
        assert (outcome.reached.steps, outcome.scores.metrics["f1"] > 0.88) == (120, True)


def test_weights_score_on_the_cpu_as_on_the_card(work, device):
    outcome, task = train(replace(work, device=device)), task_on(work.data_id, "cpu")
    network = placed(work.design.build(task.data.info), task.device)
    checkpoints.restore(outcome.content, work.design, network)
    again = task.validate(network, work.design, work.recipe).metrics
    assert again == pytest.approx(outcome.scores.metrics, abs=0.005)


def test_a_timed_training_ends_on_time(work, device):
    outcome = train(replace(work, device=device, length=Length(seconds=1)))
    assert outcome.reached.seconds == pytest.approx(1, abs=0.1)
    assert outcome.scores.metrics["f1"] > 0.88


def test_a_stall_in_another_lane_does_not_use_up_a_trainings_time(work, device):
    turns = stepping(replace(work, device=device, length=Length(seconds=0.7)))
    next(turns)
    sleep(1)
    began = monotonic()
    assert next(filter(None, turns)).scores.metrics["f1"] > 0.88
    assert monotonic() - began > 0.4


def test_divergence_leaves_the_lane_fit_for_use(work, device):
    wild = work.recipe.model_copy(update={"rate": 1e30, "head_rate": 1e30})
    assert train(replace(work, device=device, recipe=wild)).diverged
    assert train(replace(work, device=device)).scores.metrics["f1"] > 0.88


@pytest.mark.parametrize("short", [False, True])
def test_memory_does_not_grow_with_the_trainings(work, device, short, monkeypatch):
    if short:
        monkeypatch.setattr(torch.cuda, "mem_get_info", lambda *_: (2**30, 2**32))
    work, held = replace(work, device=device, length=Length(steps=20)), []
    assert trainer._Training(work).replay
    for _ in range(8):
        assert train(work).scores
        held.append(torch.cuda.memory_reserved())
    assert held[-1] <= max(held[:3])
