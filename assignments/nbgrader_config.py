"""nbgrader's settings for this course directory. docs/grading.md has the commands."""

import sys
from pathlib import Path

from nbgrader.converters import Autograde

sys.path.insert(0, str(Path(__file__).parent))
from restore_cells import RestoreCells  # noqa: E402

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "kbcedu"

# `zip_collect` reads alice_week1.ipynb, or "alice_week1 (2).ipynb", as alice's week1.ipynb.
c.FileNameCollectorPlugin.named_regexp = (
    r".*[/\\](?P<student_id>\w[^/\\]*)_(?P<file_id>week\d+)[^/\\]*$"
)

c.Autograde.sanitize_preprocessors = [
    RestoreCells,
    *Autograde.sanitize_preprocessors.default(),
]

# Seconds for one cell. It is then interrupted, and the next cell runs.
c.Execute.timeout = 60
c.Execute.iopub_timeout = 30

# The feedback pages would show the escape codes of coloured tracebacks as text.
c.Execute.extra_arguments = ["--InteractiveShell.colors=nocolor", "--InteractiveShell.xmode=Plain"]

# By default any text on stderr, such as a NumPy warning from a correct answer, fails a test.
c.IgnorePattern.enabled = True
c.IgnorePattern.pattern = r"(?s)."
