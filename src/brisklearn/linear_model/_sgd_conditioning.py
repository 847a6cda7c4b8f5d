"""Choosing steps of SGD that the features can bear.

A step moves its own row's prediction by the loss's slope times its *length*, which is the rate
times the row's weight and squared norm. Where typical steps would be too long to learn anything,
the kernel descends in centred and scaled variables, which leaves the objective as it is.
"""

import math
from typing import NamedTuple

import numpy as np

from brisklearn._base.types import Float64Array, FloatArray, Int32Array
from brisklearn._native import core
from brisklearn._native import sgd as kernels
from brisklearn.linear_model._sgd_problem import Problem, Settings

# Steps are judged on about this many rows, at their rate after this many.
_SAMPLE_ROWS = 500
_TYPICAL_STEP = 1000

# A smaller piece of a stream says nothing of the typical weight, or of the spread of the targets.
_LEAST_TELLING_ROWS = 10

# Losses with a margin only ask for the right sign, and so bear steps far longer than the margin.
# At the default rate, this admits standardised data of 6,000 columns but no feature near 100.
_LONGEST_MARGIN_STEP = 3e4

# Shortened steps are this share of the longest. Under squared error that adds about 10% to the loss.
_SAFE_SHARE = 0.2

# In rows that are mostly zeros, such as text, a classifier's intercept moves far more often than
# any weight, and at a high rate it is mostly noise. Its own rate is brought down towards a quiet one.
_MOSTLY_ZEROS = 0.05
_QUIET_RATE = 0.01
_LEAST_INTERCEPT_SHARE = 0.01

# A count of rows, and for each column its values that are not 0, its mean and its squared deviations.
Moments = tuple[int, Float64Array, Float64Array, Float64Array]


class Conditioning(NamedTuple):
    """The kernel sees ``(X - centre) * unit``, and its rate stays below `ceiling`."""

    intercept_rate: float
    centre: Float64Array | None = None
    unit: Float64Array | None = None
    ceiling: float = math.inf

    def to_kernel(self, coef: FloatArray, intercept: FloatArray) -> tuple[Float64Array, Float64Array]:
        """Return new arrays that make the same predictions from what the kernel sees."""
        coef, intercept = np.array(coef, np.float64, order="C"), np.array(intercept, np.float64)
        if self.centre is not None and self.unit is not None:
            intercept += coef @ self.centre
            coef /= self.unit
        return coef, intercept

    def from_kernel(self, coef: Float64Array, intercept: Float64Array) -> tuple[Float64Array, Float64Array]:
        """Undo `to_kernel`."""
        if self.centre is None or self.unit is None:
            return coef, intercept
        coef = coef * self.unit
        return coef, intercept - coef @ self.centre


def condition(
    call: core.Call, problem: Problem, settings: Settings, fit_intercept: bool, moments: Moments | None
) -> tuple[Conditioning, Moments | None]:
    """Choose the steps. A stream passes on the `moments` from call to call, which are None if it needs none."""
    X, sample = problem.X, np.ascontiguousarray(problem.rows[:: 1 + len(problem.rows) // _SAMPLE_ROWS])
    squared_norm, nonzeros = kernels.describe_rows(call, X, sample)
    factor, delay, power = settings.schedule
    rate = factor * (_TYPICAL_STEP + delay) ** -power
    intercept_rate = float(fit_intercept)
    if problem.own_class_weights is not None and nonzeros < _MOSTLY_ZEROS * X.shape[1]:
        intercept_rate *= max(_QUIET_RATE / max(rate, _QUIET_RATE), _LEAST_INTERCEPT_SHARE)
    longest = _longest_step(problem, settings, sample)

    if moments is None and (rate * (squared_norm + intercept_rate) <= longest or settings.first_step > _SAMPLE_ROWS):
        return Conditioning(intercept_rate), None
    if moments is None or moments[0] < _SAMPLE_ROWS:
        nonzero_counts, means, deviations = kernels.measure_columns(call, X, problem.rows)
        moments = _merged(moments, (len(problem.rows), nonzero_counts, means, deviations))
    centre, unit, squared_norm = _scaling(moments, fit_intercept)
    ceiling = _SAFE_SHARE * longest / max(squared_norm + intercept_rate, 1)
    return Conditioning(intercept_rate, centre, unit, ceiling), moments


def _longest_step(problem: Problem, settings: Settings, sample: Int32Array) -> float:
    """Return the largest rate times squared norm at which the loss is still learnt."""
    if settings.rule in (kernels.Rule.pa1, kernels.Rule.pa2):
        return math.inf  # these steps divide by the squared norm
    is_telling = len(sample) >= _LEAST_TELLING_ROWS
    spread = float(problem.y[sample].std()) if is_telling and problem.own_class_weights is None else 0
    weight = float(problem.weights[sample].mean()) if is_telling and problem.weights is not None else 1
    longest = {
        # A step of the inverse curvature reaches the row's least loss.
        "squared_error": 1,
        "squared_hinge": 0.5,
        "squared_epsilon_insensitive": 0.5,
        # With a bounded slope, it need only move the prediction by less than the targets differ.
        "epsilon_insensitive": spread or 1,
        "huber": max(1, (spread or 1) / settings.epsilon) if settings.epsilon else math.inf,
    }.get(settings.loss.name, _LONGEST_MARGIN_STEP)
    return longest / weight


def _merged(earlier: Moments | None, later: Moments) -> Moments:
    if earlier is None:
        return later
    count, shift = earlier[0] + later[0], later[2] - earlier[2]
    deviations = earlier[3] + later[3] + shift**2 * (earlier[0] * later[0] / count)
    return count, earlier[1] + later[1], earlier[2] + shift * (later[0] / count), deviations


def _scaling(moments: Moments, may_centre: bool) -> tuple[Float64Array, Float64Array, float]:
    """Return a centre and a unit that bring large columns to about 1, and the mean squared norm under them."""
    count, nonzeros, means, deviations = moments
    # Centring only the columns that are mostly not zero keeps sparse rows sparse.
    is_centred = may_centre & (2 * nonzeros > count)
    squares = np.where(is_centred, deviations, deviations + count * means**2)
    unit = np.maximum(squares / np.where(is_centred, count, np.maximum(nonzeros, 1)), 1) ** -0.5
    return np.where(is_centred, means, 0), unit, float(squares @ unit**2) / count
