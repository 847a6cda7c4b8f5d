"""The layers of a `Sequential` model. Each is a description: the model holds the weights."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from brisklearn._base import parameters as rules
from brisklearn._base.types import FloatArray
from brisklearn._native import nets as kernels
from brisklearn.neural_network._trainer import LayerSpec, Slide

__all__ = ["Activation", "Conv2D", "Dense", "Dropout", "Flatten", "Input", "Layer", "MaxPool2D", "MaxPooling2D"]

Shape = tuple[int, ...]

_ACTIVATIONS = {
    "linear": kernels.Activation.identity,
    "relu": kernels.Activation.relu,
    "sigmoid": kernels.Activation.logistic,
    "tanh": kernels.Activation.tanh,
    "softmax": kernels.Activation.softmax,
}

# The variance of the first weights, from the connections into and out of a unit.
_VARIANCES = {
    "glorot": lambda fan_in, fan_out: 2 / (fan_in + fan_out),
    "he": lambda fan_in, fan_out: 2 / fan_in,
    "lecun": lambda fan_in, fan_out: 1 / fan_in,
}
_INITIALIZERS = [
    f"{rule}{law}" for rule in ("glorot_", "he_", "lecun_", "random_", "") for law in ("uniform", "normal")
]

# The bound or the deviation of the initializers that ignore the layer's size.
_FIXED_SPREAD = 0.05

_SIZE = rules.integer(1, 2**31 - 1)


class Layer:
    """The base of the layers.

    Parameters
    ----------
    input_shape : tuple of int, optional
        The shape of one sample, for a model's first layer.
    input_dim : int, optional
        Short for ``input_shape=(input_dim,)``.
    name : str, optional
        What summaries and errors call the layer.
    """

    _stem = "layer"

    def __init__(
        self, *, input_shape: Sequence[int] | None = None, input_dim: int | None = None, name: str | None = None
    ) -> None:
        if input_shape is not None and input_dim is not None:
            raise ValueError(f"Give {type(self).__name__} either input_shape or input_dim, not both.")
        shape = input_dim if input_shape is None else input_shape
        self.input_shape = None if shape is None else self._sizes("input_shape", shape)
        self.name = name

    def __repr__(self) -> str:
        settings = ", ".join(f"{key}={value!r}" for key, value in vars(self).items() if value is not None)
        return f"{type(self).__name__}({settings})"

    def _lay_out(self, shape: Shape) -> tuple[Shape, LayerSpec | None]:
        """Return the output's shape, and the trainer's layer if one is needed. An error completes "Layer x ..."."""
        return shape, None

    def _sizes(self, name: str, value: int | Sequence[int]) -> Shape:
        sizes = tuple(value) if isinstance(value, (Sequence, np.ndarray)) else (value,)
        for size in sizes:
            _SIZE.check(name, size, type(self).__name__)
        return tuple(map(int, sizes))

    def _pair(self, name: str, value: int | Sequence[int]) -> Shape:
        sizes = self._sizes(name, value)
        if len(sizes) not in (1, 2):
            raise ValueError(f"The {name!r} parameter of {type(self).__name__} must be an int or two. Got {value!r}.")
        return sizes[0], sizes[-1]

    def _padding(self, value: str) -> str:
        return self._choice("padding", value.lower() if isinstance(value, str) else value, "valid", "same")

    def _choice(self, name: str, value: str, *choices: str) -> str:
        rules.one_of(*choices).check(name, value, type(self).__name__)
        return value


class WeightedLayer(Layer):
    """A layer that learns a kernel and, unless told not to, biases that begin at zero."""

    def _set_up(self, activation: str | None, use_bias: bool, kernel_initializer: str) -> None:
        rules.BOOLEAN.check("use_bias", use_bias, type(self).__name__)
        self.activation = self._choice("activation", "linear" if activation is None else activation, *_ACTIVATIONS)
        self.use_bias = bool(use_bias)
        self.kernel_initializer = self._choice("kernel_initializer", kernel_initializer, *_INITIALIZERS, "zeros")

    def _kernel_shape(self, shape: Shape) -> Shape:
        raise NotImplementedError

    def _draw_kernel(self, shape: Shape, rng: np.random.Generator) -> FloatArray:
        """Draw the first weights, for a kernel of this shape."""
        if self.kernel_initializer == "zeros":
            return np.zeros(shape)
        rule, _, law = self.kernel_initializer.rpartition("_")
        spread = _FIXED_SPREAD
        if rule in _VARIANCES:
            variance = _VARIANCES[rule](math.prod(shape[:-1]), math.prod(shape[:-2]) * shape[-1])
            spread = math.sqrt(3 * variance if law == "uniform" else variance)
        return rng.uniform(-spread, spread, shape) if law == "uniform" else rng.normal(0, spread, shape)

    def _convolution(self, shape: Shape, filters: int, down: Slide, across: Slide) -> LayerSpec:
        outputs = down.stops * across.stops * filters
        spec = LayerSpec(kernels.LayerKind.convolution, math.prod(shape), outputs, learns_biases=self.use_bias)
        return spec._replace(activation=_activation_on(shape, self.activation), down=down, across=across)


class Input(Layer):
    """States the shape of one sample, as a model's first entry.

    Parameters
    ----------
    shape : tuple of int
        For an image, its height, width and channels.
    name : str, optional
        What errors call it.
    """

    _stem = "input"

    def __init__(self, shape: Sequence[int], *, name: str | None = None) -> None:
        super().__init__(input_shape=self._sizes("shape", shape), name=name)


class Dense(WeightedLayer):
    """Connects every value along the input's last axis to every unit.

    Parameters
    ----------
    units : int
        The width of the output.
    activation : {"linear", "relu", "sigmoid", "tanh", "softmax"} or None, default=None
        The function of the sums. None is "linear", which leaves them as they are.
    use_bias : bool, default=True
        Whether each unit learns a constant term.
    kernel_initializer : str, default="glorot_uniform"
        How the first weights are drawn: "glorot", "he", "lecun" or "random", and then "_uniform" or
        "_normal"; or "zeros".
    **options
        Those of `Layer`.
    """

    _stem = "dense"

    def __init__(
        self,
        units: int,
        activation: str | None = None,
        use_bias: bool = True,
        kernel_initializer: str = "glorot_uniform",
        **options: Any,
    ) -> None:
        _SIZE.check("units", units, "Dense")
        self.units = int(units)
        self._set_up(activation, use_bias, kernel_initializer)
        super().__init__(**options)

    def _kernel_shape(self, shape: Shape) -> Shape:
        return shape[-1], self.units

    def _lay_out(self, shape: Shape) -> tuple[Shape, LayerSpec]:
        places = math.prod(shape[:-1])
        spec = self._convolution(shape, self.units, Slide(length=places, stops=places), Slide())
        return (*shape[:-1], self.units), spec._replace(kind=kernels.LayerKind.dense) if places == 1 else spec


class Conv2D(WeightedLayer):
    """Slides learnt filters over images of shape (height, width, channels).

    Parameters
    ----------
    filters : int
        The channels of the output.
    kernel_size : int or pair of int
        The height and width of a filter.
    strides : int or pair of int, default=1
        The pixels by which it moves, down and across.
    padding : {"valid", "same"}, default="valid"
        Whether it keeps within the image, or runs over a frame of zeros so as to stop once a stride.
    activation, use_bias, kernel_initializer
        As for `Dense`.
    **options
        Those of `Layer`.
    """

    _stem = "conv2d"

    def __init__(
        self,
        filters: int,
        kernel_size: int | Sequence[int],
        strides: int | Sequence[int] = 1,
        padding: str = "valid",
        *,
        activation: str | None = None,
        use_bias: bool = True,
        kernel_initializer: str = "glorot_uniform",
        **options: Any,
    ) -> None:
        _SIZE.check("filters", filters, "Conv2D")
        self.filters = int(filters)
        self.kernel_size, self.strides = self._pair("kernel_size", kernel_size), self._pair("strides", strides)
        self.padding = self._padding(padding)
        self._set_up(activation, use_bias, kernel_initializer)
        super().__init__(**options)

    def _kernel_shape(self, shape: Shape) -> Shape:
        return *self.kernel_size, shape[-1], self.filters

    def _lay_out(self, shape: Shape) -> tuple[Shape, LayerSpec]:
        down, across = _slides(shape, self.kernel_size, self.strides, self.padding)
        if self.activation == "softmax":
            raise ValueError("cannot apply softmax to an image")
        return (down.stops, across.stops, self.filters), self._convolution(shape, self.filters, down, across)


class MaxPooling2D(Layer):
    """Keeps the largest value of each channel in each window of an image.

    Parameters
    ----------
    pool_size : int or pair of int, default=2
        The height and width of the window.
    strides : int, pair of int or None, default=None
        The pixels by which it moves. None is its own size.
    padding : {"valid", "same"}, default="valid"
        Whether it keeps within the image, or overhangs it so as to stop once a stride.
    **options
        Those of `Layer`.
    """

    _stem = "max_pooling2d"

    def __init__(
        self,
        pool_size: int | Sequence[int] = 2,
        strides: int | Sequence[int] | None = None,
        padding: str = "valid",
        **options: Any,
    ) -> None:
        self.pool_size = self._pair("pool_size", pool_size)
        self.strides = self.pool_size if strides is None else self._pair("strides", strides)
        self.padding = self._padding(padding)
        super().__init__(**options)

    def _lay_out(self, shape: Shape) -> tuple[Shape, LayerSpec]:
        down, across = _slides(shape, self.pool_size, self.strides, self.padding)
        result = down.stops, across.stops, shape[-1]
        kind = kernels.LayerKind.max_pooling
        return result, LayerSpec(kind, math.prod(shape), math.prod(result), down=down, across=across)


MaxPool2D = MaxPooling2D


class Dropout(Layer):
    """Zeroes values at random while training, and scales up the others to keep the mean.

    Parameters
    ----------
    rate : float
        The chance that a value is zeroed, below 1.
    **options
        Those of `Layer`.
    """

    _stem = "dropout"

    def __init__(self, rate: float, **options: Any) -> None:
        rules.real(0, 1).check("rate", rate, "Dropout")
        self.rate = float(rate)
        super().__init__(**options)

    def _lay_out(self, shape: Shape) -> tuple[Shape, LayerSpec]:
        return shape, LayerSpec(kernels.LayerKind.dropout, math.prod(shape), math.prod(shape), rate=self.rate)


class Flatten(Layer):
    """Makes each sample one vector, with the last axis running fastest. It takes the options of `Layer`."""

    _stem = "flatten"

    def _lay_out(self, shape: Shape) -> tuple[Shape, None]:
        return (math.prod(shape),), None


class Activation(Layer):
    """Applies a function, as the `activation` of `Dense` does.

    Parameters
    ----------
    activation : {"linear", "relu", "sigmoid", "tanh", "softmax"}
        The function.
    **options
        Those of `Layer`.
    """

    _stem = "activation"

    def __init__(self, activation: str, **options: Any) -> None:
        self.activation = self._choice("activation", activation, *_ACTIVATIONS)
        super().__init__(**options)

    def _lay_out(self, shape: Shape) -> tuple[Shape, LayerSpec]:
        size = math.prod(shape)
        return shape, LayerSpec(kernels.LayerKind.activation, size, size, _activation_on(shape, self.activation))


def _activation_on(shape: Shape, name: str) -> kernels.Activation:
    if name == "softmax" and math.prod(shape[:-1]) > 1:
        raise ValueError("applies softmax, which needs each sample as one vector. Put Flatten() before it")
    return _ACTIVATIONS[name]


def _slides(shape: Shape, window: Shape, strides: Shape, padding: str) -> list[Slide]:
    """Return how a window goes down and across an image. An odd margin is wider at the far end."""
    if len(shape) != 3:
        raise ValueError("needs images of shape (height, width, channels)")
    slides = []
    for length, size, stride in zip(shape[:2], window, strides, strict=True):
        stops = (length - (1 if padding == "same" else size)) // stride + 1
        if stops < 1:
            raise ValueError(f"has a window of {window}, which does not fit. Shrink it, or use padding='same'")
        slides.append(Slide(length, size, stride, max((stops - 1) * stride + size - length, 0) // 2, stops))
    return slides
