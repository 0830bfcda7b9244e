"""Explorers of the biclusterers. X is genes x conditions; any `y` only scores and colours."""

from copy import copy
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from kbcedu import KBC, SCAD
from kbcedu.arrays import Array, one_hot
from kbcedu.biclustering.diagnostics import fit_without_warnings
from kbcedu.biclustering.kbc import estimate_delta
from kbcedu.biclustering.state import State
from kbcedu.core.validation import check_matrix, match_by_name
from kbcedu.equations import kbc
from kbcedu.evaluation import scores
from kbcedu.evaluation.biclusterers import METHODS, Contestant
from kbcedu.evaluation.kbc_paper import POWERS
from kbcedu.explorers.explorer import Explorer, make_dropdown, make_slider
from kbcedu.plots.biclusters import plot_centers, plot_heatmap, plot_weights
from kbcedu.plots.style import colour

MAX_GENE_COUNT = 1000
MAX_K = 10
STEP_DESCRIPTIONS = {
    "residues": "step 1 of 4: residues (Eq. 15)",
    "centers": "step 2 of 4: centres (Eq. 23)",
    "memberships": "step 3 of 4: memberships (Eq. 24)",
    "weights": "step 4 of 4: weights (Eq. 31)",
}


def explore_steps(X: Any, y: Any = None) -> Explorer:
    """Walk through KBC's four updates, from a random partition until they converge."""
    genes = _GeneSample(X, y)

    @cache
    def run_descent(K: int, delta: float) -> tuple[KBC, list[State], Array]:
        model = KBC(K, delta=delta, init="partition", n_init=1, random_state=0)
        states = list(model.steps(genes.table))
        return model, states, compute_step_objectives(genes.E, states, delta)

    def draw_panels(axes: Any, step: int, K: int, delta: float) -> str:
        fitted, states, objectives = run_descent(K, delta)
        state, model = states[step], copy(fitted)
        model.labels_, model.centers_, model.weights_ = state.labels, state.centers, state.weights
        plot_centers(model, ax=axes[0]).set(title="centres, O", ylim=genes.limits)
        plot_weights(model, ax=axes[1]).set_title("weights, W")
        axes[2].plot(objectives, color="lightgrey")
        axes[2].plot(objectives[: step + 1], ".-", color=colour(0))
        axes[2].set(title="objective (Eq. 20)", xlabel="steps walked")
        description = "A random partition."
        if step:
            description = (
                f"Iteration {state.iteration} of {fitted.n_iter_}, {STEP_DESCRIPTIONS[state.step]}."
            )
        if state.step == "memberships":
            description += f" Genes moved: {np.sum(state.labels != states[step - 1].labels)}."
        return (
            f"{description} Objective: {objectives[step]:.5g}."
            f"{' Converged.' * state.converged}{genes.format_scores(state.labels)}{genes.note}"
        )

    def update_step_range(change: Any = None) -> None:
        current_step, steps = step_slider.value, range(len(run_descent(K.value, delta.value)[1]))
        step_slider.options = [(str(step), step) for step in steps]
        step_slider.value = min(current_step, steps[-1])

    step_slider, K, delta = (
        make_slider("walk", [0, 100], 0),
        genes.make_k_slider(),
        genes.make_delta_slider(),
    )
    update_step_range()
    for control in (K, delta):
        control.observe(update_step_range, "value")
    return Explorer(draw_panels, {"step": step_slider, "K": K, "delta": delta}, 3)


def compute_step_objectives(E: Array, states: list[State], delta: float) -> Array:
    """Eq. 20 after each of KBC's steps, with the residues that the last step 1 left."""
    E = E - (origin := E.mean(axis=0))
    objectives = []
    for state in states:
        U, O, W = one_hot(state.labels, len(state.centers)), state.centers - origin, state.weights
        D = state.dispersions
        if state.step not in ("memberships", "weights"):
            bases = kbc.condition_bases(E, U)
            # Centres away from the bases add their squared distance, once for each gene.
            center_offsets = U.sum(axis=0)[:, None] * (O - bases) ** 2
            D = kbc.dispersions(E, U, bases, kbc.gene_effects(E, bases, W)) + center_offsets
        objectives.append(kbc.objective_from_dispersions(D, W, delta))
    return np.array(objectives)


def explore_kbc_and_scad(X: Any, y: Any = None) -> Explorer:
    """Compare the weights that KBC and SCAD reach from one start, as K, δ, α and β move."""
    genes = _GeneSample(X, y)

    @cache
    def fit_model(method: Any, K: int, **parameters: float) -> Any:
        return fit_without_warnings(method(K, n_init=1, random_state=0, **parameters), genes.table)

    def draw_panels(axes: Any, K: int, delta: float, alpha: float, beta: float) -> str:
        models = {
            "KBC": fit_model(KBC, K, delta=delta),
            "SCAD": fit_model(SCAD, K, alpha=alpha, beta=beta),
        }
        lines = []
        for ax, (name, model) in zip(axes, models.items(), strict=True):
            plot_weights(model, genes.y, ax=ax).set_title(f"{name}'s weights")
            # A problem's first sentence names it; the rest is advice on parameters.
            problems = [problem.split(". ")[0] for problem in model.problems_]
            status = "; ".join(problems) or "a sound fit"
            lines.append(f"{name}: {status.rstrip('.')}.{genes.format_scores(model.labels_)}")
        return "\n".join(lines) + genes.note

    powers = {"alpha": make_slider("α", POWERS, 1.5), "beta": make_slider("β", POWERS, 2.5)}
    return Explorer(
        draw_panels, {"K": genes.make_k_slider(), "delta": genes.make_delta_slider(), **powers}
    )


def explore_contest(X: Any, y: Any = None) -> Explorer:
    """See what each method of the contest makes of one matrix."""
    genes = _GeneSample(X, y)

    @cache
    def fit_model(method: str, K: int, seed: int) -> Any:
        model = Contestant(method, K, seed).fit(genes.table)
        if method == "spectral biclustering":  # it reports every cell of its K x K checkerboard
            model.rows_, model.centers_ = model.rows_[::K], model.centers_[::K]
            model.columns_ = np.ones(model.centers_.shape, dtype=bool)
        return model

    def draw_panels(axes: Any, method: str, K: int, seed: int) -> str:
        model = fit_model(method, K, seed)
        plot_heatmap(model, genes.E, genes.y, ax=axes[0])
        sizes = ", ".join(map(str, model.rows_.sum(axis=1)))
        quality = genes.format_scores(model.labels_)
        return f"{method}: biclusters of {sizes} genes.{quality}{genes.note}"

    controls = {"method": make_dropdown("method", METHODS), "K": genes.make_k_slider()}
    return Explorer(draw_panels, controls | {"seed": make_slider("seed", range(10), 0)}, 1)


class _GeneSample:
    """At most `MAX_GENE_COUNT` genes of a matrix, so that refits are quick, and their sliders."""

    def __init__(self, X: Any, y: Any) -> None:
        E, y = check_matrix(KBC(), X, gene_axis=0), match_by_name(y, X)
        if y is not None and len(y) != len(E):
            raise ValueError(f"y has {len(y)} classes, but X has {len(E)} genes (rows).")
        indices = np.sort(np.random.default_rng(0).permutation(len(E))[:MAX_GENE_COUNT])
        self.note = f" ({len(indices)} random genes of {len(E)}.)" * (len(E) > MAX_GENE_COUNT)
        self.E, self.y = E[indices].astype(float), None if y is None else pd.Categorical(y)[indices]
        self.table = pd.DataFrame(self.E, columns=getattr(X, "columns", None)).rename(columns=str)
        classes = 5 if self.y is None else len(self.y.categories)
        self.K = min(max(2, classes), MAX_K, len(self.E))
        low, high = np.quantile(self.E, [0.005, 0.995])
        self.limits = (low, high) if high > low else (low - 1, low + 1)

    def make_k_slider(self) -> Any:
        return make_slider("K", range(min(2, len(self.E)), min(MAX_K, len(self.E)) + 1), self.K)

    def make_delta_slider(self) -> Any:
        """From 0 to about where the weights stop mattering. It starts on KBC's default."""
        default = estimate_delta(self.E, self.K) or 1
        decades = 10.0 ** (np.floor(np.log10(5 * default)) + np.arange(-3, 1))
        round_numbers = [float(f"{delta:g}") for delta in np.outer(decades, [1, 2, 3, 5]).ravel()]
        return make_slider("δ", sorted({0.0, default, *round_numbers}), default)

    def format_scores(self, labels: Array) -> str:
        if self.y is None:
            return ""
        accuracy, ari = scores.accuracy(self.y, labels), scores.adjusted_rand_index(self.y, labels)
        return f" Accuracy {accuracy:.2f}, ARI {ari:.2f}."
