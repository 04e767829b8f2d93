"""Exact tests of one null: the graph is uniform, given each vertex's degree in each label.

They compare the graph with states of the chain in :mod:`rewiring`, arranged so that under the null
the graph is exchangeable with them. None needs the chain to mix: slow mixing costs only power.
"""

from collections.abc import Callable
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from ..arrays import TINY, Floats
from ..graph import LabeledGraph
from ..messages.simd import WIDTH
from .blind_search import Split, Tick, search, search_once, with_few_labels
from .modularity import modular_split
from .monte_carlo import sequential_p_value
from .rewiring import agreement_changes, rewire

#: The level of the test.
LEVEL = 0.05
# A graph with at most this many edges can afford to be searched again after every rewiring, and
# with at most the first number it gets many rewirings and a second statistic.
_SMALL, _MEDIUM = 3000, 15_000
# The part of the level that a second test gets beside the main one.
_SIDE_SHARE = 0.05


class WiringTest(NamedTuple):
    """The p-value, and the strongest two-way splits that were found on the way."""

    p_value: float
    splits: list[Split]


def random_wiring_test(
    graph: LabeledGraph, rng: np.random.Generator, tick: Tick = lambda: None
) -> WiringTest:
    """Search for structure and test it. Tests that apply together share the level (Bonferroni)."""
    # A file's numbering can follow its edges. The tests need one that does not.
    numbers, graph = rng.permutation(graph.n), with_few_labels(graph)
    sides = None if graph.sides is None else graph.sides[np.argsort(numbers)]
    graph = graph.replace(edges=numbers[graph.edges], sides=sides, values=None)

    held_out = rng.random(graph.m) < _held_out_fraction(graph)
    test, train = graph.keep_edges(held_out), graph.keep_edges(~held_out)
    splits = search(train, rng, tick)
    weights, scores = splits[0].weights, splits[0].rows[[0, -1]]
    scores = np.array([_beyond_degrees(row, graph) for row in scores])
    p = held_out_p_value(test, train, scores, weights, rng)
    if graph.m <= _MEDIUM:
        share = _SIDE_SHARE if graph.m <= _SMALL else 0.5
        p /= share
        if p > 2 / (_rewirings(graph) + 1):
            p = min(p, rewired_p_value(graph, rng, tick) / (1 - share))
        splits = search(graph, rng, tick)
    return WiringTest(min(p, 1.0), [split.reordered(numbers) for split in splits])


def _beyond_degrees(scores: Floats, graph: LabeledGraph) -> Floats:
    """The scores, centred in bands of degree that are one Poisson standard deviation wide.

    Random models without groups differ in how they join their hubs, which is no evidence. Groups
    that show in the degrees are left to the fit's score.
    """
    bands = np.ceil(2 * np.sqrt(graph.degrees)).astype(np.intp)
    bands = 2 * bands + (0 if graph.sides is None else graph.sides)
    return scores - np.bincount(bands, scores)[bands] / np.bincount(bands)[bands]


def _held_out_fraction(graph: LabeledGraph) -> float:
    """The evidence grows with the number of held-out edges, so a large graph spares a small part.

    In a nearly complete graph few moves are open to those edges, and more are needed.
    """
    n = int(np.count_nonzero(graph.degrees))
    pairs = n**2 / (1 if graph.directed else 2)
    if graph.sides is not None:
        pairs = np.bincount(graph.sides, graph.degrees > 0).prod()
    return min(max(n ** (-1 / 3), (graph.m / pairs) ** 4), 0.5)


def held_out_p_value(
    test: LabeledGraph,
    train: LabeledGraph,
    scores: Floats,
    weights: Floats,
    rng: np.random.Generator,
) -> float:
    """The rank of Σ w(L_uv) x_u y_v, over the test edges, among rewirings of those edges.

    The chain runs forwards and backwards from the data, which it leaves at a uniform position in
    one stationary path. The fraction of that path with as large a sum is then a p-value.
    """
    if test.m < 2:
        return 1.0
    steps = int(np.clip(300 * test.m, 50_000, 1_000_000))
    before = int(rng.integers(steps + 1))
    run = partial(agreement_changes, test, train, scores, weights)
    changes = np.r_[run(before, rng), run(steps - before, rng)]
    return (1 + int(np.count_nonzero(changes >= -TINY))) / (1 + steps)


def rewired_p_value(graph: LabeledGraph, rng: np.random.Generator, tick: Tick) -> float:
    """Rank the graph among its rewirings, by its strongest split and, if small, its modularity.

    The chain runs from the data to a centre, and from there afresh to each rewiring. The smaller of
    two p-values is doubled, so a statistic is dropped once it can no longer reach half of the
    level. That keeps its p-value valid (Besag and Clifford).
    """
    statistics = (
        lambda other: search_once(other, 2 * WIDTH, 1, rng, tick)[0].strength,
        lambda other: modular_split(other, rng, restarts=3).strength,
    )[: 2 if graph.m <= _SMALL else 1]
    # A move picks two edges, so after ½ m ln m moves every edge has been tried (coupon collector).
    steps = int(graph.m * np.log(graph.m) / 2)
    draws = _rewirings(graph)
    centre = rewire(graph, steps, rng)
    if _triples(centre) == _triples(graph):
        # The degrees leave no freedom, as in a star, so only the searches' luck would be ranked.
        return 1.0

    def rank(statistic: Callable[[LabeledGraph], float]) -> float:
        bar = statistic(graph) - TINY
        as_extreme = (statistic(rewire(centre, steps, rng)) >= bar for _ in count())
        return sequential_p_value(as_extreme, draws, int(LEVEL * (draws + 1) / 2) + 1)[0]

    return min(len(statistics) * min(map(rank, statistics)), 1.0)


def _triples(graph: LabeledGraph) -> set[tuple[int, ...]]:
    ends = graph.edges if graph.directed else np.sort(graph.edges)
    return set(zip(*ends.T, graph.labels, strict=True))


def _rewirings(graph: LabeledGraph) -> int:
    return 499 if graph.m <= _SMALL // 5 else 249 if graph.m <= _SMALL else 99
