"""Telling the forms of graph apart."""

import sys
from functools import cache

from brisklearn.graph._input import GraphLike, InputGraph
from brisklearn.graph._matrix import MatrixGraph


def reader_for(G: GraphLike) -> type[InputGraph]:
    """Return the class that reads a NetworkX graph, or else the one for matrices."""
    networkx = sys.modules.get("networkx")  # whoever has one of its graphs has imported it
    return _networkx_reader() if networkx is not None and isinstance(G, networkx.Graph) else MatrixGraph


@cache
def _networkx_reader() -> type[InputGraph]:
    from brisklearn.graph._networkx import NetworkXGraph  # noqa: PLC0415 - NetworkX is optional

    return NetworkXGraph
