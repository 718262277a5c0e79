"""Where an agent went on its grid."""

import numpy as np
from matplotlib import colormaps
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap

from graftwood.reports.canvas import FAINT, GREEN, INK, RED, Plot
from graftwood.runtime.arrays import Flags, Integers

_SIDE_INCHES = 5.6
_POINTS_PER_INCH = 72
_GROUND = ListedColormap(["white", "#4D4D4D"])
# Without the yellow end, which is hard to see on white.
_TRACE = ListedColormap(colormaps["plasma"](np.linspace(0, 0.8, 128)))


def draw_path(path: Integers, walls: Flags, goals: Flags) -> Plot:
    """The cells in ``path``, a row and a column each, coloured by the step that reached them.

    >>> goals = np.array([[False, True, True]])
    >>> draw_path(np.array([[0, 0], [0, 1]]), goals & False, goals).get_suptitle()
    '1 of 2 goals reached in 1 step'
    """
    visited = np.zeros_like(goals)
    visited[*path.T] = True
    steps, cell = len(path) - 1, _SIDE_INCHES / max(walls.shape)
    title = f"{(goals & visited).sum()} of {goals.sum()} goal{'s' * int(goals.sum() != 1)} reached"
    height, width = (max(cell * cells, _SIDE_INCHES / 2) for cells in walls.shape)
    plot = Plot(width + 1.4, height + 1.1, f"{title} in {steps:,} step{'s' * (steps != 1)}")
    axes = plot.subplots()
    axes.pcolormesh(*map(np.arange, walls.shape[::-1]), walls, cmap=_GROUND, vmin=0, vmax=1)
    axes.collections[0].set(edgecolor=FAINT, linewidth=0.3)
    area = (0.6 * cell * _POINTS_PER_INCH) ** 2
    marks = {
        "start": (path[:1], "s", INK),
        "reached": (np.argwhere(goals & visited), "o", GREEN),
        "missed": (np.argwhere(goals & ~visited), "X", RED),
    }
    handles = [
        axes.scatter(cells[:, 1], cells[:, 0], area, colour, marker=marker, lw=0, zorder=3)
        for cells, marker, colour in marks.values()
    ]
    trace = axes.add_collection(_trace(path))
    axes.set(aspect="equal", xticks=[], yticks=[], ylim=(len(walls) - 0.5, -0.5))
    plot.colorbar(trace, label="step", orientation="horizontal", aspect=40, shrink=0.8, pad=0.02)
    plot.key(handles, list(marks))
    return plot


def _trace(path: Integers) -> LineCollection:
    """Each move as two halves, so that one over a wrapping edge leaves and comes in again."""
    moves = np.diff(points := path[:, ::-1], axis=0)
    steps = np.flatnonzero(moves.any(axis=1))
    halves = np.where(abs(moves) > 1, -np.sign(moves), moves)[steps] / 2
    starts, ends = points[steps], points[steps + 1]
    segments = np.stack([starts, starts + halves, ends - halves, ends], axis=1).reshape(-1, 2, 2)
    trace = LineCollection(list(segments), cmap=_TRACE, linewidths=2.2, capstyle="round")
    trace.set(array=steps.repeat(2) + 1, clim=(0, max(len(path) - 1, 1)))
    return trace
