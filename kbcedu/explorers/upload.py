"""An explorer for the user's own files: a thin front end of `analyse_biclusters`."""

import base64
import io
import re
import shlex
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from html import escape
from pathlib import Path
from typing import Any

import click
import ipywidgets as widgets
from PIL import Image, ImageDraw, ImageOps

from kbcedu.analyses.biclusters import analyse_biclusters
from kbcedu.datasets import example_file, load_yeast
from kbcedu.explorers.explorer import make_dropdown, make_row
from kbcedu.explorers.file_button import FileButton
from kbcedu.io import list_sheets
from kbcedu.options import format_flags, get_stem, parse_bicluster_options
from kbcedu.report.results import Results

BUTTON_LABELS = {  # by parameter of analyse_biclusters
    "source": "Your matrix",
    "labels": "Sample sheet",
    "annotation": "Gene symbols",
    "gene_sets": "Gene sets (GMT)",
}
LAYOUTS = {"auto": None, "genes in rows": False, "samples in rows": True}
SETTINGS = ["layout", "K", "options", "worksheet"]
STATIC_NOTE = (
    "A notebook does not store uploads or their results.\n"
    "Run this cell, choose your files, and press Save everything to keep a result."
)


class Upload(widgets.VBox):
    """Buttons for the files, the analysis's messages, its report, and a button that saves it.

    `results` is what `analyse_biclusters` returned, or None after an error. `caption` holds the
    messages. To drive the explorer from code, call `load_file` and set ``controls[name].value``.
    """

    def __init__(self, path: Path, labels: Path | None) -> None:
        self.results: Results | None = None
        self._paths = {"source": path} | ({"labels": labels} if labels else {})
        self._upload_directory = tempfile.TemporaryDirectory()
        self.controls: dict[str, Any] = {
            parameter: FileButton(label, partial(self.load_file, parameter), self._show_status)
            for parameter, label in BUTTON_LABELS.items()
        }
        self.controls |= {
            "clear": widgets.Button(description="Matrix only", tooltip="Clear the other files"),
            "layout": make_dropdown("layout", LAYOUTS.items()),
            "K": make_dropdown("K", [("auto", None), *((str(K), K) for K in range(2, 13))]),
            "options": widgets.Text(
                description="options", placeholder="--kind counts", continuous_update=False
            ),
            "worksheet": make_dropdown("worksheet", [("auto", None)]),
            "directory": widgets.Text(description="save in"),
            "save": widgets.Button(description="Save everything", button_style="primary"),
        }
        self._status, self._report = widgets.HTML(), widgets.HTML()
        rows = [[*BUTTON_LABELS, "clear"], SETTINGS, ["directory", "save"]]
        boxes = [make_row(self.controls[name] for name in row) for row in rows]
        super().__init__([*boxes, self._status, self._report])
        for name in SETTINGS:
            self.controls[name].observe(self._run_analysis, "value")
        self.controls["save"].on_click(self._on_save)
        self.controls["clear"].on_click(self._on_clear)
        self._reset_controls(clear_settings=False)
        self._run_analysis()

    @property
    def shows_example(self) -> bool:
        """Whether the matrix is still the example, not the user's own."""
        return self._paths["source"] == example_file()

    def save(self) -> Path:
        """Write the result into the directory in the box, or into -2, -3, ... if that exists."""
        if self.results is None:
            raise ValueError("There is no result to save: see the explorer's message.")
        return self.results.save(self.controls["directory"].value.strip(), numbered=True)

    def load_file(self, parameter: str, name: str, content: bytes | bytearray) -> None:
        """Use an uploaded file for `parameter`, a key of `BUTTON_LABELS`, and run the analysis."""
        path = Path(self._upload_directory.name, parameter, Path(name).name)
        is_new_matrix = parameter == "source" and not _has_content(self._paths["source"], content)
        try:
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content)
        except OSError as error:
            self._set_results(None)
            self._show_status(f"No result. {error}")
            return
        # What was chosen while the example showed is meant for the user's first matrix.
        is_replaced = is_new_matrix and not self.shows_example
        notes = []
        if is_replaced:
            self._paths.clear()
            notes.append("This is a new matrix, so any other files and settings were cleared.")
        self._paths[parameter] = path
        if is_new_matrix:
            self._reset_controls(clear_settings=is_replaced)
        self._run_analysis(notes=notes)

    def _reset_controls(self, clear_settings: bool) -> None:
        """Adapt the controls to a new matrix, without running the analysis."""
        source, worksheet = self._paths["source"], self.controls["worksheet"]
        names = []
        with suppress(ValueError, OSError):  # the analysis reports what is wrong with the file
            names = list_sheets(source)
        self._is_resetting = True
        self.controls["directory"].value = f"{get_stem(source.name)}-biclusters"
        worksheet.options = [("auto", None), *((name, name) for name in names)]
        worksheet.layout.display = None if len(names) > 1 else "none"
        if clear_settings:
            self.controls["layout"].index = self.controls["K"].index = 0
            self.controls["options"].value = ""
        self._is_resetting = False

    def _get_arguments(self) -> dict[str, Any]:
        words = shlex.split(self.controls["options"].value)
        arguments = parse_bicluster_options(words, standalone_mode=False)
        if (is_transposed := self.controls["layout"].value) is not None:
            arguments["reading"]["samples_in_rows"] = is_transposed
        if sheet := self.controls["worksheet"].value:
            arguments["reading"]["sheet"] = sheet
        if K := self.controls["K"].value:
            arguments["clusters"] = K
        if self.shows_example and "annotation" not in self._paths:
            arguments["annotation"] = load_yeast("cdc15", raw=True).gene_symbols.to_frame()
        return self._paths | arguments

    def _run_analysis(self, change: Any = None, notes: Sequence[str] = ()) -> None:
        if self._is_resetting:
            return
        self._set_results(None)  # so that an old result cannot be saved as that of other files
        lines = [f"Files: {', '.join(path.name for path in self._paths.values())}", *notes]
        if self.shows_example:
            lines.append("This matrix is an example. Choose yours with the first button.")
        self._show_status(*lines, "Working ...")
        try:
            results = analyse_biclusters(**self._get_arguments(), say=lambda text: None)
        except click.UsageError as error:
            lines.append(f"No result. {error.format_message()}")
        except (ValueError, OSError, MemoryError) as error:
            lines.append(f"No result. {_format_message(str(error)) or 'Out of memory.'}")
            if len(self._paths) > 1:
                lines.append("To clear the other files, press Matrix only.")
        else:
            results.format_text = _format_message
            for parameter, path in self._paths.items():  # without the temporary directory
                results.record["input" if parameter == "source" else parameter]["name"] = path.name
            self._set_results(results)
            lines += [_format_message(results.messages[0].text), repr(results)]
        if re.search(r"(?<![\w-])--[a-z]", "\n".join(lines)):
            lines.append("Words that start with -- go into the box called options.")
        self._show_status(*lines)

    def _set_results(self, results: Results | None) -> None:
        self._report.value = "" if results is None else _embed_report(results.render_report())
        self.results, self.controls["save"].disabled = results, results is None

    def _on_clear(self, button: widgets.Button) -> None:
        self._paths = {"source": self._paths["source"]}
        self._run_analysis()

    def _on_save(self, button: widgets.Button) -> None:
        try:
            self._show_status(f"Saved in {self.save()}. Open report.html there first.")
        except (ValueError, OSError) as error:
            self._show_status(f"Not saved. {error}")

    def _show_status(self, *lines: str) -> None:
        upload_prefix = rf"{re.escape(self._upload_directory.name)}[/\\]\w+[/\\]"
        self.caption = re.sub(upload_prefix, "", "\n".join(lines))
        style = "white-space: pre-wrap; overflow-wrap: anywhere; line-height: 1.4"
        self._status.value = f'<div role="status" style="{style}">{escape(self.caption)}</div>'

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        """The live widget, and what a saved notebook shows: the first result, labelled as such."""
        name = "an example" if self.shows_example else self._paths["source"].name
        note = f"Preview of {name}. {STATIC_NOTE}"
        bundle = {"text/plain": note}
        if self.results and (png := self.results.figures.get("heatmap")):
            bundle["image/png"] = base64.b64encode(_add_heading(png, note)).decode()
        return super()._repr_mimebundle_(**options) | bundle


def explore_upload(path: str | Path | None = None, labels: str | Path | None = None) -> Upload:
    """Analyse an uploaded file as `kbcedu bicluster` does.

    Until there is one, it shows `path` with its sample sheet `labels`, or else an example.
    """
    return Upload(Path(path or example_file()), Path(labels) if labels else None)


def _has_content(path: Path, content: bytes | bytearray) -> bool:
    return path.is_file() and path.read_bytes() == content


def _format_message(text: str) -> str:
    """Replace the parameters that a message names by their buttons, or else by their flags."""
    for parameter, label in BUTTON_LABELS.items():
        text = text.replace(f"`{parameter}`", f'the "{label}" file')
    return format_flags(text, parse_bicluster_options.params)


def _embed_report(page: str) -> str:
    # Without the base, a link within the report would load JupyterLab into the frame.
    page = page.replace("<head>", '<head><base href="about:srcdoc">', 1)
    return (
        f'<iframe title="Report" sandbox="allow-scripts allow-downloads" srcdoc="{escape(page)}" '
        'style="width: 100%; height: 44rem; border: 1px solid #ccc"></iframe>'
    )


def _add_heading(png: bytes, text: str) -> bytes:
    image = Image.open(io.BytesIO(png)).convert("RGB")
    font_size = image.width // 45
    image = ImageOps.expand(image, (0, 4 * font_size, 0, 0), "white")
    ImageDraw.Draw(image).text((font_size, font_size // 2), text, "black", font_size=font_size)
    image.save(output := io.BytesIO(), "png")
    return output.getvalue()
