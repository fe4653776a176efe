"""Worker processes, each with a pipe of its own, so that one's death costs only its own slice."""

from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.context import SpawnContext
from multiprocessing.process import BaseProcess

import psutil

from paretoscope.engine.training.slices import Outcome, Slice

WORKER_MEMORY = 700 * 2**20


def worker_count(device: str) -> int:
    """One for a GPU; else one for each core that this process may use and memory can serve."""
    if device != "cpu":
        return 1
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
    ticket: int | None = None

    def end(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


class Pool:
    def __init__(self, context: SpawnContext, size: int, device: str) -> None:
        self._context, self._device = context, device
        self._workers = [self._start() for _ in range(size)]
        self._false_starts = 0

    def _start(self) -> _Worker:
        ours, theirs = self._context.Pipe()
        process = self._context.Process(target=_serve, args=(theirs,), daemon=True)
        process.start()
        theirs.close()
        return _Worker(process, ours)

    def _free(self) -> _Worker | None:
        return next((each for each in self._workers if each.ready and each.ticket is None), None)

    @property
    def has_room(self) -> bool:
        return self._free() is not None

    @property
    def busy(self) -> set[int]:
        """The tickets of the slices under way."""
        return {worker.ticket for worker in self._workers if worker.ticket is not None}

    def submit(self, ticket: int, work: Slice) -> None:
        """Hand a slice to a free worker. If that has just died, the ticket does not become busy."""
        worker = self._free()
        assert worker
        try:
            worker.pipe.send(work)
            worker.ticket = ticket
        except OSError:
            self._replace(worker)

    def collect(self, timeout: float) -> list[tuple[int, Outcome]]:
        """Wait until a worker has news, at most `timeout` seconds."""
        outcomes = []
        readable = wait([worker.pipe for worker in self._workers], timeout)
        for worker in [each for each in self._workers if each.pipe in readable]:
            try:
                outcome = worker.pipe.recv()
                worker.ready, self._false_starts = True, 0
                # After an error, a GPU's context may be unusable for the rest of the process.
                if outcome and outcome.failure and self._device != "cpu":
                    self._replace(worker)
            except (EOFError, OSError):
                self._replace(worker)
                code = worker.process.exitcode
                outcome = Outcome(failure=f"Its process died (code {code}); memory may be short.")
            if worker.ticket is not None:
                outcomes.append((worker.ticket, outcome))
                worker.ticket = None
        return outcomes

    def _replace(self, worker: _Worker) -> None:
        worker.end()
        self._false_starts += not worker.ready
        if self._false_starts > 2 * len(self._workers):
            raise RuntimeError("worker processes die as they start")
        self._workers[self._workers.index(worker)] = self._start()

    def close(self) -> None:
        for worker in self._workers:
            worker.end()
