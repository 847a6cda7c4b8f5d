"""From a table as the user holds it to a matrix of numbers and category codes.

These take any estimator that has a `categorical_features` parameter.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from brisklearn._base.containers import is_missing
from brisklearn._base.parameters import ARRAY, NONE, one_of
from brisklearn._base.types import Float64Array, Matrix, MatrixLike
from brisklearn._base.validation import as_matrix, query_features, record_columns, require_same_columns
from brisklearn.tree._columns import Column, columns_of, is_frame, time_as_seconds, whole_frame

CATEGORICAL_FEATURES = NONE | one_of("from_dtype") | ARRAY

# A table with no more levels than this is an example or a look-up, in which every level counts.
_MOST_LEVELS_TO_TRUST = 32
# In a column of identifiers, a level needs this many rows to be more than a repeated one.
_LEAST_ROWS_A_LEVEL = 5


def training_table(estimator: BaseEstimator, X: MatrixLike) -> Matrix:
    """Encode `X`, and record on the estimator its width, names, `is_categorical_` and `categories_`."""
    marks = estimator.categorical_features
    is_marked = marks is not None and not isinstance(marks, str) and len(marks) > 0
    estimator.is_categorical_, estimator.categories_ = None, {}
    numbers = whole_frame(X) if is_frame(X) and not is_marked else None
    if numbers is not None or sparse.issparse(X) or not (is_marked or is_frame(X)):
        matrix = _plain_matrix(estimator, X if numbers is None else numbers)
        record_columns(estimator, X, matrix.shape[1])
        if is_marked and _marked_columns(estimator, marks).any():
            raise ValueError("Sparse X cannot have categorical_features. Pass a dense array or a frame.")
        return matrix

    columns, matrix = _split(X)
    record_columns(estimator, X, len(columns))
    flags = _marked_columns(estimator, marks if is_marked else [])
    # A constraint gives a column an order, so booleans and categories of numbers are then numbers.
    directions = getattr(estimator, "monotonic_cst", None)
    ordered = set() if directions is None else set(np.flatnonzero(directions).tolist())
    for j, column in enumerate(columns):
        with _naming_column(estimator, j):
            if flags[j] or (is_frame(X) and j not in ordered and column.is_categorical()):
                distinct, positions = column.distinct()
                estimator.categories_[j] = _sorted_levels(distinct if flags[j] else _learnable(distinct, positions))
                flags[j] = True
                _write_codes(distinct, positions, estimator.categories_[j], matrix[:, j])
            else:
                matrix[:, j] = column.numbers()
    if flags.any():
        estimator.is_categorical_ = flags
    return matrix


def query_table(estimator: BaseEstimator, X: MatrixLike, *, any_order: bool = False) -> Matrix:
    """Encode `X` as the estimator's training table was. A level that it lacked becomes a missing value."""
    if "categories_" not in vars(estimator):
        check_is_fitted(estimator, "categories_")
    if not estimator.categories_:
        if type(X) is np.ndarray or not is_frame(X):
            return query_features(estimator, X, any_order=any_order)
        if (numbers := whole_frame(X)) is not None:
            require_same_columns(estimator, X)
            return as_matrix(numbers, estimator=estimator)
    if sparse.issparse(X):
        raise ValueError("X cannot be sparse, because the model has categorical features.")

    columns, matrix = _split(X)
    require_same_columns(estimator, X)
    for j, column in enumerate(columns):
        with _naming_column(estimator, j):
            if j in estimator.categories_:
                _write_codes(*column.distinct(), estimator.categories_[j], matrix[:, j])
            else:
                matrix[:, j] = column.numbers()
    return matrix


def _plain_matrix(estimator: BaseEstimator, X: MatrixLike) -> Matrix:
    try:
        return as_matrix(X, estimator=estimator)
    except ValueError as error:
        if "could not convert string" not in str(error):
            raise
        raise ValueError(f"In X, {error}. Pass a frame, or list the text columns in categorical_features.") from error


def _split(X: MatrixLike) -> tuple[list[Column], Float64Array]:
    columns = columns_of(X)
    if not columns or not len(X):
        raise ValueError(f"Input X is empty: it has {len(X)} sample(s) and {len(columns)} feature(s).")
    return columns, np.empty((len(X), len(columns)), order="F")


@contextmanager
def _naming_column(estimator: BaseEstimator, j: int) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError, OverflowError) as error:
        name = estimator.feature_names_in_[j] if hasattr(estimator, "feature_names_in_") else j
        raise ValueError(f"Column {name!r} of X cannot be used: {error}.") from error


def _marked_columns(estimator: BaseEstimator, marks: Any) -> NDArray[np.bool_]:
    width, chosen = estimator.n_features_in_, np.asarray(marks)
    if chosen.dtype.kind == "b":
        if chosen.shape != (width,):
            raise ValueError(f"categorical_features is a mask of shape {chosen.shape}, but X has {width} columns.")
        return chosen.copy()
    known = np.arange(width) if chosen.dtype.kind in "iu" else getattr(estimator, "feature_names_in_", np.array([]))
    if unknown := sorted(set(chosen.ravel().tolist()) - set(known.tolist()), key=str):
        raise ValueError(f"categorical_features holds {unknown}, which are not positions or names of columns of X.")
    return np.isin(known, chosen) if chosen.size else np.zeros(width, bool)


def _learnable(distinct: list[Any], positions: NDArray[Any]) -> list[Any]:
    """Drop the rare levels of a column like an identifier's, on which a tree would learn the rows by heart.

    The share of rows that are alone in their level estimates how many new rows will have a new level (Good, 1953).
    Gaps and the commonest level, which may stand for them, are left out of that share.
    """
    if len(distinct) <= _MOST_LEVELS_TO_TRUST:
        return distinct
    counts = np.bincount(positions[positions >= 0], minlength=len(distinct))
    counts[[k for k in np.flatnonzero(counts > 1).tolist() if is_missing(distinct[k])]] = 0
    if 2 * np.count_nonzero(counts == 1) <= counts.sum() - counts.max():
        return distinct
    return [distinct[k] for k in np.flatnonzero(counts >= _LEAST_ROWS_A_LEVEL)]


def _sorted_levels(distinct: list[Any]) -> NDArray[Any]:
    """Order the levels by value, so that their codes depend neither on the rows' order nor on the dtype's."""
    levels = [value for value in distinct if not is_missing(value)]
    try:
        levels.sort()
    except TypeError:
        levels.sort(key=lambda value: (type(value).__name__, str(value)))
    return np.fromiter(levels, object, len(levels))


def _kinds(values: Iterable[Any]) -> set[str]:
    kinds = {type(value) for value in values if not is_missing(value)}
    return {
        "text" if issubclass(kind, str) else "numbers" if issubclass(kind, (Number, np.bool_)) else kind.__name__
        for kind in kinds
    }


def _write_codes(distinct: list[Any], positions: NDArray[Any], levels: NDArray[Any], out: Float64Array) -> None:
    code_of = dict(zip(levels.tolist(), range(len(levels)), strict=True))
    if len(levels) and time_as_seconds(levels[0]) is not levels[0]:
        code_of = {time_as_seconds(level): code for level, code in code_of.items()}
    keys = [value if value in code_of or is_missing(value) else time_as_seconds(value) for value in distinct]
    codes = np.array([*(code_of.get(key, np.nan) for key in keys), np.nan])
    # Values of another kind, such as text for numbers, are a mistake and not a batch of new levels.
    if len(levels) and np.isnan(codes).all() and (kinds := _kinds(keys)) and kinds.isdisjoint(_kinds(code_of)):
        raise TypeError(f"it holds {' and '.join(sorted(kinds))}, unlike its level {levels[0]!r} in training")
    np.take(codes, positions, out=out, mode="wrap")
