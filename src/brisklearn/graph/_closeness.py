"""Closeness of nodes."""

from collections.abc import Hashable

import numpy as np

from brisklearn._base.call import native_call_with_progress
from brisklearn._native import graph as kernels
from brisklearn.graph._input import GraphLike, Scores, Weight
from brisklearn.graph._read import reader_for


def closeness_centrality(
    G: GraphLike,
    u: Hashable = None,
    distance: Weight = None,
    wf_improved: bool = True,
    *,
    directed: bool | None = None,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> Scores:
    """Score each node by the reciprocal of the mean distance to it from the nodes that can reach it.

    Parameters
    ----------
    G : NetworkX graph, or sparse or dense matrix of shape (n_nodes, n_nodes)
        The graph. Entry ``(i, j)`` of a matrix is an edge from `i` to `j`.
    u : node, optional
        Score this node alone.
    distance : str or callable, optional
        As `weight` in `betweenness_centrality`, except that a length may be zero.
    wf_improved : bool, default=True
        Multiply by the fraction of the other nodes that can reach it (Wasserman and Faust), so that
        the nodes of a small component do not rank high for that alone.
    directed, n_jobs, verbose
        As in `betweenness_centrality`.

    Returns
    -------
    dict, ndarray of shape (n_nodes,) or float
        A dict by node for a NetworkX graph, an array for a matrix, and one number if `u` is given.

    Examples
    --------
    >>> import networkx as nx
    >>> from brisklearn.graph import closeness_centrality
    >>> closeness_centrality(nx.path_graph("abcd"))
    {'a': 0.5, 'b': 0.75, 'c': 0.75, 'd': 0.5}
    """
    # NetworkX searches backwards from each node, and gives a function the ends of an edge in that order.
    weight = (lambda tail, head, attributes: distance(head, tail, attributes)) if callable(distance) else distance
    graph = reader_for(G)(G, weight, directed, u)
    graph.require_lengths(zero_allowed=True)
    targets = np.arange(graph.size, dtype=np.int32) if u is None else np.array([graph.require_number(u)], np.int32)
    with native_call_with_progress(n_jobs, verbose, "Closeness", "node") as call:
        scores = kernels.closeness(call, graph.arcs, targets, graph.size - 1 if wf_improved else 0)
    return graph.by_node(scores) if u is None else float(scores[targets[0]])
