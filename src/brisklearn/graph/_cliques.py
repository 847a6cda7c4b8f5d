"""Maximal cliques."""

from collections.abc import Container, Hashable, Iterable, Iterator

import numpy as np

from brisklearn._base.call import native_call
from brisklearn._native import graph as kernels
from brisklearn.graph._arcs import Arcs
from brisklearn.graph._input import GraphLike, InputGraph
from brisklearn.graph._read import reader_for


def find_cliques(
    G: GraphLike, nodes: Iterable[Hashable] | None = None, *, n_jobs: int | None = None
) -> Iterator[list[Hashable]]:
    """Yield each maximal clique: nodes that are all adjacent, and to which no other can be added.

    Cliques are found a batch at a time as they are asked for, in an order that depends only on the graph.

    Parameters
    ----------
    G : undirected NetworkX graph, or symmetric sparse or dense matrix of shape (n_nodes, n_nodes)
        The graph. Weights, loops and parallel edges make no difference.
    nodes : iterable of nodes, optional
        Yield only the cliques that contain these nodes, which must be a clique themselves.
    n_jobs : int, optional
        The most threads to use. By default, every core that the process may use.

    Returns
    -------
    iterator of list
        The nodes of each clique, which for a matrix are row numbers.

    Examples
    --------
    >>> import networkx as nx
    >>> from brisklearn.graph import find_cliques
    >>> sorted(sorted(clique) for clique in find_cliques(nx.Graph(["ab", "bc", "ca", "cd"])))
    [['a', 'b', 'c'], ['c', 'd']]
    """
    graph = reader_for(G)(G, None, None)
    graph.require_undirected()
    given = [] if nodes is None else list(nodes)
    if not given:
        return _stream(graph.arcs, tuple(graph.labels), n_jobs)
    arcs, labels = _common_neighbourhood(graph, given)
    return (given + rest for rest in (_stream(arcs, labels, n_jobs) if labels else [[]]))


def _stream(arcs: Arcs, labels: tuple[Hashable, ...], n_jobs: int | None) -> Iterator[list[Hashable]]:
    # The graph is read now, so that its errors are raised now and later changes to it are not seen.
    stream = kernels.CliqueStream(native_call(n_jobs), arcs, labels)

    def cliques() -> Iterator[list[Hashable]]:
        while batch := stream.next_batch(native_call(n_jobs)):
            yield from batch

    return cliques()


def _common_neighbourhood(graph: InputGraph, clique: list[Hashable]) -> tuple[Arcs, tuple[Hashable, ...]]:
    """Return the subgraph of the nodes that are next to every member of a clique, and their labels."""
    arcs = graph.arcs
    common: Container[int] = range(arcs.nodes)
    for node in clique:
        u = graph.number(node)
        if u is None or u not in common:
            raise ValueError(f"The given `nodes` {clique} do not form a clique in the graph, because of {node!r}.")
        rising = [v for v in arcs.heads[arcs.starts[u] : arcs.starts[u + 1]].tolist() if v != u and v in common]
        common = set(rising)
    return Arcs(*kernels.induced_subgraph(arcs, np.array(rising, np.int32))), tuple(graph.labels[v] for v in rising)
