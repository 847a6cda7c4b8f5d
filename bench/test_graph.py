"""Betweenness and cliques.

Each library is timed on its own form of graph, except the backend, which is NetworkX calling brisklearn and so
includes the conversion.
"""

import math
from functools import partial
from importlib import import_module
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from bench.comparison import OURS, REFERENCE, Comparison, Contender, Quality, as_test, calling, on_all_threads_and_one
from bench.support import peak_megabytes
from brisklearn import graph
from brisklearn.reference import graph as reference


def as_input(G, weight=None):
    return SimpleNamespace(A=nx.to_scipy_sparse_array(G, range(len(G)), float), weight=weight)


def social_network(nodes):
    """Hubs and triangles, by Holme and Kim's model. It has no leaves for our reductions to peel."""
    return as_input(nx.powerlaw_cluster_graph(nodes, 4, 0.5, seed=0))


def roads(nodes):
    """A grid with a fifth of its streets closed, and lengths that are whole numbers."""
    rng, side = np.random.default_rng(0), math.isqrt(nodes)
    G = nx.convert_node_labels_to_integers(nx.grid_2d_graph(side, side))
    G.remove_edges_from([edge for edge in G.edges if rng.random() < 0.2])
    nx.set_edge_attributes(G, {edge: int(rng.integers(1, 100)) for edge in G.edges}, "weight")
    return as_input(G, "weight")


def edges_of(A):
    """Return each edge once: two arrays of ends, and one of lengths."""
    edges = sparse.triu(A, format="coo")
    return *edges.coords, edges.data


def for_networkx(data):
    G = nx.empty_graph(data.A.shape[0])
    G.add_weighted_edges_from(zip(*(array.tolist() for array in edges_of(data.A)), strict=True))
    return G


def for_igraph(A):
    *ends, lengths = edges_of(A)
    return import_module("igraph").Graph(A.shape[0], np.transpose(ends).tolist(), edge_attrs={"weight": lengths})


def for_networkit(A, weight=None):
    *ends, lengths = edges_of(A)
    G = import_module("networkit").Graph(A.shape[0], weighted=weight is not None)
    G.addEdges((lengths, tuple(nodes.astype(np.uint64) for nodes in ends)))
    return G


def our_betweenness(data):
    return graph.betweenness_centrality(data.A, normalized=False, weight=data.weight)


def reference_betweenness(data):
    return (reference.weighted_betweenness(data.A)[0] if data.weight else reference.betweenness(data.A)) / 2


def through_networkx(G, weight, backend):
    return lambda: list(nx.betweenness_centrality(G, normalized=False, weight=weight, backend=backend).values())


def prepare_networkx(data, backend="networkx"):
    return through_networkx(for_networkx(data), data.weight, backend)


def prepare_rustnx(data):
    *ends, lengths = edges_of(data.A)
    G = import_module("rustnx").Graph.from_arrays(*ends, lengths if data.weight else None, num_nodes=data.A.shape[0])
    return through_networkx(G, data.weight, "rustnx")


def prepare_igraph(data):
    return partial(for_igraph(data.A).betweenness, weights=data.weight)


def prepare_networkit(data):
    G, algorithm = for_networkit(data.A, data.weight), import_module("networkit").centrality.Betweenness
    return lambda: np.array(algorithm(G).run().scores()) / 2


def prepare_rustworkx(data):
    rustworkx = import_module("rustworkx")
    G = rustworkx.networkx_converter(for_networkx(data))
    return lambda: list(rustworkx.betweenness_centrality(G, normalized=False).values())


def with_betweenness(data):
    data.scores = reference_betweenness(data)
    return data


def worst_difference(data, scores):
    return (np.abs(scores - data.scores) / (1 + data.scores)).max()


SAME_SCORES = Quality("worst relative difference from the reference", worst_difference, slack=1e-9, limit=1e-9)
BACKEND = Contender(OURS, partial(prepare_networkx, backend="brisklearn"), "as NetworkX's backend")

BETWEENNESS = Comparison(
    job="`betweenness_centrality`",
    input="a social network of 4 edges a node",
    make_input=lambda nodes: with_betweenness(social_network(nodes)),
    unit="nodes",
    sizes=(700, 2000, 6000),
    small=100,
    contenders=[
        *on_all_threads_and_one(calling(OURS, our_betweenness)),
        BACKEND,
        calling(REFERENCE, reference_betweenness),
        Contender("networkx", prepare_networkx, largest=2000),
        Contender("igraph", prepare_igraph),
        Contender("networkit", prepare_networkit),
        Contender("rustworkx", prepare_rustworkx),
        Contender("rustnx", prepare_rustnx),
    ],
    quality=SAME_SCORES,
)

WEIGHTED_BETWEENNESS = Comparison(
    job="`betweenness_centrality`, weighted",
    input="a grid of roads",
    make_input=lambda nodes: with_betweenness(roads(nodes)),
    unit="nodes",
    sizes=(900,),
    small=100,
    contenders=[
        calling(OURS, our_betweenness),
        BACKEND,
        calling(REFERENCE, reference_betweenness),
        Contender("networkx", prepare_networkx),
        Contender("igraph", prepare_igraph),
        Contender("networkit", prepare_networkit),
        Contender("rustnx", prepare_rustnx),
    ],
    quality=SAME_SCORES,
)


def with_cliques(nodes):
    G = nx.gnp_random_graph(nodes, 0.2, seed=0)
    return SimpleNamespace(A=as_input(G).A, cliques=set(map(frozenset, nx.find_cliques(G))))


def prepare_networkx_cliques(data):
    G = for_networkx(data)
    return lambda: list(nx.find_cliques(G, backend="networkx"))


def prepare_networkit_cliques(data):
    G, algorithm = for_networkit(data.A), import_module("networkit").clique.MaximalCliques
    return lambda: algorithm(G).run().getCliques()


def wrong_cliques(data, cliques):
    found = set(map(frozenset, cliques))
    return len(found ^ data.cliques) + len(cliques) - len(found)


CLIQUES = Comparison(
    job="`find_cliques`",
    input="a random graph with a fifth of all edges",
    make_input=with_cliques,
    unit="nodes",
    sizes=(400,),
    small=50,
    contenders=[
        calling(OURS, lambda data: list(graph.find_cliques(data.A))),
        calling(REFERENCE, lambda data: list(reference.cliques(data.A))),
        Contender("networkx", prepare_networkx_cliques),
        Contender("igraph", lambda data: for_igraph(data.A).maximal_cliques),
        Contender("networkit", prepare_networkit_cliques),
    ],
    quality=Quality("cliques wrong or missed", wrong_cliques, slack=0, limit=0),
)

test_betweenness = as_test(BETWEENNESS)
test_weighted_betweenness = as_test(WEIGHTED_BETWEENNESS)
test_cliques = as_test(CLIQUES)


def sampled_betweenness_call(library):
    """256 sources in a random graph of a million nodes and ten million edges."""
    nodes = 10**6
    ends = np.random.default_rng(0).integers(nodes, size=(2, 10 * nodes), dtype=np.int32)
    A = sparse.csr_array((np.ones(ends.shape[1]), ends), shape=(nodes, nodes))
    A += A.T
    if library == "brisklearn":
        return lambda: graph.betweenness_centrality(A, k=256, seed=0)
    native, algorithm = for_networkit(A), import_module("networkit").centrality.EstimateBetweenness
    return lambda: np.array(algorithm(native, 256, True, True).run().scores())


@pytest.mark.large
@pytest.mark.parametrize("library", ["brisklearn", "networkit"])
def test_sampled_betweenness_of_a_million_nodes(benchmark, library):
    pytest.importorskip(library)
    benchmark.group = "betweenness random-1M k=256"
    scores = benchmark.pedantic(sampled_betweenness_call(library))
    # The scores add up to the mean number of nodes inside a path, whose length is about log(nodes) / log(degree).
    assert scores.sum() + 1 == pytest.approx(math.log(10**6, 20), abs=0.5)


@pytest.mark.large
def test_memory_of_sampled_betweenness():
    megabytes = peak_megabytes(sampled_betweenness_call, "brisklearn")
    print(f"peak: {megabytes:.0f} MB beyond the matrix")
    assert megabytes < 1500  # the matrix itself is another 250
