import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.signal import lfilter
from statsmodels.regression.linear_model import OLS
from statsmodels.tsa.ar_model import AutoReg

from brisklearn.probabilistic import AutoRegression


def simulate(length, differences=0, seed=0):
    series = lfilter([1], [1, -0.6, 0.3], 0.5 + np.random.default_rng(seed).normal(size=length))
    for _ in range(differences):
        series = series.cumsum()
    return series


@pytest.mark.parametrize("order", [0, 1, 4])
@pytest.mark.parametrize("differences", [0, 1, 2])
def test_forecasts_agree_with_statsmodels(order, differences):
    series = simulate(80, differences)
    model = pickle.loads(pickle.dumps(AutoRegression(order, differences).fit(pd.Series(series))))
    oracle = AutoReg(np.diff(series, differences), order).fit()
    np.testing.assert_allclose([model.intercept_, *model.coef_], oracle.params)
    continued = np.r_[series, model.forecast(6, level=0.9).mean]
    np.testing.assert_allclose(np.diff(continued, differences)[-6:], oracle.forecast(6))


def test_the_first_interval_is_that_of_the_regression():
    z = simulate(20)
    regression = OLS(z[2:], np.c_[np.ones(18), z[1:-1], z[:-2]]).fit()
    expected = regression.get_prediction([1, z[-1], z[-2]]).conf_int(obs=True, alpha=0.2)
    np.testing.assert_allclose(np.transpose(AutoRegression(2).fit(z).forecast(1, level=0.8)[1:]), expected)


@pytest.mark.parametrize("differences", [0, 1, 2])
def test_intervals_cover_the_future_as_often_as_promised(differences):
    covered = []
    for seed in range(400):
        past, future = np.split(simulate(70, differences, seed), [60])
        _, lower, upper = AutoRegression(2, differences).fit(past).forecast(10, level=0.9)
        covered.append((lower < future) & (future < upper))
    np.testing.assert_allclose(np.mean(covered, axis=0), 0.9, atol=0.05)


def test_offsets_and_units_do_not_matter():
    z = simulate(100)
    expected = AutoRegression(3).fit(z).forecast(5)
    np.testing.assert_allclose(AutoRegression(3).fit(z + 1e9).forecast(5) - 1e9, expected, atol=1e-5)
    np.testing.assert_allclose(AutoRegression(3).fit(z * 1e-20).forecast(5) * 1e20, expected)


@pytest.mark.parametrize("slope", [0, 0.1])
@pytest.mark.parametrize("differences", [0, 1, 2])
def test_a_line_is_continued(slope, differences):
    line = 0.7 + slope * np.arange(300)
    forecast = AutoRegression(3, differences).fit(line[:200]).forecast(100, level=0.95)
    np.testing.assert_allclose(forecast, [line[200:]] * 3)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: AutoRegression(-1).fit(range(9)), "order"),
        (lambda: AutoRegression(2, 1).fit(range(5)), "at least 6"),
        (lambda: AutoRegression(1).fit([1, 2, np.nan, 4]), "NaN"),
        (lambda: AutoRegression(1).fit(np.eye(5)), "1d"),
        (lambda: AutoRegression(1).forecast(1), "not fitted"),
        (lambda: AutoRegression(1).fit(range(9)).forecast(0), "steps"),
        (lambda: AutoRegression(1).fit(range(9)).forecast(1, level=95), "level"),
        (lambda: AutoRegression(1).fit([1, 2, 4]).forecast(1, level=0.9), "too short"),
    ],
)
def test_bad_input_is_refused(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_intervals_do_not_depend_on_the_unit(unit):
    series = np.random.default_rng(0).normal(size=50).cumsum()
    plain, scaled = (AutoRegression(2, 1).fit(values).forecast(3, level=0.9) for values in (series, series * unit))
    np.testing.assert_allclose(np.divide(scaled, unit), plain)


DAYS = pd.date_range("2024-01-01", periods=9)


@pytest.mark.parametrize("form", [pd.Series, pd.DataFrame, np.asarray, list, lambda times: pl.Series(list(times))])
@pytest.mark.parametrize("times", [DAYS, DAYS.tz_localize("UTC"), DAYS.date, DAYS - DAYS[0]])
def test_times_are_not_read_as_numbers(form, times):
    with pytest.raises(ValueError, match="dates or durations"):
        AutoRegression(1).fit(form(times))


def test_a_dated_series_must_run_forwards():
    series = pd.Series(np.arange(9.0), DAYS)
    assert AutoRegression(1).fit(series).forecast(1) == pytest.approx(9)
    with pytest.raises(ValueError, match="sort_index"):
        AutoRegression(1).fit(series[::-1])
