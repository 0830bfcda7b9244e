"""Chromium with no network, and `kbcedu lab` running in it."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from urllib.request import ProxyHandler, build_opener

import nbformat
import pytest
from playwright.sync_api import sync_playwright

LAB_OPTIONS = [
    "--no-browser",
    "--ip=127.0.0.1",
    "--IdentityProvider.token=test",
    "--LabApp.expose_app_in_browser=True",
    "--LabApp.extension_manager=readonly",
    "--LabApp.news_url=",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]


@pytest.fixture
def page():
    """A Playwright page that can connect only to loopback, tall enough to show a whole lesson."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        browser = playwright.chromium.launch(executable_path=chromium, args=offline)
        page = browser.new_page(viewport={"width": 1300, "height": 3000})
        page.set_default_timeout(120_000)
        yield page
        browser.close()


@pytest.fixture
def lab(page, tmp_path):
    lab = Lab(page, tmp_path)
    try:
        lab.start_server()
        yield lab
    finally:
        lab.server.terminate()
        lab.server.wait()
        os.close(lab.pty_master)
        os.close(lab.pty_slave)


class Lab:
    """`kbcedu lab` on loopback with settings of its own, its course in `directory`, in `page`."""

    def __init__(self, page, home):
        self.page, self.home, self.directory = page, home, home / "course"
        self.pty_master, self.pty_slave = os.openpty()

    def start_server(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        kinds = ("CONFIG", "DATA", "RUNTIME")
        jupyter_directories = {f"JUPYTER_{kind}_DIR": str(self.home / kind) for kind in kinds}
        self.server = subprocess.Popen(
            [sys.executable, "-m", "kbcedu", "lab", self.directory, f"--port={port}", *LAB_OPTIONS],
            env=os.environ | jupyter_directories,
            stdin=self.pty_slave,
        )
        for _ in range(600):
            try:
                build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/api").close()
                break
            except OSError:
                time.sleep(0.1)
        self.page.goto(f"http://127.0.0.1:{port}/?token=test")
        self.page.get_by_role("heading", name="00 · Start here").first.wait_for()

    def press_ctrl_c(self):
        """Stop the server as a user does, and return its exit code."""
        self.server.send_signal(signal.SIGINT)
        os.write(self.pty_master, b"y\n")  # "Shut down this Jupyter server?"
        return self.server.wait(timeout=60)

    def open_notebook(self, name):
        """Open a notebook of the course directory, and wait for its kernel."""
        self.page.evaluate(
            "path => { jupyterapp.commands.execute('docmanager:open', {path}) }", name
        )
        self.page.wait_for_function(
            """path => {
                const context = jupyterapp.shell.currentWidget?.sessionContext;
                return context?.path === path && context.session?.kernel?.status === 'idle';
            }""",
            arg=name,
        )

    def execute_command(self, command):
        """Do what a menu item does, such as "docmanager:save", and wait for it."""
        assert self.page.evaluate("id => jupyterapp.commands.execute(id)", command) is not False

    def run_cells(self, *sources):
        """Open a new notebook with these code cells, and run them."""
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        notebook = nbformat.v4.new_notebook(cells=cells, metadata=metadata)
        nbformat.write(notebook, self.directory / "scratch.ipynb")
        self.open_notebook("scratch.ipynb")
        self.execute_command("notebook:run-all-cells")
