"""Decoding on every core. Threads do, since the decoders release the interpreter's lock."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

_BATCH_JOBS, _BATCH_BYTES = 64, 2**18
_BYTES_UNDER_WAY = 2**26
TINY = 4000
"""Jobs of fewer bytes are mostly Python's own work, which threads only slow down."""


def in_parallel[Job, Result](
    work: Callable[[Job], Result],
    jobs: Iterable[Job],
    weigh: Callable[[Job], int],
    tiny: int = TINY,
) -> Iterator[Result]:
    """Results in the jobs' order. `weigh` gives a job's bytes, to bound how far it runs ahead."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    threads = min(cores or 1, 16)
    pending: deque[tuple[Future[list[Result]], int]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for batch, weight in _batches(jobs, weigh):
            while pending and (
                len(pending) > 2 * threads
                or weight + sum(other for _, other in pending) > _BYTES_UNDER_WAY
            ):
                yield from pending.popleft()[0].result()
            if weight < tiny * len(batch) and not pending:
                yield from map(work, batch)
            else:
                pending.append((pool.submit(list, map(work, batch)), weight))
        while pending:
            yield from pending.popleft()[0].result()
    finally:
        pool.shutdown(cancel_futures=True)


def _batches[Job](
    jobs: Iterable[Job], weigh: Callable[[Job], int]
) -> Iterator[tuple[list[Job], int]]:
    batch, weight = [], 0
    for job in jobs:
        batch.append(job)
        weight += weigh(job)
        if len(batch) == _BATCH_JOBS or weight >= _BATCH_BYTES:
            yield batch, weight
            batch, weight = [], 0
    if batch:
        yield batch, weight
