"""What the algorithms need to know of a user's graph, whichever form it has."""

import random
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from brisklearn._base.parameters import BOOLEAN, NONE
from brisklearn._base.types import Float64Array
from brisklearn.graph._arcs import Arcs

# A NetworkX graph, or an adjacency matrix that is sparse, dense or nested lists.
GraphLike: TypeAlias = Any
Weight: TypeAlias = Hashable | Callable[..., float | None]
# A dict for a NetworkX graph, and an array for a matrix.
Scores: TypeAlias = Any

DIRECTED = NONE | BOOLEAN


class LengthError(ValueError):
    """An edge's weight cannot serve as its length."""


class InputGraph(ABC):
    """A graph whose nodes are numbered, and the way back from numbers to the user's terms."""

    directed: bool
    labels: Sequence[Hashable]
    arcs: Arcs
    size: int  # the number of nodes, with any that were left out
    missing_node_error: type[Exception] = ValueError

    @abstractmethod
    def __init__(self, G: GraphLike, weight: Weight, directed: bool | None, target: Hashable = None) -> None:
        """Read a graph. Given a `target`, only the distances to it need be kept."""

    @abstractmethod
    def number(self, node: Hashable) -> int | None:
        """Return the number of a node, or None if the graph has no such node."""

    @abstractmethod
    def by_node(self, values: NDArray[Any]) -> Scores:
        """Present a value for each node."""

    @abstractmethod
    def by_edge(self, values: Float64Array) -> Scores:
        """Present a value for each arc. An undirected edge gets the sum of its two."""

    @abstractmethod
    def generator(self, seed: Any) -> random.Random:
        """Turn a seed into a source of samples."""

    @abstractmethod
    def require_undirected(self) -> None:
        """Reject a directed graph."""

    def require_number(self, node: Hashable) -> int:
        """Return the number of a node that must be in the graph."""
        number = self.number(node)
        if number is None:
            raise self.missing_node_error(f"The node {node!r} is not in the graph.")
        return number

    def require_lengths(self, *, zero_allowed: bool) -> None:
        """Reject weights under which shortest paths are not defined."""
        lengths = self.arcs.lengths
        if lengths is None:
            return
        longest = sys.float_info.max / max(self.arcs.nodes, 1) ** 2  # so that no sum of distances overflows
        if self.arcs.shortest > 0 and self.arcs.longest <= longest:
            return
        valid = (lengths >= 0) & (lengths <= longest)
        if not zero_allowed and not lengths.all():
            valid &= (lengths > 0) | (self.arcs.tails() == self.arcs.heads)  # no path takes a loop
        if valid.all():
            return
        arc = int(np.argmin(valid))
        edge = tuple(self.labels[end] for end in self.arcs.ends(arc))
        raise LengthError(
            f"The edge {edge!r} has weight {lengths[arc]:g}, but a weight is a length here, which must be "
            f"{'zero or more' if zero_allowed else 'positive'} and below {longest:.0e}. "
            "Correct the weight, remove the edge, or leave out the weights."
        )
