"""From what users pass to what kernels take.

Features are not searched for NaN or infinity here: a kernel does that in its own first pass.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from brisklearn._base.containers import as_floats, column_names, is_lazy_frame, is_missing, plain_numbers
from brisklearn._base.sparse import as_checked_csr, as_checked_factor
from brisklearn._base.types import Float64Array, Int32Array, Matrix, MatrixLike, SparseMatrix

FLOATS = (np.dtype(np.float64), np.dtype(np.float32))

# Kernels keep row and column numbers in 32 bits, which halves the memory that they move.
_MOST_ROWS_OR_COLUMNS = 2**31 - 1


def as_matrix(
    X: MatrixLike,
    name: str = "X",
    estimator: BaseEstimator | None = None,
    *,
    any_order: bool = False,
    any_width: bool = False,
    for_product: bool = False,
) -> Matrix:
    """Return a non-empty float32 or float64 array or CSR matrix, copying only what is not one yet.

    The keywords say what a caller can take of a sparse matrix: rows whose columns are in `any_order`;
    `any_width`, since it drops the empty columns; or, `for_product`, CSC as well, and repeated entries.
    """
    if type(X) is np.ndarray or not sparse.issparse(X):
        numbers = plain_numbers(X)
        X = as_floats(numbers) if numbers is not None and numbers.ndim == 2 else _converted(X, name, estimator)
    is_sparse = type(X) is not np.ndarray and sparse.issparse(X)
    if is_sparse:
        X = as_checked_factor(X, name) if for_product else as_checked_csr(X, name, any_order=any_order)
        if 0 in X.shape:
            raise ValueError(f"Input {name} is empty: it has {X.shape[0]} sample(s) and {X.shape[1]} feature(s).")
    rows, columns = X.shape
    if max(rows, 0 if any_width and is_sparse else columns) > _MOST_ROWS_OR_COLUMNS:
        raise ValueError(
            f"Input {name} has shape {X.shape}, but the limit is {_MOST_ROWS_OR_COLUMNS:,} along each axis."
        )
    matrix: Matrix = X
    return matrix


def _gaps_as_nan(values: Any) -> Any:
    """Expose masked values and missing times, which conversion to floats would turn into numbers."""
    if np.ma.is_masked(values):
        return values.astype(np.float64 if values.dtype.kind in "biuf" else object).filled(np.nan)
    first = values.head(1) if hasattr(values, "head") else values
    if hasattr(first, "shape") and np.asarray(first).dtype.kind in "mM" and np.isnat(times := np.asarray(values)).any():
        return np.where(np.isnat(times), np.nan, times.astype(np.float64))
    return values


def _converted(X: MatrixLike, name: str, estimator: BaseEstimator | None) -> Any:
    """Return an aligned float array, or a sparse matrix for a frame of sparse columns."""
    if is_lazy_frame(X):
        raise TypeError(f"Input {name} is a LazyFrame, which holds no values yet. Pass the result of its collect().")
    options = {"dtype": FLOATS, "ensure_all_finite": False, "estimator": estimator, "input_name": name}
    try:
        array = check_array(_gaps_as_nan(X), accept_sparse=True, **options)
    except (TypeError, ValueError) as error:
        if culprits := [column for column in getattr(X, "columns", ()) if not _is_numeric(X[column])]:
            raise ValueError(
                f"Input {name} must be numeric, but columns {culprits} are not. Encode them, as scikit-learn's "
                "OneHotEncoder does, or use a tree or an ensemble, which takes them as they are."
            ) from error
        raise
    return array if sparse.issparse(array) else as_floats(array)


def _is_numeric(column: Any) -> bool:
    values = np.asarray(column)
    try:
        values.real.astype(np.float64)
    except (TypeError, ValueError):
        return False
    return values.dtype.kind not in "mM"


def csr_type() -> "type[SparseMatrix]":
    """Return the kind of sparse matrix that scikit-learn is set to give."""
    return sparse.csr_array if get_config()["sparse_interface"] == "sparray" else sparse.csr_matrix


def training_features(estimator: BaseEstimator, X: MatrixLike, **leeway: bool) -> Matrix:
    """Convert `X` with `as_matrix`, and record its width and column names on the estimator."""
    matrix = as_matrix(X, "X", estimator, **leeway)
    record_columns(estimator, X, matrix.shape[1])
    return matrix


def query_features(estimator: BaseEstimator, X: MatrixLike, **leeway: bool) -> Matrix:
    """Convert `X` for a fitted estimator, which must have been trained on the same columns."""
    require_fitted(estimator)
    state = vars(estimator)
    if not _is_unnamed(X) and hasattr(X, "columns"):
        require_same_columns(estimator, X)
        return as_matrix(X, "X", estimator, **leeway)
    matrix = as_matrix(X, "X", estimator, **leeway)
    if "feature_names_in_" in state or matrix.shape[1] != state["n_features_in_"]:
        require_same_columns(estimator, matrix)
    return matrix


def require_fitted(estimator: BaseEstimator) -> None:
    """Raise unless `record_columns` has run. scikit-learn's check alone takes as long as a call on one row."""
    if "n_features_in_" not in vars(estimator):
        check_is_fitted(estimator, "n_features_in_")


def record_columns(estimator: BaseEstimator, X: MatrixLike, width: int) -> None:
    """Set `n_features_in_`, and `feature_names_in_` if `X` has names."""
    if _is_unnamed(X):
        vars(estimator).pop("feature_names_in_", None)
    elif names := column_names(X):
        estimator.feature_names_in_ = np.array(names, object)
    else:
        validate_data(estimator, X, skip_check_array=True)
    estimator.n_features_in_ = width


def require_same_columns(estimator: BaseEstimator, X: MatrixLike) -> None:
    """Raise or warn, as scikit-learn does, unless `X` has the columns that `record_columns` saw."""
    trained_on = vars(estimator).get("feature_names_in_")
    if trained_on is None or column_names(X) != trained_on.tolist():
        validate_data(estimator, X, reset=False, skip_check_array=True)


def _is_unnamed(X: MatrixLike) -> bool:
    return isinstance(X, (np.ndarray, list)) or sparse.issparse(X)


def _require_target(y: ArrayLike | None) -> None:
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")


def _require_finite(name: str, values: NDArray[Any]) -> None:
    if not (finite := np.isfinite(values)).all():
        first = np.unravel_index(finite.argmin(), finite.shape)
        raise ValueError(f"Input {name} contains {'NaN' if np.isnan(values[first]) else 'infinity'} at row {first[0]}.")


def _require_rows(name: str, found: int, rows: int) -> None:
    if found != rows:
        raise ValueError(f"Found inconsistent numbers of samples: X has {rows} and {name} has {found}.")


def encode_labels(y: ArrayLike | None, rows: int) -> tuple[NDArray[Any], Int32Array]:
    """Return the sorted classes, and each row's position among them."""
    _require_target(y)
    labels = plain_numbers(y)
    if labels is None or labels.ndim != 1:
        y = _gaps_as_nan(y)
        labels = y if type(y) is np.ndarray and y.ndim == 1 else column_or_1d(y, warn=True)
    if isinstance(y, (list, tuple)):
        if labels.dtype.kind == "U":
            _encode_objects(np.array(y, object).ravel())  # refuses the NaN that NumPy has just spelt out
        elif labels.dtype == np.float64 and (labels >= 2.0**63).any():
            labels = np.array(y, object).ravel()  # NumPy has rounded ints that no one type of its own holds
    _require_rows("y", len(labels), rows)
    if labels.dtype.kind in "OT":
        return _encode_objects(labels)
    if labels.dtype.kind in "fc":
        _require_whole(labels)
    if labels.dtype.kind in "iuf" and labels.min() >= 0 and labels.max() <= rows:
        # Counting is several times faster than the sort in np.unique.
        numbers = labels.astype(np.intp, copy=False)
        present = np.bincount(numbers) > 0
        return np.flatnonzero(present).astype(labels.dtype), (present.cumsum(dtype=np.int32) - 1)[numbers]
    classes, codes = np.unique(labels, return_inverse=True)
    return classes, codes.astype(np.int32)


def _require_whole(labels: NDArray[Any]) -> None:
    _require_finite("y", labels)
    if labels.dtype.kind == "c" or (labels != np.trunc(labels)).any():
        raise ValueError("Unknown label type: continuous. A classifier needs discrete classes in y.")


def _encode_objects(labels: NDArray[Any]) -> tuple[NDArray[Any], Int32Array]:
    values = labels.tolist()
    distinct = set(values)
    numbers = all(isinstance(value, (int, float, np.number, np.bool_)) for value in distinct)
    whole = all(isinstance(value, (int, np.integer, np.bool_)) for value in distinct)
    if numbers and not (whole and np.array(list(distinct)).dtype.kind in "fO"):  # as ints past 64 bits become
        return encode_labels(np.array(values, None if whole else np.float64), len(values))
    if whole or all(isinstance(value, str) for value in distinct):
        positions = {label: position for position, label in enumerate(sorted(distinct))}
        codes = np.fromiter(map(positions.__getitem__, values), np.int32, len(values))
        return np.array(list(positions), object), codes
    kinds = ", ".join(sorted({"NaN" if value is np.nan else type(value).__name__ for value in distinct}))
    gaps = (f"Input y has no value at row {row}. " for row, value in enumerate(values) if is_missing(value))
    raise ValueError(
        f"{next(gaps, '')}Unknown label type: y must hold only strings or only numbers, with no gaps, "
        f"but holds {kinds}."
    )


def regression_targets(y: ArrayLike | None, rows: int, *, several: bool = False) -> Float64Array:
    """Return finite, contiguous float64 targets: a vector, or with `several` a matrix if given one."""
    _require_target(y)
    return finite_numbers(y, "y", rows, several=several)


def finite_numbers(values: ArrayLike | None, name: str, rows: int, *, several: bool = False) -> Float64Array:
    """Return a finite number for each row, contiguous and in float64; with `several`, as many as were given."""
    numbers = plain_numbers(values)
    if numbers is None or numbers.ndim not in (1, 2):
        options = {"dtype": np.float64, "ensure_2d": False, "ensure_all_finite": False, "input_name": name}
        numbers = check_array(_gaps_as_nan(values), **options)
    result: Float64Array = np.require(numbers, np.float64, ("C", "A"))
    _require_finite(name, result)
    if result.ndim > 1 and not several:
        result = column_or_1d(result, warn=True)
    _require_rows(name, len(result), rows)
    return result


def sample_weights(sample_weight: ArrayLike | None, rows: int) -> Float64Array | None:
    """Return one finite, non-negative weight a row, or None if none were given."""
    if sample_weight is None:
        return None
    weights = np.asarray(_gaps_as_nan(sample_weight), np.float64)
    if weights.ndim == 0:
        weights = np.full(rows, weights)
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but X has {rows} rows.")
    _require_finite("sample_weight", weights)
    if weights.min() < 0:
        raise ValueError(f"Negative values in data passed to sample_weight, first at row {np.argmax(weights < 0)}.")
    if not weights.any():
        raise ValueError("sample_weight is zero for every row: at least one weight must be non-zero.")
    return np.require(weights, requirements=("C", "A"))


def class_weights(
    class_weight: dict[Any, float] | str | None, classes: NDArray[Any], codes: Int32Array, weights: Float64Array | None
) -> Float64Array:
    """Return the weight of each class. Under "balanced", a class with no weight of its own gets 0."""
    if class_weight is None:
        return np.ones(len(classes))
    if class_weight == "balanced":
        totals = np.bincount(codes, weights, len(classes)).astype(np.float64)
        share = totals.sum() / np.count_nonzero(totals)
        return np.asarray(np.divide(share, totals, out=np.zeros_like(totals), where=totals > 0))
    factors: Float64Array = compute_class_weight(class_weight, classes=classes, y=classes)
    if not (np.isfinite(factors) & (factors >= 0)).all():
        raise ValueError(f"class_weight must be finite and not negative. Got {class_weight!r} instead.")
    return factors


def row_weights(
    sample_weight: ArrayLike | None,
    class_weight: dict[Any, float] | str | None,
    classes: NDArray[Any],
    codes: Int32Array,
) -> Float64Array | None:
    """Return each row's sample weight times its class weight, or None if there are neither."""
    weights = sample_weights(sample_weight, len(codes))
    if class_weight is None:
        return weights
    product = class_weights(class_weight, classes, codes, weights)[codes]
    if weights is not None:
        product *= weights
    if not product.any():
        raise ValueError("class_weight and sample_weight together give every row a weight of zero.")
    return product
