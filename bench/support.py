"""Finding peers, and measuring time and memory."""

import ctypes
import multiprocessing
import re
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path

import pytest

# Enough calls for a steady minimum, and few enough that a slow peer runs once.
MOST_CALLS = 7
SECONDS_A_TRIAL = 0.5


def find(library, path):
    """Return, for example, `svm.SVC` of a library that follows scikit-learn's layout."""
    module, name = f"{library}.{path}".rsplit(".", 1)
    return getattr(import_module(module), name)


def wait_for_idle_threads(step=0.004, most=0.3):
    """Wait until this process's thread pools have stopped spinning."""
    for _ in range(int(most / step)):
        used = time.process_time()
        time.sleep(step)
        if time.process_time() - used < step / 4:
            return


def watch_memory():
    """Return a function that tells how far this process's peak memory has risen since now, in megabytes."""
    ctypes.CDLL(None).malloc_trim(0)  # or freed pages could be used again unseen
    Path("/proc/self/clear_refs").write_text("5")  # restarts the peak from what is in use now
    before = _peak_kilobytes()
    return lambda: max(_peak_kilobytes() - before, 0) / 1024


def peak_megabytes(prepare, *arguments):
    """Return how far the call that `prepare(*arguments)` returns raises a fresh process's peak memory."""
    if sys.platform != "linux":
        pytest.skip("peak memory is read from /proc")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_peak_megabytes_here, prepare, arguments).result()


def _peak_megabytes_here(prepare, arguments):
    call = prepare(*arguments)
    rise = watch_memory()
    call()
    return rise()


def _peak_kilobytes():
    return int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1])
