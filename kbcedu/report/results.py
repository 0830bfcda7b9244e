"""The results of an analysis, and the files that they become."""

import os
import platform
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kbcedu.core.messages import Message
from kbcedu.report.output_directory import write_directory, write_numbered_directory
from kbcedu.report.rendering import render_figure, render_paragraphs, render_template
from kbcedu.report.workbook import encode_csv, encode_workbook

VERSIONS = {"python": platform.python_version()} | {
    name: version(name) for name in ("kbcedu", "numpy", "scipy", "scikit-learn", "pandas")
}


@dataclass(repr=False)
class Results:
    """What an analysis found. Its wording is in the templates named after `record["analysis"]`.

    Attributes
    ----------
    record : what is needed to run the analysis again.
    messages : the steps that were taken, and the warnings.
    tables, figures, files : by name, the DataFrames, the PNG images, and the other files' content.
    summary, methods : paragraphs. Those after the first of `methods` are its references.
    findings : the fitted `model` and the prepared matrix `X`, where the analysis has them.
    variables : what the templates need beside these.
    format_text : applied to messages and sentences when they are shown. The command line uses it
        to spell parameters as flags.
    """

    record: dict[str, Any]
    messages: list[Message] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    figures: dict[str, bytes] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    summary: list[str] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)
    findings: Any = None
    variables: dict[str, Any] = field(default_factory=dict)
    format_text: Callable[[str], str] = str
    _drawings: dict[str, Any] = field(default_factory=dict)

    @property
    def warnings(self) -> list[str]:
        return [self.format_text(m.text) for m in self.messages if m.level == "warning"]

    def add_list(self, name: str, rows: Iterable[Iterable[Any]]) -> None:
        """A tab-separated file with no header. White space in a cell becomes one space."""
        lines = ("\t".join(" ".join(str(cell).split()) for cell in row) + "\n" for row in rows)
        self.files[name] = "".join(lines).encode()

    def add_figure(self, name: str, axes: Any) -> None:
        """Keep the matplotlib figure of `axes`, and close it. Only `save` needs SVG and PDF."""
        self._drawings[name] = np.ravel(axes)[0].figure
        self.figures[name] = render_figure(self._drawings[name], "png")

    def add_text(self, **variables: Any) -> None:
        """Write the summary, the methods and the analysis's own warnings."""
        self.variables |= variables | {"record": self.record, "tables": self.tables}
        self.summary, self.methods, warnings = (
            render_paragraphs(self._get_template(part), versions=VERSIONS, **self.variables)
            for part in ("summary.txt", "methods.txt", "warnings.txt")
        )
        self.messages += [Message("warning", text) for text in warnings]

    def render_report(self) -> str:
        """The report, as one HTML page that needs no other file."""
        name = self._get_template("report.html")
        return render_template(name, results=self, versions=VERSIONS, **self.variables)

    def save(
        self, directory: str | os.PathLike[str], *, overwrite: bool = False, numbered: bool = False
    ) -> Path:
        """Write all files into `directory`, or none of them, and return its path.

        With `numbered`, a name that exists gets -2, -3, ... in place of an error.
        """
        files = {f"{name}.csv": encode_csv(table) for name, table in self.tables.items()}
        files |= self.files | {"tables.xlsx": encode_workbook(self.tables)}
        for name, figure in self._drawings.items():
            files[f"{name}.png"] = self.figures[name]
            files |= {
                f"{name}.{suffix}": render_figure(figure, suffix) for suffix in ("svg", "pdf")
            }
        files["report.html"] = self.render_report().encode()
        if self.methods:
            files["methods.txt"] = self.format_text("\n\n".join(self.methods) + "\n").encode()
        steps = [self.format_text(str(message)) for message in self.messages]
        record = self.record | {"steps": steps, "versions": VERSIONS}
        if numbered and not overwrite:
            return write_numbered_directory(Path(directory).expanduser(), files, record)
        return write_directory(Path(directory).expanduser(), files, record, overwrite)

    def _get_template(self, name: str) -> str:
        return f"{self.record['analysis'].replace(' ', '_')}/{name}"

    def __repr__(self) -> str:
        warnings = [f"Warning: {text}" for text in self.warnings]
        return "\n".join([*map(self.format_text, self.summary), *warnings])
