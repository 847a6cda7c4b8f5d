"""The graph functions against NetworkX, which always gets a graph of its own type."""

from collections.abc import Iterator
from functools import cache, partial

import networkx as nx
import numpy as np

from bench.sweep.timing import Case, Entry
from brisklearn import graph

GRAPHS = {
    "6 nodes": lambda: nx.wheel_graph(6),
    "150 nodes, clustered": lambda: nx.powerlaw_cluster_graph(150, 3, 0.4, seed=1),
    "150 nodes, named": lambda: nx.relabel_nodes(nx.connected_watts_strogatz_graph(150, 4, 0.2, seed=2), "n{}".format),
    "150 nodes, directed": lambda: nx.gnm_random_graph(150, 600, seed=3, directed=True),
    "150 nodes, parallel edges": lambda: nx.MultiGraph(nx.configuration_model([5] * 150, seed=4)),
    "80 nodes, dense": lambda: nx.gnp_random_graph(80, 0.4, seed=5),
    "300 nodes, path": lambda: nx.path_graph(300),
    "324 nodes, grid": lambda: nx.grid_2d_graph(18, 18),
    "1000 nodes, scattered": lambda: nx.gnm_random_graph(1000, 400, seed=6),
}
LARGE = {"20000 nodes": lambda: nx.barabasi_albert_graph(20_000, 3, seed=7)}
CHEAP = [("degree", {}), ("degree", {"weight": "weight"}), ("degree_centrality", {}), ("find_cliques", {})]
SEARCHES = [
    ("betweenness_centrality", {}),
    ("betweenness_centrality", {"weight": "weight"}),
    ("edge_betweenness_centrality", {}),
    ("edge_betweenness_centrality", {"weight": "weight"}),
    ("closeness_centrality", {}),
    ("closeness_centrality", {"distance": "weight"}),
]
SAMPLED = [("betweenness_centrality", {"k": 3, "seed": 0}), ("closeness_centrality", {"u": 0})]


@cache
def weighted(name):
    G = (GRAPHS | LARGE)[name]()
    lengths = np.random.default_rng(0).uniform(1, 9, G.number_of_edges())
    for (*_, attributes), length in zip(G.edges(data=True), lengths.tolist(), strict=True):
        attributes["weight"] = length
    return G


def entry(library, function, name, options, as_matrix=False):
    G = nx.to_scipy_sparse_array(weighted(name)) if as_matrix else weighted(name)

    def call():
        answer = getattr(library, function)(G, **options)
        if isinstance(answer, Iterator):
            return list(answer)
        return dict(answer) if function == "degree" and not as_matrix else answer  # NetworkX's is a lazy view

    def size(_):
        answer = call()
        if isinstance(answer, list):
            return np.log(len(answer))
        total = sum(answer.values()) if isinstance(answer, dict) else np.sum(answer)
        return np.log1p(total / (2 if as_matrix and function.startswith("edge") else 1))

    return Entry({"call": call}, size)


def cases():
    for name in GRAPHS | LARGE:
        sampled = SAMPLED if name in ("150 nodes, clustered", *LARGE) else []
        for function, options in CHEAP + sampled + ([] if name in LARGE else SEARCHES):
            if function == "find_cliques" and "directed" in name:
                continue
            for as_matrix in (False, True) if sampled else (False,):
                words = [
                    name,
                    "CSR" if as_matrix else "NetworkX",
                    *(f"{key}={value}" for key, value in options.items()),
                ]
                ours = partial(entry, graph, function, name, options, as_matrix)
                yield Case(function, ", ".join(words), ours, partial(entry, nx, function, name, options))
