from numpy.typing import DTypeLike

from brisklearn._base.types import Float64Array, FloatArray, Matrix
from brisklearn._native.core import Call

def column_means(call: Call, X: Matrix, weights: Float64Array | None = None) -> Float64Array:
    """Return the weighted mean of each column, and reject NaN and infinity."""

def gram(
    call: Call, X: Matrix, weights: Float64Array | None = None, centre: Float64Array | None = None
) -> Float64Array:
    """Return ``(X - centre).T @ diag(weights) @ (X - centre)``."""

def bordered_gram(
    call: Call, X: Matrix, Y: Float64Array, weights: Float64Array | None = None, centre: Float64Array | None = None
) -> Float64Array:
    """Return the weighted Gram matrix of the columns ``[X - centre, Y, 1]``, computed in float64."""

def affine_map(
    call: Call,
    X: Matrix,
    B: FloatArray,
    offset: Float64Array | None = None,
    centre: Float64Array | None = None,
    dtype: DTypeLike = ...,
) -> FloatArray:
    """Return ``(X - centre) @ B + offset``, and reject NaN and infinity in X, which may also be CSC."""

def softmax(call: Call, scores: FloatArray, *, against_rest: bool = False, logarithms: bool = False) -> FloatArray:
    """Return probabilities from a column of scores for each class, or from one of log odds for the second of two.

    With `against_rest`, each score is the log odds of its class against the rest.
    """
