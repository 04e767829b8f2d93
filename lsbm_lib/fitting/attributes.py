"""Whether what is known about the vertices matches the groups, and explains the edges."""

import numpy as np
import pandas as pd
from scipy.special import entr

from ..arrays import TINY, Ints
from ..graph import LabeledGraph
from ..io.binning import bin_numbers
from ..io.lookup import find_vertices
from ..io.wording import quote
from ..randomness import independent_stream

# The least p-value is then 0.002.
_SHUFFLES = 499


def score_attributes(graph: LabeledGraph, groups: Ints, frame: pd.DataFrame) -> pd.DataFrame:
    """The frame of :meth:`Fit.score_attributes`. Rows that name no vertex are passed over."""
    frame = pd.DataFrame(frame)
    vertices = find_vertices(graph, frame.index)
    if not (vertices >= 0).any():
        raise ValueError("the attributes name no vertex of the graph: index them by the names")
    for name in frame.index[(vertices == -2) | ((vertices >= 0) & pd.Index(vertices).duplicated())]:
        raise ValueError(f"{quote(str(name))} is on both sides, or has two rows of attributes")
    rows = []
    for _, column in frame.items():
        has_value = column.notna().to_numpy() & (vertices >= 0)
        values, codes = column[has_value], np.full(graph.n, -1)
        if len(values) and pd.api.types.is_numeric_dtype(values):
            values = bin_numbers(values.to_numpy(float))[0]
        codes[vertices[has_value]] = pd.factorize(values)[0]
        rows.append((has_value.sum(), codes.max() + 1, *_compare(graph, groups, codes)))
    titles = ["vertices", "values", "agreement", "nats_per_edge", "p_value"]
    return pd.DataFrame(rows, frame.columns.rename("attribute"), titles)


def _compare(graph: LabeledGraph, groups: Ints, codes: Ints) -> tuple[float, float, float]:
    """Both statistics are measured against shuffles of the values within each side.

    The second is the degree-corrected block model's log-likelihood per edge: the mutual information
    among an edge's label and the values at its two ends.
    """
    sides = graph.vertex_sides
    valued = np.flatnonzero(codes >= 0)
    valued = valued[np.argsort(sides[valued], kind="stable")]
    # A side without the attribute takes part by its fitted groups.
    codes = np.where(np.isin(sides, sides[valued]), codes, groups)
    kept = (codes[graph.edges] >= 0).all(axis=1)
    edges, labels = graph.edges_by_side[kept], graph.labels[kept].astype(np.int64)
    if graph.sides is None and not graph.directed:
        edges, labels = np.r_[edges, edges[:, ::-1]], np.r_[labels, labels]
    rng, own, statistics = independent_stream(0), groups[valued], []
    entropies = (_entropy(own) + _entropy(codes[valued])) / 2
    for _ in range(1 + _SHUFFLES):
        tails, heads = codes[edges.T]
        cells = (labels * graph.n + tails) * graph.n + heads
        explained = _entropy(tails) + _entropy(heads) + _entropy(labels) - _entropy(cells)
        statistics.append((2 * entropies - _entropy(own * graph.n + codes[valued]), explained))
        codes[valued] = codes[valued[np.argsort(sides[valued] + rng.random(len(valued)))]]
    (shared, explained), shuffled = statistics[0], np.array(statistics[1:])
    chance = shuffled.mean(axis=0)
    p_value = (1 + np.count_nonzero(shuffled[:, 1] >= explained - TINY)) / (1 + _SHUFFLES)
    return (shared - chance[0]) / max(entropies - chance[0], TINY), explained - chance[1], p_value


def _entropy(codes: Ints) -> float:
    return float(entr(np.bincount(pd.factorize(codes)[0]) / max(len(codes), 1)).sum())
