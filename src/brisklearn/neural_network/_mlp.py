"""What the two multi-layer perceptrons share: their layers, their solvers and the forward pass."""

import math
import warnings
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_random_state

from brisklearn._base import parameters as rules
from brisklearn._base.call import native_call, native_call_with_progress
from brisklearn._base.estimator import Estimator
from brisklearn._base.holdout import hold_out, rows_that_count
from brisklearn._base.types import Float64Array, FloatArray, Int32Array, Matrix, MatrixLike
from brisklearn._base.validation import query_features, training_features
from brisklearn._native import core
from brisklearn._native import nets as kernels
from brisklearn.neural_network._trainer import (
    LayerSpec,
    Samples,
    UpdateRule,
    dense_outputs,
    load,
    split_layers,
)

_LOSSES = {
    "identity": kernels.Loss.squared,
    "exp": kernels.Loss.poisson,
    "logistic": kernels.Loss.binary_entropy,
    "softmax": kernels.Loss.cross_entropy,
}

# The "adaptive" schedule divides the rate by the first of these until it is below the second.
_RATE_DIVISOR, _LEAST_RATE = 5, 1e-6

# Momentum makes a loss swing, but not by this factor.
_BLOW_UP = 100

_WIDTH = rules.integer(1)
_FRACTION = rules.real(0, 1)

Generator = np.random.RandomState | np.random.Generator


def has_stochastic_solver(model: "BaseMLP") -> bool:
    """Say that `partial_fit` exists, or why it does not."""
    if model.solver == "lbfgs":
        raise AttributeError("partial_fit needs a stochastic solver, 'adam' or 'sgd', and 'lbfgs' is not one.")
    return True


class BaseMLP(Estimator):
    """A subclass encodes its targets, names its output function and scores a validation set."""

    _rules: ClassVar = {
        "hidden_layer_sizes": _WIDTH | rules.ARRAY,
        "activation": rules.one_of("identity", "logistic", "tanh", "relu"),
        "solver": rules.one_of("lbfgs", "sgd", "adam"),
        "alpha": rules.NON_NEGATIVE,
        "batch_size": rules.one_of("auto") | rules.integer(1),
        "learning_rate": rules.one_of("constant", "invscaling", "adaptive"),
        "learning_rate_init": rules.POSITIVE,
        "power_t": rules.NON_NEGATIVE,
        "max_iter": rules.integer(1),
        "shuffle": rules.BOOLEAN,
        "random_state": rules.RANDOM_STATE,
        "tol": rules.NON_NEGATIVE,
        "verbose": rules.VERBOSE,
        "warm_start": rules.BOOLEAN,
        "momentum": rules.real(0, 1, "[]"),
        "nesterovs_momentum": rules.BOOLEAN,
        "early_stopping": rules.BOOLEAN,
        "validation_fraction": _FRACTION,
        "beta_1": _FRACTION,
        "beta_2": _FRACTION,
        "epsilon": rules.POSITIVE,
        "n_iter_no_change": rules.integer(1) | rules.Rule(lambda value: value == math.inf, "infinity"),
        "max_fun": rules.integer(1),
        "n_jobs": rules.N_JOBS,
    }

    coefs_: list[FloatArray]
    intercepts_: list[FloatArray]
    loss_curve_: list[float]
    loss_: float
    n_outputs_: int

    # Either the first is None, or the other two are, as early stopping is on or off.
    best_loss_: Any
    best_validation_score_: Any
    validation_scores_: Any

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _validation_score(
        self, outputs: FloatArray, y: Int32Array | Float64Array, weights: Float64Array | None
    ) -> float:
        raise NotImplementedError

    def _strata(self, y: Int32Array | Float64Array) -> Int32Array | None:
        """Return the groups that a validation set is to hold in proportion."""
        return None

    def _resumes(self, partial: bool) -> bool:
        return (partial or self.warm_start) and hasattr(self, "coefs_")

    def _features(self, X: MatrixLike, partial: bool) -> Matrix:
        return (
            query_features(self, X, any_order=True)
            if self._resumes(partial)
            else training_features(self, X, any_order=True)
        )

    def _train(
        self,
        X: Matrix,
        y: Int32Array | Float64Array,
        weights: Float64Array | None,
        head: tuple[str, int],
        partial: bool,
    ) -> None:
        """Fit a network whose `head` is the name of its output function and its number of outputs."""
        if partial and self.early_stopping:
            raise ValueError("partial_fit does not support early_stopping=True.")
        seed = self.random_state
        rng = seed if isinstance(seed, np.random.Generator) else check_random_state(seed)
        widths = [X.shape[1], *self._hidden_widths(), head[1]]
        layers = [
            LayerSpec(kernels.LayerKind.dense, inputs, outputs, activation)
            for (inputs, outputs), activation in zip(pairwise(widths), self._activations(len(widths) - 1), strict=True)
        ]
        if self._resumes(partial):
            network = self._resume(layers, widths, head[0])
        else:
            network = self._start(layers, head[0], X.dtype, rng)
        samples = Samples(X, y, weights, rows_that_count(X, weights, self.n_jobs))

        unit = "step" if self.solver == "lbfgs" else "epoch"
        with native_call_with_progress(self.n_jobs, self.verbose, type(self).__name__, unit) as call:
            if self.solver == "lbfgs":
                parameters = self._minimise(call, network, samples)
            else:
                state = self._resume_optimizer(network, layers, partial)
                parameters = self._descend(call, network, samples, state, rng, partial)
        self.coefs_, self.intercepts_ = split_layers(parameters, layers)

    def _hidden_widths(self) -> list[int]:
        widths = list(self.hidden_layer_sizes) if np.iterable(self.hidden_layer_sizes) else [self.hidden_layer_sizes]
        if not all(map(_WIDTH.accepts, widths)):
            raise ValueError(f"hidden_layer_sizes must be > 0, and whole numbers. Got {widths} instead.")
        return [int(width) for width in widths]

    def _start(self, layers: list[LayerSpec], output: str, dtype: np.dtype[Any], rng: Generator) -> kernels.Network:
        """Draw Glorot and Bengio's initial weights, in the order in which scikit-learn draws them."""
        self.n_layers_, self.n_outputs_, self.out_activation_, self.t_ = len(layers) + 1, layers[-1].outputs, output, 0
        self._forget("loss_curve_", "best_loss_", "validation_scores_", "best_validation_score_", "_optimizer_state")
        blocks = []
        for layer in layers:
            bound = math.sqrt((2 if self.activation == "logistic" else 6) / (layer.inputs + layer.outputs))
            blocks.append(rng.uniform(-bound, bound, (layer.inputs + 1, layer.outputs)))
        network = kernels.Network(layers, _LOSSES[output], dtype)
        load(network, kernels.Slot.parameters, (block[:-1] for block in blocks), (block[-1] for block in blocks))
        return network

    def _resume(self, layers: list[LayerSpec], widths: list[int], output: str) -> kernels.Network:
        fitted = [len(self.coefs_[0]), *map(len, self.intercepts_)], self.out_activation_
        if (widths, output) != fitted:
            raise ValueError(
                f"Cannot go on from the fitted network, with layers and output {fitted}: y and the parameters now "
                f"call for {widths, output}. Fit afresh, with warm_start=False."
            )
        network = kernels.Network(layers, _LOSSES[output], self.coefs_[0].dtype)
        load(network, kernels.Slot.parameters, self.coefs_, self.intercepts_)
        return network

    def _activations(self, layers: int) -> list[kernels.Activation]:
        self._rules["activation"].check("activation", self.activation, type(self).__name__)
        return [kernels.Activation[self.activation]] * (layers - 1) + [kernels.Activation.identity]

    def _outputs(self, X: MatrixLike) -> FloatArray:
        matrix, call = query_features(self, X, any_order=True), native_call(self.n_jobs)
        loss = _LOSSES[self.out_activation_]
        return dense_outputs(call, matrix, self.coefs_, self.intercepts_, self._activations(len(self.coefs_)), loss)

    def _divergence(self) -> ValueError:
        return ValueError(
            "Training diverged: the solver produced huge or non-finite parameter weights. Put X and y on a scale "
            f"near 1, as StandardScaler does, or lower learning_rate_init from {self.learning_rate_init}."
        )

    def _minimise(self, call: core.Call, network: kernels.Network, samples: Samples) -> FloatArray:
        """Run L-BFGS on all the samples at once."""
        samples, penalty = self._normalised(samples, _total_weight(samples) / len(samples.rows))
        self.n_iter_, self.loss_, converged = network.minimise(
            call, samples, penalty, self.tol, self.max_iter, self.max_fun
        )
        if not math.isfinite(self.loss_):
            raise self._divergence()
        if not converged:
            self._warn_of_limit(f"lbfgs failed to converge in {self.n_iter_} iterations.", "max_iter and max_fun")
        self._forget("_optimizer_state")
        return network.save(kernels.Slot.parameters)

    def _normalised(self, samples: Samples, mean_weight: float) -> tuple[Samples, float]:
        """Return the samples and the penalty of the same objective, in units where the mean weight is 1."""
        weights = None if samples.weights is None else samples.weights / mean_weight
        return samples._replace(weights=weights), self.alpha / mean_weight

    def _descend(
        self,
        call: core.Call,
        network: kernels.Network,
        samples: Samples,
        state: dict[str, Any],
        rng: Generator,
        partial: bool,
    ) -> FloatArray:
        """Run epochs of Adam or SGD until a stopping rule holds, and return the parameters to keep."""
        samples, validation = self._split(call, samples, rng) if self.early_stopping else (samples, None)
        state["rows"] += len(samples.rows)
        state["weight"] += _total_weight(samples)
        samples, penalty = self._normalised(samples, state["weight"] / state["rows"])
        batch_size = min(200 if self.batch_size == "auto" else int(self.batch_size), len(samples.rows))
        self._open_records()

        best, epochs = None, 1 if partial else self.max_iter
        curve, first_losses = [], []
        for self.n_iter_ in range(1, epochs + 1):
            if self.shuffle and batch_size < len(samples.rows):
                samples = samples._replace(rows=samples.rows[rng.permutation(len(samples.rows))])
            *terms, first_loss = network.train_epoch(call, samples, penalty, batch_size, self._update_rule(state))
            self.loss_ = self._reported_loss(*terms)
            curve.append(self.loss_)
            first_losses.append(first_loss)
            state["steps"] += math.ceil(len(samples.rows) / batch_size)
            self.t_ += len(samples.rows)
            if self.verbose:
                kernels.report_epoch(call, self.n_iter_, epochs, self.loss_)

            gain = self._gain_in_loss() if validation is None else self._gain_in_score(call, network, validation)
            if validation is not None and gain > 0:
                best = network.save(kernels.Slot.parameters)
            if ended := self._ends_after(gain, state):
                break

        moments = [network.take(slot) for slot in self._update_rule(state).slots]
        parameters = network.save(kernels.Slot.parameters) if best is None else best
        # A second moment that has overflowed leaves its weight finite, but stuck.
        if not (np.isfinite(parameters).all() and np.isfinite(moments[-1]).all()) or (
            self.solver == "sgd" and self._blew_up(samples, first_losses[0], curve)
        ):
            raise self._divergence()
        if not (ended or partial):
            self._warn_of_limit(f"Maximum iterations ({epochs}) reached before the loss settled.", "max_iter")
        self._optimizer_state = state | {"moments": moments}
        self.loss_curve_ += curve  # in place, since a stream's grows long, and so last, when nothing can fail
        return parameters

    def _split(self, call: core.Call, samples: Samples, rng: Generator) -> tuple[Samples, Samples]:
        """Return the samples to train on, and a copy of those to validate on."""
        X, y, weights, rows, _ = samples
        core.require_finite(call, X)  # names the row of X, not that of the copy
        rows, held = hold_out(rows, self.validation_fraction, self._strata(y), rng)
        copy = Samples(
            X[held], y[held], None if weights is None else weights[held], np.arange(len(held), dtype=np.int32)
        )
        return samples._replace(rows=rows), copy

    def _resume_optimizer(self, network: kernels.Network, layers: list[LayerSpec], partial: bool) -> dict[str, Any]:
        """Return what `partial_fit` carries from call to call, and give the network its moments."""
        state: dict[str, Any] | None = getattr(self, "_optimizer_state", None)
        if not partial or state is None or state["solver"] != self.solver:
            return {"solver": self.solver, "steps": 0, "rows": 0, "weight": 0.0, "stalled": 0, "slowdown": 1.0}
        for slot, flat in zip(self._update_rule(state).slots, state["moments"], strict=True):
            load(network, slot, *split_layers(flat, layers))
        return dict(state)

    def _update_rule(self, state: dict[str, Any]) -> UpdateRule:
        if self.solver == "adam":
            optimizer, decay = kernels.Optimizer.adam, self.beta_1
        else:
            optimizer = kernels.Optimizer.nesterov if self.nesterovs_momentum else kernels.Optimizer.momentum
            decay = self.momentum
        rate = self.learning_rate_init / state["slowdown"]
        return UpdateRule(optimizer, rate, decay, self.beta_2, self.epsilon, state["steps"])

    def _open_records(self) -> None:
        earlier = vars(self)
        self.loss_curve_ = earlier.get("loss_curve_", [])
        self.best_loss_ = None if self.early_stopping else earlier.get("best_loss_") or math.inf
        self.validation_scores_ = [*(earlier.get("validation_scores_") or ())] if self.early_stopping else None
        self.best_validation_score_ = -math.inf if self.early_stopping else None

    def _reported_loss(self, data: float, penalty: float) -> float:
        if not math.isfinite(data + penalty):
            raise self._divergence()
        # scikit-learn descends the sum of the outputs' squared errors, but reports their mean.
        return data / (self.n_outputs_ if self.out_activation_ == "identity" else 1) + penalty

    def _gain_in_loss(self) -> float:
        gain: float = self.best_loss_ - self.loss_
        self.best_loss_ = min(self.best_loss_, self.loss_)
        return gain

    def _gain_in_score(self, call: core.Call, network: kernels.Network, validation: Samples) -> float:
        try:
            outputs = network.predict(call, validation.X)
        except ValueError as overflow:  # the rows are known to be finite
            raise self._divergence() from overflow
        score = self._validation_score(outputs, validation.y, validation.weights)
        self.validation_scores_.append(score)
        gain: float = score - self.best_validation_score_
        self.best_validation_score_ = max(self.best_validation_score_, score)
        return gain

    def _blew_up(self, samples: Samples, first_loss: float, curve: list[float]) -> bool:
        """Say whether the loss, though finite, soared and then ended about as high as with no model, or higher."""
        if max(curve) <= _BLOW_UP * first_loss:
            return False
        unlearnt = max(float(samples.y.var(axis=0).mean()) / 2 if self.out_activation_ == "identity" else 0, 1)
        return max(curve) > _BLOW_UP * unlearnt and curve[-1] > 0.9 * unlearnt

    def _ends_after(self, gain: float, state: dict[str, Any]) -> bool:
        """Move the learning rate's schedule on by an epoch that gained this much, and say whether to stop."""
        schedule = self.learning_rate if self.solver == "sgd" else "constant"
        if schedule == "invscaling":
            state["slowdown"] = (self.t_ + 1) ** self.power_t
        state["stalled"] = state["stalled"] + 1 if gain < self.tol else 0
        if state["stalled"] <= self.n_iter_no_change:
            return False
        if schedule != "adaptive" or self.learning_rate_init / state["slowdown"] <= _LEAST_RATE:
            return True
        state.update(slowdown=state["slowdown"] * _RATE_DIVISOR, stalled=0)
        return False

    def _warn_of_limit(self, what: str, limits: str) -> None:
        warnings.warn(f"{what} Raise {limits}, or scale the features.", ConvergenceWarning, stacklevel=7)


def _total_weight(samples: Samples) -> float:
    if samples.weights is None:
        return len(samples.rows)
    with np.errstate(over="ignore"):
        total = float(samples.weights[samples.rows].sum())
    if total == math.inf:
        raise ValueError("The sum of sample_weight overflows. Scale the weights down, and alpha with them.")
    return total
