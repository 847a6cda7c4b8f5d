"""A tree drawn with Matplotlib."""

from typing import Any

import numpy as np

from brisklearn.tree._tree import LEAF
from brisklearn.tree._wording import TRUNCATED, TRUNCATED_COLOUR, Boxes, Rules, or_sklearns

# The share of its cell that the largest box fills, across and down, and the largest type worth using.
_CELL_SHARE = (0.88, 0.7)
_LARGEST_FONT = 14
# Laying text out is slow, and the widest box is among the few with the longest lines.
_BOXES_TO_MEASURE = 4


@or_sklearns
def plot_tree(
    decision_tree: Any,
    *,
    max_depth: int | None = None,
    feature_names: Any = None,
    class_names: Any = None,
    label: str = "all",
    filled: bool = False,
    impurity: bool = True,
    node_ids: bool = False,
    proportion: bool = False,
    rounded: bool = False,
    precision: int | None = None,
    ax: Any = None,
    fontsize: float | None = None,
    fill_colors: Any = None,
) -> list[Any]:
    """Draw a tree. Rows that pass a node's test go left.

    Parameters
    ----------
    decision_tree : fitted tree estimator
        One of ours, or one of scikit-learn's.
    max_depth : int, optional
        The deepest level to show.
    feature_names : array of str, optional
        Names to use instead of the training frame's columns.
    class_names : array of str or True, optional
        Show each node's class by these names, or by its label.
    label : {"all", "root", "none"}, default="all"
        Which boxes say what their numbers are.
    filled : bool, default=False
        Whether a box's colour shows its class or its mean.
    impurity, node_ids : bool, default=True and False
        Whether a box shows these.
    proportion : bool, default=False
        Whether to show shares instead of counts.
    rounded : bool, default=False
        Whether boxes have round corners.
    precision : int, optional
        Round every number to this many places. Otherwise thresholds are exact, and others have three.
    ax : Matplotlib axes, optional
        Where to draw, instead of the current axes. They are cleared first.
    fontsize : float, optional
        The size of the text, instead of the largest that fits.
    fill_colors : list of Matplotlib colours, optional
        One for each class, or one for a regression tree.

    Returns
    -------
    list of Matplotlib annotations
        The boxes, depth first.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from brisklearn.tree import DecisionTreeClassifier, plot_tree
    >>> boxes = plot_tree(DecisionTreeClassifier().fit([[0], [1]], [0, 1]), ax=Figure().subplots())
    >>> print(boxes[0].get_text())
    x[0] <= 0.5
    gini = 0.5
    samples = 2
    value = [1, 1]
    """
    rules = Rules(decision_tree, feature_names, class_names, "x[{}]")
    names_class = class_names is not None and class_names is not False
    boxes = Boxes(rules, names_class, label, impurity, node_ids, proportion, precision, fill_colors)
    nodes = list(rules.walk(max_depth))
    if ax is None:
        from matplotlib import pyplot  # noqa: PLC0415 - an optional dependency

        ax = pyplot.gca()
    ax.clear()
    ax.set_axis_off()

    places = _lay_out(nodes)
    grid = np.max(list(places.values()), axis=0) + 0.5
    ax.set(xlim=(0, grid[0]), ylim=(grid[1], 0))
    # One line with gaps is drawn much sooner than a line for each edge.
    ends = [end for node, _, parent in nodes[1:] for end in (places[parent], places[node], (np.nan, np.nan))]
    ax.plot(*np.reshape(ends, (-1, 2)).T, color="grey", linewidth=1)
    annotations = []
    for node, depth, _ in nodes:
        is_cut = max_depth is not None and depth > max_depth
        colour = TRUNCATED_COLOUR if is_cut else boxes.colour(node) if filled else ax.get_facecolor()
        annotations.append(
            ax.annotate(
                TRUNCATED if is_cut else "\n".join(boxes.lines(node)),
                places[node],
                ha="center",
                va="center",
                fontsize=fontsize or _LARGEST_FONT,
                bbox={"boxstyle": "round" if rounded else "square", "facecolor": colour, "edgecolor": "grey"},
                parse_math=False,
                usetex=False,
            )
        )
    if fontsize is None:
        cell = ax.get_window_extent().size / grid * _CELL_SHARE
        largest = _largest_size(annotations)
        for annotation in annotations:
            annotation.set_fontsize(_LARGEST_FONT * min(1, *(cell / largest)))
    return annotations


def _largest_size(annotations: list[Any]) -> Any:
    """Return the greatest width and height of the boxes, in pixels."""
    by_length = sorted(annotations, key=lambda box: max(map(len, box.get_text().splitlines())))
    tallest = max(annotations, key=lambda box: box.get_text().count("\n"))
    return np.max([box.get_window_extent().size for box in {tallest, *by_length[-_BOXES_TO_MEASURE:]}], axis=0)


def _lay_out(nodes: list[tuple[int, int, int]]) -> dict[int, tuple[float, float]]:
    """Place each node in a grid of unit cells, midway over its children, with subtrees as close as they can be."""
    children: dict[int, list[int]] = {}
    for node, _, parent in nodes:
        children.setdefault(parent, []).append(node)

    # An outline is a subtree's leftmost and rightmost place at each level, relative to its root.
    outlines: dict[int, Any] = {}
    offsets = {0: 0.0}
    for node, _, _ in reversed(nodes):
        outlines[node] = np.zeros((1, 2))
        if node not in children:
            continue
        left, right = (outlines.pop(child) for child in children[node])
        both = min(len(left), len(right))
        half_gap = (np.max(left[:both, 1] - right[:both, 0]) + 1) / 2
        offsets.update(zip(children[node], (-half_gap, half_gap), strict=True))
        left, right = left - half_gap, right + half_gap
        outlines[node] = np.vstack([(0, 0), np.c_[left[:both, 0], right[:both, 1]], left[both:], right[both:]])

    places = {LEAF: (0.5 - outlines[0].min(), -0.5)}
    for node, depth, parent in nodes:
        places[node] = (places[parent][0] + offsets[node], depth + 0.5)
    del places[LEAF]
    return places
