"""A worker process: takes slices from a pipe, and sends back what came of them."""

import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue

import torch

from paretoscope.engine.training.devices import use_card
from paretoscope.engine.training.slices import Outcome, Slice
from paretoscope.engine.training.trainer import stepping

Inbox = SimpleQueue[tuple[int, Slice]]


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _receive(pipe: Connection, inbox: Inbox) -> None:
    """In a thread, or both ends of the pipe could wait to send at once."""
    with suppress(EOFError, OSError):
        while True:
            inbox.put(pipe.recv())


def failed(error: Exception) -> Outcome:
    with suppress(OSError):  # the log's disk may be full
        traceback.print_exception(error)
    return Outcome(failure=f"{type(error).__name__}: {error}")


def settle_thread() -> None:
    """Any thread that trains does this first, or a seed would give other weights in it."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # decayed weights would otherwise slow a CPU manyfold


def outcomes(inbox: Inbox) -> Iterator[tuple[int, Outcome]]:
    """Each slice that has come gets a step in turn. A GPU overlaps them; a CPU is sent only one."""
    lanes: dict[int, tuple[int, Iterator[Outcome | None]]] = {}
    while True:
        while not (lanes and inbox.empty()):
            ticket, work = inbox.get()
            free = next(lane for lane in count() if lane not in lanes)
            lanes[free] = ticket, stepping(work, free)
        for lane, (ticket, steps) in list(lanes.items()):
            try:
                outcome = next(steps)
            except Exception as error:
                outcome = failed(error)
            if outcome:
                del lanes[lane]
                yield ticket, outcome


def serve(pipe: Connection, card: int | None) -> None:
    if card is not None:
        use_card(card)
    with suppress(OSError):  # short of memory, Linux should end a worker and not the coordinator
        Path("/proc/self/oom_score_adj").write_bytes(b"500")
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    inbox = Inbox()
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    threading.Thread(target=_receive, args=(pipe, inbox), daemon=True).start()
    settle_thread()
    pipe.send(None)  # ready
    for answer in outcomes(inbox):
        pipe.send(answer)
