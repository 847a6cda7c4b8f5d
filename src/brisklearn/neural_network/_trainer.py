"""What the native trainer takes, and the moving of parameters in and out of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from brisklearn._base.types import Float64Array, FloatArray, Int32Array, Matrix
from brisklearn._base.validation import FLOATS
from brisklearn._native import core
from brisklearn._native import nets as kernels


class Slide(NamedTuple):
    """How a window slides along one axis of an image."""

    length: int = 1  # of the image
    window: int = 1
    stride: int = 1
    margin: int = 0  # by which the first window begins before the image
    stops: int = 1  # the length of the output


class LayerSpec(NamedTuple):
    """One layer. The loss's output function follows the last one's activation."""

    kind: kernels.LayerKind
    inputs: int
    outputs: int
    activation: kernels.Activation = kernels.Activation.identity
    learns_biases: bool = True
    rate: float = 0.0  # of dropout
    down: Slide = Slide()
    across: Slide = Slide()

    @property
    def has_parameters(self) -> bool:
        return self.kind in (kernels.LayerKind.dense, kernels.LayerKind.convolution)

    @property
    def weights_shape(self) -> tuple[int, int]:
        """The values in a patch, and the filters. To a dense layer, the whole input is one patch."""
        channels = self.inputs // (self.down.length * self.across.length)
        return channels * self.down.window * self.across.window, self.outputs // (self.down.stops * self.across.stops)


class Samples(NamedTuple):
    """Some `rows` of a training set, in the order in which to take them."""

    X: Matrix
    y: Int32Array | Float64Array  # a column an output, or under cross-entropy it may be class numbers
    weights: Float64Array | None
    rows: Int32Array
    scale: float = 1.0  # a factor on every weight


@dataclass
class UpdateRule:
    """An optimiser's settings for one epoch."""

    optimizer: kernels.Optimizer
    rate: float
    first_decay: float  # the momentum, or Adam's beta 1
    second_decay: float  # Adam's beta 2, or RMSprop's rho
    epsilon: float
    steps_taken: int
    seed: int = 0  # for dropout

    @property
    def slots(self) -> list[kernels.Slot]:
        """The moments that the optimiser keeps."""
        first, second = kernels.Slot.first_moment, kernels.Slot.second_moment
        return [first, second] if self.optimizer in (kernels.Optimizer.adam, kernels.Optimizer.rmsprop) else [first]


def load(
    network: kernels.Network, slot: kernels.Slot, weights: Iterable[ArrayLike], biases: Iterable[ArrayLike]
) -> None:
    """Copy each layer's arrays, which a user may have replaced by any others, into the network."""
    network.load(slot, _in_turn(weights, biases))


def dense_outputs(
    call: core.Call,
    X: Matrix,
    weights: Sequence[ArrayLike],
    biases: Sequence[ArrayLike],
    activations: Sequence[kernels.Activation],
    loss: kernels.Loss,
) -> FloatArray:
    """Take `X` through dense layers and the loss's output function, in float32 if it and the weights are so."""
    if not 0 < len(weights) == len(biases):
        raise ValueError(f"The model has weights for {len(weights)} layers, but biases for {len(biases)}.")
    arrays = _in_turn(weights, biases)
    return kernels.predict_dense(call, arrays, activations, loss, X, np.result_type(X.dtype, arrays[0].dtype))


def _in_turn(weights: Iterable[ArrayLike], biases: Iterable[ArrayLike]) -> list[FloatArray]:
    arrays: list[FloatArray] = []
    for matrix, vector in zip(weights, biases, strict=True):
        arrays += _as_floats(matrix), _as_floats(vector).reshape(1, -1)
        if arrays[-2].ndim != 2 or not arrays[-2].size:
            raise ValueError(f"A layer's weights must be a matrix, but some have shape {arrays[-2].shape}.")
    return arrays


def _as_floats(values: ArrayLike) -> FloatArray:
    array = np.asarray(values)
    usable = array.dtype in FLOATS and array.flags.aligned
    return array if usable else array.astype(np.float64)


def split_layers(flat: FloatArray, layers: Sequence[LayerSpec]) -> tuple[list[FloatArray], list[FloatArray]]:
    """View a network's flat parameters as each layer's weights and each layer's biases."""
    weights, biases, start = [], [], 0
    for rows, cols in (layer.weights_shape for layer in layers if layer.has_parameters):
        end = start + (rows + 1) * cols
        block = flat[start:end].reshape(-1, cols)
        weights.append(block[:-1])
        biases.append(block[-1])
        start = end
    return weights, biases
