"""Setting up a native call: its threads and its progress bar."""

import math
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache

from brisklearn._base.parameters import N_JOBS
from brisklearn._native import core


@cache
def usable_cores() -> int:
    """Count the cores that affinity and the cgroup quota leave to this process."""
    if "OMP_PLACES" in os.environ or os.environ.get("OMP_PROC_BIND", "false").lower() != "false":
        return os.cpu_count() or 1  # OpenMP has narrowed this thread's affinity to one core, and knows the rest
    import joblib  # noqa: PLC0415 - slow to import, and not needed until a kernel runs

    return int(joblib.cpu_count())


def thread_count(n_jobs: int | None = None) -> int:
    """Cap the threads that the process may use by `n_jobs`, where -1 is all and -2 all but one."""
    # OpenMP's limit reflects OMP_NUM_THREADS, which joblib sets in its workers, and threadpoolctl.
    allowed = min(core.openmp_thread_limit(), usable_cores())
    if n_jobs is None:
        return allowed
    N_JOBS.check("n_jobs", n_jobs)
    return int(min(n_jobs, allowed) if n_jobs > 0 else max(allowed + 1 + n_jobs, 1))


def native_call(n_jobs: int | None) -> core.Call:
    """Prepare a call that shows no progress."""
    return core.Call(thread_count(n_jobs))


def native_call_with_progress(
    n_jobs: int | None, verbose: bool | int, title: str, unit: str = "it", cost_name: str = "loss"
) -> AbstractContextManager[core.Call]:
    """Prepare a call whose kernel's progress is drawn as a bar if `verbose`."""
    return _call_with_bar(n_jobs, title, unit, cost_name) if verbose else nullcontext(native_call(n_jobs))


@contextmanager
def _call_with_bar(n_jobs: int | None, title: str, unit: str, cost_name: str) -> Iterator[core.Call]:
    from tqdm.auto import tqdm  # noqa: PLC0415 - slow to import, and rarely needed

    with tqdm(desc=title, unit=unit) as bar:

        def draw(done: int, total: int, cost: float) -> None:
            bar.total = total or None
            if not math.isnan(cost):
                bar.set_postfix_str(f"{cost_name}={cost:.5g}", refresh=False)
            bar.update(done - bar.n)

        call = core.Call(thread_count(n_jobs), draw)
        yield call
        call.report_progress()
