"""Several GPUs, with stand-ins for them."""

import os
from types import SimpleNamespace

import pytest
import torch

from paretoscope.engine.search.workers.pool import LocalPool
from paretoscope.engine.training.devices import Device, use_card


@pytest.mark.parametrize(("listed", "expected"), [(None, "0101"), ("5,7", "5757")])
def test_workers_go_round_the_cards_that_they_may_use(listed, expected, monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    for number, card in enumerate(expected):
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", listed or "")
        use_card(number)
        assert os.environ["CUDA_VISIBLE_DEVICES"] == card


def test_each_card_gets_a_process_and_a_suspect_gets_one_to_itself():
    cards, sent = [], []

    def process(args, **_):
        cards.append(args[1])
        return SimpleNamespace(start=list)

    def pipe():
        place = len(cards)
        return SimpleNamespace(send=lambda _: sent.append(place)), SimpleNamespace(close=list)

    context = SimpleNamespace(Process=process, Pipe=pipe)
    pool = LocalPool(context, 4, Device("cuda", "two cards", cards=2))
    for worker in pool._workers:
        worker.ready = True
    pool.submit(0, None, alone=True)
    pool.submit(1, None)
    assert not pool.has_room(alone=True)
    pool.submit(2, None)
    assert (cards, sent, pool.has_room()) == ([0, 1], [0, 1, 1], False)
