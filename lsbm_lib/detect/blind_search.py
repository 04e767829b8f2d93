"""The blind search for label weights.

Message passing with weights w finds the groups only if τ cos²θ > 1, where θ is the angle between w
and the unknown optimum. Far outside that cone there is no slope to follow, and with ten labels at
τ = 1.5 about one start in two hundred reaches it. So many starts are tried, by an iteration simple
enough for the processor to run dozens side by side in its vector registers.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from ..arrays import TINY, Floats, Ints
from ..compiled import kernel
from ..graph import LabeledGraph
from ..messages.half_edges import LOOKAHEAD, HalfEdges, half_edges
from ..messages.simd import WIDTH, accumulate, aligned, clip, fill, load, prefetch, store

#: The most labels that the search tells apart. Twice a label, plus one, must fit in a byte.
MAX_LABELS = 64
# The starts that run side by side, and the most edges times starts in a whole search.
_STARTS, _WORK = 4 * WIDTH, 64_000_000
# The typical size of a vertex's field, where 1 saturates its messages.
_FIELD_SIZE = 0.45
# The angle by which noise alone turns the weights in one sweep.
_STEP = 0.1
#: Sweeps per ln n. The signal starts as one part in n, and grows by a constant factor in each.
PATIENCE = 8

Tick: TypeAlias = Callable[[], object]


class Split(NamedTuple):
    """A weight per label, a score in [−1, 1] per vertex, and how strongly the edges agree.

    In a directed graph a vertex may have another score as an edge's head, in ``head_scores``.
    """

    weights: Floats
    scores: Floats
    strength: float
    head_scores: Floats | None = None

    @property
    def rows(self) -> Floats:
        """``scores``, above any ``head_scores``."""
        return np.array([row for row in (self.scores, self.head_scores) if row is not None])

    def reordered(self, order: Ints) -> "Split":
        """The split of the vertices ``order``."""
        return Split(self.weights, self.scores[order], self.strength, *self.rows[1:, order])


def with_few_labels(graph: LabeledGraph) -> LabeledGraph:
    """The graph with at most 64 labels, all named. Of more, the rarest become one."""
    counts = np.bincount(graph.labels, minlength=1)
    kept = np.argsort(np.argsort(-counts, kind="stable")).clip(max=MAX_LABELS - 1)
    labels = pd.factorize(kept[used := np.flatnonzero(counts)])[0][used.searchsorted(graph.labels)]
    names = map(str, range(labels.max(initial=0) + 1))
    return graph.replace(labels=labels, label_names=names, node_names=None, layers=None)


def undirected(graph: LabeledGraph) -> LabeledGraph:
    """The graph without direction, in which a pair keeps the first of its edges."""
    if not graph.directed:
        return graph
    keep = np.zeros(graph.m, dtype=bool)
    keep[np.unique(np.sort(graph.edges) @ np.array([graph.n, 1]), return_index=True)[1]] = True
    return graph.keep_edges(keep).replace(directed=False)


def search(graph: LabeledGraph, rng: np.random.Generator, tick: Tick = lambda: None) -> list[Split]:
    """The strongest two-way splits, best first. A decisive one ends the search early.

    Each label doubles the starts that are needed, since its weight may have either sign.
    """
    # A large graph can afford fewer starts at once, and the memory for only one split.
    starts, keep = (_STARTS, _STARTS) if graph.m * _STARTS * WIDTH <= _WORK else (WIDTH, 1)
    needed = 2 ** (graph.n_labels + 2)
    # Python's own share of a sweep costs about as much as 40,000 edges.
    rounds = max(min(needed, _WORK // max(graph.m, 40_000)) // starts, 1)
    best: list[Split] = []
    guesses: list[list[Floats]] = [[]] * rounds
    if needed > starts * rounds:
        guesses.insert(0, [_weights_from_two_paths(graph, rng)])
    for guess in guesses:
        best += search_once(graph, starts, keep, rng, tick, guess)
        best = sorted(best, key=lambda split: -split.strength)[:keep]
        if best[0].strength > _decisive_strength(graph):
            break
    return best


def search_once(
    graph: LabeledGraph,
    starts: int,
    keep: int,
    rng: np.random.Generator,
    tick: Tick,
    guesses: Sequence[Floats] = (),
) -> list[Split]:
    """The ``keep`` strongest splits from so many ``starts``.

    A directed graph is searched twice: without direction, and as its bipartite double cover, in
    which each vertex has a copy for its outgoing edges and one for its incoming ones.
    """
    splits = _iterate(undirected(graph), starts, keep, rng, tick, guesses)
    if graph.directed:
        edges, sides = graph.edges + np.array([0, graph.n]), np.repeat([0, 1], graph.n)
        cover = LabeledGraph(2 * graph.n, edges, graph.labels, None, graph.label_names, sides=sides)
        for split in _iterate(cover, starts, keep, rng, tick, guesses):
            tails, heads = np.split(split.scores, 2)
            splits.append(split._replace(scores=tails, head_scores=heads))
    return sorted(splits, key=lambda split: -split.strength)[:keep]


def _iterate(
    graph: LabeledGraph,
    starts: int,
    keep: int,
    rng: np.random.Generator,
    tick: Tick,
    guesses: Sequence[Floats],
) -> list[Split]:
    """The ``keep`` strongest of so many ``starts``. The strength is Σ count × covariance².

    Each iterates m(u→v) = clip(Σ_{x≠v} w(L_ux) m(x→u)), with the messages centred label by label,
    which removes all that the degrees explain. The two messages on an edge come from different
    parts of the graph, so their covariance over a label estimates its weight, and each sweep turns
    the weights towards that estimate. On two sides each direction is centred by itself, or the
    split would be the sides. Some starts take their weights from ``guesses``.
    """
    kinds = 2 * graph.labels.astype(np.uint8)
    sided = int(graph.sides is not None)
    tails = kinds if graph.sides is None else kinds + graph.sides[graph.edges[:, 0]].view(np.uint8)
    layout = half_edges(graph, tails, tails ^ sided)
    counts = np.maximum(np.bincount(graph.labels, minlength=graph.n_labels), 1)
    touched, decisive = _touched(graph), _decisive_strength(graph)
    directions = _starting_directions(counts, touched, starts, guesses, rng)
    messages = rng.random(dtype=np.float32, out=aligned((2 * graph.m, starts)))
    messages -= 0.5
    shares, roots = (0.5 / counts).astype(np.float32), np.sqrt(counts)[:, None]
    # A slot's kind is twice its label, plus its vertex's side if there are two.
    entries = (1 + sided) * shares[layout.weights // 2], layout.weights, np.arange(2 * graph.m + 1)
    means = sparse.csc_array(entries, (2 * len(counts), 2 * graph.m), np.float32) @ messages
    fields = np.zeros((graph.n, starts), dtype=np.float32)
    heard = np.empty((graph.degrees.max(initial=0), WIDTH), dtype=np.float32)
    variance = np.full(directions.shape, 1 / 12)
    strongest = 0.0
    for _ in range(int(PATIENCE * np.log1p(touched))):
        directions /= np.linalg.norm(directions, axis=0)
        # The weights keep the fields at one size, so that nothing fades or saturates.
        gains = _FIELD_SIZE / np.sqrt((directions**2 * variance).sum(axis=0) * (2 / touched))
        weights, sums = (gains * directions / roots).astype("f"), np.zeros((2, *directions.shape))
        _sweep(layout, shares, sided, weights, means, messages, fields, heard, sums)
        variance, covariance = sums[0] + 1e-6, sums[1]
        # Each direction gains a multiple of its covariances' z-scores. The first start keeps equal
        # weights, because in a dense graph the covariances lean negative at first.
        steps = _STEP / np.sqrt(len(counts)) * counts.sum() / (counts @ variance)
        directions[:, 1:] += (steps * covariance * roots)[:, 1:]
        tick()
        strengths = counts @ covariance**2
        previous, strongest = strongest, strengths.max()
        # Weaker splits may still be growing when the strongest has settled.
        if keep == 1 and decisive < strongest < 1.02 * previous:
            break
    return [
        Split(covariance[:, i], layout.by_vertex(fields[:, i]).clip(-1, 1), float(strengths[i]))
        for i in np.argsort(-strengths)[:keep]
    ]


def _weights_from_two_paths(graph: LabeledGraph, rng: np.random.Generator) -> Floats:
    """A guess at the weights, for when there are too many labels to try enough starts.

    Two edges of one label in a row carry w², whatever the sign of w. So non-backtracking walks made
    of such pairs find the groups once Σ τ_ℓ² > 1, which for L equal labels is τ > √L.
    """
    labels, tails = graph.labels.repeat(2), graph.edges.ravel().astype(np.int64)
    reverse, counts = np.arange(2 * graph.m) ^ 1, np.bincount(labels, minlength=graph.n_labels) + 1
    by_label = np.unique(tails * graph.n_labels + labels, return_inverse=True)[1]
    messages = rng.standard_normal(2 * graph.m)
    for _ in range(int(PATIENCE / 2 * np.log(_touched(graph)))):
        for junctions in (by_label, tails):
            incoming = messages[reverse]
            messages = np.bincount(junctions, incoming)[junctions] - incoming
        messages -= (np.bincount(labels, messages, len(counts)) / counts)[labels]
        messages = (messages / (messages.std() or 1)).clip(-3, 3)
    return np.bincount(labels, messages * messages[reverse], len(counts)) / counts


def _touched(graph: LabeledGraph) -> int:
    return max(int(np.count_nonzero(graph.degrees)), 1)


def _decisive_strength(graph: LabeledGraph) -> float:
    """Twice the most that noise gives, which grows as the cube root of n, and with the labels."""
    return 3 + graph.n_labels + 1.2 * _touched(graph) ** (1 / 3)


def _starting_directions(
    counts: Ints, touched: int, starts: int, guesses: Sequence[Floats], rng: np.random.Generator
) -> Floats:
    """A column w √count per start: in these coordinates the cone of good starts is round."""
    # A label of mean degree c holds at most c of τ, so rare labels start with little weight.
    spread = np.sqrt(np.minimum(2 * counts / touched, 1))
    directions = spread[:, None] * rng.standard_normal((len(counts), starts))
    # Two guesses often suit real data, with either sign: labels mean nothing, or form a scale.
    even, scale = np.ones(len(counts)), np.linspace(-1, 1, len(counts)) + TINY
    guessed = np.array([even, scale, -even, -scale, even, *guesses][:starts])
    directions[:, : len(guessed)] = (guessed * np.sqrt(counts)).T + TINY
    return directions


@kernel(_nrt=False)
def _sweep(
    layout: HalfEdges,
    shares: Floats,
    sided: int,
    weights: Floats,
    means: Floats,
    messages: Floats,
    fields: Floats,
    heard: Floats,
    sums: Floats,
) -> None:
    """Update each vertex in turn, and add the messages' variance and covariance to ``sums``."""
    _, indptr, reverse, kinds = layout
    n, starts = fields.shape
    for vertex in range(n):
        low, high = np.int64(indptr[vertex]), np.int64(indptr[vertex + 1])
        for at in range(0, starts, WIDTH):
            field = fill(0.0)
            for slot in range(low, high):
                prefetch(messages, reverse[slot + LOOKAHEAD // 2] * starts + at)
                kind = np.int64(kinds[slot])
                centred = load(messages, slot * starts + at) - load(means, kind * starts + at)
                field = field + load(weights, kind // 2 * starts + at) * centred
                store(heard, (slot - low) * WIDTH, centred)
            store(fields, vertex * starts + at, field)
            for slot in range(low, high):
                kind, back = np.int64(kinds[slot]), reverse[slot] * starts + at
                row, mean = kind // 2 * starts + at, (kind ^ sided) * starts + at
                centred, share = load(heard, (slot - low) * WIDTH), fill(shares[kind // 2])
                reply = clip(field - load(weights, row) * centred)
                moved = share * fill(1.0 + sided) * (reply - load(messages, back))
                store(means, mean, load(means, mean) + moved)
                store(messages, back, reply)
                accumulate(sums, row, share * centred * centred)
                accumulate(sums, weights.size + row, share * centred * reply)
