"""Barnes-Hut t-SNE."""

from importlib import import_module
from timeit import timeit

import joblib
import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import rel_entr

from bench import inputs
from bench.comparison import OURS, REFERENCE, Comparison, Contender, Quality, as_test, calling, on_all_threads_and_one
from bench.support import find, peak_megabytes
from brisklearn.manifold import TSNE
from brisklearn.reference import tsne as reference

OPTIONS = {"random_state": 0, "n_jobs": joblib.cpu_count()}


def with_affinities(rows):
    data = inputs.image_components(rows)
    data.P = reference.affinities(data.X)
    return data


def embedding(library, path="manifold.TSNE", **options):
    def prepare(data):
        estimator = find(library, path)
        return lambda: estimator(**OPTIONS, **options).fit_transform(data.X)

    return Contender(library, prepare)


def prepare_open_tsne(data):
    estimator = import_module("openTSNE").TSNE
    return lambda: estimator(**OPTIONS).fit(data.X)


def divergence(data, points):
    """Return a map's exact KL divergence from the shared affinities. Unlike the reference's, it needs little memory."""
    Y, P = np.asarray(points, float), data.P
    blocks = np.array_split(Y, 1 + len(Y) // 16)
    normaliser = sum((1 / (1 + cdist(block, Y, "sqeuclidean"))).sum() for block in blocks) - len(Y)
    return rel_entr(P.data, 1 / (1 + np.square(Y[P.row] - Y[P.col]).sum(axis=1)) / normaliser).sum()


MAP = Comparison(
    job="`TSNE.fit_transform`",
    input="50 principal components of digits",
    make_input=with_affinities,
    sizes=(600, 4000, 12_000),
    small=200,
    contenders=[
        *on_all_threads_and_one(embedding(OURS)),
        calling(REFERENCE, lambda data: reference.tsne(data.X)).up_to(600),
        embedding("sklearn").up_to(4000),
        embedding("sklearnex"),
        Contender("openTSNE", prepare_open_tsne, largest=4000),
        embedding("tsne_h2pack", "TSNE", knn_method="exact"),
    ],
    # The least divergence that a map can have grows with the logarithm of its size.
    quality=Quality("KL divergence", divergence, slack=0.05, limit=lambda rows: 0.5 * np.log(rows / 30)),
)

test_map = as_test(MAP)


def clusters(rows):
    """Twenty overlapping clusters in 50 columns, each mostly in ten directions of its own."""
    rng = np.random.default_rng(0)
    labels = rng.integers(20, size=rows)
    X = rng.normal(0, 0.1, (rows, 50))
    for label in range(20):
        members = labels == label
        X[members] += rng.normal(size=50) + rng.normal(size=(members.sum(), 10)) @ rng.normal(0, 0.3, (10, 50))
    return X, labels


def prepare_fit(rows, record):
    X = clusters(rows)[0]
    return lambda: record.write_text(str(timeit(lambda: TSNE().fit(X), number=1)))


@pytest.mark.large
def test_a_million_rows_take_under_4_gb_and_15_times_as_long_as_100_000(tmp_path):
    seconds = {}
    for rows in (100_000, 1_000_000):
        megabytes = peak_megabytes(prepare_fit, rows, tmp_path / "seconds") + rows * 50 * 8 / 2**20
        seconds[rows] = float((tmp_path / "seconds").read_text())
        print(f"{rows:,} rows: {seconds[rows]:.1f} s, {megabytes:.0f} MB with the input")
    assert megabytes < 4e9 / 2**20
    assert seconds[1_000_000] < 15 * seconds[100_000]
