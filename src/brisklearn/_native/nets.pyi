from collections.abc import Iterable
from enum import IntEnum

from numpy.typing import DTypeLike

from brisklearn._base.types import Float64Array, FloatArray, Matrix
from brisklearn._native.core import Call
from brisklearn.neural_network._trainer import LayerSpec, Samples, UpdateRule

class Activation(IntEnum):
    identity = ...
    logistic = ...
    tanh = ...
    relu = ...
    softmax = ...

class Loss(IntEnum):
    squared = ...
    poisson = ...
    binary_entropy = ...
    cross_entropy = ...

class Optimizer(IntEnum):
    momentum = ...
    nesterov = ...
    adam = ...
    rmsprop = ...

class Slot(IntEnum):
    parameters = ...
    first_moment = ...
    second_moment = ...

class LayerKind(IntEnum):
    dense = ...
    convolution = ...
    max_pooling = ...
    dropout = ...
    activation = ...

class Network:
    """Layers under a loss, with every parameter at zero. Threads may share it only to predict and assess."""

    def __init__(self, layers: Iterable[LayerSpec], loss: Loss, dtype: DTypeLike) -> None: ...
    def load(self, slot: Slot, arrays: list[FloatArray]) -> None:
        """Copy in each layer's weights, each followed by its biases as a matrix of one row."""

    def save(self, slot: Slot) -> FloatArray:
        """Return the same arrays, end to end."""

    def take(self, moment: Slot) -> FloatArray:
        """Return the same for a moment, which the network then forgets."""

    def predict(self, call: Call, X: Matrix) -> FloatArray:
        """Return the outputs for each row, and reject NaN and infinity."""

    def train_epoch(
        self,
        call: Call,
        data: Samples,
        penalty: float,
        batch_size: int,
        rule: UpdateRule,
        outputs: FloatArray | None = None,
    ) -> tuple[float, float, float]:
        """Take a step on each batch. Return the mean loss, the mean penalty and the first batch's loss."""

    def assess(self, call: Call, data: Samples, outputs: FloatArray | None = None) -> float:
        """Return the mean loss, without dropout. As in `train_epoch`, `outputs` gets a row for each of data.rows."""

    def evaluate(
        self, call: Call, data: Samples, penalty: float, parameters: Float64Array
    ) -> tuple[float, Float64Array]:
        """Take on flat parameters, and return the objective of all samples as one batch, and its gradient."""

    def minimise(
        self, call: Call, data: Samples, penalty: float, tolerance: float, max_iter: int, max_fun: int
    ) -> tuple[int, float, bool]:
        """Run L-BFGS on that objective. Return its steps, the value reached, and whether it kept to its limits."""

def predict_dense(
    call: Call, arrays: list[FloatArray], activations: Iterable[Activation], loss: Loss, X: Matrix, dtype: DTypeLike
) -> FloatArray:
    """Return what a network of dense layers would predict, without copying its arrays."""

def train_rbm(call: Call, X: Matrix, arrays: list[FloatArray], epochs: int, rate: float, seed: int) -> None:
    """Update the weights (visible by hidden), the visible biases, the hidden biases and the chains, in place."""

def report_epoch(call: Call, done: int, total: int, loss: float) -> None:
    """Move the call's progress bar."""
