"""Templates as text, tables as HTML, and figures as files."""

import base64
import io
import warnings
from html import escape
from numbers import Integral, Real
from pathlib import PurePath
from typing import Any

import jinja2
import matplotlib.pyplot as plt
import pandas as pd

from kbcedu.core.formatting import format_count, format_names

FIGURE_DPI = 130
# SVG keeps its text and has no random IDs. Hinting would take a quarter of a PNG's time.
RC_PARAMS: Any = {"svg.fonttype": "none", "svg.hashsalt": "", "text.hinting": "no_hinting"}
RC_PARAMS["image.composite_image"] = False  # a heat map merged with its strips doubles a PDF
METADATA_BY_FORMAT = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


def render_template(name: str, /, **variables: Any) -> str:
    """One of templates/. Variables are escaped in an .html file."""
    return _ENVIRONMENT.get_template(name).render(variables)


def render_paragraphs(name: str, /, **variables: Any) -> list[str]:
    """The paragraphs of a text template, each on one line; none if there is no such template."""
    text = render_template(name, **variables) if name in _ENVIRONMENT.list_templates() else ""
    return [paragraph for block in text.split("\n\n") if (paragraph := " ".join(block.split()))]


def render_figure(figure: Any, suffix: str) -> bytes:
    """A matplotlib figure as a PNG, SVG or PDF file. It is closed, but can be rendered again."""
    with warnings.catch_warnings(), plt.rc_context(RC_PARAMS):
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure.set_dpi(FIGURE_DPI)
        if engine := figure.get_layout_engine():  # once, or each `savefig` would draw twice
            engine.execute(figure)
            figure.set_layout_engine(None)
        content, metadata = io.BytesIO(), METADATA_BY_FORMAT[suffix]
        figure.savefig(content, format=suffix, dpi=FIGURE_DPI, metadata=metadata)
    plt.close(figure)
    return content.getvalue()


def render_rows(table: pd.DataFrame) -> str:
    """A table's body, with all text escaped. A template takes ten times as long for each cell.

    >>> render_rows(pd.DataFrame({"gene": ["<b>"], "p": [0.01234]}))
    '<tr><td>&lt;b&gt;<td class="number">0.012'
    """
    columns = [[_render_cell(v, name) for v in values.tolist()] for name, values in table.items()]
    return "\n".join("<tr>" + "".join(row) for row in zip(*columns, strict=True))


def _render_cell(value: Any, column: Any) -> str:
    if pd.isna(value):
        return "<td>"
    if isinstance(value, bool):
        return "<td>yes" if value else "<td>no"
    if not isinstance(value, Real):
        return f"<td>{escape(str(value))}"
    is_probability = column == "p" or str(column).endswith("FDR")
    spec = "" if isinstance(value, Integral) else ".2g" if is_probability else ".3f"
    return f'<td class="number">{value:{spec}}'


_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.PackageLoader("kbcedu.report"),
    autoescape=jinja2.select_autoescape(["html"]),
    extensions=["jinja2.ext.do"],
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
)
_ENVIRONMENT.filters |= {"rows": render_rows, "count_of": format_count, "names": format_names}
_ENVIRONMENT.filters["basename"] = lambda path: PurePath(path).name
_ENVIRONMENT.filters["base64"] = lambda content: base64.b64encode(content).decode()
_ENVIRONMENT.filters["png_width"] = lambda png: int.from_bytes(png[16:20])
