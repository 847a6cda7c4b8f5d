"""Graphs given as adjacency matrices, whose results are arrays."""

import math
import os
import random
import warnings
from collections.abc import Hashable, Iterable
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from brisklearn._base.parameters import RANDOM_STATE, instance_of
from brisklearn._base.seeds import draw_seed
from brisklearn._base.sparse import as_checked_csr, csr_from_dense, wrap_csr
from brisklearn._base.types import Float64Array, SparseMatrix
from brisklearn._native import core
from brisklearn._native import graph as kernels
from brisklearn.graph._arcs import COARSE_TYPES, Arcs
from brisklearn.graph._input import DIRECTED, GraphLike, InputGraph, LengthError, Scores, Weight

_SEED = RANDOM_STATE | instance_of(random.Random, "a random.Random")
_FOR_EDGE_LISTS = (
    "For a list of edges, make a graph first: networkx.Graph(pairs), "
    "networkx.from_pandas_edgelist(frame, edge_attr=True) or networkx.read_edgelist(path)."
)


class MatrixGraph(InputGraph):
    """Entry (i, j) is an arc from i to j: each non-zero one if dense, and each stored one if sparse."""

    def __init__(self, G: GraphLike, weight: Weight, directed: bool | None, target: Hashable = None) -> None:
        DIRECTED.check("directed", directed)
        if weight not in (None, "weight"):
            raise ValueError(f"The edges of a matrix have no attribute {weight!r}. Pass 'weight' to use its entries.")
        matrix: Any = G if sparse.issparse(G) else _as_array(G)
        _require_square(matrix.shape)
        arcs = _stored_arcs(csr_from_dense(matrix)) if isinstance(matrix, np.ndarray) else _read_sparse(matrix)
        _require_finite(arcs)
        if weight is None:
            _warn_of_stored_zeros(arcs)
        self.arcs = arcs if weight else Arcs(arcs.starts, arcs.heads)
        self.size = arcs.nodes
        self.labels = range(self.size)
        self._unmatched_arc = None if directed else kernels.find_unmatched_arc(core.Call(1), self.arcs)
        self.directed = bool(directed) or self._unmatched_arc is not None
        if directed is not None and not directed:
            self.require_undirected()

    def require_undirected(self) -> None:
        if self._unmatched_arc is not None:
            i, j = self.arcs.ends(self._unmatched_arc)
            raise ValueError(
                f"An undirected graph needs a symmetric matrix, but G is asymmetric: the entry ({i}, {j}) is not "
                f"matched by ({j}, {i}). G.maximum(G.T), or numpy.maximum(G, G.T), makes every edge two-way."
            )

    def number(self, node: Hashable) -> int | None:
        if isinstance(node, bool) or not isinstance(node, Integral):  # a mask is not a list of rows 0 and 1
            return None
        return int(node) if 0 <= int(node) < self.size else None

    def by_node(self, values: NDArray[Any]) -> Scores:
        return values

    def by_edge(self, values: Float64Array) -> Scores:
        arcs = self.arcs
        scores = values if self.directed else kernels.add_opposites(core.Call(1), arcs, values)
        return wrap_csr(sparse.csr_array, scores, arcs.heads.copy(), arcs.starts.copy(), (self.size, self.size))

    def degrees(self, nbunch: Any) -> Scores:
        """Count the ends of edges, or add their weights, at one node, at some, or at all if None."""
        sums = kernels.degrees(self.arcs, self.directed)
        degrees = sums.astype(np.intp) if self.arcs.lengths is None else sums
        if nbunch is None:
            return degrees
        if isinstance(nbunch, Iterable):
            return degrees[[self.require_number(node) for node in nbunch]]
        return degrees[self.require_number(nbunch)].item()

    def generator(self, seed: Any) -> random.Random:
        if not isinstance(seed, Integral):  # as in NetworkX, an int may have any size or sign
            _SEED.check("seed", seed)
        return seed if isinstance(seed, random.Random) else random.Random(draw_seed(seed))


def _align_columns(frame: Any) -> Any:
    """Put a pandas frame's columns in the order of its rows, if both are labelled with the nodes."""
    rows, columns = set(frame.index), set(frame.columns)
    if {"source", "target"} <= {str(name).lower() for name in columns - rows}:
        raise ValueError(f"G must be an adjacency matrix, but has source and target columns. {_FOR_EDGE_LISTS}")
    if rows == columns and frame.shape == (len(rows), len(rows)):
        return frame.reindex(columns=frame.index)
    if rows != columns and rows & columns:
        node = min(rows ^ columns, key=repr)
        raise ValueError(f"The rows and columns of G must be the same nodes, but {node!r} is on only one side.")
    return frame


def _as_array(G: GraphLike) -> NDArray[Any]:
    if isinstance(G, (str, os.PathLike)):
        raise ValueError(f"G must be a NetworkX graph or a matrix, and not a path. {_FOR_EDGE_LISTS}")
    if hasattr(G, "index") and hasattr(G, "columns"):
        G = _align_columns(G)
        if G.isna().any(axis=None):
            G = G.astype(object).mask(G.isna(), np.nan)  # pandas.NA does not convert to a float
    try:
        array: NDArray[Any] = np.ma.filled(G, 0) if np.ma.isMaskedArray(G) else np.asarray(G)
        if array.dtype.kind == "O":
            array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"G must be a NetworkX graph or a matrix of numbers: {error}. {_FOR_EDGE_LISTS}") from error
    if array.dtype.kind not in "biuf":
        raise ValueError(
            f"G must be a NetworkX graph or a matrix of real numbers, but its type is {array.dtype}. {_FOR_EDGE_LISTS}"
        )
    return array


def _require_square(shape: tuple[int, ...]) -> None:
    if 0 in shape:
        raise ValueError(f"G is empty: its shape is {shape}.")
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(f"G must be a square adjacency matrix, but its shape is {shape}. {_FOR_EDGE_LISTS}")


def _read_sparse(matrix: Any) -> Arcs:
    A = as_checked_csr(matrix, "G")
    if matrix.format == "bsr":
        A.eliminate_zeros()  # they only fill out the blocks
    arcs = _stored_arcs(A)
    return _stored_arcs(_without_zero_loops(A)) if _stores_a_zero(arcs) else arcs


def _stored_arcs(A: SparseMatrix) -> Arcs:
    stored = slice(A.indptr[-1])
    return Arcs.from_rows(A.indptr, A.indices[stored], np.asarray(A.data[stored], np.float64), A.dtype in COARSE_TYPES)


def _stores_a_zero(arcs: Arcs) -> bool:
    return arcs.shortest <= 0 and not np.all(arcs.lengths)


def _without_zero_loops(A: SparseMatrix) -> SparseMatrix:
    """Drop the zeros on the diagonal, which is what `setdiag(0)` stores when it is asked to remove loops."""
    entries = A.tocoo()
    kept = (entries.data != 0) | (entries.row != entries.col)
    return sparse.csr_array((entries.data[kept], (entries.row[kept], entries.col[kept])), shape=A.shape)


def _warn_of_stored_zeros(arcs: Arcs) -> None:
    """Warn, since one may be an edge of length 0, or what was left by removing an edge with `A[i, j] = 0`."""
    if _stores_a_zero(arcs):
        warnings.warn(
            f"G stores a zero at {arcs.ends(int(np.argmax(arcs.lengths == 0)))}, and stored zeros count as edges. "
            "G.eliminate_zeros() removes those edges, and G.data[:] = 1 keeps them without this warning.",
            stacklevel=4,
        )


def _require_finite(arcs: Arcs) -> None:
    if arcs.lengths is None or (arcs.shortest > -math.inf and arcs.longest < math.inf):
        return
    arc = int(np.argmin(np.isfinite(arcs.lengths)))
    raise LengthError(
        f"G contains {'NaN' if np.isnan(arcs.lengths[arc]) else 'infinity'} for the edge {arcs.ends(arc)}. "
        "Correct the weight, or remove the edge: where there is none, a dense matrix holds 0 and a sparse one "
        "stores nothing."
    )
