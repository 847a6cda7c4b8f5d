"""Classification by kernel support vector machines."""

import math
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.metaestimators import available_if

from brisklearn._base.call import native_call, native_call_with_progress
from brisklearn._base.estimator import fitting
from brisklearn._base.parameters import BOOLEAN, CLASS_WEIGHT, RANDOM_STATE, Rule, one_of, real
from brisklearn._base.seeds import draw_seed
from brisklearn._base.types import Float64Array, MatrixLike, RandomStateLike
from brisklearn._base.validation import class_weights, encode_labels, sample_weights
from brisklearn._native import svm as kernels
from brisklearn.svm._kernel_machine import KernelLike, KernelMachine, scale_weights


class SVC(ClassifierMixin, KernelMachine):
    """Support vector classifier, with one machine for each pair of classes.

    Parameters
    ----------
    C : float, default=1.0
        The cost of a row on the wrong side of its margin. Smaller values give smoother boundaries.
    kernel : {"linear", "poly", "rbf", "sigmoid", "precomputed"} or callable, default="rbf"
        Under "precomputed", `X` holds each row's kernel values against the training rows. A
        callable takes two collections of rows and returns that matrix.
    degree : int, default=3
        The power of the "poly" kernel.
    gamma : {"scale", "auto"} or float, default="scale"
        The factor on distances or dot products in "rbf", "poly" and "sigmoid". "auto" is one over
        the number of features, and "scale" divides that by the weighted variance of `X`.
    coef0 : float, default=0.0
        The constant in the "poly" and "sigmoid" kernels.
    shrinking : bool, default=True
        Whether the solver sets aside rows that have settled. It affects speed alone.
    probability : bool, default=False
        Whether to calibrate the machines by five-fold cross-validation, for `predict_proba`.
    tol : float, default=1e-3
        The largest violation of the optimality conditions that may remain.
    cache_size : float, default=200
        Megabytes that all threads together may spend on keeping kernel values.
    class_weight : dict or "balanced", default=None
        A factor on `C` for each class. "balanced" gives every class the same total.
    verbose : bool, default=False
        Whether to show a progress bar.
    max_iter : int, default=-1
        The most steps for each machine. -1 allows ten million, and 20,000 more for each row.
    decision_function_shape : {"ovr", "ovo"}, default="ovr"
        Whether `decision_function` has a column for each class or for each pair.
    break_ties : bool, default=False
        Whether a tied vote goes to the class with the higher decision values, and not to the first.
    random_state : int, RandomState or Generator, default=None
        Deals the folds when `probability` is set.
    n_jobs : int, default=None
        The most threads to use. None means every core that the process may use.

    Attributes
    ----------
    classes_, class_weight_ : ndarray of shape (n_classes,)
        The sorted labels, and their factors on `C`.
    support_ : ndarray of shape (n_support,)
        The training rows that are support vectors, grouped by class.
    support_vectors_ : ndarray or sparse matrix of shape (n_support, n_features)
        Those rows. Empty if the kernel is precomputed or a callable.
    n_support_ : ndarray of shape (n_classes,)
        How many of them each class has.
    dual_coef_ : ndarray or sparse matrix of shape (n_classes - 1, n_support)
        Each support vector's coefficient in the machines against each other class, in order.
    intercept_, n_iter_ : ndarray of shape (n_pairs,)
        Each machine's constant term, and the steps that it took.
    probA_, probB_ : ndarray of shape (n_pairs,)
        The slope and offset of each machine's sigmoid. Empty unless `probability` is set.
    fit_status_ : int
        0 if every machine reached `tol`, and otherwise 1.
    shape_fit_ : tuple of int
        The shape of the training matrix.

    Examples
    --------
    >>> from brisklearn.svm import SVC
    >>> model = SVC().fit([[0, 0], [1, 1], [0, 1], [1, 0]], ["same", "same", "differ", "differ"])
    >>> model.predict([[0.9, 0.8], [0.1, 0.9]]).tolist()
    ['same', 'differ']
    """

    _rules: ClassVar[dict[str, Rule]] = KernelMachine._rules | {
        "C": real(0, math.inf, "(]"),
        "probability": BOOLEAN | one_of("deprecated"),  # scikit-learn's own default, which means False
        "class_weight": CLASS_WEIGHT,
        "decision_function_shape": one_of("ovr", "ovo"),
        "break_ties": BOOLEAN,
        "random_state": RANDOM_STATE,
    }

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: KernelLike = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool | str = False,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: dict[Any, float] | str | None = None,
        verbose: bool | int = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: RandomStateLike = None,
        n_jobs: int | None = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.shrinking = shrinking
        self.probability = probability
        self.tol = tol
        self.cache_size = cache_size
        self.class_weight = class_weight
        self.verbose = verbose
        self.max_iter = max_iter
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.random_state = random_state
        self.n_jobs = n_jobs

    @fitting
    def fit(self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Train on the rows `X` and labels `y`. A row's weight is a factor on its `C`."""
        X = self._training_matrix(X)
        rows = X.shape[0]
        self.classes_, labels = encode_labels(y, rows)
        weights = sample_weights(sample_weight, rows)
        self.class_weight_ = class_weights(self.class_weight, self.classes_, labels, weights)
        factors = self.class_weight_[labels]
        if not factors.all():  # such a class must not count towards gamma either
            weights = np.where(factors > 0, 1.0 if weights is None else weights, 0.0)
        bounds = scale_weights(factors if weights is None else factors * weights, rows, self.C)
        if (weighted := np.count_nonzero(np.bincount(labels[bounds > 0]))) < 2:
            raise ValueError(f"The number of classes has to be greater than one; got {weighted} class with any weight.")

        task = self._task(X, weights, bounds)
        seed = draw_seed(self.random_state) if self._has_probability() else None
        unit = "machine" if len(self.classes_) > 2 else "step"
        with native_call_with_progress(self.n_jobs, self.verbose, "SVC", unit, "gap") as call:
            fit = kernels.fit_classifier(call, task, labels, len(self.classes_), weights, seed)
        self.probA_, self.probB_ = (np.empty(0), np.empty(0)) if seed is None else (fit["slopes"], fit["offsets"])
        self.n_iter_ = fit["steps"]
        self._keep(X, fit)
        return self

    def decision_function(self, X: MatrixLike) -> Float64Array:
        """Return one value a row for two classes, positive for the second; or else a column a class or pair."""
        arguments = native_call(self.n_jobs), *self._model_and_queries(X)
        if len(self.classes_) == 2:
            return -kernels.decide(*arguments).ravel()
        return (
            kernels.decide(*arguments) if self.decision_function_shape == "ovo" else kernels.score_classes(*arguments)
        )

    def predict(self, X: MatrixLike) -> NDArray[Any]:
        """Return the class that most machines vote for."""
        if self.break_ties and self.decision_function_shape == "ovo":
            raise ValueError("break_ties must be False when decision_function_shape is 'ovo'")
        arguments = native_call(self.n_jobs), *self._model_and_queries(X)
        by_score = self.break_ties and len(self.classes_) > 2
        winners = kernels.score_classes(*arguments).argmax(axis=1) if by_score else kernels.vote(*arguments)
        return np.asarray(self.classes_[winners])

    def _has_probability(self) -> bool:
        return self.probability != "deprecated" and bool(self.probability)

    def _require_probability(self) -> bool:
        if not self._has_probability():
            raise AttributeError("predict_proba is not available when probability=False")
        return True

    @available_if(_require_probability)
    def predict_proba(self, X: MatrixLike) -> Float64Array:
        """Return each class's probability. The likeliest need not be the one that wins the vote."""
        model, queries = self._model_and_queries(X)
        if self.probA_.size == 0:
            raise NotFittedError("predict_proba is not available when fitted with probability=False")
        # A class has no support vectors only if it had no weight, or if the solver took no step at all.
        present = (self.n_support_ > 0) | (self.support_.size == 0)
        return kernels.couple(native_call(self.n_jobs), model, queries, self.probA_, self.probB_, present)

    @available_if(_require_probability)
    def predict_log_proba(self, X: MatrixLike) -> Float64Array:
        """Return the logarithm of each class's probability."""
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(self.predict_proba(X)))
