from brisklearn._base.types import Float64Array, Matrix
from brisklearn._native.core import Call

def gram_times(
    call: Call, X: Matrix, centre: Float64Array | None, vector: Float64Array, *, of_rows: bool
) -> Float64Array:
    """Return ``A @ A.T @ vector`` if `of_rows`, else ``A.T @ A @ vector``, for ``A = X - centre``. X is row-major."""
