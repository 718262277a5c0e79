"""How runs went: fitness and size over time, and the sizes in a population."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from graftwood.reports.canvas import BAND_OPACITY, BLUE, GREY, INK, ORANGE, Plot, colours, style
from graftwood.reports.intervals import CAPTION, mean_interval
from graftwood.runtime.arrays import Floats, Integers

_FITNESS_LINES = {"best_ever": ("best so far", BLUE), "median_fitness": ("median", ORANGE)}
_SIZE_LINES = {
    "best_size": ("best so far", BLUE),
    "mean_size": ("mean", ORANGE),
    "max_size": ("largest", GREY),
}
_COMPARED = {"best_ever": "best fitness so far", "mean_size": "mean size in nodes"}
_PANEL_WIDTH, _HEIGHT = 4.8, 3.6
# Fitness gets a logarithmic axis when its greatest value is this many times its least.
_WIDE_RANGE = 100
# A fitness below this share of the usual one is rounding error, and is drawn as zero.
_NEGLIGIBLE = 1e-12
_MOST_BARS = 40
_STEPS = (1, 2, 5, 10)


def draw_history(history: pd.DataFrame) -> Plot:
    """Fitness and size in each generation of one run.

    >>> columns = ["generation", *_FITNESS_LINES, *_SIZE_LINES]
    >>> len(draw_history(pd.DataFrame(1.0, range(3), columns)).axes)
    2
    """
    plot = Plot(2 * _PANEL_WIDTH, _HEIGHT)
    panels = {"fitness": _FITNESS_LINES, "size in nodes": _SIZE_LINES}
    for axes, (quantity, lines) in zip(plot.subplots(1, 2), panels.items(), strict=True):
        for column, (label, colour) in lines.items():
            marker = "o" if len(history) == 1 else ""
            axes.plot(history["generation"], history[column], marker=marker, c=colour, label=label)
        _over_time(axes, quantity).legend(frameon=False)
    _scale_fitness(plot.axes[0], history[list(_FITNESS_LINES)].to_numpy())
    plot.axes[1].set_ylim(bottom=0)
    return plot


def draw_histories(groups: Mapping[str, Sequence[pd.DataFrame]]) -> Plot:
    """Fitness and size over many runs, with a line for each group of them.

    A run that ended early keeps its last values, so that each mean is over the same runs.

    >>> history = pd.DataFrame({"best_ever": [3.0, 2.0], "mean_size": [5.0, 9.0]})
    >>> draw_histories({"": [history, history[:1]]}).axes[1].lines[0].get_ydata().tolist()
    [5.0, 7.0]
    """
    runs = max(map(len, groups.values()))
    plot = Plot(2 * _PANEL_WIDTH, _HEIGHT, f"{runs} runs: {CAPTION}" if runs > 1 else "")
    for axes, (column, quantity) in zip(plot.subplots(1, 2), _COMPARED.items(), strict=True):
        for histories, colour in zip(groups.values(), colours(len(groups)), strict=True):
            mean, low, high = mean_interval(_aligned(histories, column))
            axes.plot(mean, color=colour, marker="o" if len(mean) == 1 else "")
            axes.fill_between(range(len(mean)), low, high, color=colour, alpha=BAND_OPACITY, lw=0)
        _over_time(axes, quantity)
    plot.axes[1].set_ylim(bottom=0)
    if len(groups) > 1:
        plot.key(list(plot.axes[1].lines), list(groups))
    return plot


def draw_sizes(sizes: Integers) -> Plot:
    """A histogram, each of whose bars covers equally many whole sizes.

    >>> [float(bar.get_height()) for bar in draw_sizes(np.array([1, 3, 3])).axes[0].patches]
    [1.0, 0.0, 2.0]
    """
    plot = Plot(_PANEL_WIDTH + 1, _HEIGHT)
    axes = style(plot.subplots(), "size in nodes", "individuals")
    width = int(np.ptp(sizes)) // _MOST_BARS + 1
    # Trees of binary functions have odd sizes, which bars of an odd width would show as a comb.
    width += width % 2 * (width > 1)
    edges = np.arange(sizes.min(), sizes.max() + width + 1, width) - 0.5
    axes.hist(sizes, edges.tolist(), color=BLUE, edgecolor="white")
    axes.axvline(sizes.mean(), color=INK, linestyle="--", label=f"mean {sizes.mean():.1f}")
    axes.locator_params(integer=True)
    axes.legend(frameon=False)
    return plot


def _over_time(axes: Axes, quantity: str) -> Axes:
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=_STEPS, min_n_ticks=1))
    return style(axes, "generation", quantity)


def _aligned(histories: Sequence[pd.DataFrame], column: str) -> Floats:
    longest = max(map(len, histories))
    return np.array([np.pad(one[column], (0, longest - len(one)), "edge") for one in histories])


def _scale_fitness(axes: Axes, values: Floats) -> None:
    finite = values[np.isfinite(values)]
    if not len(finite) or finite.min() < 0:
        return
    positive = finite[finite > np.median(finite) * _NEGLIGIBLE]
    if not len(positive) or positive.max() < _WIDE_RANGE * positive.min():
        return
    # A logarithmic axis has no place for the zero of a solved problem.
    axes.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(positive.min())))
    axes.set_ylim(bottom=0)
