"""Work on chunks of spectra in threads; NumPy releases the interpreter lock."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
MAX_THREADS = 8
CHUNK = 1024  # spectra; their working arrays stay in the processor's cache


def chunks(count: int) -> list[slice]:
    return [slice(start, start + CHUNK) for start in range(0, count, CHUNK)]


def map_in_threads(
    function: Callable[[Item], Result], items: Sequence[Item], threads: int | None = None
) -> list[Result]:
    """Results in order. BLAS keeps to one thread, so that they do not depend on the core count."""
    if len(items) < 2:
        with single_blas_thread():  # on small products, its threads only wait for each other
            return [function(item) for item in items]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with single_blas_thread(), ThreadPoolExecutor(threads or min(cores or 1, MAX_THREADS)) as pool:
        return list(pool.map(function, items))


def single_blas_thread() -> Any:
    return _controller().limit(limits=1, user_api="blas")


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
