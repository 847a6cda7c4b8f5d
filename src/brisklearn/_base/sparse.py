"""From any of SciPy's sparse formats to CSR whose indices are safe to follow."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from brisklearn._base.types import SparseMatrix
from brisklearn._native import core

# With more columns an entry than this, sorting the entries is quicker than marking off the columns.
_MOST_COLUMNS_AN_ENTRY = 256

# What SciPy pickles of a matrix, which its later releases must therefore go on reading.
_EMPTY_STATE = vars(sparse.csr_array((0, 0)))


def wrap_csr(
    kind: type[Any],
    values: NDArray[Any],
    columns: NDArray[Any],
    starts: NDArray[Any],
    shape: tuple[int, ...],
) -> SparseMatrix:
    """Make a matrix of arrays as they are. SciPy's constructor would take longer than most calls on one row."""
    matrix: SparseMatrix = object.__new__(kind)
    vars(matrix).update(_EMPTY_STATE, data=values, indices=columns, indptr=starts, _shape=shape)
    return matrix


def csr_from_dense(X: NDArray[Any]) -> SparseMatrix:
    """Return the entries that are not zero, several times sooner than SciPy does."""
    index_type = np.int32 if X.size < 2**31 else np.int64
    rows, columns = np.divmod(np.flatnonzero(X != 0), X.shape[1])
    starts = rows.searchsorted(np.arange(len(X) + 1))
    return wrap_csr(sparse.csr_array, X[rows, columns], columns.astype(index_type), starts.astype(index_type), X.shape)


def as_checked_csr(X: Any, name: str = "X", *, any_order: bool = False) -> SparseMatrix:
    """Return float32 or float64 CSR with sorted, distinct indices: `X` itself if it already is that.

    With `any_order` the indices need only be distinct, as those of scikit-learn's vectorizers are.
    """
    result, is_sorted = _checked(_as_csr(X, name), name)
    if is_sorted:
        return result
    if any_order and result.shape[1] <= _MOST_COLUMNS_AN_ENTRY * result.nnz and core.has_distinct_columns(result):
        return result
    result = result.copy()
    result.sum_duplicates()
    return result


def as_checked_factor(X: Any, name: str = "X") -> Any:
    """Return float32 or float64 CSR, or CSC if `X` is that. Entries may be in any order and may repeat."""
    if X.format == "csc":
        transposed = X.T
        checked, _ = _checked(transposed, name)
        return X if checked is transposed else checked.T
    return _checked(_as_csr(X, name), name)[0]


def _as_csr(X: Any, name: str) -> Any:
    if X.ndim != 2:
        raise ValueError(f"Expected a 2D sparse matrix as {name}, got shape {X.shape}.")
    # SciPy's conversions trust the indices, so those are checked in the format that they came in.
    if X.format == "csc":
        X = as_checked_factor(X, name)
    elif X.format == "coo":
        X = type(X)((X.data, X.coords), shape=X.shape)
    elif X.format == "bsr":
        X = X.copy()
        X.check_format()
    return X.tocsr()


def _checked(X: Any, name: str) -> tuple[SparseMatrix, bool]:
    """Return CSR whose arrays a kernel can read, and whether each row's columns rise strictly."""
    if X.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} has type {X.dtype}.")
    value_type = np.float32 if X.dtype == np.float32 else np.float64
    index_type = np.int32 if X.indices.dtype == X.indptr.dtype == np.int32 else np.int64
    data = _usable(X.data, value_type)
    indices, indptr = _usable(X.indices, index_type), _usable(X.indptr, index_type)
    if not (data is X.data and indices is X.indices and indptr is X.indptr):
        kind = sparse.csr_array if isinstance(X, sparse.sparray) else sparse.csr_matrix
        X = wrap_csr(kind, data, indices, indptr, X.shape)
    return X, core.check_structure(X, name)


def _usable(array: Any, dtype: type) -> Any:
    flags = array.flags
    return array if array.dtype == dtype and flags.c_contiguous and flags.aligned else np.array(array, dtype, order="C")
