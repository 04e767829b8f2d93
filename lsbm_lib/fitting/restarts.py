"""Independent runs of the search, and where each starts."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from ..arrays import TINY, Floats
from ..detect.blind_search import Split
from .consensus import Consensus, combine
from .em import FINAL_ROUNDS, Solution, run_em
from .evidence import DECISIVE
from .hierarchy import Scores
from .limits import most_groups
from .problem import Problem
from .proposals import Proposal, proposals
from .split_merge import SplitMerge, Wanted

# The mean of 8 runs is within about 1/(2√8) = 0.18 of each probability that more would give.
_MOST_RUNS = 8
# In edges swept, at about 100 ns each. No run starts that would end beyond this much work, or
# beyond a tenth of it if the runs so far agree.
_BUDGET = 7e7
# A group with less than this share of an average one does not count among those asked for.
_SMALL = 0.1


def search_groups(
    problem: Problem, wanted: Wanted, found: Sequence[Split], rng: Generator
) -> tuple[Consensus, Scores, int]:
    """The consensus of several runs, the best score by count of groups, and the number of runs.

    They start from the splits ``found`` in the whole graph.
    """
    runs, scores, before = list[Solution](), Scores(), problem.work
    for turn, stream in enumerate(rng.spawn(_MOST_RUNS)):
        search = SplitMerge(problem, wanted, first_solution(problem, stream))
        search.run(ways := proposals(problem, found, turn), stream)
        search = _beyond_small_groups(search, ways, stream)
        runs.append(search.best)
        scores |= {k: max(score, scores.get(k, score)) for k, score in search.scores.items()}
        consensus = combine(runs, problem)
        # With too few groups there are many good answers, and two runs may agree by luck.
        is_best = max(scores.values()) < consensus.best.score + DECISIVE
        is_confirmed = consensus.runs > 1 or not consensus.best.is_split
        agreed = is_best and is_confirmed and consensus.agreement > 0.9
        if (problem.work - before) * (1 + 1 / len(runs)) > _BUDGET / (10 if agreed else 1):
            break
    scores[consensus.best.counts] = consensus.best.score
    return consensus, dict(sorted(scores.items())), len(runs)


def first_solution(problem: Problem, rng: Generator) -> Solution:
    """The known groups, spread along the edges, and one group for each side that has none."""
    sides = np.zeros(problem.named, dtype=np.intp)
    sides[problem.known_groups] = problem.sides[problem.known_vertices]
    sides = np.r_[sides, np.setdiff1d(problem.sides, sides)]
    start = (problem.sides[:, None] == sides).astype(np.float32)
    if problem.named:
        start[:, : problem.named] *= _pagerank(problem, rng)
    return run_em(problem, start / start.sum(axis=1, keepdims=True), sides, FINAL_ROUNDS)


def _pagerank(problem: Problem, rng: Generator) -> Floats:
    """Personalised PageRank from each known group, as if every edge spoke for a common group."""
    graph = problem.graph
    matrix = graph.weighted_adjacency(np.ones(graph.n_labels))
    degrees = np.maximum(graph.degrees, 1)
    sources = np.zeros((graph.n, problem.named))
    sources[problem.known_vertices, problem.known_groups] = 1
    mass = sources = sources / sources.sum(axis=0)
    for _ in range(30):
        mass = 0.1 * sources + 0.9 * (matrix @ (mass / degrees[:, None]))
    return mass + TINY / graph.n * rng.random(mass.shape)


def _beyond_small_groups(
    search: SplitMerge, ways: Sequence[Proposal], rng: Generator
) -> SplitMerge:
    """Keep a few tightly knit vertices from using up one of the groups that were asked for.

    If a graph has more groups than are wanted, the likeliest answer often sets a small clique
    against all the rest. So the search goes on with a group more for each small one, as long as
    that pays. The caller joins the smallest groups to the others.
    """
    problem, wider = search.problem, search
    while max(wider.scores.values()) > wider.best.score + DECISIVE:
        best = wider.best
        sizes = best.beliefs.sum(axis=0)
        average = np.bincount(best.sides, sizes) / [k or np.inf for k in search.wanted]
        is_small = (sizes < _SMALL * average[best.sides]) & (np.arange(len(sizes)) >= problem.named)
        extra = np.bincount(best.sides[is_small], minlength=len(average)).tolist()
        wanted = tuple(k and k + count for k, count in zip(search.wanted, extra, strict=True))
        more = [k for k, count in zip(wanted, best.counts, strict=True) if k and k > count]
        if not more or max(more) > most_groups(problem.graph):
            break
        scores, wider = wider.scores, SplitMerge(problem, wanted, best)
        wider.scores |= scores
        if wider.run(ways, rng).score < best.score + DECISIVE:
            return search
    return wider
