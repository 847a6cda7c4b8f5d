"""A weighted vote of weak learners: choosing them, and counting their votes."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted

from brisklearn._base.call import native_call, native_call_with_progress
from brisklearn._base.parameters import NONE, POSITIVE, Rule
from brisklearn._base.seeds import draw_seed
from brisklearn._base.types import Float64Array, MatrixLike
from brisklearn._base.validation import sample_weights
from brisklearn._native import ensemble as kernels
from brisklearn._native import linalg
from brisklearn.ensemble._margin_descent import Cost, descend, weighted_sum
from brisklearn.ensemble._packed import PackedEnsemble, tree_count
from brisklearn.ensemble._weak_learners import (
    AnyLearner,
    PresortedTree,
    can_share_presort,
    for_learners,
    learner_template,
)


class BaseVoting(ClassifierMixin, PackedEnsemble):
    """Learners that are chosen one at a time, down the gradient of a cost of the margin."""

    _rules: ClassVar[dict[str, Rule]] = {
        **PackedEnsemble._rules,
        "estimator": NONE
        | Rule(
            lambda given: hasattr(given, "predict") and not isinstance(given, (type, RegressorMixin)), "a classifier"
        ),
        "learning_rate": POSITIVE,
    }

    classes_: NDArray[Any]
    estimator_weights_: Float64Array

    def _boost(
        self,
        X: MatrixLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None,
        cost: Cost,
        rule: str | float,
        *,
        track: bool,
    ) -> tuple[Float64Array, Float64Array, Float64Array, int]:
        """Keep the learners. Return their steps, errors and (if `track`) costs, and the classes that have weight."""
        self._forget("_pack", "_tree_objects", "_learners", "feature_names_in_", "is_categorical_", "categories_")
        self.estimator_ = learner_template(self.estimator)
        kind = PresortedTree if can_share_presort(self.estimator_) else AnyLearner
        history = []
        with native_call_with_progress(self.n_jobs, self.verbose, "Boosting", "round", "error") as call:
            learner = kind(self, X, y, sample_weight, draw_seed(self.random_state), call)
            self.classes_, self.n_classes_ = learner.classes, len(learner.classes)
            given = sample_weights(sample_weight, len(learner.labels))
            weights = np.ones(len(learner.labels)) if given is None else given / given.max()
            weights /= weights.sum()
            classes = int(np.count_nonzero(np.bincount(learner.labels, weights)))
            rounds = descend(learner.fit, weights, classes, cost, rule, self.learning_rate)
            for step, error, margins in islice(rounds, self.n_estimators):
                history.append((step, error, weighted_sum(cost.value(margins), weights) if track else np.nan))
                kernels.report_round(call, len(history), self.n_estimators, error)
            if not history:
                raise ValueError("The first learner is no better than guessing, so it cannot be boosted.")
            self.__dict__.update(learner.first(len(history)))
        steps, errors, costs = np.array(history).T.copy()
        return steps, errors, costs, classes

    @property
    def estimators_(self) -> tuple[Any, ...]:
        """The learners."""
        check_is_fitted(self)
        return self._tree_objects if "_pack" in vars(self) else tuple(self._learners)

    @cached_property
    def _tree_objects(self) -> tuple[Any, ...]:
        return self._unpacked(self.estimator_)

    @property
    def _vote_weights(self) -> Float64Array:
        count = tree_count(self._pack) if "_pack" in vars(self) else len(self._learners)
        return self.estimator_weights_[:count]

    @property
    def feature_importances_(self) -> Float64Array:
        """The weighted mean of the learners' importances."""
        check_is_fitted(self)
        weights = self._vote_weights
        if "_pack" in vars(self):
            return self._importances(per_tree=True, factors=weights)
        return np.asarray(np.average([one.feature_importances_ for one in self._learners], axis=0, weights=weights))

    def _tallies(self, X: MatrixLike, *, staged: bool) -> Iterator[tuple[Float64Array, int]]:
        """Yield the weight of the votes for each class, and the number of voters: after each, or only after all."""
        check_is_fitted(self)
        weights = self._vote_weights
        if "_pack" not in vars(self):
            X = for_learners(X)
            votes: Any = 0
            for count, (learner, weight) in enumerate(zip(self._learners, weights, strict=True), 1):
                votes = votes + weight * (np.asarray(learner.predict(X))[:, None] == self.classes_)
                if staged or count == len(weights):
                    yield votes, count
            return
        call, table = self._query(X)
        votes, stride = np.zeros((table.shape[0], self.n_classes_)), 1 if staged else len(weights)
        for count in range(stride, len(weights) + 1, stride):
            kernels.add_predictions(call, self._pack, table, votes, count - stride, count, weights, vote=True)
            yield votes, count

    def _decision_of(self, votes: Float64Array, voters: int) -> Float64Array:
        raise NotImplementedError

    def _probabilities_of(self, votes: Float64Array, voters: int) -> Float64Array:
        raise NotImplementedError

    def _margins_of(self, votes: Float64Array) -> Float64Array:
        """Return the margin that each class would have if it were the right one; of two, only the second's."""
        if self.n_classes_ == 2:
            return np.asarray(votes[:, 1] - votes[:, 0])
        return np.asarray((self.n_classes_ * votes - votes.sum(axis=1, keepdims=True)) / max(self.n_classes_ - 1, 1))

    def _softmax(self, scores: Float64Array) -> Float64Array:
        if self.n_classes_ == 1:  # the kernel would read one column as the log odds of two classes
            return np.ones_like(scores)
        return np.asarray(linalg.softmax(native_call(self.n_jobs), scores))

    def decision_function(self, X: MatrixLike) -> Float64Array:
        """Return each class's score, or with two classes only the second's."""
        return self._decision_of(*next(self._tallies(X, staged=False)))

    def predict(self, X: MatrixLike) -> NDArray[Any]:
        """Return the class with the most weight of votes."""
        votes, _ = next(self._tallies(X, staged=False))
        return np.asarray(self.classes_[votes.argmax(axis=1)])

    def predict_proba(self, X: MatrixLike) -> Float64Array:
        """Return a probability for each class, which rises with its votes."""
        return self._probabilities_of(*next(self._tallies(X, staged=False)))

    def predict_log_proba(self, X: MatrixLike) -> Float64Array:
        """Return their logarithms."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def staged_decision_function(self, X: MatrixLike) -> Iterator[Float64Array]:
        """Yield the scores after each round."""
        return (self._decision_of(*tally) for tally in self._tallies(X, staged=True))

    def staged_predict(self, X: MatrixLike) -> Iterator[NDArray[Any]]:
        """Yield the classes predicted after each round."""
        return (self.classes_.take(votes.argmax(axis=1)) for votes, _ in self._tallies(X, staged=True))

    def staged_predict_proba(self, X: MatrixLike) -> Iterator[Float64Array]:
        """Yield the probabilities after each round."""
        return (self._probabilities_of(*tally) for tally in self._tallies(X, staged=True))

    def staged_score(self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Iterator[float]:
        """Yield the accuracy after each round."""
        return (accuracy_score(y, predicted, sample_weight=sample_weight) for predicted in self.staged_predict(X))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if self.estimator is not None:
            taken = get_tags(self.estimator).input_tags
            tags.input_tags.sparse, tags.input_tags.allow_nan = taken.sparse, taken.allow_nan
        return tags
