"""NetworkX graphs, whose results are dicts. This module is imported when the first one is seen."""

import random
import warnings
from collections.abc import Hashable
from decimal import Decimal
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from brisklearn._base.types import Float64Array
from brisklearn._native import core
from brisklearn._native import graph as kernels
from brisklearn.graph._arcs import COARSE_TYPES, Arcs
from brisklearn.graph._input import DIRECTED, InputGraph, LengthError, Scores, Weight

_NUMBERS = (Real, Decimal, np.bool_)

# These are read through `_adj` and `_pred`, as NetworkX's own algorithms read them, since the public views are
# several times slower. A subclass may mean something else by those mappings, and is asked through its methods.
_PLAIN_KINDS = {nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph}


class NetworkXGraph(InputGraph):
    """Parallel edges make one arc, as long as the lightest of them."""

    labels: list[Hashable]
    missing_node_error = nx.NodeNotFound

    def __init__(self, G: nx.Graph, weight: Weight, directed: bool | None, target: Hashable = None) -> None:
        if directed is not None:
            _require_direction(G, directed)
        self._graph, self._weight, self._coarse = G, weight, False
        self._adjacency = G._adj if type(G) in _PLAIN_KINDS else dict(G.adjacency())
        self.directed, self.size = G.is_directed(), len(G)
        has_target = target is not None and target in G
        if has_target and weight is None and type(G) in _PLAIN_KINDS:
            self.labels, starts, heads = kernels.read_tree(G._pred if self.directed else G._adj, target, self.size)
            self._numbers, self.arcs = {target: 0}, Arcs(starts, heads)
        else:
            self.labels = [target] if has_target and not self.directed else list(G)
            self._numbers, self.arcs = self._read()

    def _read(self) -> tuple[dict[Hashable, int], Arcs]:
        """Return the numbers of the nodes that `labels` lead to, and their arcs."""
        reader = (
            None if self._weight is None else kernels.Lengths(self._weight, self._graph.is_multigraph(), self._admit)
        )
        try:
            numbers, starts, heads, lengths = kernels.read_adjacency(
                core.Call(1), self._adjacency, self.labels, self.directed, reader
            )
        except OverflowError as error:
            raise LengthError(f"A weight is too large to be a length: {error}. Scale the weights down.") from error
        if reader is not None and not reader.any_given and len(self.labels) == self.size:
            self._warn_of_absent_weights()
        return numbers, Arcs.from_rows(starts, heads, lengths, self._coarse)

    def _admit(self, u: Hashable, v: Hashable, weight: Any) -> None:
        """Check the first weight of an unusual type."""
        if not isinstance(weight, _NUMBERS):
            raise LengthError(f"The edge {(u, v)!r} has weight {weight!r}, which is not a number. Convert it.")
        self._coarse |= isinstance(weight, COARSE_TYPES)

    def _warn_of_absent_weights(self) -> None:
        """Warn of a name that looks misspelt. Code for any graph passes "weight" for bare edges too."""
        edge = next(iter(self._graph.edges(data=True)), None)
        if edge is not None and (edge[2] or self._weight != "weight"):
            warnings.warn(
                f"No edge has the attribute {self._weight!r}, so every length is 1. "
                f"The edge {edge[:2]!r} has the attributes {list(edge[2])}.",
                stacklevel=5,
            )

    def number(self, node: Hashable) -> int | None:
        return self._numbers[node] if node in self._graph else None

    def by_node(self, values: NDArray[Any]) -> Scores:
        return dict(zip(self.labels, values.tolist(), strict=True))

    def by_edge(self, values: Float64Array) -> Scores:
        by_pair = kernels.label_edges(self._adjacency, self._numbers, self.arcs, values, self.directed)
        return self._share_among_parallel_edges(by_pair) if self._graph.is_multigraph() else by_pair

    def _share_among_parallel_edges(self, by_pair: dict[tuple[Hashable, Hashable], float]) -> Scores:
        """Divide each pair's score among its lightest edges."""
        shares = {}
        for (u, v), score in by_pair.items():
            bundle = self._adjacency[u][v]
            if len(bundle) == 1:
                shares[u, v, *bundle] = score
                continue
            lengths = {key: self._length_of(u, v, key, data) for key, data in bundle.items()}
            least = min((length for length in lengths.values() if length is not None), default=None)
            ways = list(lengths.values()).count(least)
            for key, length in lengths.items():
                shares[u, v, key] = score / ways if length == least else 0.0
        return shares

    def _length_of(self, u: Hashable, v: Hashable, key: Hashable, data: dict[Hashable, Any]) -> Any:
        if callable(self._weight):
            return self._weight(u, v, {key: data})
        return 1 if self._weight is None else data.get(self._weight, 1)

    @staticmethod
    def degrees(G: nx.Graph, nbunch: Any, weight: Weight, directed: bool | None) -> Scores:
        """Count the ends of edges, or add their weights, with no need to read the arcs."""
        if directed is not None:
            _require_direction(G, directed)
        if nbunch is not None and nbunch in G:
            return G.degree(nbunch, weight)
        if type(G) not in _PLAIN_KINDS:
            return dict(G.degree(nbunch, weight))
        rows = G._adj if nbunch is None else {node: G._adj[node] for node in G.nbunch_iter(nbunch)}
        return kernels.adjacency_degrees(rows, G._pred if G.is_directed() else None, weight, G.is_multigraph())

    def generator(self, seed: Any) -> random.Random:
        generator: random.Random = nx.utils.create_py_random_state(int(seed) if isinstance(seed, np.integer) else seed)
        return generator

    def require_undirected(self) -> None:
        if self.directed:
            raise nx.NetworkXNotImplemented("This needs an undirected graph. Convert G with to_undirected().")


def _require_direction(G: nx.Graph, directed: bool) -> None:
    DIRECTED.check("directed", directed)
    if directed != G.is_directed():
        raise ValueError(
            f"directed={directed} contradicts G, which is a {type(G).__name__}. "
            "Leave it out, or convert G with to_directed() or to_undirected()."
        )
