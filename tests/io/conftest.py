from pathlib import Path

import pytest


@pytest.fixture
def write_file(tmp_path):
    def write_file(content, name="data.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture
def real_files():
    directory = Path(__file__).parents[3] / "shared" / "files"
    if not directory.is_dir():
        pytest.skip("the real files in ../shared/files are absent")
    return directory
