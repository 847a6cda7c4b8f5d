"""Degrees of nodes."""

from typing import Any

import numpy as np

from brisklearn.graph._input import GraphLike, Scores, Weight
from brisklearn.graph._matrix import MatrixGraph
from brisklearn.graph._read import reader_for


def degree(G: GraphLike, nbunch: Any = None, weight: Weight = None, *, directed: bool | None = None) -> Scores:
    """Count the edges at each node, in either direction. A loop counts twice.

    Parameters
    ----------
    G : NetworkX graph, or sparse or dense matrix of shape (n_nodes, n_nodes)
        The graph. Entry ``(i, j)`` of a matrix is an edge from `i` to `j`.
    nbunch : node or iterable of nodes, optional
        The nodes to report. By default, all.
    weight : str, optional
        Add up this edge attribute instead. For a matrix, ``"weight"`` adds up the entries.
    directed : bool, optional
        Whether a matrix is a directed graph. By default it is unless it is symmetric.

    Returns
    -------
    dict, ndarray or number
        A dict by node for a NetworkX graph, an array for a matrix, and one number for one node.

    Examples
    --------
    >>> from brisklearn.graph import degree
    >>> degree([[0, 1, 1], [1, 0, 0], [1, 0, 0]])
    array([2, 1, 1])
    """
    if callable(weight):
        raise ValueError("The 'weight' parameter of degree must name an edge attribute, and cannot be a function.")
    reader: Any = reader_for(G)
    if reader is MatrixGraph:
        return MatrixGraph(G, weight, directed).degrees(nbunch)
    return reader.degrees(G, nbunch, weight, directed)


def degree_centrality(G: GraphLike, *, directed: bool | None = None) -> Scores:
    """Divide each node's degree by the number of other nodes. A node on its own scores 1.

    Parameters
    ----------
    G, directed
        As in `degree`.

    Returns
    -------
    dict or ndarray of shape (n_nodes,)
        A dict by node for a NetworkX graph, and an array for a matrix.

    Examples
    --------
    >>> from brisklearn.graph import degree_centrality
    >>> degree_centrality([[0, 1, 1], [1, 0, 0], [1, 0, 0]])
    array([1. , 0.5, 0.5])
    """
    reader: Any = reader_for(G)
    if reader is MatrixGraph:
        counts = MatrixGraph(G, None, directed).degrees(None)
        return counts * (1 / (len(counts) - 1)) if len(counts) > 1 else np.ones(1)
    degrees = reader.degrees(G, None, None, directed)
    if len(degrees) < 2:
        return dict.fromkeys(degrees, 1.0)
    scale = 1 / (len(degrees) - 1)
    return {node: count * scale for node, count in degrees.items()}
