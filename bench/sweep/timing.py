"""Timing one case on both sides."""

import math
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from bench.support import wait_for_idle_threads

# A first look is brief. A ratio that is near its goal gets a longer one, so that noise does not decide it.
GLANCE_SECONDS = 0.005
STUDY_SECONDS = 0.1
NEAR = 1.25

# An answer is worse if its score is lower by this much with the first seed, and then on average over all of
# them, by more than twice that average's standard error too.
QUALITY_SLACK = 0.05
SEEDS = 8


class Entry(NamedTuple):
    """One side's calls, in an order that works, and the score of its answer for a seed, where more is better."""

    calls: dict[str, Callable]
    quality: Callable[[int], float] | None = None


@dataclass(frozen=True)
class Case:
    subject: str
    input: str
    ours: Callable[[], Entry]
    theirs: Callable[[], Entry] | None  # None where no peer does the job
    goals: dict[str, float] = field(default_factory=dict)  # for the calls whose goal is not 1

    @property
    def name(self):
        return f"{self.subject}: {self.input}"


class Result(NamedTuple):
    subject: str
    input: str
    call: str
    seconds: float
    peer_seconds: float | None
    goal: float
    worse: bool

    @property
    def ratio(self):
        return math.inf if self.peer_seconds is None else self.peer_seconds / self.seconds

    @property
    def margin(self):
        return self.ratio / self.goal

    def __str__(self):
        verdict = "no peer" if self.peer_seconds is None else f"{self.ratio:6.2f}x (goal {self.goal:g})"
        remark = "  WORSE ANSWER" if self.worse else ""
        return f"{verdict:17} {1000 * self.seconds:9.3f} ms  {self.subject}: {self.input}: {self.call}{remark}"


def compare(case):
    """Return a `Result` for each of the case's calls."""
    with warnings.catch_warnings(action="ignore"):
        sides = [prepare() for prepare in (case.ours, case.theirs) if prepare]
        calls = [call for call in sides[0].calls if call in sides[-1].calls]
        ours, *theirs = (best_times(side, calls, GLANCE_SECONDS) for side in sides)
        if not theirs:
            return [Result(case.subject, case.input, call, ours[call], None, 1, False) for call in calls]
        (theirs,) = theirs
        if near := [call for call in calls if theirs[call] < NEAR * case.goals.get(call, 1) * ours[call]]:
            for times, side in zip((ours, theirs), sides, strict=True):
                times |= {call: min(times[call], t) for call, t in best_times(side, near, STUDY_SECONDS).items()}
        blamed = calls[0] if is_worse(*sides) else None
    return [
        Result(case.subject, case.input, call, ours[call], theirs[call], case.goals.get(call, 1), call == blamed)
        for call in calls
    ]


def is_worse(ours, theirs):
    def shortfall(seed):
        their_score = theirs.quality(seed)
        return (their_score - ours.quality(seed)) / max(1, abs(their_score))

    if ours.quality is None or shortfall(0) <= QUALITY_SLACK:
        return False
    shortfalls = np.array([shortfall(seed) for seed in range(SEEDS)])
    return not shortfalls.mean() <= max(QUALITY_SLACK, 2 * shortfalls.std(ddof=1) / math.sqrt(SEEDS))


def best_times(entry, calls, seconds):
    wait_for_idle_threads()
    return {call: best_time(entry.calls[call], seconds) for call in calls}


def best_time(call, seconds):
    best, end = math.inf, time.perf_counter() + seconds
    while True:
        start = time.perf_counter()
        call()
        now = time.perf_counter()
        best = min(best, now - start)
        if now > end:
            return best
