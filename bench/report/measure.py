"""Timing every contender, each in a process of its own."""

import contextlib
import datetime
import io
import multiprocessing
import os
import platform
import re
import signal
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import packages_distributions, version
from pathlib import Path

import joblib

import brisklearn
from bench.comparison import OURS, PEERS
from bench.report import suite
from bench.report.results import Outcome, Results, Trial
from bench.support import MOST_CALLS, SECONDS_A_TRIAL, wait_for_idle_threads, watch_memory

# A trial that hangs is killed, and the run goes on. The slowest needs about a tenth of this on two cores.
DEADLINE_SECONDS = 100
# A virtual machine's processor has a vague name, and these tell its generation, on x86 and on Arm.
CPU_DETAILS = ("cpu family", "model", "CPU implementer", "CPU part")


def measure(quick):
    """Run the suite. With `quick`, its sizes are replaced by small ones."""
    results = describe_machine(quick)
    titles = {comparison: title for title, comparison in suite.KERNELS.items()}
    for comparison in suite.COMPARISONS:
        if trials := list(run_trials(comparison, quick, results.failures)):
            quality = comparison.quality
            outcome = Outcome(comparison.job, comparison.input, comparison.unit, quality.name, quality.slack, trials)
            if comparison in titles:
                results.kernels[titles[comparison]] = outcome
            else:
                results.families.append(outcome)
    return results


def describe_machine(quick):
    with contextlib.redirect_stdout(io.StringIO()) as config:
        brisklearn.show_config()
    cpu = dict(re.findall(r"(?m)^(.+?)\s*: (.*)", Path("/proc/cpuinfo").read_text()))
    distributions = packages_distributions()
    return Results(
        date=datetime.date.today().isoformat(),
        cpu=cpu.get("model name", platform.machine()),
        cpu_details=", ".join(f"{key} {cpu[key]}" for key in CPU_DETAILS if key in cpu),
        cores=joblib.cpu_count(),
        gigabytes=os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30,
        config=config.getvalue().strip(),
        versions={
            name: version(distributions[peer][0]) if peer in distributions else None for peer, name in PEERS.items()
        },
        quick=quick,
    )


def run_trials(comparison, quick, failures):
    """Yield a comparison's trials, and add a line to `failures` for each that did not finish."""
    # Trials are forked from a process that has done the common imports and has never run a kernel.
    multiprocessing.set_forkserver_preload([__name__])
    with tempfile.TemporaryDirectory() as folder:
        warm_up, timed = Path(folder, "small"), Path(folder, "timed")
        joblib.dump(comparison.make_input(comparison.small), warm_up)
        for step, full_size in enumerate(comparison.sizes, 1):
            size = step * comparison.small if quick else full_size
            print(heading := f"{comparison.job}, {size:,} {comparison.unit}", flush=True)
            joblib.dump(comparison.make_input(size), timed)
            wait_for_idle_threads()
            for contender in comparison.entrants(full_size):
                place = suite.COMPARISONS.index(comparison), comparison.contenders.index(contender)
                try:
                    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
                        trial = pool.submit(run_trial, *place, size, warm_up, timed).result()
                except Exception as failure:
                    print(f"  {contender.name:36}failed: {failure!r}", flush=True)
                    failures.append(f"{contender.name} on {heading} (`{type(failure).__name__}`)")
                    if contender.name == OURS:
                        break
                else:
                    figures = f"{trial.seconds:8.4f} s {trial.megabytes:6.0f} MB   error {trial.error:.4g}"
                    print(f"  {contender.name:36}{figures}{'' if trial.is_right else '  WRONG'}", flush=True)
                    yield trial


def run_trial(comparison_index, contender_index, size, warm_up, timed):
    signal.alarm(DEADLINE_SECONDS)
    warnings.simplefilter("ignore")
    comparison = suite.COMPARISONS[comparison_index]
    contender = comparison.contenders[contender_index]
    contender.prepare(joblib.load(warm_up))()  # so that a library which is timed once has loaded its code
    data = joblib.load(timed)
    call = contender.prepare(data)
    wait_for_idle_threads()

    rise = watch_memory()
    answer, seconds = time_call(call)
    times, megabytes = [seconds], rise()
    while len(times) < MOST_CALLS and sum(times) < SECONDS_A_TRIAL:
        times.append(time_call(call)[1])

    error = float(comparison.quality.error(data, answer))
    is_right = comparison.quality.is_right(error, size)
    return Trial(contender.name, contender.is_peer, size, min(times), megabytes, error, is_right)


def time_call(call):
    start = time.perf_counter()
    answer = call()
    return answer, time.perf_counter() - start
