"""A clock that stands still while the computer sleeps, which `time.monotonic` may not."""

import os
import threading
import time
from collections.abc import Callable
from functools import cache

ASLEEP = 5.0
"""Seconds. A thread reads the clock five times as often, so a longer gap was sleep."""


class Clock:
    def __init__(self, read: Callable[[], float] = time.monotonic) -> None:
        self._read, self._lock, self._last, self._slept = read, threading.Lock(), read(), 0.0

    def __call__(self) -> float:
        with self._lock:
            before, self._last = self._last, self._read()
            if self._last - before > ASLEEP:
                self._slept += self._last - before
            return self._last - self._slept

    def tick(self) -> None:
        while True:
            time.sleep(ASLEEP / 5)
            self()


@cache
def _clock_of(process: int) -> Clock:
    """A forked process has none of its parent's threads, and needs one of its own."""
    clock = Clock()
    threading.Thread(target=clock.tick, daemon=True).start()
    return clock


def awake() -> float:
    """Seconds, to be compared only with others from this process."""
    return _clock_of(os.getpid())()
