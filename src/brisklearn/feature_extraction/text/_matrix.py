"""From counted rows to the sparse matrix that users get."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from brisklearn._base.parameters import Rule
from brisklearn._base.sparse import wrap_csr
from brisklearn._base.types import Float64Array, SparseMatrix
from brisklearn._base.validation import csr_type
from brisklearn._native import core
from brisklearn._native import text as kernels

# The most entries that 32-bit indices can address.
INT32_LIMIT = np.iinfo(np.int32).max

_NATIVE_TYPES = {np.dtype(np.float64), np.dtype(np.int64), np.dtype(np.float32)}
_SPARSE_TYPES = frozenset(np.typecodes["AllInteger"] + "?fdg")


def _is_numeric_type(dtype: Any) -> bool:
    try:
        return np.dtype(dtype).char in _SPARSE_TYPES
    except TypeError:
        return False


DTYPE = Rule(_is_numeric_type, "a type of number that a sparse matrix can hold")


class Weighting(NamedTuple):
    """The steps from a count to a weight, in order. weighting.hpp defines them."""

    binary: bool = False
    sublinear: bool = False
    per_length: bool = False
    idf: Float64Array | None = None
    norm: str | None = None


def assemble(call: core.Call, rows: kernels.Rows, width: int, weighting: Weighting, dtype: DTypeLike) -> SparseMatrix:
    """Build the matrix, with sorted indices."""
    wanted = np.dtype(dtype)
    values, columns, starts = rows.assemble(call, width, weighting, wanted if wanted in _NATIVE_TYPES else np.float64)
    if wanted not in _NATIVE_TYPES:
        _require_room(values, wanted)
        values = values.astype(wanted)
    if max(len(values), len(starts)) > INT32_LIMIT:
        return canonical_csr(values, columns.astype(np.int64), starts, width)
    return canonical_csr(values, columns, starts.astype(np.int32), width)


def _require_room(counts: NDArray[Any], dtype: np.dtype[Any]) -> None:
    if dtype.kind in "iu" and counts.size:
        for count in int(counts.min()), int(counts.max()):
            if not np.iinfo(dtype).min <= count <= np.iinfo(dtype).max:
                raise ValueError(f"A count of {count} does not fit in dtype={dtype}.")


def canonical_csr(values: NDArray[Any], columns: NDArray[Any], starts: NDArray[Any], width: int) -> SparseMatrix:
    """Wrap arrays whose columns rise strictly in each row."""
    matrix = wrap_csr(csr_type(), values, columns, starts, (len(starts) - 1, int(width)))
    matrix.has_canonical_format = True
    return matrix


def require_documents(count: int) -> None:
    """Reject a corpus with no documents."""
    if count == 0:
        raise ValueError("There are no documents: the input is empty, or is an iterator that was already read.")
