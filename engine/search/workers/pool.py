"""Worker processes, each with a pipe of its own, so that one's death costs only its own slice."""

from dataclasses import dataclass, field, replace
from multiprocessing.connection import Connection, wait
from multiprocessing.context import SpawnContext
from multiprocessing.process import BaseProcess
from typing import Protocol

import psutil

from paretoscope.engine.training.devices import Device
from paretoscope.engine.training.slices import Outcome, Slice

WORKER_MEMORY = 700 * 2**20
LANES = 8
"""Trainings at once on a CUDA card, where their steps are replayed and so cost the host little."""


def worker_count(device: str, replayed: bool = False) -> int:
    """On a CPU, one for each core that this process may use and memory can serve."""
    if device != "cpu":
        return LANES if replayed and device == "cuda" else 1
    cores = psutil.cpu_count(logical=False) or 1
    if hasattr(psutil.Process, "cpu_affinity"):  # macOS has none
        cores = min(cores, len(psutil.Process().cpu_affinity()))
    return max(1, min(cores, psutil.virtual_memory().available // WORKER_MEMORY))


class Pool(Protocol):
    """Whatever trains slices: this computer's processes, or a cluster's."""

    @property
    def device(self) -> Device: ...

    @property
    def size(self) -> int:
        """How many slices it can have under way. A cluster's changes."""

    @property
    def busy(self) -> set[int]:
        """The tickets of the slices under way. One may cease to be so without an outcome."""

    def has_room(self, alone: bool = False) -> bool:
        """`alone` asks for a process in which nothing else trains."""

    def submit(self, ticket: int, work: Slice, alone: bool = False) -> None: ...

    def collect(self, timeout: float) -> list[tuple[int, Outcome]]:
        """Wait until a worker has news, at most `timeout` seconds."""

    def abandon(self, ticket: int) -> None:
        """End a slice that hangs, with its process."""

    def close(self) -> None: ...


def _serve(pipe: Connection, card: int | None) -> None:
    from paretoscope.engine.search.workers.loaded import serve

    serve(pipe, card)


@dataclass
class _Worker:
    process: BaseProcess
    pipe: Connection
    ready: bool = False
    alone: bool = False
    tickets: list[int] = field(default_factory=list)

    def end(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


class LocalPool:
    def __init__(self, context: SpawnContext, size: int, device: Device) -> None:
        """A CPU gets `size` processes. Each GPU gets one, and they share `size` lanes."""
        self._context, self.device = context, device
        processes = size if device.kind == "cpu" else min(size, device.cards)
        self._lanes, self._false_starts = size // processes, 0
        self.size = processes * self._lanes
        self._workers = [self._start(place) for place in range(processes)]

    def _start(self, place: int) -> _Worker:
        ours, theirs = self._context.Pipe()
        card = place if self.device.cards > 1 else None
        process = self._context.Process(target=_serve, args=(theirs, card), daemon=True)
        process.start()
        theirs.close()
        return _Worker(process, ours)

    def _free(self, alone: bool) -> _Worker | None:
        free = (
            each
            for each in self._workers
            if each.ready and len(each.tickets) < (1 if alone or each.alone else self._lanes)
        )
        return min(free, key=lambda each: len(each.tickets), default=None)

    def has_room(self, alone: bool = False) -> bool:
        return self._free(alone) is not None

    @property
    def busy(self) -> set[int]:
        return {ticket for worker in self._workers for ticket in worker.tickets}

    def submit(self, ticket: int, work: Slice, alone: bool = False) -> None:
        worker = self._free(alone)
        assert worker
        try:
            worker.pipe.send((ticket, work))
            worker.tickets.append(ticket)
            worker.alone = alone
        except OSError:
            self._replace(worker)

    def collect(self, timeout: float) -> list[tuple[int, Outcome]]:
        readable = wait([worker.pipe for worker in self._workers], timeout)
        answering = [worker for worker in self._workers if worker.pipe in readable]
        return [answer for worker in answering for answer in self._read(worker)]

    def _read(self, worker: _Worker) -> list[tuple[int, Outcome]]:
        try:
            answer: tuple[int, Outcome] | None = worker.pipe.recv()
        except (EOFError, OSError):
            self._replace(worker)
            failure = f"Its process died (code {worker.process.exitcode}); memory may be short."
            return [(ticket, Outcome(failure=failure, doubtful=True)) for ticket in worker.tickets]
        worker.ready, self._false_starts = True, 0
        if not answer:
            return []
        ticket, outcome = answer
        worker.tickets.remove(ticket)
        if outcome.failure and not outcome.diverged and self.device.kind != "cpu":
            # The cause may be another lane or the graph, and the card's context spoilt for good.
            outcome = replace(outcome, doubtful=not worker.alone)
            self._replace(worker)
        worker.alone = False
        return [(ticket, outcome)]

    def abandon(self, ticket: int) -> None:
        self._replace(next(each for each in self._workers if ticket in each.tickets))

    def _replace(self, worker: _Worker) -> None:
        worker.end()
        self._false_starts += not worker.ready
        if self._false_starts > 2 + 2 * len(self._workers):
            raise RuntimeError("worker processes die as they start")
        place = self._workers.index(worker)
        self._workers[place] = self._start(place)

    def close(self) -> None:
        for worker in self._workers:
            worker.end()
