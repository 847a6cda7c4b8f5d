import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from brisklearn import graph
from brisklearn.graph import betweenness_centrality, edge_betweenness_centrality
from tests.graph.graphs import assert_same_scores, random_matrix
from tests.support import FORMS

every_function = pytest.mark.parametrize("function", [getattr(graph, name) for name in graph.__all__])
both_betweennesses = pytest.mark.parametrize("function", [betweenness_centrality, edge_betweenness_centrality])


def unsorted_csr(X):
    A = sparse.csr_array(X[:, ::-1])
    return sparse.csr_array((A.data, len(X) - 1 - A.indices, A.indptr), shape=X.shape)


MORE_FORMS = {
    "lists": np.ndarray.tolist,
    "pandas": pd.DataFrame,
    "nullable": lambda X: pd.DataFrame(X).convert_dtypes(),
    "reordered": lambda X: pd.DataFrame(X).iloc[:, ::-1],
    "polars": pl.DataFrame,
    "masked": lambda X: np.ma.masked_array(np.where(X == 0, 5, X), X == 0),
    "matrix": lambda X: sparse.csr_matrix(X).todense(),
    "uint8": lambda X: sparse.csr_array(X.astype(np.uint8)),
    "float16": lambda X: X.astype(np.float16),
    "unsorted": unsorted_csr,
    "bsr": lambda X: sparse.bsr_array(X, blocksize=(2, 2)),
    "coo": sparse.coo_array,
    "dia": sparse.dia_array,
    "dok": sparse.dok_array,
    "lil": sparse.lil_matrix,
}


@pytest.mark.parametrize("form", FORMS | MORE_FORMS)
@pytest.mark.parametrize("weight", [None, "weight"])
def test_every_form_of_matrix_gives_the_same_scores(form, weight):
    A = random_matrix(30, 90, directed=True)
    given_as = (FORMS | MORE_FORMS)[form](A.toarray())
    np.testing.assert_array_equal(*(betweenness_centrality(X, weight=weight) for X in (given_as, A)))


def test_the_input_is_neither_changed_nor_shared():
    A = random_matrix(30, 90)
    before = A.copy()
    scores = edge_betweenness_centrality(A, weight="weight")
    scores.data[:] = scores.indices[:] = scores.indptr[:] = 0
    assert (before != A).nnz == 0


def test_values_are_ignored_without_weight():
    A = random_matrix(30, 90)
    B = A.copy()
    B.data = np.random.default_rng(0).choice([-1.0, 0.5, 7.0], A.nnz)
    np.testing.assert_array_equal(betweenness_centrality(B, directed=False), betweenness_centrality(A))


@pytest.mark.parametrize("weight", [None, "weight"])
def test_clearing_the_diagonal_removes_loops(weight):
    A = random_matrix(30, 90)
    A.setdiag(0)
    stored = A.nnz
    np.testing.assert_array_equal(graph.degree(A, weight=weight), graph.degree(A.toarray(), weight=weight))
    assert edge_betweenness_centrality(A, weight=weight).nnz == A.count_nonzero()
    assert A.nnz == stored


@every_function
def test_a_stored_zero_is_reported_where_values_are_not_read(function):
    A = sparse.csr_array(1 - np.eye(3))
    A[0, 2] = A[2, 0] = 0
    with pytest.warns(UserWarning, match=r"zero at \(0, 2\).*eliminate_zeros") as caught:
        function(A)
    assert caught[0].filename == __file__


def test_a_stored_zero_is_an_edge():
    A = sparse.csr_array(([0.0, 0.0, 2.0, 2.0], ([0, 1, 1, 2], [1, 0, 2, 1])))
    assert graph.closeness_centrality(A, distance="weight").tolist() == [1, 1, 0.5]
    with pytest.warns(UserWarning, match="stored zeros count as edges"):
        assert graph.degree(A).tolist() == [1, 2, 1]


def test_a_mask_is_not_taken_for_node_numbers():
    with pytest.raises(ValueError, match="node True is not in the graph"):
        graph.degree(np.ones((2, 2)), [True, False])


@pytest.mark.parametrize("seed", [-3, 2**70])
def test_any_int_draws_the_sources_that_networkx_draws(seed):
    G = nx.karate_club_graph()
    expected = list(nx.betweenness_centrality(G, 5, seed=seed).values())
    np.testing.assert_allclose(betweenness_centrality(nx.to_numpy_array(G), 5, seed=seed), expected)


def test_a_weight_beyond_any_float_is_rejected():
    with pytest.raises(ValueError, match="too large"):
        betweenness_centrality(nx.Graph([(0, 1, {"weight": 10**400})]), weight="weight")


def test_symmetry_decides_the_direction_unless_it_is_given():
    path = np.eye(3, k=1)
    assert betweenness_centrality(path, normalized=False).tolist() == [0, 1, 0]
    assert betweenness_centrality(path + path.T, normalized=False).tolist() == [0, 1, 0]
    assert betweenness_centrality(path + path.T, normalized=False, directed=True).tolist() == [0, 2, 0]


def test_lengths_that_differ_only_by_rounding_are_symmetric():
    A = [[0, 0.1 + 0.2, 0], [0.3, 0, 1], [0, 1, 0]]
    assert betweenness_centrality(A, normalized=False, weight="weight", directed=False).tolist() == [0, 1, 0]


@given(arrays(np.int8, (4, 4), elements=st.integers(0, 2)), st.sampled_from([None, "weight"]))
def test_an_asymmetric_matrix_is_not_undirected(A, weight):
    values = A if weight else A != 0
    if (values == values.T).all():
        assert len(betweenness_centrality(A, weight=weight, directed=False)) == 4
        return
    with pytest.raises(ValueError, match="asymmetric") as error:
        betweenness_centrality(A, weight=weight, directed=False)
    assert any(f"entry ({i}, {j})" in str(error.value) for i, j in np.argwhere(values != values.T))


def test_directed_must_not_contradict_a_networkx_graph():
    with pytest.raises(ValueError, match="contradicts G, which is a DiGraph"):
        betweenness_centrality(nx.DiGraph(), directed=False)


@every_function
@pytest.mark.parametrize(
    ("G", "cause"),
    [
        ([[0, np.nan], [1, 0]], r"NaN for the edge \(0, 1\)"),
        (sparse.csr_array([[0, 1], [np.inf, 0]]), r"infinity for the edge \(1, 0\)"),
        (pd.DataFrame([[0, 1], [None, 0]], dtype="Int64"), r"NaN for the edge \(1, 0\)"),
        (np.zeros((0, 0)), "empty"),
        (sparse.csr_array((0, 0)), "empty"),
        (np.ones((2, 3)), "square"),
        (np.ones(3), "square"),
        (sparse.coo_array(np.ones(3)), "square"),
        (pd.crosstab(pd.Series(["a", "b"]), pd.Series(["b", "c"])), "'a' is on only one side"),
        ([[0, 1], [1]], "matrix of numbers"),
        ({0: [1], 1: [0]}, "NetworkX graph or a matrix"),
        ([["a", "b"], ["c", "d"]], "real numbers"),
        (np.ones((2, 2), complex), "real numbers"),
    ],
)
def test_a_bad_matrix_is_rejected_with_its_cause(function, G, cause):
    with pytest.raises(ValueError, match=cause):
        function(G)


def test_indices_out_of_bounds_are_not_followed():
    A = random_matrix(10, 30)
    A.indices[-1] = 99
    with pytest.raises(ValueError, match="corrupt"):
        betweenness_centrality(A)


@every_function
def test_a_networkx_graph_with_no_nodes_has_no_results(function):
    assert list(function(nx.Graph())) == []


@both_betweennesses
@pytest.mark.parametrize("kind", [nx.Graph, nx.MultiDiGraph])
@pytest.mark.parametrize("bad", [0, -1, np.nan, np.inf, 1e308, None, "3", [1], 1j])
def test_a_weight_that_defines_no_paths_is_named_with_its_edge(function, kind, bad):
    G = kind([("a", "b"), ("a", "b"), ("b", "c")])
    G.add_edge("c", "d", weight=bad)
    with pytest.raises(ValueError, match=r"edge \('c', 'd'\) has weight .*(remove the edge|Convert it)"):
        function(G, weight="weight")


@both_betweennesses
@pytest.mark.parametrize("bad", [0, -1, np.nan])
def test_a_stored_entry_that_defines_no_paths_is_named(function, bad):
    A = sparse.csr_array(([1, bad], ([0, 2], [2, 1])), shape=(3, 3))
    with pytest.raises(ValueError, match=r"edge \(2, 1\).*remove the edge"):
        function(A, weight="weight")


@pytest.mark.parametrize("kind", [Fraction, Decimal, np.int8, np.float32])
def test_weights_may_be_any_real_number(kind):
    G = nx.karate_club_graph()
    nx.set_edge_attributes(G, {(u, v): kind(w) for u, v, w in G.edges(data="weight")}, ("other", 1))
    assert betweenness_centrality(G, weight=("other", 1)) == betweenness_centrality(G, weight="weight")


def test_views_of_a_graph_are_graphs():
    G = nx.karate_club_graph()
    for view in (G.subgraph([33, 8, 2, 0, 1, 30]), nx.DiGraph(G.edges).reverse(copy=False)):
        assert_same_scores(
            betweenness_centrality(view, weight="weight"), nx.betweenness_centrality(view, weight="weight")
        )
        assert_same_scores(edge_betweenness_centrality(view), nx.edge_betweenness_centrality(view))


@pytest.mark.parametrize(
    "options",
    [{"k": 0}, {"k": 4}, {"k": 1.5}, {"directed": "no"}, {"n_jobs": 0}, {"seed": "a", "k": 2}],
)
def test_a_bad_parameter_is_named(options):
    with pytest.raises(ValueError, match=f"'{next(iter(options))}' parameter"):
        betweenness_centrality(np.ones((3, 3)), **options)


def test_a_weight_that_cannot_be_used_is_not_ignored():
    with pytest.raises(ValueError, match="matrix have no attribute 'length'"):
        betweenness_centrality(np.ones((3, 3)), weight="length")
    with pytest.raises(ValueError, match="cannot be a function"):
        graph.degree(nx.path_graph(3), weight=lambda u, v, attributes: 2)


def test_matrices_need_neither_scikit_learn_nor_networkx():
    script = (
        "import sys; from brisklearn import graph\n"
        "for name in graph.__all__: getattr(graph, name)([[0, 1], [1, 0]])\n"
        "assert not {'sklearn', 'networkx'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    "edges",
    [
        "edges.csv",
        [("a", "b"), ("b", "c")],
        [(0, 1), (1, 2), (2, 3)],
        pd.DataFrame({"from": ["a"], "to": ["b"]}),
        pd.DataFrame({"Source": [0, 1, 2], "Target": [1, 2, 3], "Weight": 1}),
    ],
)
def test_a_list_of_edges_is_refused_with_the_way_to_read_it(edges):
    with pytest.raises(ValueError, match="from_pandas_edgelist"):
        betweenness_centrality(edges)


@pytest.mark.parametrize(("attributes", "name"), [({"Weight": 2}, "weight"), ({}, "km")])
def test_an_attribute_that_no_edge_has_is_reported(attributes, name):
    with pytest.warns(UserWarning, match=f"No edge has the attribute '{name}'") as caught:
        betweenness_centrality(nx.Graph([(0, 1, attributes)]), weight=name)
    assert caught[0].filename == __file__


def test_a_subclass_is_read_through_its_methods():
    class Looped(nx.Graph):
        def adjacency(self):
            return nx.cycle_graph(len(self)).adjacency()

        def degree(self, nbunch=None, weight=None):
            return [(node, 2) for node in self]

    G = nx.path_graph(5, Looped)
    assert betweenness_centrality(G) == betweenness_centrality(nx.cycle_graph(5))
    assert set(graph.degree(G).values()) == {2}


def test_a_weight_function_that_edits_the_graph_cannot_crash_the_reader():
    G = nx.complete_graph(5)
    with pytest.raises((RuntimeError, KeyError)):
        edge_betweenness_centrality(G, weight=lambda u, v, attributes: G.add_edge(u, object()) or 1)
