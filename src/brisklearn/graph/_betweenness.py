"""Betweenness of nodes and of edges."""

from functools import partial
from typing import Any

import numpy as np

from brisklearn._base.cluster import run_in_shares
from brisklearn._base.parameters import NONE, integer
from brisklearn._base.types import Int32Array
from brisklearn._native import graph as kernels
from brisklearn.graph._input import GraphLike, InputGraph, Scores, Weight
from brisklearn.graph._read import reader_for

_SAMPLE_SIZE = NONE | integer(1)


def betweenness_centrality(
    G: GraphLike,
    k: int | None = None,
    normalized: bool = True,
    weight: Weight = None,
    endpoints: bool = False,
    seed: Any = None,
    *,
    directed: bool | None = None,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> Scores:
    """Score each node by the shortest paths that pass through it.

    Every pair of other nodes adds the fraction of its shortest paths that the node lies on.

    Parameters
    ----------
    G : NetworkX graph, or sparse or dense matrix of shape (n_nodes, n_nodes)
        The graph. Entry ``(i, j)`` of a matrix is an edge from `i` to `j`.
    k : int, optional
        Estimate the scores from this many source nodes, drawn at random. By default they are exact.
    normalized : bool, default=True
        Divide by the number of pairs, which puts exact scores between 0 and 1.
    weight : str or callable, optional
        The edge attribute that holds lengths, which must be positive, or a function of
        ``(u, v, attributes)`` that returns one. For a matrix, ``"weight"`` reads the entries as
        lengths. By default every edge has length 1.
    endpoints : bool, default=False
        Count a path for its two ends as well.
    seed : int, random.Random or NumPy random generator, optional
        Decides which `k` sources are drawn. An int draws the same ones as in NetworkX.
    directed : bool, optional
        Whether a matrix is a directed graph. By default it is unless it is symmetric.
    n_jobs : int, optional
        The most threads to use. By default, every core that the process may use.
    verbose : bool, default=False
        Show a progress bar.

    Returns
    -------
    dict or ndarray of shape (n_nodes,)
        A dict by node for a NetworkX graph, and an array for a matrix.

    Examples
    --------
    >>> from brisklearn.graph import betweenness_centrality
    >>> path = [[0, 1, 0, 0], [1, 0, 1, 0], [0, 1, 0, 1], [0, 0, 1, 0]]
    >>> betweenness_centrality(path, normalized=False)
    array([0., 2., 2., 0.])
    """
    graph = reader_for(G)(G, weight, directed)
    graph.require_lengths(zero_allowed=False)
    sources = _choose_sources(graph, k, seed)
    search = partial(kernels.node_betweenness, arcs=graph.arcs, sources=sources, endpoints=bool(endpoints))
    scores = kernels.add_shares(run_in_shares(search, len(sources), n_jobs, verbose, "Betweenness", "source"))

    # Without endpoints a node is neither a source nor a target of the paths that it scores on.
    own = 0 if endpoints else 1
    nodes, counted = len(scores) - own, len(sources)
    scaled = scores * _scale(graph, normalized, nodes, counted - own)
    if counted < len(scores):
        unsampled = np.ones(len(scores), bool)
        unsampled[sources] = False
        np.multiply(scores, _scale(graph, normalized, nodes, counted), scaled, where=unsampled)
    return graph.by_node(scaled)


def edge_betweenness_centrality(
    G: GraphLike,
    k: int | None = None,
    normalized: bool = True,
    weight: Weight = None,
    seed: Any = None,
    *,
    directed: bool | None = None,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> Scores:
    """Score each edge by the shortest paths that run along it.

    Every pair of nodes adds the fraction of its shortest paths that take the edge.

    Parameters
    ----------
    G, k, normalized, weight, seed, directed, n_jobs, verbose
        As in `betweenness_centrality`.

    Returns
    -------
    dict or scipy.sparse.csr_array of shape (n_nodes, n_nodes)
        For a NetworkX graph, a dict by ``(u, v)``, or by ``(u, v, key)`` if it is a multigraph,
        whose lightest parallel edges share their score equally. For a matrix, a sparse array with
        an entry for each edge, which is symmetric if the graph is undirected.

    Examples
    --------
    >>> import networkx as nx
    >>> from brisklearn.graph import edge_betweenness_centrality
    >>> edge_betweenness_centrality(nx.path_graph("abcd"), normalized=False)
    {('a', 'b'): 3.0, ('b', 'c'): 4.0, ('c', 'd'): 3.0}
    """
    graph = reader_for(G)(G, weight, directed)
    graph.require_lengths(zero_allowed=False)
    sources = _choose_sources(graph, k, seed)
    search = partial(kernels.arc_betweenness, arcs=graph.arcs, sources=sources)
    scores = kernels.add_shares(run_in_shares(search, len(sources), n_jobs, verbose, "Edge betweenness", "source"))
    return graph.by_edge(scores * _scale(graph, normalized, graph.size, len(sources)))


def _choose_sources(graph: InputGraph, k: int | None, seed: Any) -> Int32Array:
    nodes = graph.size
    if k is None or k == nodes:
        return np.arange(nodes, dtype=np.int32)
    _SAMPLE_SIZE.check("k", k)
    if k > nodes:
        raise ValueError(f"The 'k' parameter is {k}, which is larger than the graph's {nodes} nodes.")
    return np.array(graph.generator(seed).sample(range(nodes), int(k)), np.int32)


def _scale(graph: InputGraph, normalized: bool, nodes: int, sources: int) -> float:
    """Return the factor for a sum over the ordered pairs, among `nodes`, that begin at one of `sources`."""
    if nodes < 2 or sources == 0:
        return 0.0  # the sum is over no pairs
    if normalized:
        return 1 / (sources * (nodes - 1))
    return nodes / (sources if graph.directed else 2 * sources)
