"""Lesson 07's download, from a server on loopback."""

import hashlib
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pooch
import pytest

from kbcedu.datasets import fetch_yeast384, yeast

CONTENT = b"stands for R data"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.request_count += 1
        if self.server.content is None:
            self.server.is_closing.wait()
            return
        self.send_response(200)
        self.end_headers()
        self.wfile.write(self.server.content)


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves `server.content` as the yeast file; never answers while that is None."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.content, server.request_count, server.is_closing = CONTENT, 0, threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setattr(yeast, "YEAST384_URL", f"http://127.0.0.1:{server.server_port}/file")
        monkeypatch.setattr(yeast, "YEAST384_SHA256", hashlib.sha256(CONTENT).hexdigest())
        monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path)
        monkeypatch.delenv("KBCEDU_DATA", raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.is_closing.set()
        server.shutdown()


@pytest.fixture
def real_content():
    directories = filter(None, [os.environ.get("KBCEDU_DATA"), pooch.os_cache("kbcedu")])
    paths = (Path(directory, yeast.YEAST384_FILE) for directory in directories)
    return next(filter(Path.is_file, paths)).read_bytes(), yeast.YEAST384_SHA256


@pytest.mark.yeast384
def test_the_real_file_is_downloaded_once_and_parsed(real_content, server, monkeypatch):
    server.content, published_hash = real_content
    monkeypatch.setattr(yeast, "YEAST384_SHA256", published_hash)
    for _ in range(2):
        dataset = fetch_yeast384()
        assert dataset.X.shape == (384, 17) and dataset.y.nunique() == 5
    assert server.request_count == 1


@pytest.mark.parametrize("content", [b"a login page", None], ids=["wrong hash", "no answer"])
def test_a_failure_names_the_remedy_and_caches_nothing(server, content, tmp_path, monkeypatch):
    server.content = content
    with monkeypatch.context() as patch:
        if content is None:
            patch.setattr(pooch.downloaders, "DEFAULT_TIMEOUT", 0.2)
        with pytest.raises(OSError, match=r"http://127.*CellCycle.RData.*KBCEDU_DATA"):
            fetch_yeast384()
    assert list(tmp_path.iterdir()) == []
    server.content = CONTENT
    assert yeast.yeast384_file().read_bytes() == CONTENT


def test_a_damaged_cache_is_downloaded_again(server, tmp_path):
    (tmp_path / yeast.YEAST384_FILE).write_bytes(CONTENT[:5])
    assert yeast.yeast384_file().read_bytes() == CONTENT
