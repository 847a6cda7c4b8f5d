from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from brisklearn._base.types import Float64Array, Int32Array
from brisklearn._native.core import Call
from brisklearn.graph._arcs import Arcs

_Adjacency: TypeAlias = Mapping[Hashable, Mapping[Hashable, Any]]

def find_unmatched_arc(call: Call, arcs: Arcs) -> int | None:
    """Return an arc that has no opposite of the same length, if there is one."""

def range_of(lengths: Float64Array) -> tuple[float, float, bool]:
    """Return the least, the greatest (NaN if any is), and whether all are whole."""

def induced_subgraph(arcs: Arcs, nodes: Int32Array) -> tuple[Int32Array, Int32Array]:
    """Return the starts and heads of the arcs among some rising nodes, which are numbered by their places."""

def add_opposites(call: Call, arcs: Arcs, values: Float64Array) -> Float64Array:
    """Return each arc's value plus that of its opposite, which it must have."""

def degrees(arcs: Arcs, directed: bool) -> Float64Array:
    """Return the ends of edges at each node, or the sum of their lengths."""

def node_betweenness(
    call: Call, share: int, shares: int, arcs: Arcs, sources: Int32Array, endpoints: bool
) -> NDArray[np.int64]:
    """Tally each node's part in the shortest paths from the sources, for one share of the searches."""

def arc_betweenness(call: Call, share: int, shares: int, arcs: Arcs, sources: Int32Array) -> NDArray[np.int64]:
    """Return the same for each arc."""

def add_shares(tallies: list[NDArray[np.int64]]) -> Float64Array:
    """Return the scores that the tallies of all the shares add up to."""

def closeness(call: Call, arcs: Arcs, targets: Int32Array, possible_others: int) -> Float64Array:
    """Return each node's closeness, or 0 unless it is a target. closeness.hpp defines it."""

class CliqueStream:
    """The maximal cliques of a graph whose arcs all have opposites. One thread may use it at a time."""

    def __init__(self, call: Call, arcs: Arcs, labels: tuple[Hashable, ...]) -> None: ...
    def next_batch(self, call: Call) -> list[list[Hashable]]:
        """Return some more cliques as lists of labels, or none at the end."""

class Lengths:
    """Collects the lengths for one `read_adjacency`, from an attribute or a function.

    ``admit(u, v, value)`` sees the first value of each type other than int and float, and may raise.
    """

    def __init__(self, weight: Any, bundled: bool, admit: Callable[[Hashable, Hashable, Any], None]) -> None: ...
    @property
    def any_given(self) -> bool:
        """Whether some edge had a length of its own."""

def read_adjacency(
    call: Call, adjacency: _Adjacency, labels: list[Hashable], directed: bool, lengths: Lengths | None
) -> tuple[dict[Hashable, int], Int32Array, Int32Array, Float64Array | None]:
    """Append to `labels` all the nodes that they lead to, and return their numbers and starts, heads and lengths."""

def read_tree(entering: _Adjacency, root: Hashable, nodes: int) -> tuple[list[Hashable], Int32Array, Int32Array]:
    """Return the labels, starts and heads of a tree of the fewest arcs to `root`, in a graph of so many `nodes`."""

def label_edges(
    adjacency: _Adjacency, numbers: dict[Hashable, int], arcs: Arcs, values: Float64Array, directed: bool
) -> dict[tuple[Hashable, Hashable], float]:
    """Return the value of each edge, in NetworkX's order. An undirected one gets the sum of its two arcs'."""

def adjacency_degrees(
    leaving: _Adjacency, entering: _Adjacency | None, weight: Hashable, bundled: bool
) -> dict[Hashable, Any]:
    """Return each node's degree. An undirected graph has no `entering`."""
