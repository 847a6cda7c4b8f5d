from brisklearn._base.types import Float64Array, FloatArray, IndexArray, Int32Array, Matrix
from brisklearn._native.core import Call

METRICS: tuple[str, ...]

def nearest(
    call: Call,
    X: Matrix,
    k: int,
    metric: str,
    queries: Matrix | None = None,
    *,
    power: float = 2,
    tree: Float64Array | None = None,
    row_map: tuple[Float64Array, Float64Array] | None = None,
) -> tuple[Int32Array, Float64Array]:
    """Return the `k` rows of X nearest each query, or each row of X but for itself, and their distances.

    A row of "precomputed" distances that has too few is filled up with -1 and infinity. With a `row_map`,
    the rows of X stand for their `images`.
    """

def within(
    call: Call,
    X: Matrix,
    radii: Float64Array,
    metric: str,
    queries: Matrix | None = None,
    *,
    power: float = 2,
    tree: Float64Array | None = None,
    row_map: tuple[Float64Array, Float64Array] | None = None,
) -> tuple[Int32Array, Float64Array, IndexArray]:
    """Return all queries' rows within a radius and their distances, end to end, and where each query's start.

    There is one radius for each query, or one for all.
    """

def images(call: Call, X: FloatArray, row_map: tuple[Float64Array, Float64Array]) -> Float64Array:
    """Return ``(X - centre) * factors`` for that pair, or if both are empty, each row less its own mean."""

def plant_tree(call: Call, X: Matrix, k: int, metric: str, *, power: float = 2) -> Float64Array | None:
    """Return a k-d tree of X if that would speed a search for `k` neighbours."""

def nearest_approximately(
    call: Call, X: Matrix, k: int, metric: str, guide: FloatArray
) -> tuple[Int32Array, Float64Array]:
    """Return what `nearest` does, but compare only rows that are near in `guide`."""
