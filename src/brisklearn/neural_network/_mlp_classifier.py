"""The multi-layer perceptron for classes and for sets of labels."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

from brisklearn._base.estimator import fitting
from brisklearn._base.incremental import classes_of_stream, encode_known_labels
from brisklearn._base.parameters import CLASS_WEIGHT
from brisklearn._base.types import Float64Array, FloatArray, Int32Array, Matrix, MatrixLike, RandomStateLike
from brisklearn._base.validation import encode_labels, regression_targets, row_weights, sample_weights
from brisklearn.neural_network._mlp import BaseMLP, has_stochastic_solver


class MLPClassifier(ClassifierMixin, BaseMLP):
    """A fully connected network that minimises cross-entropy.

    Parameters
    ----------
    hidden_layer_sizes : int or sequence of int, default=(100,)
        The width of each hidden layer.
    activation : {"identity", "logistic", "tanh", "relu"}, default="relu"
        The function that the hidden layers apply.
    solver : {"adam", "sgd", "lbfgs"}, default="adam"
        The first two take mini-batches. L-BFGS takes all rows at once, which suits small data.
    alpha : float, default=0.0001
        The L2 penalty on the weights. It is set against the summed loss of one batch.
    batch_size : int or "auto", default="auto"
        The rows of a mini-batch, if there are so many. "auto" is 200.
    learning_rate : {"constant", "invscaling", "adaptive"}, default="constant"
        The schedule of "sgd": fixed, falling with the rows seen, or a fifth as large after each stall.
    learning_rate_init : float, default=0.001
        The rate at which "adam" and "sgd" begin.
    power_t : float, default=0.5
        The exponent of "invscaling".
    max_iter : int, default=200
        The most epochs, or steps of L-BFGS.
    shuffle : bool, default=True
        Whether each epoch takes the rows in a new order.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the first weights, the order of the rows and the validation set.
    tol : float, default=1e-4
        The least gain that counts as progress. L-BFGS stops when no derivative is larger.
    verbose : bool, default=False
        Whether to show a progress bar.
    warm_start : bool, default=False
        Whether `fit` starts from the weights of the last fit.
    momentum : float, default=0.9
        The share of its velocity that "sgd" keeps at each step.
    nesterovs_momentum : bool, default=True
        Whether that momentum looks ahead.
    early_stopping : bool, default=False
        Whether "adam" and "sgd" judge progress on held-out rows, and keep their best epoch.
    validation_fraction : float, default=0.1
        The share of the rows to hold out.
    beta_1, beta_2 : float, default=0.9 and 0.999
        The decay of Adam's first and second moments.
    epsilon : float, default=1e-8
        What Adam adds to its denominator.
    n_iter_no_change : int, default=10
        The epochs without progress to put up with.
    max_fun : int, default=15000
        The most evaluations of the objective by L-BFGS.
    class_weight : dict, "balanced" or None, default=None
        A factor on the loss of each class. "balanced" gives all classes the same total.
    n_jobs : int or None, default=None
        The most threads to use. None is every core.

    Attributes
    ----------
    classes_ : ndarray
        The sorted labels, or the column numbers of a multi-label target.
    coefs_, intercepts_ : list of ndarray
        Each layer's weights, as inputs by outputs, and its biases.
    loss_ : float
        The objective in the last epoch.
    loss_curve_, validation_scores_ : list of float
        Each epoch's objective and, with early stopping, its accuracy. L-BFGS sets neither.
    best_loss_, best_validation_score_ : float or None
        The best value of whichever of these judged progress.
    n_iter_, t_ : int
        The epochs of the last call, and the rows seen in all.
    n_layers_, n_outputs_ : int
        The layers, counting the input, and the width of the last.
    out_activation_ : str
        "logistic" for two classes or several labels, and otherwise "softmax".

    Examples
    --------
    >>> from brisklearn.neural_network import MLPClassifier
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], ["even", "odd", "odd", "even"]
    >>> model = MLPClassifier((16,), learning_rate_init=0.05, random_state=0).fit(X, y)
    >>> model.predict([[1, 0], [1, 1]]).tolist()
    ['odd', 'even']
    """

    _rules: ClassVar = BaseMLP._rules | {"class_weight": CLASS_WEIGHT}

    classes_: NDArray[Any]

    def __init__(
        self,
        hidden_layer_sizes: int | Sequence[int] = (100,),
        activation: str = "relu",
        *,
        solver: str = "adam",
        alpha: float = 0.0001,
        batch_size: int | str = "auto",
        learning_rate: str = "constant",
        learning_rate_init: float = 0.001,
        power_t: float = 0.5,
        max_iter: int = 200,
        shuffle: bool = True,
        random_state: RandomStateLike = None,
        tol: float = 1e-4,
        verbose: bool | int = False,
        warm_start: bool = False,
        momentum: float = 0.9,
        nesterovs_momentum: bool = True,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        beta_1: float = 0.9,
        beta_2: float = 0.999,
        epsilon: float = 1e-8,
        n_iter_no_change: float = 10,
        max_fun: int = 15000,
        class_weight: dict[Any, float] | str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.activation = activation
        self.solver = solver
        self.alpha = alpha
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.learning_rate_init = learning_rate_init
        self.power_t = power_t
        self.max_iter = max_iter
        self.shuffle = shuffle
        self.random_state = random_state
        self.tol = tol
        self.verbose = verbose
        self.warm_start = warm_start
        self.momentum = momentum
        self.nesterovs_momentum = nesterovs_momentum
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.beta_1 = beta_1
        self.beta_2 = beta_2
        self.epsilon = epsilon
        self.n_iter_no_change = n_iter_no_change
        self.max_fun = max_fun
        self.class_weight = class_weight
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    @fitting
    def fit(self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn a class for each row or, if `y` has several columns of 0 and 1, a set of labels."""
        matrix, y = self._features(X, partial=False), _as_target(y)
        if _has_several_labels(y):
            return self._fit_label_sets(matrix, y, sample_weight, partial=False)
        classes, codes = encode_labels(y, matrix.shape[0])
        if self._resumes(partial=False) and not np.array_equal(classes, self.classes_):
            raise ValueError(
                "warm_start can only be used where `y` has the same classes as in the previous call to fit. "
                f"Previously got {self.classes_}, `y` has {classes}"
            )
        self.classes_ = classes
        return self._fit_classes(matrix, codes, sample_weight, partial=False)

    @available_if(has_stochastic_solver)
    @fitting
    def partial_fit(
        self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None, classes: ArrayLike | None = None
    ) -> Self:
        """Go on learning, for one epoch over these rows. The first call must list all `classes`."""
        matrix, y = self._features(X, partial=True), _as_target(y)
        if _has_several_labels(y):
            return self._fit_label_sets(matrix, y, sample_weight, partial=True)
        self.classes_ = classes_of_stream(self, classes)
        codes = encode_known_labels(y, matrix.shape[0], self.classes_)
        return self._fit_classes(matrix, codes, sample_weight, partial=True)

    def predict(self, X: MatrixLike) -> NDArray[Any]:
        """Return each row's likeliest class, or a 0 or 1 for each label."""
        decisions = self._decide(self._outputs(X))
        return decisions if decisions.ndim == 2 else self.classes_[decisions]

    def predict_proba(self, X: MatrixLike) -> FloatArray:
        """Return the probability of each class or label, in the order of `classes_`."""
        outputs = self._outputs(X)
        return np.hstack([1 - outputs, outputs]) if outputs.shape[1] == 1 < len(self.classes_) else outputs

    def predict_log_proba(self, X: MatrixLike) -> FloatArray:
        """Return the logarithm of `predict_proba`."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def _fit_classes(self, X: Matrix, codes: Int32Array, sample_weight: ArrayLike | None, partial: bool) -> Self:
        weights = row_weights(sample_weight, self.class_weight, self.classes_, codes)
        if len(self.classes_) == 2:
            self._train(X, codes.astype(np.float64)[:, None], weights, ("logistic", 1), partial)
        else:
            self._train(X, codes, weights, ("softmax", len(self.classes_)), partial)
        return self

    def _fit_label_sets(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None, partial: bool) -> Self:
        if self.class_weight is not None:
            raise ValueError("class_weight needs one class a row. With several labels, use sample_weight.")
        flags = regression_targets(y, X.shape[0], several=True)
        if not ((flags == 0) | (flags == 1)).all():
            raise ValueError("Multioutput target data is not supported: a y of several columns must hold only 0 and 1.")
        self.classes_ = np.arange(flags.shape[1])
        self._train(X, flags, sample_weights(sample_weight, len(flags)), ("logistic", flags.shape[1]), partial)
        return self

    def _decide(self, outputs: FloatArray) -> NDArray[np.intp]:
        if self.out_activation_ == "softmax":
            return np.asarray(outputs.argmax(axis=1))
        flags = (outputs > 0.5).astype(np.intp)
        return flags[:, 0] if self.n_outputs_ == 1 else flags

    def _strata(self, y: Int32Array | Float64Array) -> Int32Array | None:
        return y.ravel().astype(np.int32) if y.size == len(y) else None

    def _validation_score(
        self, outputs: FloatArray, y: Int32Array | Float64Array, weights: Float64Array | None
    ) -> float:
        right = (self._decide(outputs).reshape(len(y), -1) == y.reshape(len(y), -1)).all(axis=1)
        return float(np.average(right, weights=weights))


def _as_target(y: Any) -> Any:
    return y.toarray() if hasattr(y, "toarray") else y


def _has_several_labels(y: Any) -> bool:
    shape = y.shape if hasattr(y, "shape") else np.asarray(y).shape
    return len(shape) == 2 and shape[1] > 1
