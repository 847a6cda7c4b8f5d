"""Products with a centred matrix, and orthonormal bases of the results, on the shared kernels."""

from functools import cached_property

import numpy as np
from scipy import linalg

from brisklearn._base.types import Float64Array, FloatArray, Matrix
from brisklearn._native import linalg as kernels
from brisklearn._native.core import Call
from brisklearn._native.decomposition import gram_times

# The product with a dense transpose is summed over slabs of this many rows, whose blocks stay in cache.
_SLAB_ROWS = 2048
# Cholesky's QR loses orthogonality as the square of the condition number. Up to the first of these
# one pass is enough, and up to the second a further pass mends it.
_ONE_PASS_CONDITION = 100
_TWO_PASS_CONDITION = 1e6
# With fewer products in its Gram matrix, a matrix is factored sooner by one call to LAPACK than by several calls.
_LEAST_CHOLESKY_PRODUCTS = 100_000


class Centred:
    """``X - mean``, or `X` itself if `mean` is None. Sparse `X` is centred in the products, so it stays sparse."""

    def __init__(self, call: Call, X: Matrix, mean: Float64Array | None) -> None:
        self.call, self.shape = call, X.shape
        self.dtype = X.dtype if isinstance(X, np.ndarray) else np.dtype(np.float64)
        self.rows: Matrix = X
        self._offset = mean
        if isinstance(X, np.ndarray) and mean is not None:
            with np.errstate(over="ignore"):
                self.rows, self._offset = np.subtract(X, mean, out=np.empty_like(X)), None
        self.total = sum_of_squares(self.rows, self._offset)

    def times(self, B: Float64Array) -> Float64Array:
        return self._product(self.rows, B, self._offset)

    def transposed_times(self, B: Float64Array) -> Float64Array:
        if isinstance(self.rows, np.ndarray):
            result = np.zeros((self.shape[1], B.shape[1]))
            for first in range(0, len(B), _SLAB_ROWS):
                result += self._product(self.rows[first : first + _SLAB_ROWS].T, B[first : first + _SLAB_ROWS])
            return result
        result = self._product(self._sparse_transpose, B)
        if self._offset is not None:
            result -= np.outer(self._offset, B.sum(axis=0))
        return result

    @property
    def has_short_gram(self) -> bool:
        return isinstance(self.rows, np.ndarray) or (self.shape[0] >= self.shape[1] and self.rows.has_sorted_indices)

    def short_gram(self) -> Float64Array:
        """Return the products of the columns with each other, or of the rows if those are fewer."""
        if self.shape[0] >= self.shape[1]:
            return kernels.gram(self.call, self.rows, centre=self._offset)
        return kernels.gram(self.call, np.asarray(self.rows).T)

    def short_gram_times(self, vector: Float64Array) -> Float64Array:
        """Return ``short_gram() @ vector``, without forming the matrix."""
        rows, is_transposed = self._row_major
        is_wide = self.shape[0] < self.shape[1]
        return gram_times(self.call, rows, self._offset, vector, of_rows=is_wide != is_transposed)

    @cached_property
    def _row_major(self) -> tuple[Matrix, bool]:
        """The rows or their transpose, whichever lies row by row, and whether it is the transpose."""
        if not isinstance(self.rows, np.ndarray):
            return self.rows, False
        return (self.rows.T, True) if np.isfortran(self.rows) else (np.ascontiguousarray(self.rows), False)

    @cached_property
    def _sparse_transpose(self) -> Matrix:
        return self.rows.T.tocsr()  # type: ignore[union-attr]

    def _product(self, X: Matrix, B: Float64Array, centre: Float64Array | None = None) -> Float64Array:
        return np.asarray(kernels.affine_map(self.call, X, B, centre=centre, dtype=self.dtype), np.float64)


def sum_of_squares(X: Matrix, centre: Float64Array | None) -> float:
    """Return that of ``X - centre``, or of `X` if `centre` is None."""
    with np.errstate(over="ignore"):
        if isinstance(X, np.ndarray):
            slabs = (X[first : first + _SLAB_ROWS] for first in range(0, len(X), _SLAB_ROWS))
            total = sum(_squares(slab if centre is None else slab - centre) for slab in slabs)
        elif centre is None:
            total = _squares(X.data[None, : X.nnz])
        else:
            columns = X.indices[: X.nnz]
            zeros = X.shape[0] - np.bincount(columns, minlength=X.shape[1])
            total = _squares(X.data[None, : X.nnz] - centre[columns]) + float((zeros * centre**2).sum())
    require_finite_squares(np.array(total), X)
    return total


def _squares(values: FloatArray) -> float:
    return float(np.einsum("ij,ij->", values, values, dtype=np.float64))


def require_finite_squares(squares: Float64Array, X: Matrix) -> None:
    """Reject `X` if sums of squares that were made from it have overflowed."""
    if not np.isfinite(squares).all():
        raise ValueError(f"Input X holds values so large that their variance is infinite in {X.dtype}. Scale it down.")


def require_normal_variance(total: float, X: Matrix) -> None:
    """Reject `X` if its rows differ, but by so little that `total`, the sum of their squares, has underflowed."""
    if total < X.shape[0] * float(np.finfo(X.dtype).tiny) and np.sum(X[1:] != X[:-1]):
        raise ValueError(f"Input X holds values so small that their variance underflows in {X.dtype}. Scale it up.")


def factor_qr(call: Call, Y: Float64Array) -> tuple[Float64Array, Float64Array]:
    """Return Q and R of a tall `Y`: from its Gram matrix where that is accurate, and else by Householder's method."""
    if Y.size * Y.shape[1] < _LEAST_CHOLESKY_PRODUCTS:
        return _householder(Y)
    upper, condition = _cholesky(kernels.gram(call, Y))
    if not condition < _TWO_PASS_CONDITION:
        return _householder(Y)
    inverse = linalg.lapack.dtrtri(upper)[0]
    Q = np.asarray(kernels.affine_map(call, Y, inverse), np.float64)
    if condition < _ONE_PASS_CONDITION:
        return Q, upper
    Q, correction = factor_qr(call, Q)
    return Q, correction @ upper


def _householder(Y: Float64Array) -> tuple[Float64Array, Float64Array]:
    reflected, triangle = np.linalg.qr(Y)
    return np.asarray(reflected, np.float64), np.asarray(triangle, np.float64)


def _cholesky(gram: Float64Array) -> tuple[Float64Array, float]:
    """Return the upper factor, and its condition number once its columns are of one length."""
    least_square = np.finfo(np.float64).tiny / np.finfo(np.float64).eps
    if not (np.isfinite(gram).all() and gram.diagonal().min() > least_square):
        return gram, np.inf
    upper, failed = linalg.lapack.dpotrf(gram)
    return upper, np.inf if failed else float(np.linalg.cond(upper / np.sqrt(gram.diagonal())))
