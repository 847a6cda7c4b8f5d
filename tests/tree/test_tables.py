"""Frames, categories, gaps and digits, as users hold them."""

from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from brisklearn.tree import (
    BestFirstTreeClassifier,
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    SLIQClassifier,
    export_text,
)
from brisklearn.tree._encoding import training_table

UNPRUNED = [
    DecisionTreeClassifier(),
    DecisionTreeRegressor(),
    SLIQClassifier(pruning=None),
    BestFirstTreeClassifier(pruning=None, min_samples_leaf=1),
]
each_tree = pytest.mark.parametrize("model", UNPRUNED, ids=lambda model: type(model).__name__)


@each_tree
@pytest.mark.parametrize("rows", [4, 1000])
@pytest.mark.parametrize(("start", "step"), [(1.7e9, 1), (1, 2.0**-52), (0, 5e-324), (-1e308, 1e305), (1e40, 1e25)])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_no_digit_is_thrown_away(model, rows, start, step, form):
    order = np.random.default_rng(0).permutation(rows)
    X, y = form(start + step * order[:, None].astype(float)), (order >= rows // 2).astype(int)
    assert model.fit(X, y).get_n_leaves() == 2
    np.testing.assert_array_equal(model.predict(X), y)


@each_tree
@pytest.mark.parametrize(("low", "high", "printed"), [(1.9, 3, "2.45"), (0.1, 0.2, "0.15"), (1, 1.001, "1.0005")])
def test_a_value_on_the_printed_threshold_goes_left(model, low, high, printed):
    assert f"<= {printed}\n" in export_text(model.fit([[low], [high]], [0, 1]))
    X = [[float(printed)], [np.nextafter(float(printed), np.inf)]]
    assert (model.predict(X).tolist(), model.apply(X).tolist()) == ([0, 1], [1, 2])


@each_tree
def test_categories_have_no_order(model):
    model.fit(pd.DataFrame({"grade": list("abcd")}), [1, 0, 1, 0])
    assert model.get_n_leaves() == 2
    assert model.predict(pd.DataFrame({"grade": list("dcba")})).tolist() == [0, 1, 0, 1]


@each_tree
def test_levels_match_by_value_and_new_ones_are_missing(model):
    model.fit(pd.DataFrame({"c": pd.Categorical(["a", "b", "b", "b", None, None])}), [1, 0, 0, 0, 1, 1])
    reordered = pd.DataFrame({"c": pd.Categorical(["a", "b", "new", None], ["new", "b", "unused", "a"])})
    answers = getattr(model, "predict_proba", model.predict)(reordered)
    assert model.predict(reordered)[:2].tolist() == [1, 0]
    np.testing.assert_array_equal(answers[2], answers[3])


@pytest.mark.parametrize("model", UNPRUNED[:3], ids=str)
@pytest.mark.parametrize("known", [1.0, "a", True])
def test_missingness_can_be_the_signal(model, known):
    X = pd.DataFrame({"x": [known, known, np.nan, np.nan]})
    assert model.fit(X, [0, 0, 1, 1]).predict(X).tolist() == [0, 0, 1, 1]


def test_a_missing_value_not_seen_in_training_goes_to_the_heavier_side():
    for X in (pd.DataFrame({"x": [0.0, 1.0, 1.0]}), pd.DataFrame({"x": ["a", "b", "b"]})):
        for weights, heavier in (([1, 1, 1], 1), ([5, 1, 1], 0)):
            assert DecisionTreeClassifier().fit(X, [0, 1, 1], weights).predict(pd.DataFrame({"x": [None]})) == heavier


@each_tree
def test_ties_go_to_the_first_column_and_the_lowest_threshold(model):
    x = np.arange(6.0)
    tree = model.fit(np.c_[x, x], [0, 0, 1, 1, 0, 0]).tree_
    assert (set(tree.feature), tree.threshold[0]) == ({0, -2}, 1.5)


@each_tree
def test_weightless_rows_affect_nothing(model):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(800, 3)), rng.integers(2, size=800)
    expected = model.fit(X[::2], y[::2]).tree_
    np.testing.assert_array_equal(model.fit(X, y, np.arange(800) % 2 == 0).tree_.nodes, expected.nodes)


WORDS = ["мир", "a, b", None, "", "мир", "世界"] * 5
FLAGS = [True, None, False, False, True] * 6
COUNTS = [3, None, 1] * 10
CLEAN = {"word": WORDS, "flag": FLAGS, "count": COUNTS}
SECONDS = [np.datetime64("NaT" if count is None else count, "s") for count in COUNTS]
TABLES = {
    "object": lambda: pd.DataFrame(CLEAN, dtype=object),
    "nullable": lambda: pd.DataFrame(CLEAN).astype({"word": "string", "flag": "boolean", "count": "Int8"}),
    "category": lambda: pd.DataFrame(CLEAN).astype({"word": "category", "flag": "category"}),
    "decimal": lambda: pd.DataFrame(CLEAN | {"count": [count and Decimal(count) for count in COUNTS]}),
    "times": lambda: pd.DataFrame(CLEAN | {"count": pd.to_datetime(SECONDS, utc=True).tz_convert("Asia/Tokyo")}),
    "polars": lambda: pl.DataFrame(CLEAN),
    "polars categorical": lambda: pl.DataFrame(CLEAN).cast({"word": pl.Categorical, "count": pl.Float32}),
    "polars enum": lambda: pl.DataFrame(CLEAN).cast({"word": pl.Enum(["世界", "", "unused", "мир", "a, b"])}),
    "polars wide integers": lambda: pl.DataFrame(CLEAN).cast({"count": pl.Int128}),
    "polars objects": lambda: pl.DataFrame(CLEAN | {"word": pl.Series(WORDS, dtype=pl.Object)}),
    "polars times": lambda: pl.DataFrame(CLEAN).with_columns(pl.from_epoch("count")),
}


@pytest.mark.parametrize("kind", TABLES)
def test_every_kind_of_frame_gives_one_tree(kind):
    y = np.random.default_rng(0).normal(size=30)
    expected = DecisionTreeRegressor().fit(pd.DataFrame(CLEAN), y)
    model = DecisionTreeRegressor().fit(TABLES[kind](), y)
    assert model.is_categorical_.tolist() == [True, True, False]
    assert export_text(model) == export_text(expected)
    np.testing.assert_array_equal(expected.predict(TABLES[kind]()), expected.predict(pd.DataFrame(CLEAN)))


@pytest.mark.parametrize("marks", [[0, 1], [True, True, False], np.array([1, 0])])
def test_marks_make_an_arrays_columns_categorical(marks):
    y = np.random.default_rng(0).normal(size=30)
    expected = DecisionTreeRegressor().fit(pd.DataFrame(CLEAN), y)
    model = DecisionTreeRegressor(categorical_features=marks).fit(list(zip(WORDS, FLAGS, COUNTS, strict=True)), y)
    assert export_text(model, feature_names=list(CLEAN)) == export_text(expected)


def test_text_in_an_unmarked_array_names_the_remedy():
    with pytest.raises(ValueError, match=r"'a'.*categorical_features"):
        DecisionTreeClassifier().fit([["a", 1], ["b", 2]], [0, 1])


DAY = 86_400
TIMES = {
    "date": (lambda n: date(1970, 1, 1 + n), DAY),
    "datetime": (lambda n: datetime(1970, 1, 1, 0, n), 60),
    "zoned": (lambda n: datetime(1970, 1, 1, n, tzinfo=UTC).astimezone(timezone(timedelta(hours=9))), 3600),
    "time of day": (lambda n: time(n), 3600),
    "duration": (lambda n: timedelta(n), DAY),
    "timestamp": (lambda n: pd.Timestamp(n, unit="ns"), 1e-9),
    "period": (lambda n: pd.Period("1970-01-01") + n, DAY),
    "numpy": (lambda n: np.datetime64(n, "D"), DAY),
}


@pytest.mark.parametrize("kind", TIMES)
@pytest.mark.parametrize(
    "frame",
    [lambda cells: pd.DataFrame({"t": cells}), lambda cells: pd.DataFrame({"t": cells}, dtype=object)],
    ids=["inferred", "object"],
)
def test_times_are_seconds_however_they_are_held(kind, frame):
    make, seconds = TIMES[kind]
    model = DecisionTreeClassifier().fit(frame([make(1), make(2), make(4), None]), [0, 0, 1, 0])
    assert model.tree_.threshold[0] == pytest.approx(3 * seconds, rel=1e-12, abs=0)
    assert model.predict(frame([make(0), make(9), None])).tolist() == [0, 1, 0]


def test_a_polars_time_of_day_is_seconds():
    assert DecisionTreeClassifier().fit(pl.DataFrame({"t": [time(1), time(3)]}), [0, 1]).tree_.threshold[0] == 7200


def test_levels_that_are_times_match_in_any_dtype():
    days, y = [date(2020, 1, day) for day in (1, 2, 3, 4)], [0, 1, 0, 1]
    stamps = pd.DataFrame({"t": pd.to_datetime(days)})
    frames = [stamps, stamps.astype("category"), pd.DataFrame({"t": days}), pl.DataFrame({"t": days})]
    for training in frames:
        model = DecisionTreeClassifier(max_depth=1, categorical_features=["t"]).fit(training, y)
        assert [model.predict(frame).tolist() for frame in frames] == [y] * len(frames)


def test_long_identifiers_stay_distinct_beside_a_null():
    frame, y = pl.DataFrame({"id": [2**60 + 2, None, 2**60, 2**60 + 1]}), [0, 0, 0, 1]
    model = DecisionTreeClassifier(categorical_features=["id"]).fit(frame, y)
    assert model.categories_[0].tolist() == [2**60, 2**60 + 1, 2**60 + 2]
    assert model.predict(frame).tolist() == y


def test_targets_too_close_to_square_are_an_error_and_not_one_leaf():
    assert DecisionTreeRegressor().fit([[0], [1]], [0, 1e-120]).predict([[0], [1]]).tolist() == [0, 1e-120]
    with pytest.raises(ValueError, match="underflow"):
        DecisionTreeRegressor().fit([[0], [1]], [0, 1e-170])


def test_marks_by_name_add_to_a_frames_own_categories():
    model = DecisionTreeRegressor(categorical_features=["count"]).fit(pd.DataFrame(CLEAN), np.arange(30))
    assert [levels.tolist() for levels in model.categories_.values()] == [["", "a, b", "мир", "世界"], [0, 1], [1, 3]]


@pytest.mark.parametrize(
    ("marks", "message"),
    [([3], r"holds \[3\]"), ([-1], r"holds \[-1\]"), (["z"], r"holds \['z'\]"), ([True], "mask of shape")],
)
def test_marks_that_fit_no_column_are_named(marks, message):
    with pytest.raises(ValueError, match=message):
        DecisionTreeRegressor(categorical_features=marks).fit(pd.DataFrame(CLEAN), np.arange(30))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"count": WORDS}, "Column 'count'.*could not convert"),
        ({"word": COUNTS}, "Column 'word'.*holds numbers"),
        ({"word": [[1]] * 30}, "Column 'word'.*unhashable"),
        ({"word": pd.cut(np.arange(30), 3)}, "Column 'word'.*holds Interval"),
        ({"count": pd.Series([10**400] * 30, dtype=object)}, "Column 'count'.*too large"),
        ({"count": [np.inf] * 30}, "infinity at row 0, column 2"),
    ],
)
def test_a_column_that_cannot_be_used_is_named(change, message):
    model = DecisionTreeRegressor().fit(pd.DataFrame(CLEAN), np.arange(30))
    with pytest.raises(ValueError, match=message):
        model.predict(pd.DataFrame(CLEAN | change))


@pytest.mark.parametrize("dtype", [bool, float])
def test_a_frame_of_sparse_columns_stays_sparse(dtype):
    codes = np.arange(30) % 5
    frame = pd.get_dummies(codes, prefix="is", sparse=True, dtype=dtype).astype(pd.SparseDtype(dtype, dtype(0)))
    model = DecisionTreeClassifier()
    assert sparse.issparse(training_table(model, frame))
    np.testing.assert_array_equal(model.fit(frame, codes).predict(frame), codes)
    np.testing.assert_array_equal(model.predict(frame.sparse.to_dense()), codes)


def test_sparse_input_cannot_have_categories():
    with pytest.raises(ValueError, match="Sparse X cannot have categorical"):
        DecisionTreeClassifier(categorical_features=[0]).fit(sparse.eye_array(3), [0, 1, 0])


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_column_of_identifiers_is_not_learnt_by_heart_unless_it_is_marked(frame):
    rng = np.random.default_rng(0)
    size, names = rng.normal(size=400), ["unknown"] * 20 + ["twice"] * 2 + [f"row {k}" for k in range(378)]
    X, y = frame({"name": names, "size": size}), size + rng.normal(size=400) / 2 > 0
    model = DecisionTreeClassifier(max_depth=1).fit(X, y)
    assert (model.categories_[0].tolist(), model.tree_.feature[0]) == (["unknown"], 1)
    assert model.set_params(categorical_features=["name"]).fit(X, y).tree_.feature[0] == 0
    assert DecisionTreeClassifier().fit(X[22:], y[22:]).score(X[22:], y[22:]) == 1


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_identifiers_are_recognised_among_gaps_and_a_placeholder(frame):
    X = frame({"name": [None] * 150 + ["unknown"] * 150 + [f"row {k}" for k in range(100)]})
    assert DecisionTreeClassifier().fit(X, np.arange(400) % 2).categories_[0].tolist() == ["unknown"]
