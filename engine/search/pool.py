"""Worker processes, each with a pipe of its own, so that one's death costs only its own slice."""

from dataclasses import dataclass, field
from multiprocessing.connection import Connection, wait
from multiprocessing.context import SpawnContext
from multiprocessing.process import BaseProcess

import psutil

from paretoscope.engine.training.slices import Outcome, Slice

WORKER_MEMORY = 700 * 2**20
LANES = 4
"""Trainings at once on a CUDA card, where their steps are replayed and so cost the host little."""


def worker_count(device: str, replayed: bool = False) -> int:
    """On a CPU, one for each core that this process may use and memory can serve."""
    if device != "cpu":
        return LANES if replayed and device == "cuda" else 1
    cores = psutil.cpu_count(logical=False) or 1
    if hasattr(psutil.Process, "cpu_affinity"):  # macOS has none
        cores = min(cores, len(psutil.Process().cpu_affinity()))
    return max(1, min(cores, psutil.virtual_memory().available // WORKER_MEMORY))


def _serve(pipe: Connection) -> None:
    from paretoscope.engine.search.worker import serve

    serve(pipe)


@dataclass
class _Worker:
    process: BaseProcess
    pipe: Connection
    ready: bool = False
    tickets: list[int] = field(default_factory=list)

    def end(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


class Pool:
    def __init__(self, context: SpawnContext, size: int, device: str) -> None:
        """A CPU gets `size` processes. A GPU gets one, with `size` lanes."""
        self._context, self._device = context, device
        self._lanes = 1 if device == "cpu" else size
        self._workers = [self._start() for _ in range(size // self._lanes)]
        self._false_starts = 0

    def _start(self) -> _Worker:
        ours, theirs = self._context.Pipe()
        process = self._context.Process(target=_serve, args=(theirs,), daemon=True)
        process.start()
        theirs.close()
        return _Worker(process, ours)

    def _free(self) -> _Worker | None:
        ready = (each for each in self._workers if each.ready)
        return next((each for each in ready if len(each.tickets) < self._lanes), None)

    @property
    def has_room(self) -> bool:
        return self._free() is not None

    @property
    def busy(self) -> set[int]:
        """The tickets of the slices under way."""
        return {ticket for worker in self._workers for ticket in worker.tickets}

    def submit(self, ticket: int, work: Slice) -> None:
        """Hand a slice to a free worker. If that has just died, the ticket does not become busy."""
        worker = self._free()
        assert worker
        try:
            worker.pipe.send((ticket, work))
            worker.tickets.append(ticket)
        except OSError:
            self._replace(worker)

    def collect(self, timeout: float) -> list[tuple[int, Outcome]]:
        """Wait until a worker has news, at most `timeout` seconds.

        When a process ends, the slices in its other lanes cease to be busy, without an outcome.
        """
        readable = wait([worker.pipe for worker in self._workers], timeout)
        answers = [self._read(worker) for worker in self._workers if worker.pipe in readable]
        return [answer for answer in answers if answer]

    def _read(self, worker: _Worker) -> tuple[int, Outcome] | None:
        try:
            answer: tuple[int, Outcome] | None = worker.pipe.recv()
        except (EOFError, OSError):
            self._replace(worker)
            failure = f"Its process died (code {worker.process.exitcode}); memory may be short."
            return (worker.tickets[-1], Outcome(failure=failure)) if worker.tickets else None
        worker.ready, self._false_starts = True, 0
        if answer:
            ticket, outcome = answer
            worker.tickets.remove(ticket)
            # After an error, a GPU's context may be unusable for the rest of the process.
            if outcome.failure and not outcome.diverged and self._device != "cpu":
                self._replace(worker)
        return answer

    def _replace(self, worker: _Worker) -> None:
        worker.end()
        self._false_starts += not worker.ready
        if self._false_starts > 2 * len(self._workers):
            raise RuntimeError("worker processes die as they start")
        self._workers[self._workers.index(worker)] = self._start()

    def close(self) -> None:
        for worker in self._workers:
            worker.end()
