"""From the fitted counts of edges between groups to a model, and to what each label means."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import TINY, Floats, Ints
from ..block_model import BlockModel
from ..graph import LabeledGraph
from .evidence import decisive_margin


class LabelRow(NamedTuple):
    """One label: its edges, its learned weight (+1 within groups, −1 across), its share of τ."""

    label: str
    edges: int
    weight: float
    share: float


def fitted_model(graph: LabeledGraph, pairs: Floats, members: Floats, sides: Ints) -> BlockModel:
    """The rates C = n·e/(pairs of vertices), for the expected counts e in ``pairs``."""
    n, members = max(graph.n, 1), members + 1e-6
    two_sided = graph.sides is not None
    allowed = (sides[:, None] != sides) | (not two_sided)
    counts = (pairs + pairs.mT if two_sided else pairs) + prior_counts(graph)
    vertex_pairs = np.outer(members, members) - np.diag(np.minimum(members, members**2))
    chances = allowed * counts / (vertex_pairs + 1)
    chances /= np.maximum(chances.sum(axis=0), 1)
    sizes = members / members.sum()
    return BlockModel(n * chances, sizes, graph.directed, sides=sides if two_sided else None)


def prior_counts(graph: LabeledGraph) -> Floats:
    """Half an imagined edge for each pair of groups, so that nothing unseen is impossible."""
    counts = np.bincount(graph.labels, minlength=graph.n_labels) + 1
    return counts[:, None, None] / counts.sum() / 2


def label_rows(graph: LabeledGraph, pairs: Floats) -> tuple[LabelRow, ...]:
    """A weight is the excess of edges within groups over chance, as a share of the most possible.

    A label's share of the signal is its part of Pearson's χ² for all the tables.
    """
    totals, chance = pairs.sum(axis=(1, 2)), _chance(pairs)
    within, by_chance = np.einsum("lrr->l", pairs), np.einsum("lrr->l", chance)
    weights = ((within - by_chance) / np.maximum(totals - by_chance, TINY)).clip(-1, 1)
    signals = ((pairs - chance) ** 2 / (chance + 1e-300)).sum(axis=(1, 2))
    counts = np.bincount(graph.labels, minlength=graph.n_labels).tolist()
    shares = signals / (signals.sum() or 1)
    return tuple(map(LabelRow, _label_names(graph), counts, weights.tolist(), shares.tolist()))


def joined_groups(pairs: Floats, oriented: bool) -> list[list[tuple[int, int]]]:
    """For each label, the pairs of groups that it joins decisively more often than chance.

    They come with the largest Pearson residual first.
    """
    chance, joined = _chance_for_any_label(pairs), []
    for residuals in (pairs - chance) / np.sqrt(chance + 1):
        residuals = residuals if oriented else np.triu(residuals)
        cells = np.argwhere(residuals > decisive_margin(1))
        joined.append([(r, s) for r, s in cells[np.argsort(-residuals[*cells.T])].tolist()])
    return joined


def mixing_frame(
    graph: LabeledGraph, pairs: Floats, sides: Ints, names: Sequence[Hashable]
) -> pd.DataFrame:
    """The frame of :meth:`Fit.mixing_frame`."""
    share = np.ones(pairs.shape[1:]) if graph.sides is None else sides[:, None] < sides
    if graph.sides is None and not graph.directed:
        # The table holds each edge twice.
        share = np.triu(share) - np.eye(len(share)) / 2
    label, r, s = np.nonzero(np.broadcast_to(share, pairs.shape))
    edges, expected = (share * np.array([pairs, _chance_for_any_label(pairs)]))[:, label, r, s]
    named, labels = np.fromiter(names, dtype=object), np.array(_label_names(graph), dtype=object)
    columns = {"label": labels[label], "source_group": named[r], "target_group": named[s]}
    frame = pd.DataFrame(columns | {"edges": edges, "expected": expected}).infer_objects()
    return frame.assign(ratio=frame["edges"] / frame["expected"])


def _label_names(graph: LabeledGraph) -> tuple[str, ...]:
    return graph.label_names or tuple(map(str, range(graph.n_labels)))


def _chance_for_any_label(pairs: Floats) -> Floats:
    total = pairs.sum(axis=0)
    return _chance(total[None]) * pairs.sum(axis=(1, 2), keepdims=True) / (total.sum() or 1)


def _chance(pairs: Floats) -> Floats:
    rows, columns = pairs.sum(axis=2, keepdims=True), pairs.sum(axis=1, keepdims=True)
    return rows * columns / (rows.sum(axis=1, keepdims=True) + 1e-300)
