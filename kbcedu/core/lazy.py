"""Public names that load on first use, so that `kbcedu --help` imports no numerical library."""

from importlib import import_module
from typing import Any


def make_lazy_attributes(package: str, module_by_name: dict[str, str]) -> tuple[Any, Any]:
    """The `__getattr__` and `__dir__` of a package whose names are defined in these submodules."""

    def get_attribute(name: str) -> Any:
        if name not in module_by_name:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f"{package}.{module_by_name[name]}"), name)

    return get_attribute, lambda: [*vars(import_module(package)), *module_by_name]
