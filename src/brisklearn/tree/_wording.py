"""A fitted tree in words and colours, for the text, DOT and picture that show it."""

import colorsys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np
from sklearn import tree as sklearn_trees
from sklearn.base import is_classifier
from sklearn.utils.validation import check_is_fitted

from brisklearn._base.parameters import NONE, integer, one_of
from brisklearn.tree._estimator import BaseTree
from brisklearn.tree._tree import LEAF, NO_SUBSET, NODE_DTYPE

TRUNCATED = "(...)"
TRUNCATED_COLOUR = "#c0c0c0"
DIGITS = NONE | integer(0)
_FIELDS = NODE_DTYPE.names or ()

P = ParamSpec("P")
R = TypeVar("R")


def or_sklearns(show: Callable[P, R]) -> Callable[P, R]:
    """Hand a tree that is not one of ours to scikit-learn's function of the same name."""

    @wraps(show)
    def show_any(*args: P.args, **kwargs: P.kwargs) -> R:
        is_ours = isinstance(args[0] if args else kwargs.get("decision_tree"), BaseTree)
        return (show if is_ours else getattr(sklearn_trees, show.__name__))(*args, **kwargs)

    return show_any


def _one_line(text: object) -> str:
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))


def _names(given: Any, count: int, parameter: str) -> list[str]:
    if len(given) != count:
        raise ValueError(f"{parameter} has {len(given)} names, but the tree needs {count}.")
    return [_one_line(name) for name in given]


class Rules:
    """The tests of a tree, in the user's names and values."""

    def __init__(self, estimator: BaseTree, feature_names: Any, class_names: Any, unnamed: str) -> None:
        check_is_fitted(estimator)
        self.estimator, self.tree, self.classifies = estimator, estimator.tree_, is_classifier(estimator)
        self.left, self.right = self.tree.children_left, self.tree.children_right
        if feature_names is None:
            feature_names = getattr(estimator, "feature_names_in_", None)
        self._unnamed = unnamed
        self._features = None if feature_names is None else _names(feature_names, self.tree.n_features, "feature_names")
        if self.classifies:
            labels = estimator.classes_ if class_names is None or isinstance(class_names, bool) else class_names
            by_output = [labels] if self.tree.n_outputs == 1 else labels
            if len(by_output) != self.tree.n_outputs:
                raise ValueError(f"class_names must hold a list for each of the {self.tree.n_outputs} outputs.")
            self._classes = [
                _names(own, count, "class_names") for own, count in zip(by_output, self.tree.n_classes, strict=True)
            ]

    def walk(self, max_depth: int | None) -> Iterator[tuple[int, int, int]]:
        """Yield each node with its depth and its parent, depth first, to one level below `max_depth`."""
        DIGITS.check("max_depth", max_depth)
        depths = self.tree.compute_node_depths() - 1
        stack = [(0, LEAF)]
        while stack:
            node, parent = stack.pop()
            yield node, int(depths[node]), parent
            if not self.is_leaf(node) and (max_depth is None or depths[node] <= max_depth):
                stack += [(int(self.right[node]), node), (int(self.left[node]), node)]

    @cached_property
    def heights(self) -> list[int]:
        """The number of levels at and below each node."""
        heights, left, right = [1] * len(self.left), self.left.tolist(), self.right.tolist()
        for node in np.flatnonzero(self.left != LEAF)[::-1].tolist():
            heights[node] += max(heights[left[node]], heights[right[node]])
        return heights

    def is_leaf(self, node: int) -> bool:
        return bool(self.left[node] == LEAF)

    def class_of(self, node: int) -> str:
        likeliest = self.tree.value[node].argmax(axis=1).tolist()
        return ", ".join(names[k] for names, k in zip(self._classes, likeliest, strict=True))

    def values_of(self, node: int, show_number: Callable[[float], str], *, as_weights: bool = True) -> str:
        """List a node's targets, or its classes' weights or shares, in a list for each output if there are several."""
        values = self.tree.value[node]
        if not self.classifies:
            return f"[{', '.join(map(show_number, values[:, 0]))}]"
        values = values * self.tree.weighted_n_node_samples[node] if as_weights else values
        lists = [
            f"[{', '.join(map(show_number, own[: len(names)]))}]"
            for own, names in zip(values, self._classes, strict=True)
        ]
        return lists[0] if len(lists) == 1 else f"[{', '.join(lists)}]"

    def condition(self, node: int, child: int, show_threshold: Callable[[float], str]) -> str:
        """Say which rows go from a node to one of its children."""
        test = dict(zip(_FIELDS, self.tree.nodes.item(node), strict=True))
        column, is_left = test["feature"], child == test["left"]
        name = self._unnamed.format(column) if self._features is None else self._features[column]
        if test["subset"] != NO_SUBSET:
            levels = ", ".join(map(repr, self.estimator.categories_[column][self.tree.left_codes(node)]))
            return f"{name} {'in' if is_left else 'not in'} {{{levels}}}"
        if test["threshold"] == np.inf:
            return f"{name} {'is not' if is_left else 'is'} missing"
        or_missing = " or missing" if test["missing_learnt"] and is_left == test["missing_left"] else ""
        return f"{name} {'<=' if is_left else '> '} {show_threshold(test['threshold'])}{or_missing}"


@dataclass(frozen=True)
class Boxes:
    """What a drawing of a tree has in each node's box."""

    rules: Rules
    names_class: bool
    label: str
    impurity: bool
    node_ids: bool
    proportion: bool
    precision: int | None
    fill_colors: Any

    def __post_init__(self) -> None:
        one_of("all", "root", "none").check("label", self.label)
        DIGITS.check("precision", self.precision)

    def lines(self, node: int) -> list[str]:
        rules, tree = self.rules, self.rules.tree
        is_labelled = self.label == "all" or (self.label == "root" and node == 0)

        def entry(label: str, text: object) -> str:
            return f"{label} = {text}" if is_labelled else str(text)

        lines = [f"node #{node}" if is_labelled else f"#{node}"] if self.node_ids else []
        if not rules.is_leaf(node):
            lines.append(rules.condition(node, rules.left[node], self._threshold))
        if self.impurity:
            lines.append(entry(getattr(rules.estimator, "criterion", "gini"), self._number(tree.impurity[node])))
        rows = tree.n_node_samples[node]
        lines.append(entry("samples", f"{rows / tree.n_node_samples[0]:.1%}" if self.proportion else rows))
        values = rules.values_of(node, self._number, as_weights=not self.proportion)
        lines.append(entry("value", values if rules.classifies or tree.n_outputs > 1 else values[1:-1]))
        if rules.classifies and self.names_class:
            lines.append(entry("class", rules.class_of(node)))
        return lines

    def colour(self, node: int) -> str:
        """Return the colour of the node's first class, paler as its lead is smaller; or as its mean is lower."""
        values = self.rules.tree.value[node]
        if self.rules.classifies:
            second, first = sorted([0, *values[0]])[-2:]
            hue, strength = self._hues[values[0].argmax()], (first - second) / (1 - second)
        else:
            lowest, highest = self._range_of_means
            hue, strength = self._hues[0], (values.mean() - lowest) / (highest - lowest or 1)
        return "#" + "".join(f"{round(255 * (1 - strength * (1 - part))):02x}" for part in hue)

    @cached_property
    def _hues(self) -> list[tuple[float, float, float]]:
        count = self.rules.tree.max_n_classes
        if self.fill_colors is None:
            return [colorsys.hsv_to_rgb(0.07 + k / count, 0.7, 0.92) for k in range(count)]
        from matplotlib.colors import to_rgb  # noqa: PLC0415 - an optional dependency

        if len(self.fill_colors) != count:
            raise ValueError(f"fill_colors has {len(self.fill_colors)} colours, but the tree needs {count}.")
        return [to_rgb(colour) for colour in self.fill_colors]

    @cached_property
    def _range_of_means(self) -> tuple[float, float]:
        means = self.rules.tree.value.mean(axis=(1, 2))
        return means.min(), means.max()

    def _number(self, value: float) -> str:
        return repr(round(float(value), 3 if self.precision is None else self.precision)).removesuffix(".0")

    def _threshold(self, value: float) -> str:
        return repr(value if self.precision is None else round(value, self.precision))
