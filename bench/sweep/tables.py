"""Seeded tables of mixed columns, and the forms in which users hold them."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import polars as pl
from scipy import sparse

HELD_OUT_AT_LEAST = 600  # enough rows for a steady score
HELD_OUT_AT_MOST = 50_000


class Table(NamedTuple):
    X: Any
    labels: np.ndarray
    targets: np.ndarray

    def rows(self, which):
        return Table(*(part[which] for part in self))


def _split(table, rows):
    return table.rows(slice(rows)), table.rows(slice(rows, None))


def _with_held_out(rows):
    return rows + int(np.clip(rows, HELD_OUT_AT_LEAST, HELD_OUT_AT_MOST))


@cache
def dense(rows, columns, classes, separation=1.0):
    """Return training and held-out rows: correlated columns that are in turn normal, skewed, counts and flags."""
    rng = np.random.default_rng([rows, columns, classes])
    count, causes = _with_held_out(rows), min(columns, 10)
    labels = rng.permutation(count) % classes
    hidden = separation * rng.normal(size=(classes, causes))[labels] + 0.8 * rng.normal(size=(count, causes))
    X = hidden @ rng.normal(size=(causes, columns)) / np.sqrt(2 * causes)
    X += 0.4 * rng.standard_normal(X.shape, np.float32)
    X[:, 1::4] = np.exp(0.6 * X[:, 1::4])
    X[:, 2::4] = np.round(np.maximum(1.5 * X[:, 2::4], 0))
    X[:, 3::4] = X[:, 3::4] > 0.5
    targets = hidden[:, :3] @ [0.6, -0.4, 0.3] + 0.5 * np.sin(2 * hidden[:, 3]) + 0.1 * rng.normal(size=count)
    return _split(Table(X, labels, targets), rows)


def overlapping(rows, columns, classes):
    """Return a table whose classes no model can tell apart well, so that trees are deep and support vectors many."""
    return dense(rows, columns, classes, separation=0.3)


@cache
def bags(rows, columns, classes, length=50):
    """Return sparse rows of unit length, whose columns occur by a power law, some more often in one class."""
    rng = np.random.default_rng([rows, columns, classes])
    count = _with_held_out(rows)
    labels = rng.permutation(count) % classes
    words = (columns ** rng.random((count, length))).astype(np.int32)
    words[:, ::5] += 101 * labels[:, None]
    ends = np.arange(0, words.size + 1, length, np.int32)
    X = sparse.csr_matrix((np.ones(words.size), words.ravel() % columns, ends), (count, columns))
    X.sum_duplicates()
    X = sparse.csr_matrix(X.multiply(1 / sparse.linalg.norm(X, axis=1)[:, None]))
    return _split(Table(X, labels, labels + 0.3 * rng.normal(size=count)), rows)


def _unsorted(X):
    """Reverse each row's entries, as a product of sparse matrices or a vectoriser may leave them."""
    flipped = X[::-1]
    return sparse.csr_matrix((flipped.data[::-1].copy(), flipped.indices[::-1].copy(), X.indptr), X.shape)


def _names(X):
    return [f"x{column}" for column in range(X.shape[1])]


def _mixed_frame(X):
    frame = pd.DataFrame(X, columns=_names(X))
    return frame.astype(dict.fromkeys(frame.columns[2::4], "int64") | dict.fromkeys(frame.columns[3::4], "bool"))


FORMS = {
    "float64": lambda X: X,
    "float32": lambda X: X.astype(np.float32),
    "Fortran": np.asfortranarray,
    "integers": lambda X: np.round(2 * X).astype(np.int64),
    "list": np.ndarray.tolist,
    "pandas": _mixed_frame,
    "Polars": lambda X: pl.DataFrame(X, _names(X), orient="row"),
    "CSR": sparse.csr_matrix,
    "CSC": sparse.csc_matrix,
    "unsorted CSR": _unsorted,
}
