"""What keeps a GPU busy. All that can be is tested on the CPU too."""

import dataclasses
from itertools import islice
from types import SimpleNamespace

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map

from paretoscope.engine.search.workers.worker import Inbox, outcomes
from paretoscope.engine.training import classifying, muon, replaying, segmenting, trainer
from paretoscope.engine.training.devices import placed
from paretoscope.engine.training.recipe import Length
from paretoscope.engine.training.replaying import Replay
from paretoscope.engine.training.tasks import task_on
from paretoscope.engine.training.trainer import train

from slicing import CUDA, DEVICES


@pytest.mark.parametrize("device", DEVICES)
def test_slices_that_take_turns_do_not_disturb_each_other(work, device):
    inbox = Inbox()
    slices = [
        dataclasses.replace(work, device=device, seed=seed, length=Length(steps=steps))
        for seed, steps in enumerate((60, 40))
    ]
    for item in enumerate([*slices, dataclasses.replace(work, data_id="absent")]):
        inbox.put(item)

    ended = dict(islice(outcomes(inbox), 3))

    assert device == "cuda" or list(ended) == [2, 1, 0]
    assert ended[2].failure
    for ticket, alone in enumerate(map(train, slices)):
        assert device != "cpu" or ended[ticket].content == alone.content
        assert ended[ticket].scores.metrics == pytest.approx(alone.scores.metrics, abs=0.1)


class Tape(TorchDispatchMode):
    """Stands in for a CUDA graph: it repeats the operators that it saw on the same memory, with
    the same plain numbers, and refuses those that would make the host wait for a result."""

    def __init__(self):
        super().__init__()
        self.calls, self.replays = [], 0

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        assert not {torch.Tag.data_dependent_output} & set(operator.tags), operator
        result = operator(*args, **kwargs or {})
        self.calls.append((operator, args, kwargs or {}, result))
        return result

    @torch.no_grad()
    def replay(self):
        self.replays += 1
        # Unlike a graph, recording has done the first step already.
        for operator, args, kwargs, result in self.calls if self.replays > 1 else ():
            anew = operator(*tree_map(data, args), **kwargs)
            for kept, new in zip(tree_leaves(result), tree_leaves(anew), strict=True):
                if kept is not None and kept.data_ptr() != new.data_ptr():
                    kept.data.copy_(new)


def data(value):
    return value.data if isinstance(value, torch.Tensor) else value


def test_a_replayed_step_is_the_step_itself(work, monkeypatch):
    work = dataclasses.replace(work, length=Length(steps=90))
    tape = Tape()

    def taped(step):
        with tape:
            step()
        return tape.replay

    event = SimpleNamespace(record=lambda: None, query=lambda: True, elapsed_time=lambda end: 1)
    monkeypatch.setattr(torch.cuda, "Event", lambda enable_timing: event)
    trainings = []
    for recorded in (taped, lambda step: step):
        monkeypatch.setattr(replaying, "recorded", recorded)
        training = trainer._Training(work)
        feed = training.task.feed(work.design, work.recipe, work.seed)
        training.replay = Replay(feed, training.task.device)
        list(training.advance())
        trainings.append(training)

    assert tape.replays == 89
    states = (each.network.state_dict() for each in trainings)
    torch.testing.assert_close(*states, atol=0.02, rtol=0.02)
    plain = train(work).reached.curve
    assert [point.steps for point in training.reached.curve] == [point.steps for point in plain]
    assert [p.loss for p in training.reached.curve] == pytest.approx([p.loss for p in plain], 0.05)


@pytest.mark.parametrize("device", DEVICES[:2])
@pytest.mark.parametrize(("shrink", "warp"), [(1, False), (3, True)])
def test_a_feed_gives_the_tasks_own_batches(work, device, shrink, warp):
    """Shrunk by 3, the crops are larger than the images."""
    task, design = task_on(work.data_id, device), work.design.model_copy(update={"shrink": shrink})
    recipe = work.recipe.model_copy(update={"flips": "all", "warp": warp})
    feed = task.feed(design, recipe, 7)
    for step in range(40):
        fed = feed.batch(torch.from_numpy(feed.lots(step)).to(device))
        torch.testing.assert_close(fed, task.batch(design, recipe, 7, step), atol=1e-3, rtol=0)


@pytest.mark.parametrize("device", DEVICES[:2])
@pytest.mark.parametrize("stack", [1, 4000, 2**21])
def test_stacked_muon_takes_muons_steps(work, device, stack, monkeypatch):
    monkeypatch.setattr(muon, "STACK_VALUES", stack)
    monkeypatch.setattr(muon, "fast_dtype", lambda device: torch.float32)
    task, ends = task_on(work.data_id, device), []
    design = work.design.model_copy(update={"widths": (6, 20), "kinds": (1, 2), "separable": True})
    for kind in (muon.Muon, muon.StackedMuon):
        torch.manual_seed(0)
        network = placed(design.build(task.data.info), task.device)
        optimiser = kind(network, work.recipe)
        for _ in range(3):
            pulls = ((p * torch.randn(p.shape).to(device)).sum() for p in network.parameters())
            optimiser.step(sum(pulls), torch.tensor(0.5, device=device))
        ends.append(network.state_dict() | optimiser.tensors())
    torch.testing.assert_close(*ends, atol=1e-4, rtol=0)


@pytest.mark.parametrize("device", CUDA)
def test_data_too_large_for_the_card_learns_as_much_without_graphs(work, device, monkeypatch):
    work = dataclasses.replace(work, device=device)
    replayed = train(work).scores.metrics["f1"]
    for module in (classifying, segmenting):
        monkeypatch.setattr(module, "has_room", lambda device, size: False)
    task_on.cache_clear()
    assert trainer._Training(work).replay is None
    assert replayed == pytest.approx(train(work).scores.metrics["f1"], abs=0.05)
