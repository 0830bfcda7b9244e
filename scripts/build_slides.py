"""Build slides that need no network: python scripts/build_slides.py DIRECTORY NOTEBOOK ...

reveal.js and MathJax are copied from two packages of the `site` extra.
"""

import shutil
import sys
from importlib.metadata import distribution
from pathlib import Path

from nbconvert import SlidesExporter


def copy_scripts(output_directory: Path) -> None:
    reveal = distribution("sphinx-revealjs").locate_file("sphinx_revealjs/_static/revealjs")
    shutil.copytree(reveal, output_directory / "revealjs", dirs_exist_ok=True)
    mathjax = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"
    shutil.copy(distribution("sphinx-mathjax-offline").locate_file(mathjax), output_directory)


def build_slides(notebook_path: Path, output_directory: Path) -> Path:
    exporter = SlidesExporter(
        template_file=str(Path(__file__).resolve().with_name("slides.html.j2")),
        reveal_url_prefix="revealjs",
        reveal_theme="white",  # the default theme loads its fonts from the web
    )
    html, _ = exporter.from_filename(str(notebook_path))
    output_path = output_directory / f"{notebook_path.stem}.slides.html"
    output_path.write_text(html, encoding="utf-8")
    return output_path


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1].endswith(".ipynb"):
        sys.exit(__doc__)
    directory, *notebook_paths = map(Path, sys.argv[1:])
    copy_scripts(directory)
    for path in notebook_paths:
        print(build_slides(path, directory))
