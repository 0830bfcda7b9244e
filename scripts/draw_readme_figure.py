"""Draw docs/yeast.png: python scripts/draw_readme_figure.py"""

from pathlib import Path

import matplotlib.pyplot as plt

from kbcedu import BalancedKBC, datasets, plots

yeast = datasets.load_yeast()
model = BalancedKBC(5, random_state=0).fit(yeast.X)
figure, axes = plt.subplots(1, 2, figsize=(10, 3.9), layout="constrained")
plots.plot_heatmap(model, yeast.X, yeast.y, ax=axes[0]).set_title("796 yeast genes in 5 biclusters")
plots.plot_centers(model, yeast.y, ax=axes[1]).set_title("their centres, over two cell cycles")
figure.savefig(Path(__file__).parents[1] / "docs/yeast.png", dpi=100)
