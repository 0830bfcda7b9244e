"""Where OverlappingKBC starts (nearest neighbours, and the gene tree), and how its sets nest."""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform
from sklearn.utils import gen_batches

from kbcedu.arrays import Array
from kbcedu.equations import overlapping as eq

MIN_SIZE = 5  # genes in a node, and in a bicluster
MIN_OVERLAP = 0.7  # a set counts as contained in another that holds this share of its genes
MIN_SQUARED_LENGTH = 0.01  # below this, rounding decides the direction of a sum of genes
BATCH_SIZE = 256  # rows of a genes x genes product that are in memory at once


class Node(NamedTuple):
    """The indices of a node's genes, and its `eq.compute_contrast` with all other genes."""

    genes: Array
    contrast: float


def find_seeds(Z: Array) -> Array:
    """Each gene of Z with its nearest neighbours, a row each, the tightest first.

    >>> Z = np.array([[0.9, 0]] * 5 + [[0, 0.5]] * 5)
    >>> find_seeds(Z)[[0, -1]]
    array([[0, 1, 2, 3, 4],
           [9, 5, 6, 7, 8]])
    """
    seeds = np.repeat(np.arange(len(Z))[:, None], MIN_SIZE, axis=1)
    similarities = np.zeros(len(Z))
    for batch in gen_batches(len(Z), BATCH_SIZE):
        products = Z[batch] @ Z.T
        rows = np.arange(len(products))
        for rank in range(1, MIN_SIZE):
            products[rows, seeds[batch, rank - 1]] = -np.inf
            seeds[batch, rank] = products.argmax(axis=1)
            similarities[batch] += products[rows, seeds[batch, rank]]
    order = np.argsort(-similarities, kind="stable")
    return seeds[order[similarities[order] > 0]]


def list_nodes(Z: Array, leaves: Array) -> list[Node]:
    """The nodes with `MIN_SIZE` genes in the average-linkage tree of `leaves`, by falling contrast.

    >>> Z = np.array([[0.9, 0]] * 5 + [[0, 0.5]] * 6)
    >>> genes, contrast = list_nodes(Z, np.arange(11))[0]
    >>> sorted(genes.tolist()), round(contrast, 2)
    ([0, 1, 2, 3, 4], 1.47)
    """
    if len(leaves) < MIN_SIZE:
        return []
    merges = linkage(_compute_distances(Z[leaves]), "average")
    # In the order of the leaves, each node is a slice. The genes outside the tree come last.
    order = np.concatenate([leaves[leaves_list(merges)], np.setdiff1d(np.arange(len(Z)), leaves)])
    spans = _compute_spans(merges)[merges[:, 3] >= MIN_SIZE]
    contrasts = _compute_contrasts(Z[order], spans)
    nodes = [Node(order[slice(*span)], c) for span, c in zip(spans, contrasts, strict=True)]
    return sorted(nodes, key=lambda node: -node.contrast)


def is_redundant(genes: Array, rows: Array) -> bool:
    """Whether `genes` nearly equal a union, or an intersection, of the sets in the mask `rows`."""
    rows = rows[rows[:, genes].any(axis=1)]
    shared = rows[:, genes].sum(axis=1)
    union = rows[shared >= MIN_OVERLAP * rows.sum(axis=1)].any(axis=0)
    supersets = rows[shared >= MIN_OVERLAP * len(genes)]
    intersection = supersets.all(axis=0) & supersets.any(axis=0)
    size = int(intersection.sum())
    is_union = union[genes].mean() >= MIN_OVERLAP
    is_intersection = intersection[genes].sum() >= MIN_OVERLAP * max(len(genes), size)
    return bool(is_union or is_intersection)


def find_parents(rows: Array) -> Array:
    """For each set in the mask `rows`, the smallest larger set that contains it, or -1.

    >>> find_parents(np.array([[1, 1, 1, 0], [1, 0, 0, 0], [1, 1, 0, 0], [0, 0, 0, 1]]) > 0)
    array([-1,  2,  0, -1])
    """
    sizes, parents = rows.sum(axis=1), np.full(len(rows), -1)
    for k, genes in enumerate(rows):
        contains = (rows[:, genes].sum(axis=1) >= MIN_OVERLAP * sizes[k]) & (sizes > sizes[k])
        if contains.any():
            parents[k] = np.where(contains, sizes, np.inf).argmin()
    return parents


def _compute_distances(Z: Array) -> Array:
    """One minus the moderated correlation of each pair of genes, in SciPy's condensed form."""
    return 1 - squareform(Z @ Z.T, checks=False)


def _compute_spans(merges: Array) -> Array:
    """The start and stop of each merge's genes among the ordered leaves."""
    leaf_count = len(merges) + 1
    sizes = np.concatenate([np.ones(leaf_count, int), merges[:, 3].astype(int)])
    starts = np.zeros_like(sizes)
    for node, (left, right) in reversed(list(enumerate(merges[:, :2].astype(int), leaf_count))):
        starts[left], starts[right] = starts[node], starts[node] + sizes[left]
    return np.column_stack([starts, starts + sizes])[leaf_count:]


def _compute_contrasts(Z: Array, spans: Array) -> list[float]:
    """Each node's contrast, from the products of all genes with the sum of its own."""
    cumulative = np.cumulative_sum(Z, axis=0, dtype=float, include_initial=True)
    squares, contrasts = np.vecdot(Z, Z), []
    for batch in gen_batches(len(spans), BATCH_SIZE):
        starts, stops = spans[batch].T
        sums = (cumulative[stops] - cumulative[starts]).astype(Z.dtype)
        for start, stop, products in zip(starts, stops, sums @ Z.T, strict=True):
            own, own_squares = products[start:stop].copy(), squares[start:stop]
            total = own.sum()  # the squared length of the sum
            rest = total - 2 * own + own_squares  # and of the sum without each member
            if min(total, rest.min()) <= MIN_SQUARED_LENGTH:  # the members cancel, or are constant
                contrasts.append(-np.inf)
                continue
            # `eq.held_out_amplitudes`, expanded so that it needs no pass over the conditions.
            held_out = (own - own_squares) / np.sqrt(rest)
            products[start:stop] = 0
            contrasts.append(eq.compute_contrast(held_out, products.max() / np.sqrt(total)))
    return contrasts
