"""What an analysis tells its user.

Messages and errors name a parameter in backticks, as Python spells it: `id_column` or
`kind='ct'`. The command line replaces that by its flag.
"""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Message:
    """A step that was taken ("info"), or a reason to doubt the result ("warning")."""

    level: Literal["info", "warning"]
    text: str

    def __str__(self) -> str:
        return f"Warning: {self.text}" if self.level == "warning" else self.text
