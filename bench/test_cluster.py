"""Agglomerative clustering."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scipy import sparse
from scipy.cluster import hierarchy
from sklearn.datasets import make_blobs
from sklearn.neighbors import kneighbors_graph

from bench import inputs
from bench.comparison import OURS, REFERENCE, Comparison, Contender, Quality, as_test, calling
from bench.support import find, peak_megabytes
from brisklearn.cluster import linkage
from brisklearn.reference import cluster as reference


def with_heights(rows):
    data = inputs.image_components(rows)
    data.heights = hierarchy.linkage(data.X, "ward")[:, 2]
    return data


def ward(library, path):
    return Contender(library, lambda data: partial(find(library, path), data.X, "ward"))


def height_difference(data, merges):
    return np.abs(merges[:, 2] / data.heights - 1).max()


WARD = Comparison(
    job="`linkage`, Ward",
    input="50 principal components of digits",
    make_input=with_heights,
    sizes=(6000,),
    small=300,
    contenders=[
        ward(OURS, "cluster.linkage"),
        calling(REFERENCE, lambda data: reference.linkage(data.X, "ward")),
        ward("scipy", "cluster.hierarchy.linkage"),
        ward("fastcluster", "linkage_vector"),
    ],
    quality=Quality("worst relative error of a height", height_difference, slack=1e-7, limit=1e-7),
)


def with_graph(rows):
    data = inputs.image_components(rows)
    data.graph = kneighbors_graph(data.X, 10) + sparse.eye_array(rows, k=1)  # the path keeps it in one piece
    data.heights = along_graph("sklearn", data)[:, 2]
    return data


def along_graph(library, data):
    model = find(library, "cluster.AgglomerativeClustering")(connectivity=data.graph, compute_distances=True)
    return np.column_stack([model.fit(data.X).children_, model.distances_])


CONNECTED = replace(
    WARD,
    job="`AgglomerativeClustering`, Ward along a graph of 10 neighbours",
    make_input=with_graph,
    sizes=(2000,),
    contenders=[
        *(calling(library, partial(along_graph, library)) for library in (OURS, "sklearn")),
        calling(REFERENCE, lambda data: reference.greedy_linkage(data.X, (data.graph + data.graph.T).toarray() > 0)),
    ],
)

test_ward = as_test(WARD)
test_connected = as_test(CONNECTED)


def prepare(method):
    return partial(linkage, make_blobs(50_000, 10, centers=10, cluster_std=4, random_state=0)[0], method)


@pytest.mark.large
@pytest.mark.parametrize("method", ["ward", "single"])
def test_memory_is_linear(method):
    assert peak_megabytes(prepare, method) < 50  # the distances alone would take 10,000
