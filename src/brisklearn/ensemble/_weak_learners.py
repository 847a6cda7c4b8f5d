"""The two kinds of weak learner. Each `fit` makes one more, and flags the rows that it gets wrong."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn import tree as sklearn_trees
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter, validate_data

from brisklearn._base.sparse import as_checked_csr
from brisklearn._base.types import Float64Array, MatrixLike
from brisklearn._base.validation import encode_labels, sample_weights
from brisklearn._native import core
from brisklearn._native import ensemble as kernels
from brisklearn.tree import DecisionTreeClassifier
from brisklearn.tree._encoding import training_table
from brisklearn.tree._growth import Targets, growth_options


def learner_template(estimator: Any) -> Any:
    """Return an unfitted copy of the learner, with our tree in place of scikit-learn's where it can be."""
    if estimator is None:
        return DecisionTreeClassifier(max_depth=1)
    if type(estimator) is sklearn_trees.DecisionTreeClassifier:
        ours, given = DecisionTreeClassifier(), estimator.get_params()
        if all(name in ours._rules and ours._rules[name].accepts(value) for name, value in given.items()):
            return ours.set_params(**given)
    return clone(estimator)


def can_share_presort(estimator: Any) -> bool:
    """Say whether a learner is our tree, with nothing that would change the booster's weights."""
    return type(estimator) is DecisionTreeClassifier and estimator.class_weight is None


def for_learners(X: MatrixLike) -> MatrixLike:
    """Return `X` as it came, unless it is in a sparse format that every learner would have to convert."""
    return as_checked_csr(X) if sparse.issparse(X) and getattr(X, "format", None) not in ("csr", "csc") else X


class PresortedTree:
    """Our tree, grown each round on ranks that are made once."""

    def __init__(
        self, booster: Any, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None, seed: int, call: core.Call
    ) -> None:
        tree = clone(booster.estimator_)
        tree._check_parameters()
        table = training_table(tree, X)
        vars(booster).update({name: value for name, value in vars(tree).items() if name.endswith("_")})
        self.classes, self.labels = encode_labels(y, table.shape[0])
        targets = Targets(len(self.classes), self.labels, weights=sample_weights(sample_weight, table.shape[0]))
        growth = growth_options(vars(tree), targets.count_rows(table), table.shape[1])
        self._learner = kernels.WeakLearner(call, table, tree.is_categorical_, targets, growth, booster.n_estimators)
        self._seed = seed

    def fit(self, weights: Float64Array) -> NDArray[np.bool_]:
        wrong = np.empty(len(weights), bool)
        self._learner.fit(weights, self._seed, wrong)
        return wrong

    def first(self, count: int) -> dict[str, Any]:
        """Return the booster's attribute that holds the first learners."""
        return {"_pack": self._learner.trees(count)}


class AnyLearner:
    """Copies of any classifier that takes weights."""

    def __init__(
        self, booster: Any, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None, seed: int, call: core.Call
    ) -> None:
        self._template, self._X = booster.estimator_, for_learners(X)
        if not has_fit_parameter(self._template, "sample_weight"):
            raise ValueError(f"{type(self._template).__name__} doesn't support sample_weight, which boosting needs.")
        validate_data(booster, X, skip_check_array=True)
        self.classes, self.labels = encode_labels(y, X.shape[0] if hasattr(X, "shape") else len(X))
        self._y = self.classes[self.labels]
        self._seeded = sorted(name for name in self._template.get_params() if name.split("__")[-1] == "random_state")
        self._random = np.random.default_rng(seed)
        self._fitted: list[Any] = []

    def fit(self, weights: Float64Array) -> NDArray[np.bool_]:
        learner = clone(self._template)
        learner.set_params(**{name: int(self._random.integers(2**31)) for name in self._seeded})
        learner.fit(self._X, self._y, sample_weight=weights)
        self._fitted.append(learner)
        return np.asarray(learner.predict(self._X) != self._y)

    def first(self, count: int) -> dict[str, Any]:
        """Return the booster's attribute that holds the first learners."""
        return {"_learners": self._fitted[:count]}
