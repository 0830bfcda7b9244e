"""A button that uploads a file in chunks, so that Jupyter's message size limit does not apply."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import traitlets

MAX_BYTES = 500_000_000


class FileButton(anywidget.AnyWidget):
    """Calls ``on_file(name, content)`` for each upload, and `on_status` with progress or an error.

    These are callbacks, not traits: a trait would not report the same file a second time.
    """

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    description = traitlets.Unicode().tag(sync=True)
    max_bytes = traitlets.Int(MAX_BYTES).tag(sync=True)

    def __init__(
        self,
        description: str,
        on_file: Callable[[str, bytearray], None],
        on_status: Callable[[str], None],
    ) -> None:
        super().__init__(description=description)
        self._on_file, self._on_status, self._buffer = on_file, on_status, bytearray()
        self.on_msg(self._receive_chunk)

    def _receive_chunk(self, widget: Any, message: dict[str, Any], chunks: list[Any]) -> None:
        name, size = message["name"], message["size"]
        if "error" in message:
            self._on_status(f"The browser could not read {name}: {message['error']}")
        elif size > self.max_bytes:
            self._on_status(
                f"{name} is too large to upload: it has {size / 1e6:,.0f} MB, and the limit is "
                f"{self.max_bytes / 1e6:,.0f} MB. Compress it with gzip, or put it beside the "
                "notebook and give its name to explore_upload."
            )
        else:
            self._buffer[message["start"] :] = chunks[0] if chunks else b""
            self._on_status(f"Receiving {name}: {len(self._buffer) / max(size, 1):.0%}")
            if len(self._buffer) == size:
                content, self._buffer = self._buffer, bytearray()
                self._on_file(name, content)
