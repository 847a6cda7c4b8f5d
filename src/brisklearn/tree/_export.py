"""A tree as indented rules, and in Graphviz's DOT language."""

import html
import os
from pathlib import Path
from typing import Any

from brisklearn._base.parameters import integer
from brisklearn.tree._tree import LEAF
from brisklearn.tree._wording import DIGITS, TRUNCATED, TRUNCATED_COLOUR, Boxes, Rules, or_sklearns


@or_sklearns
def export_text(
    decision_tree: Any,
    *,
    feature_names: Any = None,
    class_names: Any = None,
    max_depth: int | None = 10,
    spacing: int = 3,
    decimals: int | None = None,
    show_weights: bool = False,
) -> str:
    """Write a tree as indented rules.

    Parameters
    ----------
    decision_tree : fitted tree estimator
        One of ours, or one of scikit-learn's.
    feature_names, class_names : array of str, optional
        Names to use instead of the training frame's columns and the labels.
    max_depth : int or None, default=10
        The deepest level to show.
    spacing : int, default=3
        The indent of a level.
    decimals : int, optional
        Round every number to this many places. Otherwise thresholds are exact, so that the rules
        say just what `predict` does, and other numbers have two places.
    show_weights : bool, default=False
        Whether a leaf shows the weight of each class.

    Returns
    -------
    str

    Examples
    --------
    >>> from brisklearn.tree import DecisionTreeClassifier, export_text
    >>> model = DecisionTreeClassifier(categorical_features=[0]).fit([["a"], ["b"], ["c"], ["d"]], [1, 0, 1, 0])
    >>> print(export_text(model, feature_names=["grade"]))
    |--- grade in {'a', 'c'}
    |   |--- class: 1
    |--- grade not in {'a', 'c'}
    |   |--- class: 0
    """
    integer(1).check("spacing", spacing)
    DIGITS.check("decimals", decimals)
    rules, places = Rules(decision_tree, feature_names, class_names, "feature_{}"), 2 if decimals is None else decimals

    def threshold(value: float) -> str:
        rounded = f"{value:.{places}f}"
        return rounded if decimals is not None or float(rounded) == value else repr(value)

    def leaf(node: int) -> str:
        if rules.classifies and not show_weights:
            return f"class: {rules.class_of(node)}"
        values = rules.values_of(node, lambda value: f"{value:.{places}f}")
        return f"weights: {values} class: {rules.class_of(node)}" if rules.classifies else f"value: {values}"

    def line(depth: int, text: str) -> str:
        return f"{('|' + ' ' * spacing) * depth}|{'-' * spacing} {text}\n"

    lines = []
    for node, depth, parent in rules.walk(max_depth):
        if parent != LEAF:
            lines.append(line(depth - 1, rules.condition(parent, node, threshold)))
        if rules.is_leaf(node):
            lines.append(line(depth, leaf(node)))
        elif max_depth is not None and depth > max_depth:
            lines.append(line(depth, f"truncated branch of depth {rules.heights[node]}"))
    return "".join(lines)


@or_sklearns
def export_graphviz(
    decision_tree: Any,
    out_file: Any = None,
    *,
    max_depth: int | None = None,
    feature_names: Any = None,
    class_names: Any = None,
    label: str = "all",
    filled: bool = False,
    leaves_parallel: bool = False,
    impurity: bool = True,
    node_ids: bool = False,
    proportion: bool = False,
    rotate: bool = False,
    rounded: bool = False,
    special_characters: bool = False,
    precision: int | None = None,
    fontname: str = "helvetica",
    fill_colors: Any = None,
) -> str | None:
    """Write a tree in Graphviz's DOT language.

    The parameters not listed here are those of `plot_tree`.

    Parameters
    ----------
    decision_tree : fitted tree estimator
        One of ours, or one of scikit-learn's.
    out_file : path or text file, optional
        Where to write it, instead of returning it.
    leaves_parallel : bool, default=False
        Whether the leaves line up.
    rotate : bool, default=False
        Whether the tree runs from left to right.
    special_characters : bool, default=False
        Whether to write the labels as HTML, with one sign for "less than or equal".
    fontname : str, default="helvetica"
        The typeface.

    Returns
    -------
    str or None

    Examples
    --------
    >>> from brisklearn.tree import DecisionTreeRegressor, export_graphviz
    >>> print(export_graphviz(DecisionTreeRegressor().fit([[0], [1]], [3, 5]), label="none", impurity=False))
    digraph Tree {
    ...
    0 -> 1 [labeldistance=2.5, labelangle=45, headlabel="True"];
    ...
    """
    rules = Rules(decision_tree, feature_names, class_names, "x[{}]")
    names_class = class_names is not None and class_names is not False
    boxes = Boxes(rules, names_class, label, impurity, node_ids, proportion, precision, fill_colors)
    style = ", ".join(name for name, wanted in (("filled", filled), ("rounded", rounded)) if wanted)
    font = f"fontname={_quoted([fontname])}"
    lines = ["digraph Tree {", f'node [shape=box, style="{style}", {font}];', f"edge [{font}];"]
    if rotate:
        lines.append("rankdir=LR;")

    leaves = []
    for node, depth, parent in rules.walk(max_depth):
        is_cut = max_depth is not None and depth > max_depth
        text = [TRUNCATED] if is_cut else boxes.lines(node)
        fill = f', fillcolor="{TRUNCATED_COLOUR if is_cut else boxes.colour(node)}"' if filled else ""
        lines.append(f"{node} [label={_as_html(text) if special_characters else _quoted(text)}{fill}];")
        if parent == 0:
            is_left = node == rules.left[0]
            angle = 45 if is_left != rotate else -45
            lines.append(f'0 -> {node} [labeldistance=2.5, labelangle={angle}, headlabel="{is_left}"];')
        elif parent != LEAF:
            lines.append(f"{parent} -> {node};")
        if is_cut or rules.is_leaf(node):
            leaves.append(str(node))
    if leaves_parallel:
        lines.append(f"{{rank=same; {'; '.join(leaves)}}};")
    dot = "\n".join([*lines, "}"])

    if out_file is None:
        return dot
    if isinstance(out_file, (str, os.PathLike)):
        Path(out_file).write_text(dot, encoding="utf-8")
    else:
        out_file.write(dot)
    return None


def _quoted(lines: list[str]) -> str:
    """Graphviz reads backslashes and entities even in a quoted label."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(line.translate(escapes) for line in lines) + '"'


def _as_html(lines: list[str]) -> str:
    escaped = (html.escape(line).replace("\\", "\\\\").replace(" &lt;= ", " &le; ") for line in lines)
    return "<" + "<br/>".join(escaped) + ">"
