"""Ways to propose a split of every group in two. Each gives a number in [−1, 1] per vertex.

Several rows of such numbers are splits to make together.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np
from numpy.random import Generator
from scipy import sparse

from ..arrays import Floats, Ints
from ..detect.blind_search import PATIENCE, Split, search_once
from ..detect.modularity import modular_split
from ..graph import LabeledGraph
from ..messages.simd import WIDTH
from .problem import Problem

Proposal: TypeAlias = Callable[[Ints, Generator], Floats]
Splitter: TypeAlias = Callable[[LabeledGraph, Generator], Floats]


def proposals(problem: Problem, found: Sequence[Split], first: int) -> list[Proposal]:
    """In a cycle, from number ``first``. ``found`` are the strongest splits of the whole graph."""
    graph, guesses = problem.undirected, [split.weights for split in found]

    def by_search(block: LabeledGraph, rng: Generator) -> Floats:
        return search_once(block, WIDTH, 1, rng, lambda: None, guesses)[0].scores

    def by_modularity(block: LabeledGraph, rng: Generator) -> Floats:
        return modular_split(block, rng, by_value=True).scores

    ways: list[Proposal] = [
        partial(_across_groups, found),
        partial(_inside_groups, graph, by_search),
        partial(_by_neighbours, problem, np.ones(graph.n)),
        partial(_inside_groups, graph, by_modularity),
        partial(_by_mixes, problem),
    ]
    if problem.graph.directed:
        ways.append(partial(_around_cycles, problem))
    return [ways[(first + step) % len(ways)] for step in range(len(ways))]


def _across_groups(found: Sequence[Split], groups: Ints, rng: Generator) -> Floats:
    """The split of the whole graph that the groups explain least, weighed by its strength."""
    sizes = np.maximum(np.bincount(groups), 1)

    def novelty(split: Split) -> float:
        explained = (np.bincount(groups, split.scores) ** 2 / sizes).sum()
        return split.strength * (1 - explained / (split.scores @ split.scores + 1e-300)) ** 4

    return max(found, key=lambda split: novelty(split) * rng.uniform(0.8, 1)).rows


def _inside_groups(graph: LabeledGraph, split: Splitter, groups: Ints, rng: Generator) -> Floats:
    """Split the subgraph of each group. On two sides a group has none, so it takes a partner."""
    if graph.sides is not None:
        first, second = groups[graph.edges[rng.integers(graph.m, size=graph.n)].T]
        partners = np.arange(groups.max() + 1)
        taken = np.zeros(len(partners), dtype=bool)
        for r, s in dict.fromkeys(zip(first.tolist(), second.tolist(), strict=True)):
            if not (taken[r] or taken[s]):
                partners[s], taken[[r, s]] = r, True
        groups = partners[groups]
    first, second = groups[graph.edges.T]
    owners = np.where(first == second, first, -1)
    scores = rng.uniform(-0.01, 0.01, graph.n)
    for group in np.flatnonzero(np.bincount(owners + 1)[1:] > 1):
        keep, members = owners == group, groups == group
        vertices, numbers = np.flatnonzero(members), np.cumsum(members) - 1
        values, edges = np.asarray(graph.values)[keep], numbers[graph.edges[keep]]
        sides = None if graph.sides is None else graph.sides[vertices]
        labels, n = graph.labels[keep], len(vertices)
        block = graph.replace(n=n, edges=edges, labels=labels, values=values, sides=sides)
        scores[vertices] = split(block, rng)
    return scores


def _by_mixes(problem: Problem, groups: Ints, rng: Generator) -> Floats:
    """Splits by the mix of a vertex's edges, repeated until each channel could have a group.

    The answers of a crowd make a clump for each, which beat a continuum only all together.
    """
    rows, degrees = [], np.maximum(problem.degrees.sum(axis=1), 1)
    pieces = min(problem.channels.max() + 1, WIDTH) / (groups.max() + 1) * (problem.sides.max() + 1)
    for _ in range(max(math.ceil(math.log2(pieces)), 1)):
        rows.append(_by_neighbours(problem, degrees, groups, rng))
        groups = np.unique_inverse(2 * groups + (rows[-1] > 0))[1]
    return np.array(rows)


def _by_neighbours(problem: Problem, exposures: Floats, groups: Ints, rng: Generator) -> Floats:
    """In each group, the first principal component of the edges by category and far group.

    Counts are taken as Pearson residuals: from the group's mean per unit of ``exposures``. That is
    per vertex if degrees are to mark the groups, and else per edge.
    """
    layout, k = problem.layout, groups.max() + 1
    far = np.repeat(groups, np.diff(layout.indptr))[layout.reverse[: len(layout.weights)]]
    entries = np.ones(len(far), dtype=np.float32), layout.weights * k + far, layout.indptr
    counts = sparse.csr_array(entries, shape=(len(groups), len(problem.half_edges) * k))
    incidence = np.kron(np.eye(1 + problem.oriented), problem.categories.incidence)
    counts = counts @ sparse.kron(sparse.csr_array(incidence), sparse.eye_array(k))
    scores = np.zeros(len(groups))
    for group in np.unique(groups):
        block, exposure = counts[groups == group], exposures[groups == group]
        mean = block.sum(axis=0) / exposure.sum()
        direction = rng.standard_normal(len(mean))
        for _ in range(15):
            along = block @ direction / exposure - mean @ direction
            direction = along @ block / (mean + 1 / exposure.sum())
            direction /= np.linalg.norm(direction) or 1
        along *= np.sqrt(exposure)
        scores[groups == group] = np.tanh((along - _two_means_cut(along)) / (along.std() or 1))
    return scores


def _two_means_cut(values: Floats) -> float:
    """The threshold that leaves the least variance within its two parts (Otsu)."""
    ordered, below = np.sort(values), np.arange(1, len(values))
    between = np.cumsum(ordered - ordered.mean())[:-1] ** 2 / (below * below[::-1])
    return float(ordered[between.argmax() :][:2].mean()) if len(between) else 0.0


def _around_cycles(problem: Problem, groups: Ints, rng: Generator) -> Floats:
    """Groups that edges run around in a cycle, which no split in two can show.

    Non-backtracking walks that gain the phase i along an edge, and −i against it, place the groups
    around the unit circle. Its real and imaginary parts are two splits.
    """
    layout, n = problem.layout, len(groups)
    owners, reverse = np.repeat(np.arange(n), np.diff(layout.indptr)), layout.reverse
    phases = np.where(layout.weights < len(problem.categories.incidence), 1j, -1j)
    gather = sparse.csr_array((np.ones(len(owners)), np.arange(len(owners)), layout.indptr))
    messages = np.exp(2j * np.pi * rng.random(len(owners)))
    for _ in range(int(PATIENCE * np.log(n))):
        fields = gather @ (heard := phases * messages)
        messages = (fields[owners] - heard)[reverse[: len(owners)]]
        messages /= messages.std() or 1
        # Saturation keeps the walks from gathering around a hub.
        messages /= np.maximum(np.abs(messages) / 2, 1)
    return np.tanh(np.array([fields.real, fields.imag]) / (fields.real.std() or 1))
