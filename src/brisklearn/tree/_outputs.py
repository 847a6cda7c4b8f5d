"""Classes, of one output or several, on their way to the grower and back.

As in scikit-learn's `classes_`, they are an array for one output and a list of arrays for several.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from brisklearn._base.containers import is_frame_of
from brisklearn._base.incremental import encode_known_labels
from brisklearn._base.parameters import CLASS_WEIGHT, Rule
from brisklearn._base.types import Float64Array, IndexArray, Int32Array
from brisklearn._base.validation import class_weights, encode_labels, row_weights, sample_weights
from brisklearn.tree._growth import Targets

Classes: TypeAlias = NDArray[Any] | list[NDArray[Any]]
Shares: TypeAlias = Float64Array | list[Float64Array]

CLASS_WEIGHTS = CLASS_WEIGHT | Rule(
    lambda value: isinstance(value, list) and all(isinstance(item, dict) for item in value), "a list of dicts"
)


def _split_outputs(y: Any) -> list[Any]:
    if is_frame_of("pandas", y):
        return [column for _, column in y.items()]
    if is_frame_of("polars", y):
        return list(y.get_columns())
    if isinstance(y, (list, tuple)):
        return list(np.array(y, object).T) if len(y) and np.ndim(y[0]) == 1 else [y]
    if not hasattr(y, "__array__") or sparse.issparse(y) or getattr(y, "ndim", None) == 1:
        return [y]
    array = y if np.ma.isMaskedArray(y) else np.asarray(y)
    return list(array.T) if array.ndim == 2 else [array]


def _encode_outputs(y: ArrayLike, rows: int, known: Classes | None) -> list[tuple[NDArray[Any], Int32Array]]:
    columns = _split_outputs(y) or [y]
    if known is None:
        return [encode_labels(column, rows) for column in columns]
    each = known if isinstance(known, list) else [known]
    if len(columns) != len(each):
        raise ValueError(f"y has {len(columns)} output(s), but the model was fitted on {len(each)}.")
    return [(own, encode_known_labels(column, rows, own)) for column, own in zip(columns, each, strict=True)]


def class_targets(
    y: ArrayLike, sample_weight: ArrayLike | None, class_weight: Any, rows: int, known: Classes | None = None
) -> tuple[Classes, Targets]:
    """Encode a vector of labels, or a table with a column for each output. A row's class weights multiply.

    A model that goes on from an earlier fit gives the classes that are `known`.
    """
    encoded = _encode_outputs(y, rows, known)
    outputs = len(encoded)
    factors = class_weight if isinstance(class_weight, list) else [class_weight] * outputs
    if len(factors) != outputs or (outputs > 1 and isinstance(class_weight, dict)):
        raise ValueError(f"class_weight must be 'balanced', or hold a dict for each of the {outputs} output(s) of y.")
    if outputs == 1:
        classes, labels = encoded[0]
        return classes, Targets(len(classes), labels, weights=row_weights(sample_weight, factors[0], classes, labels))

    weights = given = sample_weights(sample_weight, rows)
    if class_weight is not None:
        weights = np.ones(rows) if given is None else given.copy()
        for factor, (classes, labels) in zip(factors, encoded, strict=True):
            weights *= class_weights(factor, classes, labels, given)[labels]
    all_classes, all_labels = zip(*encoded, strict=True)
    width = outputs * max(map(len, all_classes))
    return list(all_classes), Targets(width, np.column_stack(all_labels), weights=weights, outputs=outputs)


def count_classes(classes: Classes) -> int | IndexArray:
    """Return `n_classes_`."""
    return np.array([len(own) for own in classes], np.intp) if isinstance(classes, list) else len(classes)


def class_shares(values: Float64Array, classes: Classes) -> Shares:
    """Cut rows of a tree's values into a matrix for each output, if there are several."""
    if not isinstance(classes, list):
        return values
    blocks = values.reshape(len(values), len(classes), -1)
    return [blocks[:, k, : len(own)] for k, own in enumerate(classes)]


def log_shares(shares: Shares) -> Shares:
    """Take their logarithms."""
    with np.errstate(divide="ignore"):
        return [np.log(own) for own in shares] if isinstance(shares, list) else np.log(shares)


def likeliest_classes(values: Float64Array, classes: Classes) -> NDArray[Any]:
    """Return the first class with the greatest share in each row of values, with a column an output if several."""
    if not isinstance(classes, list):
        return np.asarray(classes[values.argmax(axis=1)])
    positions = values.reshape(len(values), len(classes), -1).argmax(axis=2)
    are_alike = len({own.dtype.kind for own in classes}) == 1
    return np.stack([own[positions[:, k]] for k, own in enumerate(classes)], 1, dtype=None if are_alike else object)
