"""Reading expression matrices, sample sheets, annotation and gene sets."""

from kbcedu.core.lazy import make_lazy_attributes

_MODULES = {"read_expression": "expression", "read_labels": "expression", "list_sheets": "text"}
__all__ = list(_MODULES)
__getattr__, __dir__ = make_lazy_attributes(__name__, _MODULES)
