"""A stack of layers with the interface of Keras's model of the same name."""

import math
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from brisklearn._base import parameters as rules
from brisklearn._base.call import native_call, native_call_with_progress
from brisklearn._base.estimator import Estimator
from brisklearn._base.seeds import draw_seed
from brisklearn._base.types import FloatArray, MatrixLike, RandomStateLike
from brisklearn._native import core
from brisklearn._native import nets as kernels
from brisklearn.neural_network._learner import Learner, Saved, as_samples, divergence
from brisklearn.neural_network._losses import LOSSES, METRICS
from brisklearn.neural_network._stack import Stack
from brisklearn.neural_network._trainer import Samples
from brisklearn.neural_network.callbacks import Callback, History, Logs
from brisklearn.neural_network.layers import Input, Layer, Shape
from brisklearn.neural_network.optimizers import Optimizer, as_optimizer

Results = float | list[float] | Logs

_VERBOSE = rules.one_of("auto") | rules.VERBOSE
_BATCH_SIZE = rules.NONE | rules.integer(1)

# The streams of random numbers that one seed gives, besides dropout's.
_WEIGHTS, _ORDER = 1, 2


class Sequential(Estimator):
    """Layers that each feed the next, trained by backpropagation in float32.

    Parameters
    ----------
    layers : sequence of layers, optional
        The first ones; `add` appends more. Without an `Input` or an `input_shape`, the first
        samples that the model is given settle the shape.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the first weights, the order of the samples and dropout.
    n_jobs : int or None, default=None
        The most threads to use. None is every core.
    name : str, optional
        A title for `summary`.

    Attributes
    ----------
    optimizer, loss, metrics_names
        What `compile` was given. The names begin with "loss".
    history : History or None
        What the last `fit` returned. It is not pickled.
    stop_training : bool
        A callback sets it to end `fit`.

    Examples
    --------
    >>> from brisklearn.neural_network import Adam, Dense, Input, Sequential
    >>> x, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    >>> model = Sequential([Input((2,)), Dense(16, "relu"), Dense(1, "sigmoid")], random_state=0)
    >>> model.compile(Adam(0.05), "binary_crossentropy", metrics=["accuracy"])
    >>> model.fit(x, y, epochs=100, verbose=0).history["accuracy"][-1]
    1.0
    """

    def __init__(
        self,
        layers: Iterable[Layer] | None = None,
        random_state: RandomStateLike = None,
        *,
        n_jobs: int | None = None,
        name: str | None = None,
    ) -> None:
        rules.RANDOM_STATE.check("random_state", random_state, "Sequential")
        rules.N_JOBS.check("n_jobs", n_jobs, "Sequential")
        self.layers: list[Layer] = []
        self.random_state, self.n_jobs, self.name = random_state, n_jobs, name
        self.history: History | None = None
        self.optimizer = as_optimizer("adam")
        self.loss: str | None = None
        self.metrics_names = ["loss"]
        self.stop_training = False
        self._shape: Shape | None = None
        self._seed, self._steps = draw_seed(random_state), 0

        # What has been learnt is in the learner if there is one, and otherwise saved.
        self._saved: Saved = {"parameters": np.empty(0, np.float32)}
        self._learner: Learner | None = None
        self._lock = threading.RLock()
        for layer in layers or ():
            self.add(layer)

    def add(self, layer: Layer) -> None:
        """Append a layer. Those before it keep their weights, and the optimizer starts afresh."""
        if not isinstance(layer, Layer):
            raise TypeError(f"A model is made of layers such as Dense(10), but was given {layer!r}.")
        is_first = not self.layers and self._shape is None
        if isinstance(layer, Input) and not is_first:
            raise ValueError("Input must be a model's first entry.")
        shape = layer.input_shape if is_first else self._shape
        layers = self.layers if isinstance(layer, Input) else [*self.layers, layer]
        if shape is not None:
            Stack(layers, shape)
        self._restart_optimizer()
        self.layers, self._shape = layers, shape

    def build(self, input_shape: Sequence[int | None] | None = None) -> None:
        """Settle the shape of the input, whose first axis counts the samples and may be None."""
        sizes = (self.input_shape if input_shape is None else input_shape)[1:]
        shape = Input([size or 0 for size in sizes]).input_shape
        if self._shape not in (None, shape):
            raise ValueError(f"The model already takes input of shape {self.input_shape}.")
        self._shape = Stack(self.layers, shape or (1,)).shapes[0]

    @property
    def input_shape(self) -> tuple[int | None, ...]:
        """The shape of `x`, with None for the number of samples."""
        return None, *self._stack().shapes[0]

    @property
    def output_shape(self) -> tuple[int | None, ...]:
        """The shape of the predictions, with None for the number of samples."""
        return None, *self._stack().shapes[-1]

    def compile(
        self, optimizer: Optimizer | str = "adam", loss: str | None = None, *, metrics: Sequence[str] | None = None
    ) -> None:
        """Say how to train. The weights stay as they are, and the optimizer starts afresh.

        Parameters
        ----------
        optimizer : Adam, RMSprop, SGD or the name of one, default="adam"
            The rule for each step.
        loss : str
            "categorical_crossentropy" or "sparse_categorical_crossentropy" after softmax,
            "binary_crossentropy" after a sigmoid, or "mean_squared_error", also called "mse".
        metrics : list of str, optional
            What to measure besides: "accuracy", "mae", "mse", or their longer names.
        """
        rules.one_of(*LOSSES).check("loss", loss)
        names = [metrics] if isinstance(metrics, str) else list(metrics or ())
        for name in names:
            rules.one_of(*METRICS).check("metrics", name)
        self.optimizer = as_optimizer(optimizer)
        self.loss, self.metrics_names = loss, ["loss", *dict.fromkeys(names)]
        self._restart_optimizer()

    def fit(
        self,
        x: MatrixLike,
        y: ArrayLike,
        batch_size: int | None = None,
        epochs: int = 1,
        verbose: int | str = "auto",
        callbacks: Iterable[Callback] | None = None,
        validation_split: float = 0.0,
        validation_data: Sequence[Any] | None = None,
        shuffle: bool = True,
        class_weight: dict[int, float] | None = None,
        sample_weight: ArrayLike | None = None,
        initial_epoch: int = 0,
    ) -> History:
        """Go on training from the present weights. If it fails or is interrupted, they are put back.

        Parameters
        ----------
        x, y : array-like
            The samples and their targets.
        batch_size : int, optional
            The samples in each step. None is 32.
        epochs, initial_epoch : int, default=1 and 0
            Passes over the samples are numbered from the second, up to but not including the first.
        verbose : {"auto", 0, 1, 2}, default="auto"
            2 prints a line for each epoch. 1 and "auto" also show a progress bar.
        callbacks : list of Callback, optional
            Objects to tell of each epoch, such as `EarlyStopping`.
        validation_split : float, default=0.0
            The share of the samples to measure after each epoch and not to learn from. They are the last ones.
        validation_data : tuple, optional
            ``(x, y)`` or ``(x, y, sample_weight)`` to measure in their place.
        shuffle : bool, default=True
            Whether each epoch takes the samples in a new order.
        class_weight : dict, optional
            A factor on the training loss of each class number.
        sample_weight : array-like, optional
            A factor on each sample's loss.
        """
        _BATCH_SIZE.check("batch_size", batch_size)
        _VERBOSE.check("verbose", verbose)
        rules.integer(0).check("epochs", epochs)
        rules.integer(0).check("initial_epoch", initial_epoch)
        rules.real(0, 1).check("validation_split", validation_split)
        rules.BOOLEAN.check("shuffle", shuffle)
        listeners = [callbacks] if isinstance(callbacks, Callback) else list(callbacks or ())
        for listener in listeners:
            rules.instance_of(Callback, "a list of Callback objects").check("callbacks", listener)

        x, history, shows_bar = as_samples(x), History(), verbose in ("auto", 1)
        with self._all_or_nothing(), native_call_with_progress(self.n_jobs, shows_bar, "Sequential", "epoch") as call:
            learner = self._ready(x)
            samples = learner.samples(call, x, y, sample_weight, class_weight)
            validation = None
            if validation_data is not None:
                validation = _validation_samples(call, learner, validation_data)
            elif validation_split:
                unbalanced = samples if class_weight is None else learner.samples(call, x, y, sample_weight)
                samples, validation = _split(samples, unbalanced, validation_split)

            def run_epoch(epoch: int) -> Logs:
                logs = self._train(call, self._shuffled(samples) if shuffle else samples, batch_size or 32)
                if validation is not None:
                    logs |= {f"val_{name}": value for name, value in self._ready().assess(call, validation).items()}
                if verbose:
                    _print_logs(f"Epoch {epoch + 1}/{epochs}", logs)
                if shows_bar:
                    kernels.report_epoch(call, epoch + 1, epochs, logs["loss"])
                return logs

            self._run_epochs(run_epoch, range(initial_epoch, epochs), [*listeners, history])
        self.history = history
        return history

    def train_on_batch(
        self,
        x: MatrixLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        class_weight: dict[int, float] | None = None,
        return_dict: bool = False,
    ) -> Results:
        """Take one step on all these samples. Return what they measured before it, as `evaluate` does."""
        x, call = as_samples(x), native_call(self.n_jobs)
        with self._lock:
            samples = self._ready(x).samples(call, x, y, sample_weight, class_weight)
            return _results(self._train(call, samples, x.shape[0]), return_dict)

    def evaluate(
        self,
        x: MatrixLike,
        y: ArrayLike,
        batch_size: int | None = None,
        verbose: int | str = "auto",
        sample_weight: ArrayLike | None = None,
        *,
        return_dict: bool = False,
    ) -> Results:
        """Return the loss or, if there are metrics, a list in the order of `metrics_names`.

        `verbose` prints them too. `batch_size` cannot change them, and is not used.
        """
        x, call = as_samples(x), native_call(self.n_jobs)
        learner = self._ready(x)
        logs = learner.assess(call, learner.samples(call, x, y, sample_weight))
        if verbose:
            _print_logs(f"{x.shape[0]} samples", logs)
        return _results(logs, return_dict)

    def predict(self, x: MatrixLike, batch_size: int | None = None, verbose: int | str = "auto") -> FloatArray:
        """Return the last layer's outputs. `batch_size` and `verbose` cannot change them, and are not used."""
        x, call = as_samples(x), native_call(self.n_jobs)
        learner = self._ready(x)
        return learner.network.predict(call, learner.features(call, x)).reshape(-1, *learner.stack.shapes[-1])

    def predict_on_batch(self, x: MatrixLike) -> FloatArray:
        """Return the same as `predict`."""
        return self.predict(x)

    def get_weights(self) -> list[FloatArray]:
        """Return a copy of each layer's kernel, followed by its biases if it has them."""
        learner = self._ready()
        return learner.stack.unflatten(learner.network.save(kernels.Slot.parameters))

    def set_weights(self, weights: Sequence[ArrayLike]) -> None:
        """Take on arrays such as `get_weights` returns."""
        with self._lock:
            learner = self._ready()
            learner.load({"parameters": learner.stack.flatten(weights)})

    def count_params(self) -> int:
        """Return the number of weights and biases."""
        return sum(self._stack().counts())

    def summary(self, *, print_fn: Callable[[str], object] = print) -> None:
        """Print each layer's name, output shape and number of parameters, a line at a time."""
        title = [] if self.name is None else [f"Model: {self.name}"]
        for line in title + self._stack().table():
            print_fn(line)

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            state = super().__getstate__() | {"_saved": self._learnt(), "_learner": None, "history": None}
        del state["_lock"]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state | {"_lock": threading.RLock()})

    def _stack(self) -> Stack:
        if self._shape is None:
            raise ValueError("The input's shape is not known. Begin with Input(shape), or call build or fit.")
        return Stack(self.layers, self._shape)

    def _ready(self, x: Any = None) -> Learner:
        """Return the learner, first making it, and any weights that are lacking, if need be."""
        if (learner := self._learner) is not None:
            return learner
        with self._lock:
            if self._learner is None:
                stack = Stack(self.layers, x.shape[1:]) if self._shape is None and x is not None else self._stack()
                if not stack.weighted:
                    raise ValueError("The model needs a layer with weights: Dense or Conv2D.")
                known = self._saved["parameters"]
                parameters = stack.extended(known, np.random.default_rng([self._seed, _WEIGHTS, len(known)]))
                self._learner = Learner(
                    stack, self.loss, self.metrics_names[1:], self._saved | {"parameters": parameters}
                )
                self._shape, self._saved = stack.shapes[0], {}
            return self._learner

    def _learnt(self) -> Saved:
        return self._saved if self._learner is None else self._learner.save()

    def _restart_optimizer(self) -> None:
        with self._lock:
            self._saved, self._learner, self._steps = {"parameters": self._learnt()["parameters"]}, None, 0

    def _shuffled(self, samples: Samples) -> Samples:
        return samples._replace(rows=np.random.default_rng([self._seed, _ORDER, self._steps]).permutation(samples.rows))

    def _train(self, call: core.Call, samples: Samples, batch_size: int) -> Logs:
        rule = self.optimizer._update_rule(self._steps, self._seed)
        logs = self._ready().train(call, samples, min(batch_size, len(samples.rows)), rule)
        self._steps += math.ceil(len(samples.rows) / batch_size)
        return logs

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        with self._lock:
            before = self._learnt(), None, self._steps, self._shape
            try:
                yield
            except BaseException:
                self._saved, self._learner, self._steps, self._shape = before
                raise

    def _run_epochs(self, run_epoch: Callable[[int], Logs], epochs: range, listeners: list[Callback]) -> None:
        logs: Logs = {}
        self.stop_training = False
        for listener in listeners:
            listener.model = self
            listener.on_train_begin({})
        for epoch in epochs:
            for listener in listeners:
                listener.on_epoch_begin(epoch, {})
            logs = run_epoch(epoch)
            for listener in listeners:
                listener.on_epoch_end(epoch, logs)
            if self.stop_training:
                break
        if not all(np.isfinite(flat).all() for flat in self._learnt().values()):
            raise divergence(self.optimizer.learning_rate)
        for listener in listeners:
            listener.on_train_end(logs)


def _validation_samples(call: core.Call, learner: Learner, data: Sequence[Any]) -> Samples:
    if not isinstance(data, (tuple, list)) or len(data) not in (2, 3):
        raise ValueError("validation_data must be (x, y) or (x, y, sample_weight).")
    try:
        samples = learner.samples(call, as_samples(data[0]), data[1], data[2] if len(data) == 3 else None)
        core.require_finite(call, samples.X)
    except ValueError as error:
        raise ValueError(f"In validation_data: {error}") from None
    return samples


def _split(training: Samples, validation: Samples, share: float) -> tuple[Samples, Samples]:
    """Keep the first rows of one set of samples, and the remaining `share` of the other."""
    rows = training.rows
    cut = math.floor(len(rows) * (1 - share))
    if not 0 < cut < len(rows):
        raise ValueError(f"validation_split={share} of {len(rows)} sample(s) leaves none to train or to validate on.")
    return training._replace(rows=rows[:cut]), validation._replace(rows=rows[cut:])


def _results(logs: Logs, return_dict: bool) -> Results:
    return logs if return_dict else logs["loss"] if len(logs) == 1 else list(logs.values())


def _print_logs(title: str, logs: Logs) -> None:
    from tqdm.auto import tqdm  # noqa: PLC0415 - slow to import, and not needed by a quiet fit

    tqdm.write(" - ".join([title, *(f"{name}: {value:.4g}" for name, value in logs.items())]))
