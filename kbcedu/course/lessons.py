"""Copying the lessons to a student's directory, and opening them in JupyterLab."""

import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kbcedu.core.resources import NOTEBOOKS

type Notebook = dict[str, Any]

# `kbcedu lab` disables these: lessons are not assignments.
NBGRADER_EXTENSIONS = ["assignment_list", "course_list", "formgrader", "validate_assignment"]


def list_lessons() -> list[Path]:
    return sorted(NOTEBOOKS.glob("*.ipynb"))


def copy_course(directory: Path) -> list[str]:
    """Add missing lessons and update unmodified ones. Return the names of modified ones."""
    directory.mkdir(parents=True, exist_ok=True)
    modified_names = []
    for lesson in list_lessons():
        copy, notebook = directory / lesson.name, make_student_copy(lesson)
        if not copy.exists() or copy.stat().st_size == 0:
            _write_atomically(copy, notebook)
        elif (version := _get_unmodified_fingerprint(copy)) is None:
            modified_names.append(lesson.name)
        elif version != compute_fingerprint(notebook):
            _write_atomically(copy, notebook)
    return modified_names


def make_student_copy(lesson: Path) -> Notebook:
    """The lesson as if it had never been run, stamped with its fingerprint."""
    notebook = json.loads(lesson.read_bytes())
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    notebook["metadata"]["kbcedu"] = {"fingerprint": compute_fingerprint(notebook)}
    return notebook


def compute_fingerprint(notebook: Notebook) -> str:
    """A hash of the cells' sources, which running and saving do not change."""
    sources = [text for cell in notebook["cells"] if (text := "".join(cell["source"]))]
    return hashlib.sha256(json.dumps(sources).encode()).hexdigest()[:12]


def _get_unmodified_fingerprint(copy: Path) -> str | None:
    """The fingerprint of a copy whose sources are unmodified; otherwise None."""
    try:
        notebook = json.loads(copy.read_bytes())
        fingerprint, stamp = compute_fingerprint(notebook), notebook["metadata"].get("kbcedu")
    except ValueError, KeyError, TypeError:
        return None
    return fingerprint if stamp == {"fingerprint": fingerprint} else None


def _write_atomically(path: Path, notebook: Notebook) -> None:
    """A full disk leaves the old file, or none, and never a part of the new one."""
    temporary_path = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        temporary_path.write_text(
            json.dumps(notebook, indent=1, ensure_ascii=False), encoding="utf-8"
        )
        temporary_path.replace(path)
    except OSError as error:
        raise OSError(f"Could not write {path}: {error.strerror or error}.") from error
    finally:
        temporary_path.unlink(missing_ok=True)


def open_course(directory: Path, lab_options: Sequence[str] = ()) -> None:
    """Run JupyterLab in `directory`, on the first lesson, until the user stops it."""
    from jupyterlab.labapp import main

    root_options = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    first_lesson = f"--LabApp.default_url=/lab/tree/{list_lessons()[0].name}"
    extensions = ["kbcedu.course.server_extension=True"]
    extensions += [f"nbgrader.server_extensions.{name}=False" for name in NBGRADER_EXTENSIONS]
    extension_options = [f"--ServerApp.jpserver_extensions={value}" for value in extensions]
    # The lessons' matrices are small. Idle BLAS and OpenMP threads spin, which makes kernels that
    # share a machine several times slower. OpenBLAS, MKL and OpenMP all read this variable.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    os.chdir(directory)
    main([first_lesson, *extension_options, *root_options, *lab_options])
