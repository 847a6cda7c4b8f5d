"""Growing a forest and scoring it out of bag, for either kind of target."""

import warnings
from collections.abc import Callable, Sequence
from functools import cached_property, partial, reduce
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import MultiOutputMixin
from sklearn.utils.validation import check_is_fitted

from brisklearn._base.call import native_call
from brisklearn._base.cluster import run_in_shares
from brisklearn._base.estimator import fitting
from brisklearn._base.parameters import BOOLEAN, CALLABLE, NONE, Rule, integer, real
from brisklearn._base.seeds import draw_seed
from brisklearn._base.types import Float64Array, IndexArray, Int32Array, Matrix, MatrixLike, SparseMatrix
from brisklearn._base.validation import csr_type
from brisklearn._native import core
from brisklearn._native import ensemble as kernels
from brisklearn.ensemble._packed import GrownEnsemble, first_nodes, joined, packed, sklearn_trees, tree_count
from brisklearn.tree._estimator import BaseTree
from brisklearn.tree._growth import MONOTONIC_CST, Targets, growth_options
from brisklearn.tree._to_sklearn import sklearn_shell

OUT_OF_BAG_ATTRIBUTES = ("oob_score_", "oob_prediction_", "oob_decision_function_")


def _grow_share(call: core.Call, share: int, shares: int, seeds: "kernels.Seeds", **problem: Any) -> "kernels.Pack":
    return kernels.grow_forest(call, seeds=np.array_split(seeds, shares)[share], **problem)


class BaseForest(MultiOutputMixin, GrownEnsemble):
    """A mean of trees, each grown on a bootstrap sample."""

    _rules: ClassVar[dict[str, Rule]] = {
        **GrownEnsemble._rules,
        "bootstrap": BOOLEAN,
        "oob_score": BOOLEAN | CALLABLE,
        "max_samples": NONE | integer(1) | real(0, 1e6, "(]"),
        "monotonic_cst": MONOTONIC_CST,
    }
    _tree_kind: ClassVar[type[BaseTree]]

    n_outputs_: int
    bootstrap: bool
    oob_score: bool | Callable[..., float]
    max_samples: float | None
    # How each fit drew its rows: their number and weights, the draws a tree, and the trees' seeds.
    _samplings: list[dict[str, Any]]

    @fitting
    def fit(self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Grow the trees on an array, a sparse matrix or a frame. Rows are drawn in proportion to their weights."""
        if not self.bootstrap and (self.oob_score or self.max_samples is not None):
            raise ValueError(f"{'oob_score' if self.oob_score else 'max_samples'} needs bootstrap=True.")
        if sparse.issparse(y):
            raise ValueError("A forest cannot take a sparse y. Pass y.toarray().")
        table = self._training_table(X)
        targets = self._targets(y, sample_weight, table.shape[0])
        grown = tree_count(self._pack) if self._is_warm else 0
        self._require_room(grown)
        if grown and targets.width != self._pack["width"]:
            raise ValueError(f"A warm start needs y to have {self._pack['width']} column(s), as it had before.")

        if self.n_estimators > grown:
            self._grow(table, targets, grown)
        else:
            warnings.warn("The warm start grows no new trees, because n_estimators has not risen.", stacklevel=3)
        self._forget(*OUT_OF_BAG_ATTRIBUTES)
        if self.oob_score:
            self._score_out_of_bag(table, targets)
        return self

    def _targets(self, y: ArrayLike, sample_weight: ArrayLike | None, rows: int) -> Targets:
        raise NotImplementedError

    def _set_out_of_bag(self, means: Float64Array, targets: Targets, scored: IndexArray) -> None:
        raise NotImplementedError

    @property
    def _balances_samples(self) -> bool:
        return False

    def _count_draws(self, rows: int) -> int:
        if not self.bootstrap:
            return 0
        if self.max_samples is None:
            return rows
        return int(self.max_samples) if isinstance(self.max_samples, Integral) else max(int(self.max_samples * rows), 1)

    def _grow(self, X: Matrix, targets: Targets, grown: int) -> None:
        rows = targets.count_rows(X)
        growth, draws = growth_options(vars(self), rows, X.shape[1]), self._count_draws(rows)
        # A tree's seed depends only on its place, so a warm start gives the forest of one fit.
        sequence = np.random.SeedSequence(draw_seed(self.random_state))
        seeds = sequence.generate_state(self.n_estimators, np.uint64)[grown:].astype(np.uint64)
        grow = partial(
            _grow_share,
            seeds=seeds,
            X=X,
            categorical=self.is_categorical_,
            given=targets,
            growth=growth,
            draws=draws,
            balance=self._balances_samples,
            max_bins=self.max_bins or 0,
        )
        packs = run_in_shares(grow, len(seeds), self.n_jobs, self.verbose, "Growing a forest", "tree")
        weights = None if targets.weights is None or not draws else targets.weights.copy()
        sampling = {"rows": X.shape[0], "weights": weights, "draws": draws, "seeds": seeds}
        self._samplings = [*self._samplings, sampling] if grown else [sampling]
        self._keep(reduce(joined, [self._pack, *packs] if grown else packs))

    def _score_out_of_bag(self, X: Matrix, targets: Targets) -> None:
        draws = self._count_draws(targets.count_rows(X))
        now: dict[str, Any] = {"rows": X.shape[0], "weights": targets.weights, "draws": draws}
        alike = [past["seeds"] for past in self._samplings if all(np.array_equal(past[key], now[key]) for key in now)]
        if sum(map(len, alike)) < tree_count(self._pack):
            raise ValueError("oob_score needs every tree to be grown on the same rows, weights and max_samples.")
        means = kernels.out_of_bag(
            native_call(self.n_jobs), self._pack, X, targets.weights, draws, np.concatenate(alike)
        )
        known = ~np.isnan(means[:, 0])
        if not known.all():
            warnings.warn(
                f"Every tree drew {np.count_nonzero(~known)} of the rows, so their out-of-bag predictions are NaN and "
                "oob_score_ leaves them out. Raise n_estimators.",
                stacklevel=4,
            )
        self._set_out_of_bag(
            means, targets, np.flatnonzero(known if targets.weights is None else known * targets.weights)
        )

    def _means(self, X: MatrixLike) -> Float64Array:
        call, table = self._query(X)
        sums, trees = np.zeros((table.shape[0], self._pack["width"])), tree_count(self._pack)
        kernels.add_predictions(call, self._pack, table, sums, 0, trees)
        sums /= trees
        return sums

    def apply(self, X: MatrixLike) -> IndexArray:
        """Return the node number of each row's leaf, with a column for each tree."""
        return self._leaves(X)

    def decision_path(self, X: MatrixLike) -> tuple[SparseMatrix, IndexArray]:
        """Return the trees' decision paths side by side, and the column at which each tree's nodes begin."""
        call, table = self._query(X)
        (nodes, starts), firsts = kernels.paths(call, self._pack, table), first_nodes(self._pack)
        return csr_type()((np.ones(len(nodes), np.intp), nodes, starts), (table.shape[0], firsts[-1])), firsts

    @property
    def estimator(self) -> BaseTree:
        """An unfitted tree with the forest's parameters."""
        return self._tree_template(self._tree_kind, "criterion", "monotonic_cst")

    @property
    def estimator_(self) -> BaseTree:
        """The same, once the forest is fitted."""
        check_is_fitted(self)
        return self.estimator

    @cached_property
    def _tree_objects(self) -> tuple[Any, ...]:
        return self._unpacked(self.estimator, [seed for past in self._samplings for seed in past["seeds"].tolist()])

    @property
    def estimators_(self) -> tuple[Any, ...]:
        """The trees. Assign to this to cut a forest down, or to merge two."""
        check_is_fitted(self)
        return self._tree_objects

    @estimators_.setter
    def estimators_(self, trees: Sequence[Any]) -> None:
        check_is_fitted(self)
        trees = tuple(trees)
        if not trees or not all(
            isinstance(tree, self._tree_kind) and _meaning(tree) == _meaning(self) for tree in trees
        ):
            raise ValueError(
                f"estimators_ must hold one or more of brisklearn's {self._tree_kind.__name__}, fitted on the same "
                "columns, categories and classes as the forest."
            )
        self._keep(packed([tree.tree_ for tree in trees], self.n_jobs))
        self._samplings = []
        self._forget(*OUT_OF_BAG_ATTRIBUTES)

    @property
    def estimators_samples_(self) -> list[Int32Array]:
        """The rows that each tree drew, with their repeats."""
        check_is_fitted(self)
        if sum(len(past["seeds"]) for past in self._samplings) < tree_count(self._pack):
            raise AttributeError("estimators_samples_ is unknown for trees that were assigned to estimators_.")
        return [
            kernels.drawn_rows(native_call(1), past["rows"], past["weights"], past["draws"], seed)
            if past["draws"]
            else np.arange(past["rows"], dtype=np.int32)
            for past in self._samplings
            for seed in past["seeds"]
        ]

    @property
    def feature_importances_(self) -> Float64Array:
        """Each column's share of the fall in impurity, averaged over the trees."""
        check_is_fitted(self)
        return self._importances(per_tree=True)

    def _to_sklearn(self, kind: type[Any]) -> Any:
        check_is_fitted(self)
        y = np.zeros((1, self.n_outputs_) if self.n_outputs_ > 1 else 1)
        model = sklearn_shell(self, kind, y, OUT_OF_BAG_ATTRIBUTES, n_estimators=1, random_state=0)
        model.estimators_ = sklearn_trees(self.estimators_)
        vars(model).pop("_n_samples", None)  # from which it would redraw the wrong `estimators_samples_`
        return model


def _meaning(model: Any) -> tuple[Any, ...]:
    """Return what the numbers in a fitted model's trees stand for."""
    names = list(getattr(model, "feature_names_in_", ()))
    classes = [np.asarray(own).tolist() for own in getattr(model, "classes_", ())]
    levels = {column: list(values) for column, values in model.categories_.items()}
    return model.n_features_in_, model.n_outputs_, names, classes, levels
