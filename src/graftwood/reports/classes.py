"""What a classifier gets right and wrong. A prediction of ``None`` is no class at all."""

from collections.abc import Sequence
from itertools import combinations
from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from graftwood.reports.canvas import INK, Plot, colours, literal, style
from graftwood.runtime.arrays import Floats, Integers

_NO_CLASS = "(none)"
_REPORT_COLUMNS = ("precision", "recall", "F1", "rows")
_LONGEST_CLASS = 18
_CELL_INCHES, _PANEL_INCHES, _LARGEST_SIDE = 0.55, 2.9, 16.0
_MOST_INPUTS, _PANELS_ACROSS = 6, 3
_MARKERS = "os^Dv<>ph"

Labels = NDArray[Any]


def draw_confusion(actual: Labels, predicted: Labels, classes: Sequence[Any]) -> Plot:
    """The confusion matrix, with each class's precision, recall and F1 beside its row.

    >>> draw_confusion(np.array([0, 1]), np.array([0, 0]), [0, 1]).get_suptitle()
    'Accuracy 0.500: 1 of 2 rows'
    """
    counts = np.array(
        [[np.sum((actual == a) & (predicted == p)) for p in classes] for a in classes]
    )
    rows = np.array([np.sum(actual == label) for label in classes])
    classless, right = rows - counts.sum(axis=1), int(counts.trace())
    names = [literal(label, _LONGEST_CLASS) for label in classes]
    side = min(_CELL_INCHES * len(classes) + 1.2, _LARGEST_SIDE)
    title = f"Accuracy {right / len(actual):.3f}: {right:,} of {len(actual):,} rows"
    plot = Plot(side + 4.6, side + 0.9, title)
    matrix, report = plot.subplots(1, 2, width_ratios=[side, 3.0])
    _matrix(matrix, np.column_stack([counts, classless]) if classless.any() else counts, names)
    _report(report, counts, rows)
    return plot


def draw_pairs(
    X: Floats, actual: Labels, predicted: Labels, classes: Sequence[Any], names: Sequence[str]
) -> Plot:
    """Each two of the first six inputs against each other, with a ring round each mistake.

    >>> labels = np.array([0, 1, 1])
    >>> len(draw_pairs(np.eye(3), labels, labels, [0, 1], ["a", "b", "c"]).axes)
    3
    """
    if len(names) == 1:
        X, names = np.column_stack([X, np.arange(len(X)) + 1]), [*names, "row"]
    pairs = list(combinations(range(min(len(names), _MOST_INPUTS)), 2))
    across, wrong = min(len(pairs), _PANELS_ACROSS), actual != predicted
    down = ceil(len(pairs) / across)
    plot = Plot(across * _PANEL_INCHES + 2.2, down * _PANEL_INCHES)
    for at, (first, second) in enumerate(pairs, 1):
        axes = style(plot.add_subplot(down, across, at), names[first], names[second])
        x, y = X[:, first], X[:, second]
        for code, (label, colour) in enumerate(zip(classes, colours(len(classes)), strict=True)):
            own, marker = actual == label, _MARKERS[code % len(_MARKERS)]
            axes.scatter(x[own], y[own], s=20, color=colour, marker=marker, alpha=0.8, lw=0)
        axes.scatter(x[wrong], y[wrong], s=110, facecolors="none", edgecolors=INK, lw=1.3)
    plot.key(list(plot.axes[0].collections), [*classes, f"misclassified ({wrong.sum():,})"])
    return plot


def _matrix(axes: Axes, counts: Integers, names: Sequence[str]) -> None:
    axes.imshow(counts, cmap="Blues", vmin=0, aspect="auto")
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if count > counts.max() / 2 else INK
        axes.text(column, row, f"{count:,}", ha="center", va="center", color=colour)
    across = [*names, _NO_CLASS][: counts.shape[1]]
    axes.set_xticks(range(len(across)), across, rotation=30, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="predicted", ylabel="actual")


def _report(axes: Axes, counts: Integers, rows: Integers) -> None:
    right, claimed = counts.diagonal(), counts.sum(axis=0)
    with np.errstate(invalid="ignore"):
        scores = np.column_stack([right / claimed, right / rows, 2 * right / (claimed + rows)])
    # As in scikit-learn's report, a score that is undefined counts as 0 in the mean.
    means = np.nan_to_num(scores).mean(axis=0)
    axes.set_xlabel("mean precision {:.2f}, recall {:.2f}, F1 {:.2f}".format(*means))
    for row, own in enumerate(scores):
        cells = ["\N{EN DASH}" if np.isnan(score) else f"{score:.2f}" for score in own]
        for column, cell in enumerate([*cells, f"{rows[row]:,}"]):
            axes.text(column, row, cell, ha="center", va="center", color=INK)
    axes.set_xticks(range(len(_REPORT_COLUMNS)), _REPORT_COLUMNS, fontweight="bold")
    axes.set(xlim=(-0.6, len(_REPORT_COLUMNS) - 0.5), ylim=(len(rows) - 0.5, -0.5), yticks=[])
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[["left", "right"]].set_visible(False)
