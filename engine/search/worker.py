"""A worker process: takes slices from a pipe, and sends back what came of them."""

import multiprocessing
import os
import signal
import threading
import traceback
from multiprocessing.connection import Connection

import torch

from paretoscope.engine.training.slices import Outcome
from paretoscope.engine.training.trainer import train


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # decayed weights would otherwise slow a CPU manyfold
    pipe.send(None)  # ready
    while True:
        try:
            work = pipe.recv()
        except EOFError:
            return
        try:
            outcome = train(work)
        except Exception as error:
            traceback.print_exc()
            outcome = Outcome(failure=f"{type(error).__name__}: {error}")
        pipe.send(outcome)
