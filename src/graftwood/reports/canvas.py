"""What all the plots share: their look, and how a user's text gets into them."""

import io
from collections.abc import Sequence
from typing import Any

from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
_COLOURS = (BLUE, ORANGE, GREEN, "#CC79A7", "#56B4E9", RED)
INK, GREY, FAINT = "#222222", "#888888", "#E6E6E6"
BAND_OPACITY = 0.18
_DOTS_PER_INCH = 120
_LONGEST_LABEL = 48


class Plot(Figure):
    """A figure that a notebook shows without pyplot.

    >>> Plot(2, 1).png()[1:4]
    b'PNG'
    """

    def __init__(self, width: float, height: float, title: str = "") -> None:
        super().__init__((width, height), _DOTS_PER_INCH, layout="constrained")
        if title:
            self.suptitle(title, fontweight="bold")

    def png(self) -> bytes:
        self.savefig(buffer := io.BytesIO(), format="png")
        return buffer.getvalue()

    def _repr_png_(self) -> bytes:
        return self.png()

    def key(self, handles: Sequence[Artist], labels: Sequence[Any], title: str = "") -> None:
        """Put a legend beside the panels, where it hides no data."""
        texts = [literal(label) for label in labels]
        self.legend(handles, texts, title=title, loc="outside right center", frameon=False)


def style(axes: Axes, x_label: str, y_label: str) -> Axes:
    """Label a panel and give it a light frame."""
    axes.set(xlabel=literal(x_label), ylabel=literal(y_label), axisbelow=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color=FAINT)
    return axes


def literal(text: Any, longest: int = _LONGEST_LABEL) -> str:
    r"""Text that Matplotlib shows as it is, and does not read as mathematics.

    >>> literal("from $1 to $2"), literal("abcdef", longest=5)
    ('from \\$1 to \\$2', 'ab...')
    """
    line = " ".join(str(text).split())
    return (line if len(line) <= longest else line[: longest - 3] + "...").replace("$", r"\$")


def colours(count: int) -> list[Any]:
    """That many colours, all different.

    >>> colours(2) == [BLUE, ORANGE]
    True
    """
    if count <= len(_COLOURS):
        return list(_COLOURS[:count])
    return [colormaps["turbo"]((at + 0.5) / count) for at in range(count)]
