import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.utils.class_weight import compute_sample_weight

from brisklearn._base.call import native_call
from brisklearn._base.validation import as_matrix, encode_labels, regression_targets, row_weights, sample_weights
from brisklearn._native import core
from tests.support import DENSE_FORMS, FORMS

X = np.array([[1.0, 0, 2], [0, 0, 0], [0, 3, 4]])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("form", [*DENSE_FORMS, "csr", "csr64"])
def test_usable_input_is_not_copied(form, dtype):
    given = FORMS[form](X.astype(dtype))
    assert as_matrix(given) is given


@pytest.mark.parametrize(
    "given",
    [
        X.tolist(),
        X.astype(np.uint8),
        X.astype(">f8"),
        X.astype(object),
        np.frombuffer(b"." + X.tobytes(), offset=1).reshape(3, 3),
        pd.DataFrame(X).astype({0: "Int64", 1: "float32"}),
        pl.DataFrame(X),
        pd.DataFrame(X).astype(pd.SparseDtype(float, 0)),
        *(sparse.csr_array(X.astype(int)).asformat(name) for name in ("csr", "csc", "coo", "lil", "dok", "bsr", "dia")),
    ],
    ids=lambda given: type(given).__name__,
)
def test_other_input_becomes_the_same_matrix(given):
    matrix = as_matrix(given)
    core.require_finite(native_call(None), matrix)
    np.testing.assert_array_equal(matrix.toarray() if sparse.issparse(matrix) else matrix, X, strict=True)


def test_repeated_and_unsorted_sparse_entries_are_summed_in_a_copy():
    given = sparse.csr_array(([1.0, 2, 3], [2, 0, 2], [0, 3]), shape=(1, 3))
    matrix = as_matrix(given)
    assert (matrix.indices.tolist(), matrix.data.tolist()) == ([0, 2], [2, 4])
    assert given.indices.tolist() == [2, 0, 2]


@given(st.lists(st.lists(st.integers(0, 4), max_size=3), min_size=1, max_size=5))
def test_the_order_and_repeats_of_sparse_columns_are_found(rows):
    columns = np.array([column for row in rows for column in row], np.int64)
    matrix = sparse.csr_array((np.ones(len(columns)), columns, np.cumsum([0, *map(len, rows)])), shape=(len(rows), 5))
    assert core.check_structure(matrix, "X") == all(row == sorted(set(row)) for row in rows)
    assert (as_matrix(matrix, any_order=True) is matrix) == all(len(row) == len(set(row)) for row in rows)


@pytest.mark.parametrize("form", [sparse.csr_array, sparse.csc_array])
@pytest.mark.parametrize(
    ("array", "position", "value"),
    [("indices", 1, 3), ("indices", 0, -1), ("indptr", 0, 1), ("indptr", 1, 99), ("indptr", 3, 5)],
)
def test_corrupt_sparse_indices_are_refused(form, array, position, value):
    matrix = form(X)
    getattr(matrix, array)[position] = value
    with pytest.raises(ValueError, match=r"corrupt|ind"):
        as_matrix(matrix)


@pytest.mark.kernel
@given(st.integers(0, 299), st.integers(0, 36), st.sampled_from(list(FORMS)), st.sampled_from("fd"), st.booleans())
def test_a_value_that_is_not_finite_is_named_with_its_position(row, column, form, dtype, is_nan):
    values = np.ones((300, 37), dtype)
    values[row, column] = np.nan if is_nan else -np.inf
    with pytest.raises(ValueError, match=f"{'NaN' if is_nan else 'infinity'} at row {row}, column {column}"):
        core.require_finite(native_call(None), as_matrix(FORMS[form](values)))


def test_allowing_nan_still_refuses_infinity():
    with pytest.raises(ValueError, match="infinity at row 0, column 40"):
        core.require_finite(native_call(None), np.array([[np.nan] * 40 + [np.inf]]), allow_nan=True)


@pytest.mark.parametrize(
    "gappy",
    [
        np.ma.masked_equal(X, 3),
        pd.DataFrame(np.where(X == 3, np.nan, X)).apply(pd.to_datetime),
        pd.DataFrame(X).astype("Int64").replace(3, pd.NA),
    ],
)
def test_other_kinds_of_gap_become_nan(gappy):
    assert np.argwhere(np.isnan(as_matrix(gappy))).tolist() == [[2, 1]]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_column_of_strings_is_named(frame):
    with pytest.raises(ValueError, match="'town'"):
        as_matrix(frame({"age": [1, 2], "town": ["Oslo", "Lima"]}))


@pytest.mark.parametrize(
    "y",
    [
        [3, 0, 3, 1],
        [-1, 1, 1, -1],
        [10**12, 0, 0, 5],
        [2.0, 0.0, 2.0, 2.0],
        [2**70, 1, 1, 0],
        [2**63 + 1, 2**63 + 2, 1, 1],
        (2**63 + 1, 2**63 + 2, -1, -1),
        np.array([2**63 + 1, 2**63 + 2, -1, -1], object),
        [True, False, True, True],
        ["b", "a", "é", "a"],
        np.array([255, 0, 3, 3], np.uint8),
        np.array([2, 1, 1, 7], object),
        pd.Series(["b", "a", "c", "a"]),
        pd.Series(["b", "a", "c", "a"], dtype="category"),
        pd.Series([5, 3, 3, 5], dtype="Int64"),
        pl.Series(["b", "a", "c", "a"]),
    ],
    ids=str,
)
def test_labels_are_numbered_in_sorted_order(y):
    classes, codes = encode_labels(y, 4)
    assert classes.tolist() == sorted(set(y))
    assert classes[codes].tolist() == list(y)
    assert codes.dtype == np.int32


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        ([0.5, 1, 2], "continuous"),
        ([0, np.nan, 1], "NaN"),
        ([0, np.inf, 1], "infinity"),
        (["a", None, "b"], "no gaps"),
        (pd.Series(["a", None, "b"]), "no gaps"),
        (["a", np.nan, "b"], "no gaps"),
        (np.ma.masked_equal([0, 1, 2], 1), "NaN at row 1"),
        ([0, 1], "X has 3 and y has 2"),
        (np.eye(3), "1d array"),
        (None, "y is None"),
    ],
)
def test_bad_labels_are_refused(y, cause):
    with pytest.raises(ValueError, match=cause):
        encode_labels(y, 3)


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        ([0, np.nan], "NaN"),
        (np.ma.masked_equal([0, 1], 1), "NaN"),
        (pd.to_timedelta(pd.Series([1, None])), "NaN"),
        ([1.0], "y has 1"),
        (np.eye(2), "1d array"),
    ],
)
def test_bad_regression_targets_are_refused(y, cause):
    with pytest.raises(ValueError, match=cause):
        regression_targets(y, 2)


@pytest.mark.parametrize(
    ("weights", "cause"), [([1, -1], "Negative"), ([0, 0], "zero"), ([1, np.nan], "NaN"), ([1, 1, 1], "shape")]
)
def test_bad_sample_weights_are_refused(weights, cause):
    with pytest.raises(ValueError, match=cause):
        sample_weights(weights, 2)


@pytest.mark.parametrize("class_weight", ["balanced", {"a": 2.0, "c": 0.5}])
def test_class_weights_are_scikit_learns(class_weight):
    y = list("aabbbc")
    found = row_weights(None, class_weight, *encode_labels(y, len(y)))
    np.testing.assert_allclose(found, compute_sample_weight(class_weight, y))


def test_balanced_classes_have_equal_total_weight():
    classes, codes = encode_labels([0, 0, 1, 2], 4)
    np.testing.assert_allclose(np.bincount(codes, row_weights([1, 5, 2, 0], "balanced", classes, codes)), [4, 4, 0])


@pytest.mark.parametrize(
    ("dtypes", "expected"),
    [
        (["float32", "float32"], np.float32),
        (["float32", "bool"], np.float32),
        (["float32", "int64"], np.float64),
        (["uint8", "bool"], np.float64),
        (["float16", "float16"], np.float64),
    ],
)
def test_a_frame_of_numbers_keeps_its_values_in_the_narrowest_float_that_holds_them(dtypes, expected):
    values = np.array([[3, 1], [200, 0]])
    X = as_matrix(pd.DataFrame({f"x{j}": values[:, j].astype(dtype) for j, dtype in enumerate(dtypes)}))
    np.testing.assert_array_equal(X, values)
    assert X.dtype == expected


@pytest.mark.parametrize("kind", [sparse.csr_array, sparse.csc_array])
def test_a_factor_is_taken_as_it_is_but_its_indices_are_checked(kind):
    X = kind(([1.0, 2.0, 3.0], [1, 0, 1], [0, 3, 3]), shape=(2, 2))
    assert as_matrix(X, for_product=True) is X
    X.indices[1] = -5
    with pytest.raises(ValueError, match="holds index -5"):
        as_matrix(X, for_product=True)


def test_a_lazy_frame_is_told_to_be_collected():
    with pytest.raises(TypeError, match="collect"):
        as_matrix(pl.LazyFrame(X))


def test_a_missing_label_is_named_by_its_row():
    with pytest.raises(ValueError, match="no value at row 2"):
        encode_labels(pd.Series(["a", "b", None]), 3)
