"""Forecasts from a linear regression of a series on its own past."""

from datetime import date, timedelta
from typing import ClassVar, NamedTuple, Self, overload

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike
from scipy import linalg, signal, stats
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d

from brisklearn._base.estimator import Estimator, fitting
from brisklearn._base.parameters import NONE, Rule, integer, real
from brisklearn._base.types import Float64Array

_TIMES = (date, timedelta, np.datetime64, np.timedelta64)


class Forecast(NamedTuple):
    """The expected value at each step, and the ends of its prediction interval."""

    mean: Float64Array
    lower: Float64Array
    upper: Float64Array


class AutoRegression(Estimator):
    """A linear regression of a series on its own past.

    The model ``z[t] = intercept + coef[0] * z[t-1] + coef[1] * z[t-2] + ... + noise`` is fitted by least squares.

    Parameters
    ----------
    order : int
        How many past values predict the next.
    differences : int, default=0
        How many times the series is differenced to give z. Forecasts are of the series itself.

    Attributes
    ----------
    intercept_ : float
        After one difference, it gives the series a linear trend.
    coef_ : ndarray of shape (order,)
        The weight of each lag, the latest first.
    noise_variance_ : float
        The sum of squared residuals over their degrees of freedom.

    Examples
    --------
    >>> AutoRegression(order=2).fit([1, 1, 2, 3, 5, 8, 13]).forecast(3)
    array([21., 34., 55.])
    """

    _rules: ClassVar[dict[str, Rule]] = {"order": integer(0), "differences": integer(0)}

    def __init__(self, order: int, differences: int = 0) -> None:
        self.order = order
        self.differences = differences

    @fitting
    def fit(self, series: ArrayLike, y: object = None) -> Self:
        """Fit a series of evenly spaced values, the oldest first."""
        values = _read_series(series)
        if len(values) < (needed := 2 * self.order + self.differences + 1):
            raise ValueError(f"{self!r} needs at least {needed} values, but series has {len(values)}.")
        z = np.diff(values, self.differences)
        windows = sliding_window_view(z, self.order + 1)[:, ::-1]  # Each row is z[t], z[t-1], ...
        means = windows.mean(axis=0)
        target, lags = windows[:, 0] - means[0], windows[:, 1:] - means[1:]

        # Directions in which the lags vary by no more than the series' rounding get no weight.
        u, s, vt = np.linalg.svd(lags, full_matrices=False)
        rounding = np.finfo(float).eps * np.abs(values).max() * 2.0 ** (self.differences + 2)
        kept = s > rounding * np.sqrt(lags.size)
        self._inverse_root = vt[kept].T / s[kept]  # Times its transpose, the pseudo-inverse of lags' lags.
        self.coef_ = self._inverse_root @ (target @ u[:, kept])
        self.intercept_ = float(means[0] - means[1:] @ self.coef_)

        self._n_rows, self._lag_means = len(target), means[1:]
        self._degrees_of_freedom = len(target) - int(kept.sum()) - 1
        # The deviation is kept, and found without squaring, since the variance may be out of a float's range.
        residual = float(linalg.norm(target - lags @ self.coef_))
        self._noise = residual / self._degrees_of_freedom**0.5 if self._degrees_of_freedom else np.nan
        self.noise_variance_ = self._noise * self._noise
        self._recent = z[len(z) - self.order :].copy()
        self._last_levels = np.array([np.diff(values, times)[-1] for times in reversed(range(self.differences))])
        return self

    @overload
    def forecast(self, steps: int, *, level: None = None) -> Float64Array: ...
    @overload
    def forecast(self, steps: int, *, level: float) -> Forecast: ...
    def forecast(self, steps: int, *, level: float | None = None) -> Float64Array | Forecast:
        """Return the next `steps` values, or given a `level` such as 0.95, a `Forecast` with intervals."""
        check_is_fitted(self)
        integer(1).check("steps", steps)
        (NONE | real(0, 1, "()")).check("level", level)
        feedback = np.r_[1, -self.coef_]
        state = signal.lfiltic([1.0], feedback, self._recent[::-1])
        z = signal.lfilter([1.0], feedback, np.full(steps, self.intercept_), zi=state)[0]
        mean: Float64Array = z
        for last in self._last_levels:
            mean = last + mean.cumsum()
        if level is None:
            return mean
        if not self._degrees_of_freedom:
            raise ValueError("The series was too short to estimate its noise, so there are no intervals.")
        margin = stats.t.ppf((1 + level) / 2, self._degrees_of_freedom) * self._standard_errors(z)
        return Forecast(mean, mean - margin, mean + margin)

    def _standard_errors(self, z: Float64Array) -> Float64Array:
        """Combine the noise to come with the error in the fitted parameters, taken to first order."""
        lags = sliding_window_view(np.r_[self._recent, z], len(self.coef_) + 1)[:, -2::-1]
        # What enters each step: a unit of noise at the first, and each uncorrelated error of the fit at all.
        inputs = np.column_stack(
            [np.eye(len(z), 1), np.full(len(z), self._n_rows**-0.5), (lags - self._lag_means) @ self._inverse_root]
        )
        effects = signal.lfilter([1.0], np.r_[1, -self.coef_], inputs, axis=0)
        for _ in self._last_levels:
            effects = effects.cumsum(axis=0)
        variances = np.cumsum(effects[:, 0] ** 2) + np.sum(effects[:, 1:] ** 2, axis=1)
        return np.asarray(self._noise * np.sqrt(variances))


def _read_series(series: ArrayLike) -> Float64Array:
    if np.ma.is_masked(series):
        raise ValueError("Input series has masked values.")
    given = np.asarray(series)
    if given.dtype.kind in "mM" or (given.dtype.kind == "O" and any(isinstance(value, _TIMES) for value in given.flat)):
        raise ValueError(
            "Input series holds dates or durations, and not numbers. Pass the values that were measured at those "
            "times, or divide durations by a unit such as numpy.timedelta64(1, 's')."
        )
    times = getattr(series, "index", None)
    if hasattr(times, "freq") and not getattr(times, "is_monotonic_increasing", True):  # pandas' indexes of times
        raise ValueError("Input series must have its oldest value first, but its dates do not rise. Use sort_index().")
    values: Float64Array = column_or_1d(check_array(series, dtype=np.float64, ensure_2d=False, input_name="series"))
    return values
