"""How a measure depends on a setting."""

import textwrap
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from graftwood.reports.canvas import Plot, colours, literal, style
from graftwood.reports.intervals import CAPTION, mean_interval

_WIDTH, _HEIGHT, _KEY_INCHES_PER_CHARACTER = 5.6, 3.8, 0.09
_LABEL_CHARACTERS_ACROSS, _NARROWEST_LABEL = 64, 8
# The share of the gap between two values over which their lines' points are spread.
_SPREAD = 0.2


def draw_sweep(
    key: str, values: Sequence[str], measure: str, lines: Mapping[str, Sequence[ArrayLike]]
) -> Plot:
    """Each line has the samples at each of ``values``, which are spaced evenly.

    >>> plot = draw_sweep("bits", ["2", "3"], "fitness", {"": [[0, 0], [1, 3]]})
    >>> plot.axes[0].lines[0].get_ydata().tolist()
    [0.0, 2.0]
    """
    longest = max(len(literal(name)) for name in lines) if len(lines) > 1 else 0
    plot = Plot(_WIDTH + longest * _KEY_INCHES_PER_CHARACTER, _HEIGHT)
    axes = style(plot.subplots(), key, measure)
    shifts = (np.arange(len(lines)) - (len(lines) - 1) / 2) * _SPREAD / len(lines)
    for samples, shift, colour in zip(lines.values(), shifts, colours(len(lines)), strict=True):
        mean, low, high = np.array([mean_interval(runs) for runs in samples]).T
        places = np.arange(len(values)) + shift
        axes.plot(places, mean, "o-", color=colour, markersize=5)
        axes.vlines(places, low, high, color=colour)
    runs = np.size(next(iter(lines.values()))[0])
    axes.set_title(f"{runs:,} runs a point: {CAPTION}" if runs > 1 else "", size="medium")
    _label_values(axes, values)
    if len(lines) > 1:
        plot.key(list(axes.lines), list(lines))
    return plot


def _label_values(axes: Axes, values: Sequence[str]) -> None:
    width = max(_LABEL_CHARACTERS_ACROSS // len(values) - 2, _NARROWEST_LABEL)
    wrapped = (textwrap.wrap(value, width, break_long_words=False) for value in values)
    axes.set_xticks(range(len(values)), ["\n".join(map(literal, lines)) for lines in wrapped])
    axes.set_xlim(-0.4, len(values) - 0.6)
