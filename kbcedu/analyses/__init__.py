"""Whole analyses, from a file to a directory of results: what the commands run."""

from kbcedu.core.lazy import make_lazy_attributes

_MODULE_BY_NAME = {
    "analyse_biclusters": "biclusters",
    "analyse_genes": "genes",
    "predict_classes": "prediction",
    "score_biclusters": "scoring",
    "reproduce_kbc": "papers",
    "reproduce_kbcgs": "papers",
}
__all__ = list(_MODULE_BY_NAME)
__getattr__, __dir__ = make_lazy_attributes(__name__, _MODULE_BY_NAME)
