"""A graph, laid out once for all the runs of a fit."""

from collections.abc import Callable, Mapping
from typing import Any, get_args

import numpy as np
from scipy import sparse
from scipy.special import softmax

from ..arrays import Floats, Ints
from ..detect.blind_search import undirected, with_few_labels
from ..graph import LabeledGraph
from ..messages.half_edges import half_edges
from ..messages.propagation import Activities
from ..messages.simd import WIDTH
from ..randomness import independent_stream
from . import degree_correction
from .categories import Categories
from .degree_correction import CountLaws, Priors
from .walks import held_out_edges


class Problem:
    """The graph with its vertices sorted by degree, as ``layout`` has them.

    Vertex i is the caller's ``order[i]``. The model corrects for each vertex's degree in each
    *channel* of the categories. With ``wiring_given``, it explains
    only the labels and not which pairs have an edge, and there is one channel.

    If the graph is ``oriented``, by direction or from side 0 to side 1, kinds and channels come
    twice: as an edge's tail sees them, and then as its head does. ``known`` maps vertices to
    groups, and those are the first ``named`` groups.
    """

    def __init__(
        self,
        graph: LabeledGraph,
        categories: Categories,
        known: Mapping[int, int],
        tick: Callable[[], object],
        prior_log_odds: float = 0.0,
        wiring_given: bool = False,
    ) -> None:
        self.categories, self._alive, self.wiring_given = categories, tick, wiring_given
        self.work, self._prior_log_odds = 0, prior_log_odds
        self.oriented = graph.directed or graph.sides is not None
        self.order = np.argsort(graph.degrees, kind="stable")
        position = np.argsort(self.order).astype(np.int32)
        edges, self.sides = position[graph.edges_by_side], graph.vertex_sides[self.order]
        sides = None if graph.sides is None else self.sides
        self.graph = graph.replace(edges=edges, sides=sides, node_names=None)
        # What proposes splits sees an edge's count in the model as its value.
        counts = categories.incidence.sum(axis=1)[categories.kinds]
        self.searched = with_few_labels(self.graph).replace(values=counts)
        self.undirected = undirected(self.searched)
        self.known_vertices = position[list(known)]
        self.known_groups = np.array(list(known.values()), dtype=np.intp)
        self.named = int(self.known_groups.max(initial=-1)) + 1

        n_kinds, kinds = len(categories.incidence), categories.kinds.astype(np.uint32)
        self.layout = half_edges(self.graph, kinds, kinds + np.uint32(n_kinds * self.oriented))
        self.half_edges = np.bincount(self.layout.weights, minlength=n_kinds * (1 + self.oriented))
        numbers = 2 * np.arange(graph.m, dtype=np.uint32)
        slots = np.empty(2 * graph.m, dtype=np.uint32)
        slots[half_edges(self.graph, numbers, numbers + 1).weights] = np.arange(2 * graph.m)
        # What a held-out edge's tail says to its head arrives in the head's slot, and conversely.
        self.held_out_slots = slots.reshape(-1, 2)[held_out_edges(graph), ::-1].T

        self.channels = categories.channels * (not wiring_given)
        in_channel = categories.incidence @ np.eye(self.channels.max() + 1)[self.channels]
        entries = np.ones(2 * graph.m, dtype=np.float32), self.layout.weights, self.layout.indptr
        by_kind = sparse.csr_array(entries, (graph.n, len(self.half_edges)))
        per_end = np.kron(np.eye(1 + self.oriented), in_channel)
        self.degrees = by_kind @ sparse.csr_array(per_end, dtype=np.float32)
        partners = np.roll(np.arange(self.degrees.shape[1]), self.oriented * in_channel.shape[1])
        self.activities = Activities.of(self.degrees, partners)
        volumes = self.degrees.astype(float).sum(axis=0)
        # The share of a vertex's edges in each channel. A side sees only half of the channels.
        self.channel_shares = volumes / volumes.sum() * (1 if sides is None else 2)
        # Random wiring has every factor 1, so its log-likelihood is minus the edges it expects.
        loops = (self.degrees * self.degrees[:, partners]).astype(float).sum(axis=0)
        self.null_likelihood = float((loops / np.maximum(volumes, 1) - volumes).sum() / 2)
        # Under it, the known vertices drew their groups by chance, each on its side.
        told = np.bincount(self.known_groups)[self.known_groups]
        on_side = np.bincount(self.sides[self.known_vertices])[self.sides[self.known_vertices]]
        self._known_by_chance = float(np.log(told / on_side).sum())
        # On two sides, a vertex's counts need no separate channels for tails and heads.
        self._to_counts = per_end if sides is None else np.tile(in_channel, (2, 1))

        # Vertices with the same side, degrees and known group share a prior.
        keys = self.sides.astype(float)
        keys[self.known_vertices] = 2 + self.known_groups
        # Almost surely, only equal rows have equal products with a random vector.
        keys += self.degrees @ independent_stream(0).random(self.degrees.shape[1])
        _, examples, profiles, _ = np.unique_all(keys)
        self.profiles, table = profiles.astype(np.uint32), by_kind[examples] @ self._to_counts
        self.laws = CountLaws(table, self.sides[examples], self.profiles)

    def head_start(self, counts: tuple[int, ...]) -> float:
        """What the score of so many groups gets beyond the edges' Bayes factor.

        That is the prior log odds for groups, and what the known vertices say for theirs.
        """
        return self._prior_log_odds * (max(counts) > 1) - self._known_by_chance

    def priors(self, group_sides: Ints) -> Priors:
        """The vertices' part of the M-step, for groups on these sides."""
        allowed = self.laws.sides[:, None] == group_sides
        allowed[self.profiles[self.known_vertices]] = np.eye(len(group_sides))[self.known_groups]
        models = get_args(degree_correction.Activities)[: 1 if self.wiring_given else None]
        return Priors(self.laws, allowed, group_sides, models)

    def without_own_edges(self, solution: Any) -> Floats:
        """The cavity beliefs of the held-out edges' ends, whose priors no longer count the edge."""
        own_slots, cavities = self.held_out_slots[::-1].ravel(), solution.cavities.astype(float)
        rows = self.profiles[np.searchsorted(self.layout.indptr, own_slots, side="right") - 1]
        members = self.laws.members(solution.beliefs)
        edges = self._to_counts[self.layout.weights[own_slots]]
        logs = self.laws.log_edge_ratios(members, solution.activities, rows, edges)
        return softmax(np.log(cavities + 1e-300) - logs.reshape(cavities.shape), axis=2)

    def in_graph_order(self, rows: Floats | Ints) -> Any:
        """Undo the renumbering, for an array with a row per vertex."""
        return rows[np.argsort(self.order)]

    def tick(self, k: int = 1) -> None:
        """Count one sweep with k groups as ``work``: its edges, and the cells of its tables.

        Python's own share of a sweep costs about as much as 8,000 edges.
        """
        cells = self.categories.ancestors.size * k * k
        self.work += self.graph.m * -(-k // WIDTH) + cells + 8000
        self._alive()

    def count_pairs(self, groups: Ints, k: int) -> Floats:
        """Half-edges by kind, own group and other group, if ``groups`` were certain."""
        tails, heads = groups[self.graph.edges.T]
        cells = (self.categories.kinds * k + tails) * k + heads
        counts = np.bincount(cells, minlength=len(self.categories.incidence) * k * k)
        pairs = counts.reshape(-1, k, k).astype(float)
        return pairs if self.oriented else pairs + pairs.mT
