"""A formula's values against their targets."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes

from graftwood.reports.canvas import BLUE, GREY, ORANGE, Plot, literal, style
from graftwood.runtime.arrays import Floats

_CURVE_POINTS = 400
_LONGEST_TITLE = 70

Predictor = Callable[[Floats], Floats]


def draw_fit(
    predict: Predictor, X: Floats, y: Floats, names: Sequence[str], target: str, title: str
) -> Plot:
    """The curve over its target, or for several inputs each prediction against its target.

    >>> X, y = np.array([[1.0], [2.0]]), np.array([1.0, 4.0])
    >>> draw_fit(lambda X: X[:, 0] ** 2, X, y, ["x"], "area", "x*x").axes[0].get_ylabel()
    'area'
    """
    plot = Plot(6.4, 4.2)
    axes = plot.subplots()
    if len(names) == 1:
        _curve(style(axes, names[0], target), predict, X, y)
    else:
        style(axes, target, f"predicted {target}")
        axes.scatter(y, predict(X), s=16, color=BLUE, alpha=0.7, linewidths=0, label="rows")
        ends = [y.min(), y.max()]
        axes.plot(ends, ends, color=GREY, linestyle="--", label="a perfect fit")
    axes.set_title(literal(title, _LONGEST_TITLE), size="medium")
    axes.legend(frameon=False)
    return plot


def _curve(axes: Axes, predict: Predictor, X: Floats, y: Floats) -> None:
    axes.scatter(X[:, 0], y, s=28, color=ORANGE, label="target", zorder=3)
    axes.plot(X[:, 0], predict(X), linestyle="")
    # The rows set the limits, since a pole between two of them would flatten all the rest.
    axes.set_ylim(axes.get_ylim())
    between = np.union1d(np.linspace(X.min(), X.max(), _CURVE_POINTS), X)
    axes.plot(between, predict(between[:, None]), color=BLUE, label="formula")
