"""One-call plots. Each returns its axes; those with one panel take `ax` to draw into yours."""

from kbcedu.core.lazy import make_lazy_attributes

_PLOTS_BY_MODULE = {
    "biclusters": "centers confusion convergence evidence heatmap profiles weights",
    "cohorts": "associations preservation",
    "heatmaps": "rhythm",
    "experiments": "contest delta_curve scad_grid",
    "selection": "accuracy gene_heatmap gene_weights permutations roc top_genes",
}
_MODULE_BY_NAME = {"colour": "style"} | {
    f"plot_{name}": module for module, names in _PLOTS_BY_MODULE.items() for name in names.split()
}
__all__ = list(_MODULE_BY_NAME)
__getattr__, __dir__ = make_lazy_attributes(__name__, _MODULE_BY_NAME)
