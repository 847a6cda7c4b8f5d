from brisklearn._base.types import Float64Array, FloatArray, Int32Array
from brisklearn._native.core import Call

def linkage(call: Call, X: FloatArray, method: str, metric: str) -> Float64Array:
    """Return SciPy's linkage matrix for the rows of X, or for "precomputed" or "condensed" distances."""

def linkage_along(
    call: Call, X: FloatArray, edges: Int32Array, lengths: Float64Array | None, method: str
) -> Float64Array:
    """Return the merges, in the order made, of clusters that distinct `edges` link. "ward" needs no `lengths`."""
