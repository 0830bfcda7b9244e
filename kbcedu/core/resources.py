"""Where the data and the notebooks that come with the package are."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel holds both directories inside the package; a checkout holds them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "data").is_dir() else _PACKAGE.parent

DATA = _ROOT / "data"
NOTEBOOKS = _ROOT / "notebooks"
