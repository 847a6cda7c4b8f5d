from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from brisklearn._base.types import Float64Array, IndexArray, Int32Array, Matrix
from brisklearn._native.core import Call
from brisklearn._native.tree import TreeArrays
from brisklearn.tree._growth import Growth, Targets

# The arrays of the kernels' `Pack`, and the `width` of its values.
Pack: TypeAlias = dict[str, Any]
Flags: TypeAlias = NDArray[np.bool_]
Seeds: TypeAlias = NDArray[np.uint64]

def report_round(call: Call, done: int, total: int, cost: float) -> None:
    """Move the call's progress bar, if it has one."""

def pack(call: Call, trees: list[TreeArrays], columns: int, width: int) -> Pack: ...
def unpack(pack: Pack, index: int) -> TreeArrays: ...
def check(pack: Pack, columns: int) -> None:
    """Reject a pack whose indices lead astray. The other functions trust them."""

def importances(pack: Pack, columns: int, normalise: bool, factors: Float64Array | None) -> Float64Array: ...
def add_predictions(
    call: Call,
    pack: Pack,
    X: Matrix,
    sums: Float64Array,
    begin: int,
    end: int,
    factors: Float64Array | None = None,
    vote: bool = False,
) -> None:
    """Add the predictions of a range of trees, or their votes, to `sums`."""

def leaves(call: Call, pack: Pack, X: Matrix) -> IndexArray: ...
def paths(call: Call, pack: Pack, X: Matrix) -> tuple[Int32Array, IndexArray]:
    """Return the columns and the row starts of a CSR matrix with a column for each node of the pack."""

def grow_forest(
    call: Call,
    X: Matrix,
    categorical: Flags | None,
    given: Targets,
    growth: Growth,
    seeds: Seeds,
    draws: int,
    balance: bool,
    max_bins: int,
) -> Pack:
    """Grow a tree for each seed. No `draws` means no bootstrap, and no `max_bins` exact splits."""

def out_of_bag(
    call: Call, pack: Pack, X: Matrix, weights: Float64Array | None, draws: int, seeds: Seeds
) -> Float64Array: ...
def drawn_rows(call: Call, rows: int, weights: Float64Array | None, draws: int, seed: int) -> Int32Array: ...

class Booster:
    """The ranks and scores of one fit of gradient boosting."""

    def __init__(
        self,
        call: Call,
        X: Matrix,
        categorical: Flags | None,
        targets: Float64Array,
        weights: Float64Array | None,
        held_out: Float64Array | None,
        scores: Float64Array,
        growth: Growth,
        *,
        loss: str,
        alpha: float,
        learning_rate: float,
        subsample: float,
        max_bins: int,
        rounds: int,
    ) -> None: ...
    def boost(self, seed: int, number: int) -> tuple[float, float, float, float]:
        """Run a round. Return the losses in the bag, out of it and held out, and out of it beforehand."""
    def trees(self) -> Pack: ...

class WeakLearner:
    """The ranks of one fit of AnyBoost."""

    def __init__(
        self, call: Call, X: Matrix, categorical: Flags | None, given: Targets, growth: Growth, rounds: int
    ) -> None: ...
    def fit(self, weights: Float64Array, seed: int, wrong: Flags) -> None: ...
    def trees(self, count: int) -> Pack: ...
