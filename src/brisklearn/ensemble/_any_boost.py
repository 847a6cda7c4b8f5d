"""AnyBoost and AdaBoost: their costs, and the scale of their scores."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from brisklearn._base.estimator import fitting
from brisklearn._base.parameters import POSITIVE, Rule, one_of
from brisklearn._base.types import Float64Array, MatrixLike, RandomStateLike
from brisklearn.ensemble._margin_descent import ARC_X4, EXPONENTIAL, LOGISTIC, Cost, OfMargins, sigmoid_cost
from brisklearn.ensemble._voting import BaseVoting


class AdaBoostClassifier(BaseVoting):
    """AdaBoost for any number of classes: SAMME (Zhu, Zou, Rosset and Hastie, 2009).

    Parameters
    ----------
    estimator : classifier, optional
        The weak learner, whose `fit` must take `sample_weight`. By default, a tree of depth 1.
        With a `DecisionTreeClassifier`, ours or scikit-learn's, the data is sorted only once.
    n_estimators : int, default=50
        The most rounds. Boosting stops sooner at a learner that is perfect, or no better than guessing.
    learning_rate : float, default=1.0
        The factor that shrinks each learner's weight.
    random_state : int or NumPy random generator, optional
        Seeds the learners, if they draw anything.
    n_jobs : int, optional
        The most threads to use.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    estimators_ : tuple of classifiers
        The learners.
    estimator_weights_, estimator_errors_ : ndarray of shape (n_estimators,)
        Their weights and weighted errors: 0 and 1 for rounds that were not needed.
    classes_ : ndarray
        The sorted labels.

    Examples
    --------
    >>> from brisklearn.ensemble import AdaBoostClassifier
    >>> model = AdaBoostClassifier(n_estimators=3).fit([[0], [1], [2], [3], [4]], ["a", "a", "b", "b", "a"])
    >>> model.predict([[0], [2], [4]]).tolist()
    ['a', 'b', 'a']
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 50,
        learning_rate: float = 1.0,
        random_state: RandomStateLike = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    @fitting
    def fit(self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Boost the learner on whatever it can take: for our trees, an array, a sparse matrix or a frame."""
        steps, errors, _, classes = self._boost(X, y, sample_weight, EXPONENTIAL, "line_search", track=False)
        unused = (0, self.n_estimators - len(steps))
        self.estimator_weights_ = np.pad(steps * classes / max(classes - 1, 1), unused)
        self.estimator_errors_ = np.pad(errors, unused, constant_values=1)
        return self

    def _decision_of(self, votes: Float64Array, voters: int) -> Float64Array:
        shares = votes / self.estimator_weights_[:voters].sum()
        return self._margins_of(shares) * (2 if self.n_classes_ == 2 else 1)

    def _probabilities_of(self, votes: Float64Array, voters: int) -> Float64Array:
        scale = self.n_classes_ / max(self.n_classes_ - 1, 1) ** 2 / self.estimator_weights_[:voters].sum()
        return self._softmax(scale * votes)


class AnyBoostClassifier(BaseVoting):
    """Boosting as gradient descent on a cost of the margin (Mason, Baxter, Bartlett and Frean, 1999).

    Parameters
    ----------
    estimator : classifier, optional
        The weak learner, whose `fit` must take `sample_weight`. By default, a tree of depth 1.
        With a `DecisionTreeClassifier`, ours or scikit-learn's, the data is sorted only once.
    cost : {"exponential", "logistic", "arc_x4", "sigmoid"} or (callable, callable), default="exponential"
        The cost of a margin m: ``exp(-m)``, ``log(1 + exp(-2m))``, ``(1 - m)**5``, DOOM II's
        ``1 - tanh(steepness * m)``, or your own falling function of an array and its derivative.
        The third and fourth average their learners, so that margins lie between -1 and 1.
    steepness : float, default=10.0
        That of the sigmoid. A steeper one fits more closely, and forgives less noise.
    step : {"auto", "line_search", "newton", "harmonic"} or float, default="auto"
        How far to go towards each learner: "harmonic" is 1/t, and a float is a fixed step. The default is
        a line search, but Newton's step for "logistic", and 1/t for the costs that average.
    n_estimators : int, default=50
        The most rounds. Boosting stops sooner at a learner that is perfect, or does not point downhill.
    learning_rate : float, default=1.0
        The factor that shrinks each step.
    random_state : int or NumPy random generator, optional
        Seeds the learners, if they draw anything.
    n_jobs : int, optional
        The most threads to use.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    estimators_ : tuple of classifiers
        The learners.
    estimator_weights_, estimator_errors_ : ndarray
        Their weights in the vote, and their weighted errors when they were chosen.
    train_score_ : ndarray
        The mean cost after each round.
    classes_ : ndarray
        The sorted labels.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from brisklearn.ensemble import AnyBoostClassifier
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> AnyBoostClassifier(cost="sigmoid").fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.9
    True
    """

    _rules: ClassVar[dict[str, Rule]] = {
        **BaseVoting._rules,
        "cost": one_of("exponential", "logistic", "arc_x4", "sigmoid")
        | Rule(
            lambda pair: isinstance(pair, (tuple, list)) and len(pair) == 2 and all(map(callable, pair)),
            "a pair of a function and its derivative",
        ),
        "steepness": POSITIVE,
        "step": one_of("auto", "line_search", "newton", "harmonic") | POSITIVE,
    }

    def __init__(
        self,
        estimator: Any = None,
        *,
        cost: str | tuple[OfMargins, OfMargins] = "exponential",
        steepness: float = 10.0,
        step: str | float = "auto",
        n_estimators: int = 50,
        learning_rate: float = 1.0,
        random_state: RandomStateLike = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        self.estimator = estimator
        self.cost = cost
        self.steepness = steepness
        self.step = step
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    @fitting
    def fit(self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Boost the learner on whatever it can take: for our trees, an array, a sparse matrix or a frame."""
        named = {
            "exponential": EXPONENTIAL,
            "logistic": LOGISTIC,
            "arc_x4": ARC_X4,
            "sigmoid": sigmoid_cost(self.steepness),
        }
        cost = named[self.cost] if isinstance(self.cost, str) else Cost(*self.cost)
        rule = cost.usual_step if self.step == "auto" else self.step
        steps, self.estimator_errors_, self.train_score_, _ = self._boost(X, y, sample_weight, cost, rule, track=True)
        self._averages = cost.averages
        # In an average, each later step shrinks a learner.
        self.estimator_weights_ = steps * np.r_[np.cumprod(1 - steps[:0:-1])[::-1], 1] if cost.averages else steps
        self._totals = 1 - np.cumprod(1 - steps) if cost.averages else steps.cumsum()
        return self

    def _decision_of(self, votes: Float64Array, voters: int) -> Float64Array:
        return self._margins_of(votes) * float(self._totals[voters - 1] / self.estimator_weights_[:voters].sum())

    def _probabilities_of(self, votes: Float64Array, voters: int) -> Float64Array:
        if self._averages:
            return np.asarray(votes / votes.sum(axis=1, keepdims=True))
        return self._softmax(votes * (self.n_classes_ / max(self.n_classes_ - 1, 1)))
