"""The style that every figure shares."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.image import AxesImage

# Okabe and Ito's colour-blind-safe palette, then Paul Tol's. The first five are the five phases.
COLOURS = [
    *["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#332288", "#999933"],
    *["#882255", "#888888", "#44AA99", "#000000"],
]
DIVERGING = "RdBu_r"
SEQUENTIAL = "viridis"


def colour(position: int) -> str:
    """The colour of the phase, bicluster or method at this position."""
    return COLOURS[position % len(COLOURS)]


def ensure_axes(ax: Axes | None, size: tuple[float, float] = (6.4, 3.6)) -> Axes:
    """The axes that the caller gave, or those of a new figure."""
    return ax or plt.subplots(figsize=size, layout="constrained")[1]


def escape_label(name: Any, max_length: int = 24) -> str:
    r"""A user's name for something, shortened, and safe from being read as a formula.

    >>> escape_label("$x_$")
    '\\$x_\\$'
    """
    text = str(name)
    if len(text) > max_length:
        text = f"{text[: max_length // 2]}…{text[-(max_length // 2) + 1 :]}"
    return text.replace("$", r"\$")


def label_ticks(axis: Axis, names: Any, max_count: int = 20, **text: Any) -> None:
    """Label positions 0, 1, ... with `names`, leaving some out if there are over `max_count`."""
    shown = np.arange(0, len(names), -(-len(names) // max_count))
    axis.set_ticks(shown, [escape_label(names[position]) for position in shown], **text)


def add_colour_bar(image: AxesImage, label: str, extend: str = "neither") -> None:
    """Put a colour bar beside the image, unless its axes have one from an earlier image."""
    if not image.axes.child_axes:
        bar = image.axes.inset_axes((1.02, 0, 0.03, 1))
        image.axes.figure.colorbar(image, cax=bar, label=label, extend=extend)
