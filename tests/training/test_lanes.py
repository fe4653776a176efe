"""What keeps a GPU busy. All that can be is tested on the CPU too."""

import dataclasses
from itertools import islice

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map

from paretoscope.engine.search.worker import Inbox, outcomes
from paretoscope.engine.training import trainer
from paretoscope.engine.training.recipe import Length
from paretoscope.engine.training.replaying import Replay
from paretoscope.engine.training.trainer import train

from slicing import DEVICES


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

    assert list(ended) == [2, 1, 0]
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
    work = dataclasses.replace(work, length=Length(steps=30))
    eager, tape = trainer._Training(work), Tape()
    monkeypatch.setattr(torch.cuda, "CUDAGraph", lambda: tape)
    monkeypatch.setattr(torch.cuda, "graph", lambda graph, stream: graph)
    monkeypatch.setattr(torch.cuda, "current_stream", lambda: None)
    replayed = trainer._Training(work)
    replayed.replay = Replay()

    for training in (eager, replayed):
        list(training.advance())

    assert tape.replays == 17
    states = (each.network.state_dict() for each in (replayed, eager))
    torch.testing.assert_close(*states, atol=0.02, rtol=0.02)


@pytest.mark.parametrize("device", DEVICES[1:2])
def test_a_card_learns_as_much_from_graphs_as_without(work, device, monkeypatch):
    work = dataclasses.replace(work, device=device)
    replayed = train(work).scores.metrics["f1"]
    monkeypatch.setattr(trainer, "Replay", lambda: None)
    assert replayed == pytest.approx(train(work).scores.metrics["f1"], abs=0.05)
