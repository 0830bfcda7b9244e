import json
import os
import signal
import stat
from pathlib import Path

import pytest

from kbcedu.report.output_directory import write_directory, write_numbered_directory

RECORD = {"analysis": "bicluster", "versions": {"kbcedu": "0"}}
OUT = Path("out")


def write_result(path, content=b"new", overwrite=True, **record):
    return write_directory(Path(path), {"a.csv": content}, RECORD | record, overwrite)


def list_paths():
    return sorted(map(str, Path().rglob("*")))


@pytest.fixture(autouse=True)
def earlier_result(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_result(OUT, b"old")


def test_a_result_is_replaced_only_on_request():
    with pytest.raises(FileExistsError, match="overwrite"):
        write_result(OUT, overwrite=False)
    assert (OUT / "a.csv").read_bytes() == b"old"
    (OUT / "Thumbs.db").touch()
    write_result(OUT)
    assert (OUT / "a.csv").read_bytes() == b"new"


@pytest.mark.parametrize("is_empty", [True, False])
@pytest.mark.parametrize("mode", [0o700, 0o2770])
def test_the_directory_itself_is_kept_with_its_mode(mode, is_empty):
    directory = Path("empty") if is_empty else OUT
    directory.mkdir(exist_ok=True)
    directory.chmod(mode)
    before = directory.stat()
    after = write_result(directory).stat()
    assert (after.st_ino, after.st_gid, stat.S_IMODE(after.st_mode)) == (
        before.st_ino,
        before.st_gid,
        mode,
    )


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("notes.txt", "mine", "notes.txt"),
        ("a.csv", "old, with a note", "edited: a.csv"),
        ("run.json", '{"format": 2, "files": ["a.csv"]}', "not a result of kbcedu"),
        ("run.json", "[", "not a result of kbcedu"),
    ],
)
def test_the_users_work_is_never_replaced(name, content, cause):
    (OUT / name).write_text(content)
    with pytest.raises(FileExistsError, match=cause):
        write_result(OUT)
    assert (OUT / name).read_text() == content


def test_another_commands_result_and_the_working_directory_are_refused():
    with pytest.raises(FileExistsError, match="result of bicluster, not of select"):
        write_result(OUT, analysis="select")
    with pytest.raises(ValueError, match="directory of their own"):
        write_result(".")


@pytest.mark.parametrize("record_format", [1, 2])
def test_an_earlier_format_is_replaced_unless_a_file_is_newer_than_its_record(record_format):
    (OUT / "run.json").write_text(
        json.dumps({"format": record_format, "files": ["a.csv"]} | RECORD)
    )
    written = (OUT / "run.json").stat().st_mtime
    os.utime(OUT / "a.csv", (written + 60, written + 60))
    with pytest.raises(FileExistsError, match="edited"):
        write_result(OUT)
    os.utime(OUT / "a.csv", (written, written))
    assert (write_result(OUT) / "a.csv").read_bytes() == b"new"


@pytest.mark.parametrize("target", ["out", "fresh"])
@pytest.mark.parametrize("method", ["write_bytes", "rename"])
def test_a_full_disk_leaves_things_as_they_were(monkeypatch, target, method):
    original, before = getattr(Path, method), list_paths()

    def fail_at_last_step(path, argument):
        if path.name == "new" or path.match("new/run.json"):
            raise OSError("No space left on device")
        return original(path, argument)

    monkeypatch.setattr(Path, method, fail_at_last_step)
    with pytest.raises(OSError, match="No space"):
        write_result(target)
    assert list_paths() == before and (OUT / "a.csv").read_bytes() == b"old"


@pytest.mark.parametrize("method", ["write_bytes", "rename"])
def test_a_signal_waits_until_the_result_is_whole(monkeypatch, method):
    original, before = getattr(Path, method), list_paths()

    def interrupt_call(path, argument):
        signal.raise_signal(signal.SIGINT)
        return original(path, argument)

    monkeypatch.setattr(Path, method, interrupt_call)
    with pytest.raises(KeyboardInterrupt):
        write_result(OUT)
    assert list_paths() == before and (OUT / "a.csv").read_bytes() == b"new"


@pytest.fixture
def concurrent_run(monkeypatch):
    """Another run, which writes the directory "both" while this one is writing."""
    write_bytes = Path.write_bytes

    def write_after_other_run(path, content):
        monkeypatch.setattr(Path, "write_bytes", write_bytes)
        write_result("both", b"theirs", overwrite=False)
        return write_bytes(path, content)

    monkeypatch.setattr(Path, "write_bytes", write_after_other_run)


def test_the_slower_of_two_runs_takes_the_next_name(concurrent_run):
    assert write_numbered_directory(Path("both"), {"a.csv": b"ours"}, RECORD) == Path("both-2")
    assert Path("both/a.csv").read_bytes() == b"theirs"
    assert sorted(os.listdir()) == ["both", "both-2", "out"]


def test_two_runs_cannot_write_into_one_existing_directory(concurrent_run):
    Path("both").mkdir()
    with pytest.raises(FileExistsError, match="Another run is writing"):
        write_result("both")
