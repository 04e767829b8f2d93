"""Fit a graph whose parameters are unknown."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.special import expit
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from ..arrays import Floats, Ints, Seed, as_count
from ..detect.blind_search import Tick, search
from ..detect.significance import LEVEL, WiringTest, random_wiring_test
from ..graph import LabeledGraph
from ..io.objects import as_graph
from ..partition import likeliest
from ..randomness import independent_stream
from ..reconstruct.belief_propagation import is_forest
from . import verdict
from .categories import find_categories
from .consensus import Consensus
from .em import Solution
from .evidence import wants_more
from .gaps import counts_have_gap, separated_level
from .hierarchy import Hierarchy
from .known import Known, find_known, with_unnamed
from .limits import SEARCHED_GROUPS, check_size
from .problem import Problem
from .proposals import proposals
from .restarts import first_solution, search_groups
from .result import Fit, fit_at_level, per_side
from .split_merge import SplitMerge, Wanted
from .stacking import stack


def fit(
    graph: Any,
    groups: int | Sequence[int | None] | None = None,
    known: Mapping[Hashable, Hashable] | None = None,
    *,
    rng: Seed = None,
    progress: bool = False,
) -> Fit:
    r"""Find the groups, learn what each label says about them, and judge whether they are real.

    The model is Karrer and Newman's degree-corrected one, for each label. It joins :math:`u` in
    group :math:`r` to :math:`v` in group :math:`s` by label :math:`\ell` at the rate

    .. math:: \frac{d_{u\ell}\, d_{v\ell}}{2 m_\ell}\, \Omega_\ell(r, s),

    where :math:`d_{u\ell}` and :math:`m_\ell` count the edges of that label at :math:`u` and in
    all. In the paper's model :math:`\Omega_\ell = 1 \pm w^*(\ell)`. Layers multiply their factors,
    and numbers are treated as a scale. Expectation–maximisation learns :math:`\Omega`, groups are
    split and merged, and one score makes each choice: the log of the Bayes factor against random
    wiring. It also chooses whether the degrees by label are the vertices' own or their groups'. The
    probabilities are the mean over several good runs.

    The groups found are merged into a tree, of which one level is shown. They count as real if
    a gap separates them. Otherwise no rival may predict held-out edges and labels as well, and
    they may not be slices of a continuum.

    The p-value is exact for the null hypothesis that the graph is uniform among the simple graphs
    with the same :math:`d_{u\ell}`, sides and direction. The test has a fixed random stream, so
    ``rng`` moves the search and never the p-value.

    :param graph: a :class:`LabeledGraph`, or anything that :func:`as_graph` takes, with at most 64
        labels or layers.
    :param groups: their number, at most 64, which is chosen if ``None``. On two sides a number
        holds for each side, or is a pair.
    :param known: maps some vertices' names to their groups' names, which the result keeps. A name
        that both sides use is given as ``(side, name)``. Large groups that hold none of
        these vertices are still found, unless ``groups`` leaves no room for them.
    :param progress: whether long work is shown on standard error.

    >>> from lsbm_lib import BlockModel, accuracy, fit, sample
    >>> graph, truth = sample(BlockModel.symmetric(3, 8, 8, (0.9, 0.1), (0.1, 0.9)), 2000, rng=0)
    >>> result = fit(graph, rng=0)
    >>> result.finding, result.n_groups, accuracy(truth, result.groups) > 0.9
    ('groups', 3, True)
    """
    graph = as_graph(graph)
    if graph.sides is not None and graph.directed:
        if len(np.unique(graph.sides[graph.edges[:, 0]])) > 1:
            raise ValueError(
                "edges run both ways between the two sides: put the direction in their labels, "
                "or read the graph with `directed=False` or with `two_sided=False`"
            )
        graph = graph.replace(directed=False)
    numbers, names = find_known(graph, {} if known is None else dict(known))
    side_of = dict(zip(numbers.values(), graph.vertex_sides[list(numbers)].tolist(), strict=True))
    named = np.bincount([*side_of.values()], minlength=1 + (graph.sides is not None)).tolist()
    wanted = _wanted(groups, named)
    check_size(graph, max(count or 2 for count in wanted))
    rng = independent_stream(rng)
    if graph.m < 2:
        return _without_edges(graph, wanted, (numbers, names))
    bar = tqdm(desc="Fitting", unit=" sweeps", delay=1, leave=False, disable=not progress)
    # BLAS threads would make the last digits, and so the path of a search, depend on the machine.
    with threadpool_limits(1), bar:
        test = random_wiring_test(graph, independent_stream(0), bar.update)
        blind = cache(lambda: _fit(graph, test, (None,) * len(named), ({}, ()), bar.update, rng))
        if any(count is None and k > 1 for count, k in zip(wanted, named, strict=True)):
            wanted = with_unnamed(blind(), wanted, list(numbers), named)
        result = _fit(graph, test, wanted, (numbers, names), bar.update, rng)
        is_too_few = wants_more(result.scores, len(result.hierarchy.sides), result.evidence)
        if result.has_gap or not any(wanted) or not (result.rival or is_too_few):
            return result
        # With too few groups, walks can stand in for the finer ones, and slices look like groups.
        has_gap = blind().has_gap and blind().groups_per_side == result.groups_per_side
        return replace(result, finding=blind().finding, rival=blind().rival, has_gap=has_gap)


def _problems(
    graph: LabeledGraph, known: Mapping[int, int], prior: float, tick: Tick, rng: Generator
) -> list[Problem]:
    """The models to try in turn, until one has groups.

    On two sides, who rated what is often up to whoever collected the data. So if that has groups
    of its own, they must not outvote those of the labels, and the wiring is first taken as given.
    """
    categories = find_categories(graph)
    whole = Problem(graph, categories, known, tick, prior)
    if graph.sides is None or categories.incidence.shape[1] == 1:
        return [whole]
    plain = graph.replace(labels=None, label_names=None, values=None, layers=None)
    wiring = Problem(plain, find_categories(plain), {}, tick)
    halves = SplitMerge(wiring, (2, 2), first_solution(wiring, rng))
    if halves.run(proposals(wiring, search(wiring.searched, rng, tick), 0)[:1], rng).score <= 0:
        return [whole]
    return [Problem(graph, categories, known, tick, prior, wiring_given=True), whole]


def _fit(
    graph: LabeledGraph, test: WiringTest, wanted: Wanted, known: Known, tick: Tick, rng: Generator
) -> Fit:
    """Search for the finest groups, judge them against their rivals, and choose a level."""
    # The prior odds for groups against random wiring are 20 if the test rejects, and else 1/20.
    prior = np.log(LEVEL) * (-1 if test.p_value < LEVEL else 1)
    numbers, names = known
    for problem in _problems(graph, numbers, prior, tick, rng):
        found = [split.reordered(problem.order) for split in test.splits]
        consensus, scores, runs = search_groups(problem, wanted, found, rng)
        if consensus.best.is_split and consensus.best.score > 0:
            break
    # Asking for more groups than there are lowers the score, but is no evidence of none.
    odds, best = max((s for k, s in scores.items() if max(k) > 1), default=0.0), consensus.best
    # Random wiring keeps its share of the posterior.
    trust = max(expit(odds), 1e-6)
    hierarchy, cavities = _hierarchy(problem, consensus, wanted, names, trust)
    held_out = stack(graph, hierarchy, cavities, problem.wiring_given)

    shown, rival, has_gap = hierarchy.counts_above(np.inf), None, False
    finding = "unstable" if test.p_value < LEVEL else "none"
    if max(shown) > 1:
        # A walk follows each category of edge as far as that tends to stay within groups.
        stays = np.einsum("crr->c", best.table) / best.table.sum(axis=(1, 2))
        stays = problem.categories.incidence @ stays
        k, is_gap = separated_level(graph, stays[problem.categories.kinds], hierarchy)
        chosen = verdict.choose_level(hierarchy, held_out, k)
        shown = tuple(asked or count for asked, count in zip(wanted, chosen, strict=True))
        # Hubs can share only one edge, which raises the wiring's score but predicts nothing.
        sound = best.activities != "per label" or held_out.gain("groups", "vertex effects")[0] > 0
        # Without a cycle, no edge confirms what another says.
        if odds > max(prior, 0) and (sound or finding != "none") and not is_forest(graph):
            # A few wide slices of a continuum look like clumps too, but the score wants more.
            is_wide = wants_more(scores, len(best.sides), best.score)
            is_gap &= not (is_wide and k == len(hierarchy.sides))
            has_gap = is_gap or (not is_wide and counts_have_gap(best, problem))
            rival = None if has_gap else verdict.best_rival(held_out, best, scores, stays)
            finding = "unstable" if rival else "groups"
    levels = hierarchy.stable_levels()
    if finding == "none" and not names:
        levels, shown = [], tuple(asked or 1 for asked in wanted)
    # What is reported is the Bayes factor of the edges alone.
    scores = {k: s - problem.head_start(k) for k, s in scores.items() if s > -np.inf}
    return fit_at_level(
        shown,
        graph=graph,
        hierarchy=hierarchy,
        known=len(problem.known_vertices),
        p_value=test.p_value,
        finding=finding,
        rival=rival,
        has_gap=has_gap,
        stack=held_out,
        supported=tuple(sorted({*levels, shown})),
        evidence=float(max(best.score - problem.head_start(best.counts), -1e300)),
        scores=scores,
        agreement=consensus.agreement,
        runs=runs,
        activities=best.activities,
        strengths=problem.categories.strengths,
        converged=best.converged,
    )


def _hierarchy(
    problem: Problem, runs: Consensus, wanted: Wanted, names: tuple[Hashable, ...], trust: float
) -> tuple[Hierarchy, Floats]:
    """The tree over the runs' consensus, and the cavity beliefs of the held-out edges."""
    best, beliefs = runs.best, problem.in_graph_order(runs.beliefs)
    joining = _joining(beliefs, best, wanted, len(names))
    sides, beliefs = best.sides[joining.argmax(axis=0)], beliefs @ joining
    pairs = np.zeros((problem.graph.n_labels, len(sides), len(sides)))
    np.add.at(pairs, problem.categories.kind_labels, joining.T @ best.pairs @ joining)
    cavities = problem.without_own_edges(best) @ joining
    if not names:
        # The rest of the posterior is random wiring, under which all groups are alike.
        even = _even(np.array([0, sides.max()]), sides)
        beliefs = trust * beliefs + (1 - trust) * even[problem.in_graph_order(problem.sides)]
        cavities = trust * cavities + (1 - trust) * even[:, None]
    # Every node in the tree of categories counts, so that neighbouring bins look alike.
    nodes = np.vstack([np.eye(row.max() + 1)[:, row] for row in problem.categories.ancestors])
    table = joining.T @ np.tensordot(nodes, best.table, 1) @ joining
    members = best.beliefs.sum(axis=0, dtype=float) @ joining
    return Hierarchy.of(problem.graph, table, beliefs, sides, names, members, pairs), cavities


def _wanted(groups: Any, named: list[int]) -> Wanted:
    asked, most = per_side(groups, len(named)), SEARCHED_GROUPS
    wanted = tuple(k if k is None else as_count(k, "groups", least=1, most=most) for k in asked)
    for count, least in zip(wanted, named, strict=True):
        if count and count < least:
            raise ValueError(f"{least} groups are known, so groups cannot be {count}")
    return wanted


def _even(sides: Ints, group_sides: Ints) -> Floats:
    allowed = sides[:, None] == group_sides
    return allowed / allowed.sum(axis=1, keepdims=True)


def _joining(beliefs: Floats, best: Solution, wanted: Wanted, named: int) -> Floats:
    """A row for each group and a column for each that stays.

    The wanted number of groups stay, the named and the largest first. Where the number is chosen,
    those stay that the runs' mean leaves with members. The others join the group that they are most
    confused with.
    """
    sizes = np.bincount(likeliest(beliefs, independent_stream(0)), minlength=len(best.sides))
    sizes[:named] += len(beliefs)
    stays = sizes > 0
    for side, count in enumerate(wanted):
        if count is not None:
            own = np.flatnonzero(best.sides == side)
            stays[own[np.argsort(-sizes[own], kind="stable")]] = np.arange(len(own)) < count
    confusion = (beliefs.T @ beliefs + (best.sides[:, None] == best.sides))[:, stays]
    return np.eye(stays.sum())[np.where(stays, np.cumsum(stays) - 1, confusion.argmax(axis=1))]


def _without_edges(graph: LabeledGraph, wanted: Wanted, given: Known) -> Fit:
    """The answer for a graph with fewer than two edges, which has nothing to learn from."""
    known, names = given
    listed = [*{group: int(graph.vertex_sides[u]) for u, group in known.items()}.values()]
    for side, count in enumerate(wanted):
        listed += [side] * ((count or 1) - listed.count(side))
    sides = np.array(listed)
    probabilities = _even(graph.vertex_sides, sides)
    probabilities[list(known)] = np.eye(len(sides))[list(known.values())]
    pairs = np.zeros((graph.n_labels, len(sides), len(sides)))
    hierarchy = Hierarchy.of(graph, pairs, probabilities, sides, names, probabilities.sum(0), pairs)
    counts = hierarchy.counts_above(np.inf)
    return fit_at_level(
        counts, graph=graph, hierarchy=hierarchy, supported=(counts,), known=len(known), p_value=1.0
    )
