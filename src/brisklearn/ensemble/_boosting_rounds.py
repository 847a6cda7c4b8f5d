"""The rounds of gradient boosting, for any loss: starting, stopping and adding up."""

from collections import deque
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone, is_classifier
from sklearn.utils import _safe_indexing
from sklearn.utils.metadata_routing import UNUSED
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from brisklearn._base.call import native_call, native_call_with_progress
from brisklearn._base.estimator import fitting
from brisklearn._base.holdout import hold_out
from brisklearn._base.parameters import NON_NEGATIVE, NONE, Rule, integer, one_of, real
from brisklearn._base.seeds import draw_seed
from brisklearn._base.types import Float64Array, Matrix, MatrixLike
from brisklearn._base.validation import sample_weights
from brisklearn._native import ensemble as kernels
from brisklearn.ensemble._packed import GrownEnsemble, joined, sklearn_trees
from brisklearn.tree import DecisionTreeRegressor
from brisklearn.tree._growth import growth_options
from brisklearn.tree._to_sklearn import sklearn_shell

OUT_OF_BAG_ATTRIBUTES = ("oob_score_", "oob_scores_", "oob_improvement_")
Monitor = Callable[[int, Any, dict[str, Any]], object]


class BaseGradientBoosting(GrownEnsemble):
    """An initial score plus a sum of shrunken regression trees."""

    _rules: ClassVar[dict[str, Rule]] = {
        **GrownEnsemble._rules,
        "learning_rate": NON_NEGATIVE,
        "subsample": real(0, 1, "(]"),
        "criterion": one_of("deprecated", "friedman_mse", "squared_error"),
        "validation_fraction": real(0, 1, "()"),
        "n_iter_no_change": NONE | integer(1),
        "tol": NON_NEGATIVE,
    }
    __metadata_request__fit: ClassVar = {"monitor": UNUSED}

    n_trees_per_iteration_: int
    _loss: str  # as the kernels name it
    _start: Any  # the initial scores if they are constant, or else the fitted estimator that gives them
    _rates: Float64Array  # the learning rate of each tree

    def _encode_targets(self, y: ArrayLike, weights: Float64Array | None, rows: int) -> NDArray[Any]:
        raise NotImplementedError

    def _kernel_loss(self) -> str:
        raise NotImplementedError

    def _best_constant(self, targets: NDArray[Any], weights: Float64Array | None) -> Float64Array:
        raise NotImplementedError

    def _constant_estimator(self, scores: Float64Array) -> Any:
        raise NotImplementedError

    def _scores_by(self, estimator: Any, X: MatrixLike) -> Float64Array:
        raise NotImplementedError

    @fitting
    def fit(
        self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None, monitor: Monitor | None = None
    ) -> Self:
        """Boost on an array, a sparse matrix or a frame.

        After each round, ``monitor(round, self, {})`` sees the model so far, and may return True to stop.
        """
        table, warm = self._training_table(X), self._is_warm
        weights = sample_weights(sample_weight, table.shape[0])
        targets = self._encode_targets(y, weights, table.shape[0])
        if warm:
            self._require_room(self.n_estimators_)
            if self._kernel_loss() != self._loss:
                raise ValueError("A warm start cannot change the loss.")
        else:
            self._forget("_pack", "train_score_", *OUT_OF_BAG_ATTRIBUTES)
            self._seed, self._loss, self._rates = draw_seed(self.random_state), self._kernel_loss(), np.empty(0)
        weights, held_out = self._hold_out(targets, weights)
        if not warm:
            self._start = self._fit_start(X, targets, weights)
        self._boost(table, targets, weights, held_out, self._scores_so_far(X, table), monitor)
        return self

    def _hold_out(
        self, targets: NDArray[Any], weights: Float64Array | None
    ) -> tuple[Float64Array | None, Float64Array | None]:
        """Share the rows' weights between training and validation, which spares a copy of `X`."""
        if self.n_iter_no_change is None:
            return weights, None
        weights = np.ones(len(targets)) if weights is None else weights
        rows, labels = np.flatnonzero(weights).astype(np.int32), targets if is_classifier(self) else None
        _, held = hold_out(rows, self.validation_fraction, labels, np.random.default_rng(self._seed))
        held_out = np.zeros_like(weights)
        held_out[held] = weights[held]
        return weights - held_out, held_out

    def _fit_start(self, X: MatrixLike, targets: NDArray[Any], weights: Float64Array | None) -> Any:
        if self.init is None:
            return self._best_constant(targets, weights)
        if isinstance(self.init, str):
            return np.zeros(self.n_trees_per_iteration_)
        estimator = clone(self.init, safe=False)
        if weights is None:
            estimator.fit(X, targets)
        elif has_fit_parameter(estimator, "sample_weight"):
            estimator.fit(X, targets, sample_weight=weights)
        elif np.isin(weights, (0, 1)).all():
            estimator.fit(_safe_indexing(X, weights > 0), targets[weights > 0])
        else:
            raise ValueError(f"The init estimator {type(estimator).__name__} does not support sample weights.")
        return estimator

    def _boost(
        self,
        table: Matrix,
        targets: NDArray[Any],
        weights: Float64Array | None,
        held_out: Float64Array | None,
        scores: Float64Array,
        monitor: Monitor | None,
    ) -> None:
        rows = len(targets) if weights is None else int(np.count_nonzero(weights))
        growth = growth_options(vars(self), rows, table.shape[1])
        self.max_features_ = growth.max_features
        earlier, losses = vars(self).copy(), []
        recent = deque([np.inf], self.n_iter_no_change)
        with native_call_with_progress(self.n_jobs, self.verbose, "Boosting", "round") as call:
            booster = kernels.Booster(
                call,
                table,
                self.is_categorical_,
                targets.astype(np.float64, copy=False),
                weights,
                held_out,
                scores,
                growth,
                loss=self._loss,
                alpha=getattr(self, "alpha", 0.0),
                learning_rate=self.learning_rate,
                subsample=self.subsample,
                max_bins=self.max_bins or 0,
                rounds=self.n_estimators,
            )
            for number in range(len(self._rates) // self.n_trees_per_iteration_, self.n_estimators):
                losses.append(booster.boost(self._seed, number))
                in_bag, _, validation, _ = losses[-1]
                kernels.report_round(call, number + 1, self.n_estimators, in_bag)
                if monitor is not None:
                    self._set_rounds(earlier, booster.trees(), np.array(losses))
                    if monitor(number, self, {}):
                        break
                if held_out is not None and not validation + self.tol < max(recent):
                    break
                recent.append(validation)
            if losses:
                self._set_rounds(earlier, booster.trees(), np.array(losses))

    def _set_rounds(self, earlier: dict[str, Any], pack: dict[str, Any], losses: Float64Array) -> None:
        """Put new rounds after those that the attributes held `earlier`."""
        in_bag, out_of_bag, _, out_of_bag_before = losses.T
        self._keep(joined(earlier["_pack"], pack) if "_pack" in earlier else pack)
        self._rates = np.r_[earlier["_rates"], np.full(len(losses) * self.n_trees_per_iteration_, self.learning_rate)]
        self.train_score_ = np.r_[earlier.get("train_score_", []), in_bag]
        self.n_estimators_ = len(self.train_score_)
        if self.subsample < 1 or "oob_scores_" in earlier:
            unknown = np.full(self.n_estimators_ - len(losses), np.nan)
            improvements = -np.diff(out_of_bag, prepend=out_of_bag_before[0])
            self.oob_scores_ = np.r_[earlier.get("oob_scores_", unknown), out_of_bag]
            self.oob_improvement_ = np.r_[earlier.get("oob_improvement_", unknown), improvements]
            self.oob_score_ = self.oob_scores_[-1]

    def _initial_scores(self, X: MatrixLike, rows: int) -> Float64Array:
        if isinstance(self._start, np.ndarray):
            return np.tile(self._start, (rows, 1))
        return np.ascontiguousarray(self._scores_by(self._start, X))

    def _scores_so_far(self, X: MatrixLike, table: Matrix) -> Float64Array:
        scores = self._initial_scores(X, table.shape[0])
        if len(self._rates):
            kernels.add_predictions(
                native_call(self.n_jobs), self._pack, table, scores, 0, len(self._rates), self._rates
            )
        return scores

    def _scores(self, X: MatrixLike) -> Float64Array:
        return self._scores_so_far(X, self._query(X)[1])

    def _staged_scores(self, X: MatrixLike) -> Iterator[Float64Array]:
        call, table = self._query(X)
        scores, stride = self._initial_scores(X, table.shape[0]), self.n_trees_per_iteration_
        for first in range(0, len(self._rates), stride):
            kernels.add_predictions(call, self._pack, table, scores, first, first + stride, self._rates)
            yield scores.copy()

    @property
    def init_(self) -> Any:
        """The estimator that gives the initial predictions, or "zero"."""
        check_is_fitted(self)
        if not isinstance(self._start, np.ndarray):
            return self._start
        return "zero" if self.init == "zero" and not self._start.any() else self._constant_estimator(self._start)

    @property
    def estimators_(self) -> NDArray[Any]:
        """The trees, with a row for each round. The array is read-only."""
        check_is_fitted(self)
        return self._tree_objects

    @cached_property
    def _tree_objects(self) -> NDArray[Any]:
        trees = np.array(self._unpacked(self._tree_template(DecisionTreeRegressor)), object)
        trees.flags.writeable = False
        return trees.reshape(self.n_estimators_, -1)

    @property
    def feature_importances_(self) -> Float64Array:
        """Each column's share of the fall in impurity, over all the trees."""
        check_is_fitted(self)
        return self._importances(per_tree=False)

    def _to_sklearn(self, kind: type[Any], y: ArrayLike) -> Any:
        attributes = ("init_", "n_estimators_", "max_features_", "train_score_", *OUT_OF_BAG_ATTRIBUTES)
        model = sklearn_shell(self, kind, y, attributes, n_estimators=1, random_state=0, loss=self.loss)
        trees = sklearn_trees(self.estimators_.flat)
        # scikit-learn has one learning rate for all the trees.
        model.learning_rate = float(self._rates.max())
        for tree, rate in zip(trees, self._rates, strict=True):
            tree.tree_.value[:] *= rate / (model.learning_rate or 1)
        model.estimators_ = np.array(trees, object).reshape(self.n_estimators_, -1)
        return model
