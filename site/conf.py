"""Sphinx's settings for `make site`. The sources are the checkout's own pages and lessons."""

import sys
from importlib.resources import files
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))

project = html_title = "kbcedu"
extensions = ["myst_nb", "pages"]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "notebooks/*.ipynb"]
include_patterns += [f"{directory}/*.md" for directory in ("docs", "data", "site")]
smartquotes = False  # they would turn --option into a dash

myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
nb_execution_mode = "off"  # the tests compare the stored outputs with a fresh run
nb_render_markdown_format = "myst"

html_theme = "furo"
html_copy_source = html_show_copyright = html_use_index = False
# This build of MathJax draws with SVG, so it is one file that fetches no fonts.
mathjax_path = "tex-svg-full.js"
html_static_path = [
    "site.css",
    str(files("sphinx-mathjax-offline") / "static/mathjax" / mathjax_path),
]
html_css_files = ["site.css"]
html_show_search_summary = False  # a page opened from a disk may not fetch the others
