"""A Sphinx extension that adapts the existing pages to the site, as Sphinx reads them."""

import doctest
import inspect
import re
import shutil
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import nbformat
from docutils import nodes
from sphinx.application import Sphinx

from kbcedu.course.display import format_docstring, get_source
from kbcedu.course.lessons import list_lessons

ROOT = Path(__file__).parents[1]
FUNCTION_PATTERN = re.compile(r"`(\w+\.\w+)`")
LESSON_LINK_PATTERN = re.compile(r"\[\d+\]\(\.\./notebooks/\w+\.ipynb\)")


def add_toctrees(readme: str) -> str:
    """The front page, with the sidebar. The manual keeps the order of the README's table."""
    docs = [f"docs/{page.name}" for page in sorted(ROOT.glob("docs/*.md"))]
    parts = {
        "Lessons": [f"notebooks/{lesson.name}" for lesson in list_lessons()],
        "Manual": sorted(docs, key=readme.rfind),
        "Reference": ["site/reference", "data/README", "CHANGELOG"],
    }
    return readme + "".join(
        "\n".join(["\n```{toctree}", ":hidden:", f":caption: {caption}\n", *pages, "```\n"])
        for caption, pages in parts.items()
    )


def render_lesson(text: str) -> str:
    """A lesson without the cells that only serve a kernel, and with its answers collapsed."""
    notebook = nbformat.reads(text, 4)
    is_collapsed = False
    for cell in notebook.cells:
        tags = cell.metadata.setdefault("tags", [])
        tags += ["remove-output"] * ("exercise" in tags) + ["remove-input"] * ("solution" in tags)
        if cell.cell_type == "markdown" and cell.source.startswith("#"):
            closing = "</details>\n\n" * is_collapsed
            if is_collapsed := cell.metadata.get("jp-MarkdownHeadingCollapsed", False):
                cell.source = f"<details><summary>{cell.source.lstrip('# ')}</summary>"
            cell.source = closing + cell.source
        if cell.cell_type == "markdown":
            labels = re.findall(r"\\tag\{(.*?)\}", cell.source)  # such as "31" or "12-13"
            numbers = re.findall(r"\d+", " ".join(labels))
            cell.source = render_search_entries(numbers) + cell.source
    return nbformat.writes(notebook)


def render_search_entries(equation_numbers: list[str]) -> str:
    """Index entries for equations, since Sphinx's full-text search ignores numbers."""
    return "".join(
        f"```{{index}} ! {prefix} {number}\n```\n\n"
        for number in equation_numbers
        for prefix in ("Eq.", "Eq", "Equation")
    )


def read_equation_rows() -> dict[str, str]:
    """The table row of each function that docs/equations.md lists, by name: "kbc.centers"."""
    rows = (ROOT / "docs/equations.md").read_text(encoding="utf-8").splitlines()
    return {
        name: row
        for row in filter(LESSON_LINK_PATTERN.search, rows)
        for name in FUNCTION_PATTERN.findall(row)
    }


def render_reference() -> str:
    entries_by_module: dict[str, list[str]] = {}
    for name, row in read_equation_rows().items():
        module_name = f"kbcedu.equations.{name.partition('.')[0]}"
        entries_by_module.setdefault(module_name, []).append(render_entry(name, row))
    return "".join(
        f"\n## {name}\n\n{format_docstring(import_module(name))}\n{''.join(entries)}"
        for name, entries in entries_by_module.items()
    )


def render_entry(name: str, row: str) -> str:
    function = resolve_name(f"kbcedu.equations.{name}")
    example = "".join(
        ">>> " + step.source.rstrip().replace("\n", "\n... ") + "\n" + step.want
        for step in doctest.DocTestParser().get_examples(inspect.getdoc(function) or "")
    )
    search_entries = render_search_entries(re.findall(r"^\| (\d+) \|", row))
    links = ", ".join(LESSON_LINK_PATTERN.findall(row))
    return (
        f"\n{search_entries}({name})=\n### {name}\n\n{format_docstring(function)}\n\n"
        f"```python\n{get_source(function)}\n```\n\n```pycon\n{example}```\n\nLesson {links}.\n"
    )


def link_function_names(page: str) -> str:
    names = read_equation_rows()
    return FUNCTION_PATTERN.sub(lambda m: f"[{m[0]}](#{m[1]})" if m[1] in names else m[0], page)


def adapt_source(app: Sphinx, name: str, content: list[str]) -> None:
    if name == "README":
        content[0] = add_toctrees(content[0])
    elif name.startswith("notebooks/"):
        content[0] = render_lesson(content[0])
    elif name == "docs/equations":
        content[0] = link_function_names(content[0])
    elif name == "site/reference":
        content[0] += render_reference()


def disable_math_wrapping(app: Sphinx, page: nodes.document) -> None:
    """Sphinx would wrap one of several lines in `split`, where an equation's number is an error."""
    for formula in page.findall(nodes.math_block):
        formula[:] = [nodes.Text(rf"\[{formula.astext()}\]")]
        formula["no-wrap"] = True


def add_index_page(app: Sphinx, error: Exception | None) -> None:
    if not error:
        shutil.copy(app.outdir / "README.html", app.outdir / "index.html")


def setup(app: Sphinx) -> None:
    app.connect("source-read", adapt_source)
    app.connect("doctree-read", disable_math_wrapping)
    app.connect("build-finished", add_index_page)
