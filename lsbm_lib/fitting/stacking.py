"""The yardstick: how well the groups and their rivals predict edges and labels that are held out.

A message of belief propagation is a vertex's belief without one of its edges. So each edge can be
left out in turn with no new fit (Kawamoto and Kabashima), and the rivals leave it out likewise. A
logistic regression on their features tells such edges from pairs without one, and a second picks
the edge's label. With all the features together that is stacking (Ghasemian and others), which
:meth:`Fit.predict` uses.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from ..arrays import Floats, Ints
from ..graph import LabeledGraph
from ..randomness import independent_stream
from .hierarchy import Hierarchy
from .rivals import Explanations, Features
from .walks import held_out_edges

#: Each predictor, and the explanations whose features it has.
PREDICTORS = {
    "chance": ("chance",),
    "degrees": ("chance", "degrees"),
    "vertex effects": ("chance", "degrees", "vertex effects"),
    "walks": ("chance", "degrees", "vertex effects", "walks"),
    "groups": ("chance", "degrees", "vertex effects", "groups"),
    "groups and walks": ("chance", "degrees", "vertex effects", "walks", "groups"),
}


@dataclass(frozen=True, eq=False)
class Stack:
    """The held-out log-likelihoods of the ``PREDICTORS``, and the coefficients of the last one.

    ``nats`` are per held-out edge, and ``errors[i, j]`` is the standard error of a difference.
    """

    nats: Floats
    errors: Floats
    edge_coefficients: Floats
    label_coefficients: Floats

    def gain(self, predictor: str, over: str) -> tuple[float, float]:
        """What one predictor gains over another, in nats per edge, and its standard error."""
        i, j = map(list(PREDICTORS).index, (predictor, over))
        return float(self.nats[i] - self.nats[j]), float(self.errors[i, j])

    def frame(self) -> pd.DataFrame:
        """A row for each predictor, with its gain over chance."""
        columns = {"nats_per_edge": self.nats - self.nats[0], "standard_error": self.errors[0]}
        return pd.DataFrame(columns, pd.Index(list(PREDICTORS), name="predictor"))[1:]

    def predict(self, features: Features) -> tuple[Floats, Floats]:
        """Each pair's chance of an edge, and of each label if it has one."""
        edges = expit(_design(features.edge) @ self.edge_coefficients)
        if not features.label:
            return edges, np.ones((len(edges), 1))
        return edges, softmax(_design(features.label) @ self.label_coefficients, axis=1)


def stack(graph: LabeledGraph, finest: Hierarchy, cavities: Floats, wiring_given: bool) -> Stack:
    """Fit and score every predictor, on the labels alone if ``wiring_given``.

    Each coefficient costs a nat, as Akaike showed. So does each group, over the whole graph,
    because the search chose the groups with the held-out edges in view.
    """
    chosen, explanations = held_out_edges(graph), Explanations(graph, finest)
    others, weights, repeats, log_odds = _vacant_pairs(graph, chosen)
    held, vacant = explanations.of_edges(chosen, cavities), explanations.of_pairs(others)
    is_edge = np.arange(len(chosen) + len(others)) < len(chosen)
    weights, signs = np.r_[np.ones(len(chosen)), weights], np.where(is_edge, -1, 1)[:, None]
    is_true = np.arange(graph.n_labels) == graph.labels[chosen, None]
    likelihoods, nats, for_labels = [], [], weights[:0]
    for_groups = len(finest.sides) * len(chosen) / graph.m
    for name in PREDICTORS:
        has_groups = "groups" in name
        # The one other choice is no edge, whose features are all 0.
        design = signs * np.r_[_design(held.edge, name), _design(vacant.edge, name)]
        for_edges, rows = _logit(design[:, None], signs * log_odds[:, None], weights, has_groups)
        rows *= not wiring_given
        if held.label:
            design = _design(held.label, name)
            design = (design - design[is_true][:, None])[~is_true]
            design = design.reshape(len(chosen), graph.n_labels - 1, -1)
            for_labels, label_rows = _logit(design, np.zeros(1), weights[is_edge], has_groups)
            rows[is_edge] += label_rows
        likelihoods.append(weights * rows)
        cost = len(for_edges) * (not wiring_given) + len(for_labels)
        nats.append(weights @ rows - cost - has_groups * for_groups)
    differences = np.array(likelihoods)[:, None] - likelihoods
    variances = differences[..., is_edge].var(axis=2) * len(chosen)
    variances += differences[..., ~is_edge] ** 2 @ (1 / repeats)
    per_edge = np.array(nats) / len(chosen), np.sqrt(variances) / len(chosen)
    return Stack(*per_edge, for_edges, for_labels)


def _design(features: dict[str, list[Floats]], predictor: str = "groups and walks") -> Floats:
    return np.stack([x for name in PREDICTORS[predictor] for x in features.get(name, ())], axis=-1)


def _vacant_pairs(graph: LabeledGraph, chosen: Ints) -> tuple[Ints, Floats, Ints, Floats]:
    """Pairs without an edge, drawn in proportion to their degrees; their weights; their repeats.

    Weighted, about two are drawn for each ``chosen`` edge. The last array has, for those edges and
    then these pairs, the log of the factor by which this sampling inflates the odds of an edge. As
    an offset, it makes the regression's probabilities those of the whole graph.
    """
    rng, laws = independent_stream(0), np.tile(graph.degrees + 1.0, (2, 1))
    if graph.sides is not None:
        laws *= graph.sides == np.arange(2)[:, None]
    laws /= laws.sum(axis=1, keepdims=True)
    draws = max(2 * len(chosen), 4000)
    drawn = np.column_stack([rng.choice(graph.n, draws, p=law) for law in laws])
    edges = graph.edges_by_side
    if is_unordered := graph.sides is None and not graph.directed:
        drawn, edges = np.sort(drawn), np.sort(edges)
    to_key = np.array([graph.n, 1])
    keys, repeats = np.unique_counts(drawn[drawn[:, 0] != drawn[:, 1]] @ to_key)
    is_vacant = ~pd.Index(keys).isin(edges @ to_key)
    vacant, repeats = np.column_stack(np.divmod(keys[is_vacant], graph.n)), repeats[is_vacant]
    u, v = np.r_[edges[chosen], vacant].T
    chances = laws[0, u] * laws[1, v] * (1 + is_unordered)
    # A held-out edge is judged as the vacant pair that it leaves, whose ends are one edge short.
    chances[: len(chosen)] *= (1 - 1 / (graph.degrees[edges[chosen]] + 1)).prod(axis=1)
    log_odds = -np.log(2 * graph.m * chances)
    return vacant, repeats * 2 * len(chosen) / draws, repeats, log_odds


def _logit(design: Floats, offset: Floats, weights: Floats, groups: bool) -> tuple[Floats, Floats]:
    """McFadden's conditional logit by Newton's method: coefficients, and each row's log-likelihood.

    ``design[row, choice, feature]`` is for the choices not made, less the one made. A wide normal
    prior keeps the coefficients finite where the features are never wrong.

    With ``groups`` the last feature is theirs, and its coefficient may not be negative (Breiman).
    Groups that say nothing would otherwise give an edge away, by the dent that its removal makes.
    """
    flat, ridge = design.reshape(-1, design.shape[2]), np.eye(design.shape[2]) / 100

    def evaluate(coefficients: Floats) -> tuple[float, Floats, Floats]:
        odds = np.exp(((flat @ coefficients).reshape(design.shape[:2]) + offset).clip(max=500))
        totals = 1 + odds.sum(axis=1)
        rows = -np.log(totals)
        penalty = coefficients @ ridge @ coefficients / 2
        return weights @ rows - penalty, rows, odds / totals[:, None]

    coefficients, gain = np.zeros(len(ridge)), np.inf
    best, rows, chances = evaluate(coefficients)
    while gain > 0.01:
        means = np.einsum("pc,pcf->pf", chances, design)
        squares = (flat.T * (weights[:, None] * chances).ravel()) @ flat
        curvature = squares - (means.T * weights) @ means
        step = np.linalg.solve(curvature + ridge, -weights @ means - ridge @ coefficients)
        while (trial := evaluate(coefficients + step))[0] < best - 1e-6:
            step /= 2
        gain, coefficients, (best, rows, chances) = trial[0] - best, coefficients + step, trial
    if groups and coefficients[-1] < 0:
        others, rows = _logit(design[..., :-1], offset, weights, False)
        return np.append(others, 0), rows
    return coefficients, rows
