"""The seeded inputs that several families share. Each has `X` and `y`, and held-out `X_test` and `y_test`."""

from types import SimpleNamespace

import numpy as np
from scipy import ndimage, sparse
from sklearn.datasets import load_digits
from sklearn.preprocessing import normalize

HELD_OUT = 4000


def split(X, y):
    return SimpleNamespace(X=X[HELD_OUT:], y=y[HELD_OUT:], X_test=X[:HELD_OUT], y_test=y[:HELD_OUT])


def table(rows, columns=20):
    """Correlated, standardised columns, and a noisy target with curves and interactions.

    Of every five columns, two are bell-shaped, one is skewed, one has a few levels and one is a flag.
    """
    rng = np.random.default_rng(0)
    loadings, slopes = rng.normal(0, 0.5, (4, columns)), rng.normal(size=columns) / columns**0.5
    X = rng.standard_normal((rows + HELD_OUT, columns))
    X += rng.standard_normal((len(X), 4)) @ loadings
    X[:, 2::5] = np.exp(X[:, 2::5] / 2)
    X[:, 3::5] = X[:, 3::5].round()
    X[:, 4::5] = X[:, 4::5] > 1
    X -= X[:HELD_OUT].mean(axis=0)
    X /= X[:HELD_OUT].std(axis=0)
    y = 1.5 * X @ slopes + X[:, 0] * X[:, 1] / 2 + np.sin(2 * X[:, 5]) + rng.normal(0, 0.4, len(X))
    return split(X, y)


def labelled_table(rows, columns=20):
    """The same table in two classes: the top third of the target, and the rest."""
    data = table(rows, columns)
    cut = np.quantile(data.y_test, 2 / 3)
    data.y, data.y_test = (data.y > cut).astype(int), (data.y_test > cut).astype(int)
    return data


def topics(rows, words=30_000, classes=20, length=100):
    """Sparse rows of unit length, whose columns are as unevenly common as words. A tenth of them tell the class."""
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=rows + HELD_OUT)
    ranks = (words ** rng.random((len(y), length))).astype(int) - 1
    columns = (ranks + 97 * y[:, None] * (rng.random(ranks.shape) < 0.1)) % words
    places = np.arange(len(y), dtype=np.int32).repeat(length), columns.ravel().astype(np.int32)
    return split(normalize(sparse.csr_array((np.ones(columns.size), places), (len(y), words)).log1p()), y)


def images(rows, side=28):
    """The bundled digits, each enlarged, turned, stretched and moved at random, as float32 rows of pixels.

    No held-out image is drawn from the same digit as a training image.
    """
    rng, digits = np.random.default_rng(0), load_digits()
    sources = np.append(rng.integers(400, size=HELD_OUT), rng.integers(400, len(digits.target), rows))
    grid = np.mgrid[-5 : 5 : side * 1j, -5 : 5 : side * 1j].reshape(2, -1)
    X = np.empty((len(sources), side * side), np.float32)
    for pixels, source in zip(X, sources, strict=True):
        points = rng.normal(np.eye(2), 0.08) @ grid + rng.normal(3.5, 0.3, (2, 1))
        ndimage.map_coordinates(digits.images[source] / 16, points, pixels, order=1, mode="grid-constant")
    return split(X, digits.target[sources])


def image_components(rows, count=50):
    """Those images on their leading principal axes, in float64."""
    data = images(rows, side=14)
    mean, axes = data.X_test.mean(axis=0), np.linalg.eigh(np.cov(data.X_test.T)).eigenvectors[:, : -count - 1 : -1]
    data.X, data.X_test = (data.X - mean) @ axes, (data.X_test - mean) @ axes
    return data
