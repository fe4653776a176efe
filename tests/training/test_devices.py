from types import SimpleNamespace

import psutil
import pytest
import torch

from paretoscope.engine.errors import UserError
from paretoscope.engine.search.workers.pool import WORKER_MEMORY, worker_count
from paretoscope.engine.training.devices import find_device


@pytest.fixture
def machine(monkeypatch):
    def having(cuda=False, mps=False, driver=False, build=None):
        monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
        monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "a card")
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
        monkeypatch.setattr(torch.version, "cuda", build)
        monkeypatch.setattr("shutil.which", lambda name: name if driver else None)

    return having


@pytest.mark.parametrize(
    ("has", "kind"), [({"cuda": True, "mps": True}, "cuda"), ({"mps": True}, "mps"), ({}, "cpu")]
)
def test_the_best_device_is_taken(machine, has, kind):
    machine(**has)
    assert (find_device().kind, find_device().advice) == (kind, "")
    assert find_device("cpu").kind == "cpu"


@pytest.mark.parametrize(("build", "way_out"), [(None, "pytorch.org"), ("13.0", "the driver")])
def test_an_unused_nvidia_card_is_pointed_out(machine, build, way_out):
    machine(driver=True, build=build)
    assert way_out in find_device().advice
    with pytest.raises(UserError, match=way_out):
        find_device("cuda")


@pytest.mark.parametrize(("room", "workers"), [(100, 6), (3.5, 3), (0.2, 1)])
def test_workers_are_as_many_as_cores_and_memory_allow(monkeypatch, room, workers):
    memory = SimpleNamespace(available=int(room * WORKER_MEMORY))
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)
    monkeypatch.setattr(psutil, "cpu_count", lambda logical: 8)
    monkeypatch.setattr(psutil.Process, "cpu_affinity", lambda _: range(6), raising=False)
    assert (worker_count("cpu"), worker_count("cuda")) == (workers, 1)
    assert (worker_count("cuda", replayed=True), worker_count("mps", replayed=True)) == (8, 1)
