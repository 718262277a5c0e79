"""Trees as diagrams."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from graftwood.reports.canvas import GREY, INK, Plot, literal
from graftwood.runtime.arrays import Floats
from graftwood.trees.tree import Tree

_SIGNS = {"add": "+", "sub": "\N{MINUS SIGN}", "mul": "\N{MULTIPLICATION SIGN}", "div": "/"}
_SIGNS |= dict.fromkeys(("protected_div", "div_or_one"), "\N{DIVISION SIGN}")
_FUNCTION_FILL, _TERMINAL_FILL = "#D6E9F5", "#FBEBC8"
_POINTS, _LONGEST_LABEL = 10, 24
# Distances are in inches, for a tree that is small enough to be drawn at full size.
_CHARACTER, _PADDING, _LEVEL = 0.085, 0.28, 0.55
_SMALLEST_SIDE, _LARGEST_SIDE = 2.0, 24.0


def draw_trees(trees: Mapping[str, Tree]) -> Plot:
    """One panel below another for each named tree. A lone tree's name is not shown.

    >>> from graftwood.trees.language import Language
    >>> plot = draw_trees({"": Tree.parse("x + 1", Language(["+"], ["x"]))})
    >>> [text.get_text() for text in plot.axes[0].texts]
    ['+', 'x', '1']
    """
    places = [_places(tree) for tree in trees.values()]
    heights = [(tree.depth + 1 + (len(trees) > 1)) * _LEVEL for tree in trees.values()]
    width = max(_SMALLEST_SIDE, *(span for _, span in places))
    scale = min(1.0, _LARGEST_SIDE / max(width, sum(heights)))
    plot = Plot(max(width * scale, _SMALLEST_SIDE), max(sum(heights) * scale, _SMALLEST_SIDE))
    panels = plot.subplots(len(trees), height_ratios=heights, squeeze=False)[:, 0]
    for axes, (name, tree), (points, span) in zip(panels, trees.items(), places, strict=True):
        _draw(axes, tree, points, scale)
        axes.set(xlim=((span - width) / 2, (span + width) / 2), ylim=(tree.depth + 0.5, -0.5))
        if len(trees) > 1:
            axes.set_title(literal(name), fontweight="bold")
    return plot


def _draw(axes: Axes, tree: Tree, points: Floats, scale: float) -> None:
    edges = [points[[node, child]] for node in range(tree.size) for child in _children(tree, node)]
    axes.add_collection(LineCollection(edges, colors=GREY, linewidths=scale))
    for node, (x, y) in enumerate(points):
        fill = _FUNCTION_FILL if tree.arities[node] else _TERMINAL_FILL
        box = {"boxstyle": "round,pad=0.35", "fc": fill, "ec": GREY, "lw": 0.7 * scale}
        look = {"size": max(_POINTS * scale, 1), "color": INK, "bbox": box, "in_layout": False}
        axes.text(x, y, _label(tree, node), ha="center", va="center").set(**look)
    axes.set_axis_off()


def _label(tree: Tree, node: int) -> str:
    name = tree.label(node)
    return literal(_SIGNS.get(name, name) if tree.arities[node] else name, _LONGEST_LABEL)


def _children(tree: Tree, node: int) -> list[int]:
    children, at = [], node + 1
    for _ in range(tree.arities[node]):
        children.append(at)
        at += tree.sizes[at]
    return children


def _places(tree: Tree) -> tuple[Floats, float]:
    """Each node's distance from the left and its depth, and the width of the whole.

    Each subtree moves left until it would touch its elder siblings at some depth (Reingold and
    Tilford, 1981). An outline has the left and right edge of a subtree at each depth.
    """
    outlines: dict[int, Floats] = {}
    points = np.zeros((tree.size, 2))
    for node in reversed(range(tree.size)):
        children, below = _children(tree, node), np.zeros((0, 2))
        for child in children:
            below, points[child, 0] = _beside(below, outlines.pop(child))
        middle = (points[children[0], 0] + points[children[-1], 0]) / 2 if children else 0.0
        points[children, 0] -= middle
        half = (len(_label(tree, node)) * _CHARACTER + _PADDING) / 2
        outlines[node] = np.vstack([[-half, half], below - middle])
    points[0, 0] = -outlines[0].min()
    for node in range(tree.size):
        points[_children(tree, node)] += points[node] + (0, 1)
    return points, float(np.ptp(outlines[0]))


def _beside(left: Floats, right: Floats) -> tuple[Floats, float]:
    """The outline of two side by side, and how far the right one has moved."""
    shared = min(len(left), len(right))
    shift = float((left[:shared, 1] - right[:shared, 0]).max()) if shared else 0.0
    both = np.column_stack([left[:shared, 0], right[:shared, 1] + shift])
    return np.vstack([both, left[shared:], right[shared:] + shift]), shift
