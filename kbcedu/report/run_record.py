"""run.json: the record of an analysis and of the files that it wrote."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

RECORD_FILE, RECORD_FORMAT = "run.json", 3
MTIME_TOLERANCE = 2  # seconds; the resolution of FAT, and enough to copy a directory


def encode_record(record: dict[str, Any], files: dict[str, bytes]) -> bytes:
    """The record in the current format, with the names and hashes of these files."""
    hashes = {name: hashlib.sha256(files[name]).hexdigest() for name in sorted(files)}
    record = {"format": RECORD_FORMAT, **record, "files": list(hashes), "sha256": hashes}
    return json.dumps(record, indent=2, default=str).encode()


def read_record(directory: Path) -> dict[str, Any]:
    """The run record of a result directory, of any released format."""
    with suppress(OSError, ValueError):
        match json.loads((directory / RECORD_FILE).read_bytes()):
            case {
                "format": int(record_format),
                "analysis": str(),
                "files": list(),
                "versions": {"kbcedu": _},
            } as record if record_format <= RECORD_FORMAT:
                return record
    raise FileNotFoundError(f"{directory} has no {RECORD_FILE} of this or an earlier kbcedu.")


def is_edited(path: Path, record: dict[str, Any]) -> bool:
    """Whether a file of a result differs from what its record says was written."""
    if path.name == RECORD_FILE:
        return False
    if not path.is_file():
        return True
    if "sha256" in record:
        return hashlib.sha256(path.read_bytes()).hexdigest() != record["sha256"].get(path.name)
    # Formats 1 and 2 have no hashes, but their record was written last.
    return path.stat().st_mtime > path.with_name(RECORD_FILE).stat().st_mtime + MTIME_TOLERANCE
