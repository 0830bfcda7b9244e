"""Biclustering and gene selection, equation by equation."""

from typing import TYPE_CHECKING

from kbcedu.core.lazy import make_lazy_attributes

if TYPE_CHECKING:
    from kbcedu.biclustering.balanced import BalancedKBC as BalancedKBC
    from kbcedu.biclustering.cheng_church import ChengChurch as ChengChurch
    from kbcedu.biclustering.diagnostics import DegenerateFitWarning as DegenerateFitWarning
    from kbcedu.biclustering.kbc import KBC as KBC
    from kbcedu.biclustering.overlapping import OverlappingKBC as OverlappingKBC
    from kbcedu.biclustering.scad import SCAD as SCAD
    from kbcedu.course.display import show as show
    from kbcedu.io import read_expression as read_expression
    from kbcedu.io import read_labels as read_labels
    from kbcedu.preparation import prepare as prepare
    from kbcedu.selection.greedy import GreedyKBCGS as GreedyKBCGS
    from kbcedu.selection.kbcgs import KBCGS as KBCGS
    from kbcedu.selection.signature import Signature as Signature

_MODULE_BY_NAME = {
    "KBC": "biclustering.kbc",
    "BalancedKBC": "biclustering.balanced",
    "OverlappingKBC": "biclustering.overlapping",
    "SCAD": "biclustering.scad",
    "ChengChurch": "biclustering.cheng_church",
    "DegenerateFitWarning": "biclustering.diagnostics",
    "KBCGS": "selection.kbcgs",
    "GreedyKBCGS": "selection.greedy",
    "Signature": "selection.signature",
    "read_expression": "io",
    "read_labels": "io",
    "prepare": "preparation",
    "show": "course.display",
}
__all__ = list(_MODULE_BY_NAME)
__getattr__, __dir__ = make_lazy_attributes(__name__, _MODULE_BY_NAME)
