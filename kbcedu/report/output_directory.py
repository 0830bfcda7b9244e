"""Writing a result directory completely or not at all, and never over anybody's work."""

import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from kbcedu.report.run_record import RECORD_FILE, encode_record, is_edited, read_record

STAGING_DIRECTORY = ".kbcedu-staging"
FILE_MANAGER_FILES = {".DS_Store", "Thumbs.db", "desktop.ini", ".directory"}


def find_unused_path(path: Path) -> Path:
    """`path`, or `path-2`, `path-3`, ... if it exists."""
    candidates = (path if number == 1 else Path(f"{path}-{number}") for number in count(1))
    return next(candidate for candidate in candidates if not os.path.lexists(candidate))


def check_writable(directory: Path, analysis: str, overwrite: bool) -> None:
    """Raise unless `directory` is new, is empty, or may be replaced by a result of `analysis`."""
    resolved = directory.resolve()
    if Path.cwd().resolve().is_relative_to(resolved):
        raise ValueError("Results get a directory of their own; name one inside the current one.")
    if resolved.exists() and not resolved.is_dir():
        raise FileExistsError(f"{directory} already exists, and is not a directory.")
    nearest = next(path for path in (resolved, *resolved.parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise PermissionError(f"Cannot write {directory}: {nearest} is not a writable directory.")
    if nearest == resolved and (names := _list_entries(directory)):
        if not overwrite:
            raise _make_exists_error(directory)
        _check_replaceable(directory, names, analysis)


def write_directory(
    directory: Path, files: dict[str, bytes], record: dict[str, Any], overwrite: bool
) -> Path:
    """Write `files`, and `record` with their names and hashes."""
    files = files | {RECORD_FILE: encode_record(record, files)}
    check_writable(directory, record["analysis"], overwrite)
    with _defer_signals():
        if directory.exists():
            _replace_contents(directory, files, record["analysis"], overwrite)
        else:
            _create_directory(directory, files)
    return directory


def write_numbered_directory(path: Path, files: dict[str, bytes], record: dict[str, Any]) -> Path:
    """Write under the first unused name, also while other runs do the same."""
    while True:
        with suppress(FileExistsError):
            return write_directory(find_unused_path(path), files, record, overwrite=False)


def _check_replaceable(directory: Path, names: set[str], analysis: str) -> None:
    try:
        record = read_record(directory)
    except FileNotFoundError:
        cause = "it is not a result of kbcedu"
    else:
        if record["analysis"] != analysis:
            cause = f"it holds a result of {record['analysis']}, not of {analysis}"
        elif foreign := sorted(names - {RECORD_FILE, *record["files"]}):
            cause = f"it holds files that kbcedu did not write ({', '.join(foreign[:5])})"
        elif edited := sorted(name for name in names if is_edited(directory / name, record)):
            cause = f"these files were edited: {', '.join(edited[:5])}"
        else:
            return
    raise FileExistsError(
        f"{directory} is not replaced, because {cause}. Choose another directory."
    )


def _create_directory(directory: Path, files: dict[str, bytes]) -> None:
    target = directory.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".kbcedu-", dir=target.parent) as staging:
        _write_files(new := Path(staging, "new"), files)
        try:
            new.rename(target)  # fails, and replaces nothing, if another run finished first
        except OSError as error:
            raise _make_exists_error(directory) if target.exists() else error from None


def _replace_contents(
    directory: Path, files: dict[str, bytes], analysis: str, overwrite: bool
) -> None:
    """Keep the directory itself, and so its mode, its group and any mount on it."""
    staging = directory / STAGING_DIRECTORY
    try:
        staging.mkdir()  # atomic, so it is also the lock
    except FileExistsError:
        raise FileExistsError(
            f"Another run is writing {directory}. If none is, one was killed: delete {staging}."
        ) from None
    try:
        check_writable(directory, analysis, overwrite)  # another run may have finished meanwhile
        _write_files(staging / "new", files)
        moves = [(directory / name, staging / name) for name in _list_entries(directory)]
        moves += [(staging / "new" / name, directory / name) for name in files]
        for name in _list_entries(directory) & set(files):
            shutil.copymode(directory / name, staging / "new" / name)
        with ExitStack() as rollback:
            for source, destination in moves:
                source.rename(destination)
                rollback.callback(destination.rename, source)
            rollback.pop_all()
    finally:
        shutil.rmtree(staging)


def _write_files(directory: Path, files: dict[str, bytes]) -> None:
    directory.mkdir()
    for name, content in files.items():
        (directory / name).write_bytes(content)


def _list_entries(directory: Path) -> set[str]:
    return {path.name for path in directory.iterdir()} - FILE_MANAGER_FILES - {STAGING_DIRECTORY}


def _make_exists_error(directory: Path) -> FileExistsError:
    return FileExistsError(
        f"{directory} already exists. Choose another directory, or replace an earlier result with "
        "`overwrite=True`."
    )


@contextmanager
def _defer_signals() -> Iterator[None]:
    """Deliver Ctrl-C and SIGTERM after the block. Only the main thread receives signals."""
    received: list[int] = []
    is_main_thread = threading.current_thread() is threading.main_thread()
    handlers = {
        number: signal.signal(number, lambda number, _: received.append(number))
        for number in (signal.SIGINT, signal.SIGTERM)
        if is_main_thread
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if received:
            signal.raise_signal(received[0])
