"""Run blocks of pairs on threads or on a Dask cluster, and hand over each as it ends."""

from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from contextlib import ExitStack
from functools import cache
from itertools import islice
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any

import numpy as np

from cohortlens.errors import InputError
from cohortlens.transport.solver.layout import Floats, Integers
from cohortlens.transport.solver.solve import Solver

Deliver = Callable[[Integers, Floats], None]

# A wait without a time limit cannot be interrupted on Windows.
POLL_SECONDS = 0.2


def solve_block(
    solver: Solver, masses: Sequence[Integers], pairs: Integers, stop: Event | None = None
) -> Floats:
    """The distances of `pairs` of positions in `masses`, as far as `stop` lets it get."""
    distances: list[float] = []
    if stop is None or not stop.is_set():
        for distance in solver.distances((masses[i], masses[j]) for i, j in pairs.tolist()):
            distances.append(distance)
            if stop is not None and stop.is_set():
                break
    return np.array(distances)


def run_on_threads(
    solver: Solver,
    masses: Sequence[Integers],
    blocks: Iterator[Integers],
    deliver: Deliver,
    threads: int,
) -> None:
    """After an interrupt, each thread ends its current pair and delivers what it has."""
    stop = Event()
    running: dict[futures.Future[Floats], Integers] = {}
    pool = futures.ThreadPoolExecutor(threads, "emd")
    try:
        while True:
            for pairs in islice(blocks, 2 * threads - len(running)):
                running[pool.submit(solve_block, solver, masses, pairs, stop)] = pairs
            if not running:
                return
            for future in futures.wait(running, POLL_SECONDS, futures.FIRST_COMPLETED).done:
                deliver(running[future], future.result())
                del running[future]
    except KeyboardInterrupt:
        stop.set()
        for future in futures.wait(running, timeout=1).done:
            if len(distances := future.result()):
                deliver(running[future][: len(distances)], distances)
        raise
    finally:
        stop.set()
        pool.shutdown(wait=False)


def run_on_dask(
    solver: Solver,
    masses: Sequence[Integers],
    blocks: Iterator[Integers],
    deliver: Deliver,
    client: Any,
) -> None:
    """`client` is a dask.distributed Client, or the address of a scheduler."""
    with ExitStack() as stack:
        client = _connected(client, stack)

        # Unlike scattered data, a task's result is made again when the worker holding it dies.
        @cache
        def remote_mass(sample: int) -> Any:
            return client.submit(np.copy, masses[sample], pure=False)

        remote_solver = client.submit(_same, solver, pure=False)
        running: dict[Any, Integers] = {}
        ended: SimpleQueue[Any] = SimpleQueue()
        stack.callback(lambda: client.cancel(list(running)))
        while True:
            # Asked each time round, since a cluster on a batch queue grows as its jobs start.
            backlog = max(64, 3 * sum(client.nthreads().values()))
            for pairs in islice(blocks, max(0, backlog - len(running))):
                samples, within = np.unique(pairs, return_inverse=True)
                needed = [remote_mass(sample) for sample in samples.tolist()]
                future = client.submit(
                    solve_block, remote_solver, needed, within.reshape(-1, 2), pure=False
                )
                running[future] = pairs
                future.add_done_callback(ended.put)
            if not running:
                return
            for future in _arrivals(ended):
                deliver(running.pop(future), future.result())


def _same(solver: Solver) -> Solver:
    return solver


def _arrivals(ended: SimpleQueue[Any]) -> list[Any]:
    """Wait for one future to end, and take any others that have."""
    while True:
        try:
            return [ended.get(timeout=POLL_SECONDS), *(ended.get() for _ in range(ended.qsize()))]
        except Empty:
            continue


def _connected(client: Any, stack: ExitStack) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "Running on a Dask cluster needs dask.distributed: pip install 'cohortlens[dask]'."
        ) from None
    if isinstance(client, Client):
        return client
    if not isinstance(client, str):
        raise InputError(
            f"client is a {type(client).__name__}. Give a dask.distributed Client, such as "
            "Client(cluster), or a scheduler's address."
        )
    try:
        return stack.enter_context(Client(client, set_as_default=False))
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at '{client}' ({error}). Check the address, or leave it "
            "out to run on this machine."
        ) from None
