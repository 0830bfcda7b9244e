"""The base of every explorer: controls above one figure, which is redrawn when they change."""

import base64
import io
import textwrap
from collections.abc import Callable, Iterable
from typing import Any

import ipywidgets as widgets
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

STATIC_TEXT = "Explorer (run this cell to move its controls)"
CAPTION_WIDTH, MAX_CAPTION_LINES = 125, 3


class Explorer(widgets.VBox):
    """Shows what ``draw(axes, **values)`` draws, whenever one of the `controls` changes.

    `draw` plots into the given row of axes and returns a caption. If it raises ValueError, the
    message replaces the picture. To drive an explorer from code, set ``controls[name].value``, and
    read `caption` and `picture.value` (a PNG).
    """

    def __init__(
        self, draw: Callable[..., str], controls: dict[str, widgets.Widget], panels: int = 2
    ) -> None:
        self.controls, self._draw = controls, draw
        self._canvas = FigureCanvasAgg(Figure((10, 4.3), dpi=90))
        self._figure = self._canvas.figure
        self._axes = self._figure.subplots(1, panels, squeeze=False)[0]
        self._caption_artist = self._figure.text(0.01, 0.985, "", va="top", parse_math=False)
        self._background_key: list[Any] = []
        self.picture = widgets.Image(format="png", layout={"max_width": "100%", "width": "900px"})
        super().__init__([make_row(map(_wrap_control, controls.values())), self.picture])
        self.caption = draw(self._axes, **self._get_values())
        self._figure.tight_layout(rect=(0, 0, 1, 0.89))
        self._render_picture()
        for control in controls.values():
            control.observe(self._redraw_figure, "value")

    def _redraw_figure(self, change: Any) -> None:
        for artist in self._get_data_artists():
            artist.remove()
        for ax in self._axes:
            ax.relim()
            ax.set_visible(True)
        try:
            self.caption = self._draw(self._axes, **self._get_values())
        except ValueError as error:
            self.caption = f"Not drawn. {error}"
            for ax in self._axes:
                ax.set_visible(False)
        self._render_picture()

    def _get_values(self) -> dict[str, Any]:
        return {name: control.value for name, control in self.controls.items()}

    def _get_data_artists(self) -> list[Artist]:
        kinds = ("images", "patches", "collections", "lines", "texts")
        return [artist for ax in self._axes for kind in kinds for artist in getattr(ax, kind)]

    def _render_picture(self) -> None:
        # Ticks and labels take most of the time, so they are cached until they change.
        artists = self._get_data_artists() if self._axes[0].get_visible() else []
        artists.append(self._caption_artist)
        if (key := [_get_background_key(ax) for ax in self._axes]) != self._background_key:
            for artist in artists:
                artist.set_visible(False)
            self._canvas.draw()
            self._background_key = key
            self._background = self._canvas.copy_from_bbox(self._figure.bbox)
        self._canvas.restore_region(self._background)
        lines = [textwrap.fill(line, CAPTION_WIDTH) for line in self.caption.splitlines()]
        self._caption_artist.set_text("\n".join("\n".join(lines).splitlines()[:MAX_CAPTION_LINES]))
        for artist in artists:
            artist.set_visible(True)
            self._figure.draw_artist(artist)
        png = io.BytesIO()
        pixels = Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert("RGB")
        pixels.save(png, "png", compress_level=1)
        self.picture.value = png.getvalue()

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        """The live widget, with its picture for readers who have no kernel."""
        png = base64.b64encode(self.picture.value).decode()
        return super()._repr_mimebundle_(**options) | {"image/png": png, "text/plain": STATIC_TEXT}


def make_slider(name: str, options: Iterable[Any], value: Any) -> widgets.SelectionSlider:
    """A slider that updates on release, so that dragging queues no redraws."""
    labelled = [(f"{option:g}", option) for option in options]
    # The widget's own readout can be typed into, to no effect, so the description shows the value.
    slider = widgets.SelectionSlider(
        options=labelled, value=value, continuous_update=False, readout=False
    )
    slider.style.description_width = f"{len(name) + max(len(text) for text, _ in labelled) + 4}ch"
    widgets.dlink((slider, "value"), (slider, "description"), lambda value: f"{name} = {value:g}")
    return slider


def make_dropdown(name: str, options: Iterable[Any]) -> widgets.Dropdown:
    """A drop-down list that starts on its first option."""
    return widgets.Dropdown(description=name, options=list(options))


def make_row(children: Iterable[widgets.Widget]) -> widgets.HBox:
    return widgets.HBox(list(children), layout={"flex_flow": "row wrap"})


def _wrap_control(control: widgets.Widget) -> widgets.Box:
    """A box that recreates the control's view when its options change.

    In a slider's view, the End key keeps going to the maximum with which the view was created.
    """
    box = widgets.Box([control])

    def recreate_view(change: Any) -> None:
        box.children = []
        box.children = [control]

    control.observe(recreate_view, "options")
    return box


def _get_background_key(ax: Axes) -> tuple[Any, ...]:
    """Everything in a panel that is not data."""
    ticks = [
        (*axis.get_view_interval(), *axis.get_major_formatter().format_ticks(locations))
        for axis in (ax.xaxis, ax.yaxis)
        if (locations := list(axis.get_majorticklocs()))
    ]
    legend = ax.get_legend()
    entries = [text.get_text() for text in legend.get_texts()] if legend else []
    return ax.get_visible(), ax.get_title(), ax.get_xlabel(), ticks, entries
