"""A graph as the kernels take it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from brisklearn._base.types import Float64Array, Int32Array
from brisklearn._native import graph as kernels

# Covers the rounding of sums along paths of thousands of arcs, and is far below any measured difference.
TIE_TOLERANCE = 1e-12

# Positions are 32-bit, and splitting a graph at its cut nodes can double the nodes.
MOST_NODES = 2**30 - 1
MOST_ARCS = 2**31 - 1


# Lengths that were given in one of these types tie within the rounding of float32.
COARSE_TYPES = (np.float32, np.float16)
_COARSE_EPSILON, _FINE_EPSILON = 2.0**-23, 2.0**-52


class Arcs(NamedTuple):
    """Compressed rows with rising heads. An undirected edge is two arcs, and a loop one."""

    starts: Int32Array
    heads: Int32Array
    lengths: Float64Array | None = None
    shortest: float = 1
    longest: float = 1  # NaN if any length is
    # Sums of lengths tie if they are equal or, from `exact_below` up, within a relative `tolerance`.
    exact_below: float = 0
    tolerance: float = 0

    @classmethod
    def from_rows(cls, starts: NDArray[Any], heads: NDArray[Any], lengths: Float64Array | None, coarse: bool) -> "Arcs":
        """Convert the positions, and set ties by the precision that the lengths were given in."""
        if len(starts) - 1 > MOST_NODES or len(heads) > MOST_ARCS:
            raise ValueError(f"G is too large: the limits are {MOST_NODES:,} nodes and {MOST_ARCS:,} arcs.")
        starts, heads = np.asarray(starts, np.int32), np.asarray(heads, np.int32)
        if lengths is None:
            return cls(starts, heads)
        shortest, longest, all_whole = kernels.range_of(lengths)
        epsilon = _COARSE_EPSILON if coarse else _FINE_EPSILON
        gapless = 2 / epsilon  # a larger float is whole only because it has no room for a fraction
        exact_below = 0 if not all_whole else 2.0**53 if longest <= gapless else gapless
        return cls(starts, heads, lengths, shortest, longest, exact_below, max(epsilon, TIE_TOLERANCE))

    @property
    def nodes(self) -> int:
        """The number of nodes."""
        return len(self.starts) - 1

    def tails(self) -> Int32Array:
        """Return the node that each arc leaves."""
        return np.repeat(np.arange(self.nodes, dtype=np.int32), np.diff(self.starts))

    def ends(self, arc: int) -> tuple[int, int]:
        """Return the tail and the head of one arc."""
        return int(np.searchsorted(self.starts, arc, side="right")) - 1, int(self.heads[arc])
