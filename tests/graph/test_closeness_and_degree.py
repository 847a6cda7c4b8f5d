import networkx as nx
import numpy as np
import pytest
from hypothesis import given

from brisklearn.graph import closeness_centrality, degree, degree_centrality
from brisklearn.reference import graph as reference
from tests.graph.graphs import assert_same_scores, awkward_graphs, random_matrix, ring_matrix
from tests.support import assert_interruptible, assert_same_bits_on_any_threads

weighted_or_not = pytest.mark.parametrize("weight", [None, "weight"])


@pytest.mark.kernel
@weighted_or_not
@given(G=awkward_graphs())
def test_closeness_agrees_with_networkx(G, weight):
    for wf_improved in (True, False):
        expected = nx.closeness_centrality(G, None, weight, wf_improved)
        assert_same_scores(closeness_centrality(G, None, weight, wf_improved), expected)
        assert_same_scores({u: closeness_centrality(G, u, weight, wf_improved) for u in G}, expected)


@pytest.mark.kernel
@weighted_or_not
@pytest.mark.parametrize("directed", [False, True])
def test_closeness_agrees_with_the_reference_on_any_threads(weight, directed):
    A = random_matrix(500, 1500, directed=directed) / 7
    expected = reference.closeness(A, weighted=weight is not None)
    np.testing.assert_allclose(closeness_centrality(A, distance=weight), expected, rtol=1e-12)
    assert_same_bits_on_any_threads(lambda: closeness_centrality(A, distance=weight))


def test_closeness_allows_a_length_of_zero_but_not_less():
    G = nx.path_graph(4)
    G.add_weighted_edges_from([(1, 2, 0), (8, 9, 0)])
    assert_same_scores(closeness_centrality(G, distance="weight"), nx.closeness_centrality(G, distance="weight"))
    G.add_edge(1, 2, weight=-1)
    with pytest.raises(ValueError, match=r"edge \(1, 2\) has weight -1.*zero or more"):
        closeness_centrality(G, distance="weight")


def test_closeness_passes_a_distance_function_the_ends_that_networkx_does():
    def distance(u, v, attributes):
        return 1 + u + 3 * v

    for G in (nx.wheel_graph(6), nx.gnm_random_graph(8, 20, seed=0, directed=True)):
        assert_same_scores(closeness_centrality(G, distance=distance), nx.closeness_centrality(G, distance=distance))


def test_a_missing_node_is_named():
    with pytest.raises(nx.NodeNotFound, match="'z' is not in the graph"):
        closeness_centrality(nx.path_graph(3), "z")
    for function in (closeness_centrality, degree):
        with pytest.raises(ValueError, match="-1 is not in the graph"):
            function(ring_matrix(5), -1)


def test_ctrl_c_ends_closeness():
    A = ring_matrix(300_000)
    assert_interruptible(lambda: closeness_centrality(A))


@weighted_or_not
@given(G=awkward_graphs())
def test_degrees_agree_with_networkx(G, weight):
    expected, u = dict(G.degree(weight=weight)), next(iter(G))
    assert degree(G, weight=weight) == expected
    assert degree(G, [u], weight) == {u: degree(G, u, weight)} == {u: expected[u]}
    assert degree_centrality(G) == nx.degree_centrality(G)


@weighted_or_not
@given(G=awkward_graphs([nx.Graph, nx.DiGraph]))
def test_degrees_of_a_matrix_are_those_of_its_graph(G, weight):
    A, directed = nx.to_scipy_sparse_array(G), G.is_directed()
    expected = [count for _, count in G.degree(weight=weight)]
    assert degree(A, weight=weight, directed=directed).tolist() == expected
    assert degree(A, [len(G) - 1, 0], weight, directed=directed).tolist() == [expected[-1], expected[0]]
    assert degree(A, 0, weight, directed=directed) == expected[0]
    assert degree_centrality(A, directed=directed).tolist() == list(nx.degree_centrality(G).values())


def test_degrees_of_a_view_and_of_nodes_that_are_absent_are_networkx_s():
    view = nx.MultiDiGraph(nx.karate_club_graph()).subgraph(range(9))
    assert degree(view, weight="weight") == dict(view.degree(weight="weight"))
    assert degree(view, [3, 30, 0]) == dict(view.degree([3, 30, 0]))


def test_weighted_degrees_may_be_negative():
    assert degree([[0, -0.5], [-0.5, 0]], weight="weight").tolist() == [-0.5, -0.5]
