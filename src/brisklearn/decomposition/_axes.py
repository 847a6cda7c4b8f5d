"""Ways to find the principal axes of a matrix."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import LinearOperator, eigsh

from brisklearn._base.types import Float64Array, FloatArray, Matrix
from brisklearn._native import linalg as kernels
from brisklearn._native.core import Call
from brisklearn.decomposition._products import Centred, factor_qr, require_finite_squares

_Product = Callable[[Float64Array], Float64Array]

# Up to this many columns, the Gram matrix's eigenvectors take a fraction of a second.
MOST_GRAM_COLUMNS = 1000
# A variance from the Gram matrix is trusted while it is this many roundings of the greatest.
_TRUSTED_ROUNDINGS = 1000
# The rows for each column from which scikit-learn, too, uses the Gram matrix.
_TALL = 10
# Up to this width, LAPACK finds eigenvectors in a few hundredths of a second.
_MOST_FACTORED_WIDTH = 500
# Iterating is quicker than factoring while there are this many columns for each axis wanted.
_COLUMNS_AN_ITERATED_AXIS = 12
# With fewer, ARPACK restarts so often on a flat spectrum that it needs far more products.
_LEAST_LANCZOS_VECTORS = 32
# The relative residual of an eigenvector of a Gram matrix. Its eigenvalue's error is the square of that.
_GRAM_TOLERANCE = 1e-11


class Spectrum(NamedTuple):
    """The leading axes as rows, the sum of squares along each, and the sum of squares in all."""

    axes: Float64Array
    squares: Float64Array
    total: float

    @property
    def shares(self) -> Float64Array:
        return self.squares / (self.total or 1.0)

    def components(self, dtype: np.dtype[Any]) -> FloatArray:
        """Return the axes, each with its entry of greatest magnitude positive."""
        signs = np.where(self.axes.max(axis=1) < -self.axes.min(axis=1), -1.0, 1.0)
        return np.asarray(self.axes * signs[:, None], dtype)

    def first(self, count: int) -> "Spectrum":
        return Spectrum(self.axes[:count], self.squares[:count], self.total)

    def exceeding(self, share: float) -> "Spectrum":
        """Keep the fewest axes that hold more than a share of the total."""
        return self.first(int(np.searchsorted(self.shares.cumsum(), share, side="right")) + 1)


def centred_gram(call: Call, X: Matrix, mean: Float64Array) -> Float64Array:
    """Return the products of the centred columns."""
    gram = kernels.gram(call, X, centre=mean)
    require_finite_squares(gram, X)
    return gram


def needs_svd(X: Matrix, gram: Float64Array, kept: Spectrum, whiten: bool) -> bool:
    """Say whether the least variance kept is lost in the Gram matrix's rounding, and worth an SVD.

    In tall data such a variance is nearly always a true zero, and an SVD costs ten times as much.
    There it is taken only if some column's units are so small that the whole column is lost, or if
    whitening is to divide by that variance.
    """
    rows = X.shape[0]
    if _underflows(kept, X.dtype, rows):
        return True
    if not _is_lost(kept, X.dtype, rows):
        return False
    columns = gram.diagonal()[gram.diagonal() > 0] / _TRUSTED_ROUNDINGS
    return whiten or rows < _TALL * X.shape[1] or bool(columns.min() < kept.squares[0] * np.finfo(np.float64).eps)


def _underflows(kept: Spectrum, dtype: np.dtype[Any], terms: int) -> bool:
    return bool(kept.squares[0] / _TRUSTED_ROUNDINGS < terms * float(np.finfo(dtype).tiny))


def _is_lost(kept: Spectrum, dtype: np.dtype[Any], terms: int) -> bool:
    rounding = kept.squares[0] * float(np.finfo(dtype).eps)
    return bool(kept.squares[-1] / _TRUSTED_ROUNDINGS <= rounding) or _underflows(kept, dtype, terms)


def by_eigenvectors(gram: Float64Array, count: int) -> Spectrum:
    """Take the eigenvectors of the centred Gram matrix."""
    total, width = float(gram.trace()), len(gram)
    if width > _MOST_FACTORED_WIDTH and _COLUMNS_AN_ITERATED_AXIS * count < width and total > 0:
        # The symmetric product reads half the matrix. Dividing by the trace keeps ARPACK's test relative.
        operator = LinearOperator(gram.shape, lambda v: linalg.blas.dsymv(1, gram.T, v) / total, dtype=np.float64)
        shares, vectors = _leading_eigenpairs(operator, count, _GRAM_TOLERANCE, 0)
        squares = shares * total
    elif 5 * count < width:  # LAPACK finds so few sooner than it finds all
        squares, vectors = linalg.eigh(gram, subset_by_index=(width - count, width - 1), check_finite=False)
    else:
        squares, vectors = linalg.eigh(gram, driver="evd", check_finite=False)
    return Spectrum(vectors.T[::-1][:count], np.maximum(squares[::-1][:count], 0), total)


def by_svd(X: FloatArray, mean: Float64Array, count: int) -> Spectrum:
    """Take the singular vectors of a centred copy, which resolves variances far below the greatest."""
    centred = X - mean
    if len(X) > 2 * X.shape[1]:
        centred = np.asarray(np.linalg.qr(centred, mode="r"))  # the same axes, with no tall left factor to form
    _, singular, axes = np.linalg.svd(centred, full_matrices=False)
    with np.errstate(over="ignore"):
        squares = singular**2
    require_finite_squares(squares, X)
    return Spectrum(axes[:count], squares[:count], float(squares.sum()))


def by_gram_root(gram: Float64Array, count: int) -> Spectrum:
    """Take the singular vectors of a root of the Gram matrix, found as if all columns had the same units."""
    norms = np.sqrt(np.maximum(gram.diagonal(), 0))
    units = np.where(norms > 0, norms, 1)
    squares, vectors = linalg.eigh(gram / units / units[:, None], driver="evd", check_finite=False)
    _, singular, axes = np.linalg.svd(np.sqrt(np.maximum(squares, 0))[:, None] * vectors.T * norms)
    return Spectrum(axes[:count], singular[:count] ** 2, float(gram.trace()))


def by_short_gram(centred: Centred, count: int) -> Spectrum | None:
    """Go by the Gram matrix of the shorter side. Return None if rounding loses the least variance wanted."""
    products = centred.short_gram()
    if not np.isfinite(products).all():
        return None
    left = by_eigenvectors(products, count)
    return None if _is_lost(left, centred.rows.dtype, max(centred.shape)) else _refine(centred, left.axes.T, count, 0)


def by_lanczos(centred: Centred, count: int, tol: float, seed: int) -> Spectrum:
    """Iterate with ARPACK until the axes have converged."""
    if centred.total == 0:
        return Spectrum(np.eye(count, centred.shape[1]), np.zeros(count), 0.0)
    side = min(centred.shape)
    if side <= MOST_GRAM_COLUMNS and centred.has_short_gram and (found := by_short_gram(centred, count)):
        return found
    # ARPACK's test of convergence is absolute for small eigenvalues, so their sum is made 1.
    norm = np.sqrt(centred.total)
    operator = LinearOperator((side, side), lambda v: centred.short_gram_times(v / norm) / norm, dtype=np.float64)
    return _refine(centred, _leading_eigenpairs(operator, count, tol, seed)[1], count, 0)


def by_sketch(centred: Centred, count: int, extra: int, rounds: int, seed: int) -> Spectrum:
    """Refine a random subspace by power iteration (Halko, Martinsson and Tropp, 2011)."""
    side = min(centred.shape)
    if count + extra >= side:  # the subspace is the whole space
        return _refine(centred, np.eye(side), count, 0)
    # The start that scikit-learn draws from the same seed, so that the approximation is the same too.
    start = np.random.RandomState(seed % 2**32).normal(size=(side, count + extra))
    return _refine(centred, start, count, rounds)


def _sides(centred: Centred) -> tuple[_Product, _Product]:
    """Return the products that lead to vectors as long as the matrix's longer side, and back."""
    if centred.shape[0] >= centred.shape[1]:
        return centred.times, centred.transposed_times
    return centred.transposed_times, centred.times


def _refine(centred: Centred, basis: Float64Array, count: int, rounds: int) -> Spectrum:
    """Improve a basis of the shorter side by power iteration, and take the best axes that it leads to."""
    call, (to_long, to_short) = centred.call, _sides(centred)
    for _ in range(rounds):
        image = to_long(basis)
        # A whole round squares the spread of the singular values, which only float64 has the digits for.
        basis = factor_qr(call, to_short(image if centred.dtype == np.float64 else factor_qr(call, image)[0]))[0]
    long = factor_qr(call, to_long(basis))[0]
    short, core = factor_qr(call, to_short(long))
    on_short, singular, on_long = np.linalg.svd(core)
    span, turn = (short, on_short) if centred.shape[0] >= centred.shape[1] else (long, on_long.T)
    axes = np.asarray(kernels.affine_map(call, span, turn[:, :count]), np.float64)
    return Spectrum(axes.T, singular[:count] ** 2, centred.total)


def _leading_eigenpairs(operator: Any, count: int, tol: float, seed: int) -> tuple[Float64Array, Float64Array]:
    """Return the greatest eigenvalues, rising, and their vectors as columns."""
    side = operator.shape[0]
    start = np.random.default_rng(seed).uniform(-1, 1, side)
    kept = min(max(2 * count + 1, _LEAST_LANCZOS_VECTORS), side)
    values, vectors = eigsh(operator, count, which="LA", v0=start, ncv=kept, tol=tol)
    return values, vectors


def likeliest_count(spectrum: Spectrum, rows: int) -> int:
    """Choose how many of all the axes to keep, by Minka's (2000) Laplace approximation of the evidence."""
    width = len(spectrum.squares)
    variances = np.maximum(spectrum.shares, np.finfo(np.float64).eps)
    best, best_evidence, prior, pairs = 1, -np.inf, 0.0, 0.0
    rank = int(np.count_nonzero(variances > np.finfo(np.float64).eps))
    for count in range(1, min(width, rank + 1)):
        kept, last, dropped = variances[:count], variances[count - 1], width - count
        noise, parameters = variances[count:].mean(), width * count - count * (count + 1) / 2
        prior += math.lgamma((dropped + 1) / 2) - (dropped + 1) / 2 * math.log(math.pi) - math.log(2)
        with np.errstate(divide="ignore", invalid="ignore"):
            pairs += np.log(last - variances[count:]).sum() + np.log(1 / last - 1 / kept[:-1]).sum()
            log_hessian = pairs + dropped * np.log(1 / noise - 1 / kept).sum() + parameters * math.log(rows)
        fit = -rows / 2 * (np.log(kept).sum() + dropped * math.log(noise))
        volume = (parameters + count) / 2 * math.log(2 * math.pi) - count / 2 * math.log(rows)
        if (evidence := prior + fit + volume - log_hessian / 2) > best_evidence:
            best, best_evidence = count, evidence
    return best
