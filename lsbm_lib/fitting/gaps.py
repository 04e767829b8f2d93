"""What tells groups from slices of a continuum: gaps in the wiring or the counts, and jumps."""

import numpy as np
from scipy import linalg, sparse
from scipy.cluster.vq import vq
from scipy.special import logsumexp, softmax

from ..arrays import TINY, Floats
from ..graph import LabeledGraph
from ..randomness import independent_stream
from .em import Solution, squared_correlations
from .evidence import DECISIVE, decisive_margin
from .hierarchy import Hierarchy
from .problem import Problem

# The share that counts as nearly all. It must exceed what a continuum gives: a line that is cut in
# two explains 8/π² ≈ 0.81 of its slowest mode and 3/4 of a uniform trait, and others explain less.
_SEPARATED = 0.85
# The mean squared step from which edges jump: between the 1.5 of three slices of a line, which more
# slices lower, and the 4 that edges give at least if they land at random.
_JUMP = 2.25


def separated_level(graph: LabeledGraph, weights: Floats, hierarchy: Hierarchy) -> tuple[int, bool]:
    """The number k of the best separated groups, or 0 if none are; and whether they have a gap.

    With a spectral gap, a random walk's k slowest modes are nearly constant on each group (Davis
    and Kahan), where those of a continuum keep varying. So k is the level whose clusters explain
    most of those modes' variance beyond what a continuum's would. The clusters are those of
    spectral clustering, after a step of Lloyd's k-means from that level.

    Chance leaves bottlenecks in a continuum too, in two ways. Points fall unevenly, so that a share
    over n of them varies by up to 1/(2√n). And a border may happen to have few edges. What is left
    unexplained is in proportion to those x edges, so a line would have had x/ρ, where ρ is what is
    left over the line's 1 − 8/π². Poisson's z = (x/ρ − x)/√(x/ρ) must be decisive.
    """
    # Groups that are in doubt along every split cannot be far apart.
    if hierarchy.sides.any() or squared_correlations(hierarchy.probabilities)[-2] < _SEPARATED:
        return 0, False
    roots, points = _slow_modes(graph, weights, finest := hierarchy.probabilities)
    best = 0.0, 0, False
    for k in range(max(len(hierarchy.names), 2), finest.shape[1] + 1):
        clusters = (finest @ hierarchy.joining((k,))).argmax(axis=1)
        for _ in range(2):
            volumes = (members := roots**2 * np.eye(k)[clusters]).sum(axis=0) + TINY
            centres = members.T @ points[:, :k] / volumes[:, None]
            clusters = vq(points[:, :k], centres)[0]
        # Each mode has variance 1, and the first is constant.
        share = (volumes @ (centres**2).sum(axis=1) - 1) / (k - 1)
        ratio = (1 - share) / (1 - 8 / np.pi**2)
        border = 1 + 2 * np.not_equal(*clusters[graph.edges.T]).sum() / k
        is_decisive = 1 - ratio > decisive_margin(np.sqrt(abs(ratio) / border))
        is_gap = bool(is_decisive and share > _SEPARATED + 0.5 / np.sqrt(graph.n))
        # A clique that hangs by a thread makes a gap too, but says nothing of the other vertices.
        level = (0, False) if volumes.max() > _SEPARATED * volumes.sum() else (k, is_gap)
        best = max(best, ((share - _SEPARATED) * (k - 1), *level))
    return best[1:]


def _slow_modes(graph: LabeledGraph, weights: Floats, beliefs: Floats) -> tuple[Floats, Floats]:
    """The roots of the degrees, and a column for each mode, the slowest first.

    They are Ritz vectors, after a lazy walk from the ``beliefs`` and from as much noise.
    """
    matrix = sparse.csr_array((weights, graph.edges.T), (graph.n, graph.n))
    matrix += matrix.T
    roots = np.sqrt(matrix.sum(axis=1) + TINY)[:, None]
    matrix = sparse.csr_array(matrix / roots / roots.T)
    modes = roots * np.c_[beliefs, independent_stream(0).standard_normal(beliefs.shape)]
    for _ in range(32):
        modes = (modes + matrix @ modes) / 2
    modes = linalg.qr(modes, mode="economic")[0]
    return roots, modes @ np.linalg.eigh(modes.T @ (matrix @ modes))[1][:, ::-1] / roots


def are_slices(table: Floats) -> bool:
    """Whether the edges in this ``table`` pass between groups in small steps, as in a continuum.

    Let f be the slowest mode of a random walk on the groups, of variance 1, and Δ its change along
    an edge. The mean squared step is E[Δ⁴]/E[Δ²]. If the edges that leave a group land at random,
    that is 3 + E[f⁴] ≥ 4, however rare they are. In a diffusion it tends to 0 (Lindeberg).
    """
    table = table + table.T + TINY
    mode = linalg.eigh(table, np.diag(table.sum(axis=1) / table.sum()))[1][:, -2]
    squares = (mode[:, None] - mode) ** 2
    return bool((table * squares**2).sum() < _JUMP * (table * squares).sum())


def counts_have_gap(solution: Solution, problem: Problem) -> bool:
    """Whether the vertices' counts of edges come in clumps, which tell their groups by themselves.

    The clumps must be decisively likelier than a continuum, and on some side the counts alone must
    leave little doubt between any two of its groups.
    """
    log_priors, sides = solution.log_priors[problem.profiles], solution.sides
    if logsumexp(log_priors, axis=1).sum() < DECISIVE:
        return False
    beliefs = softmax(log_priors, axis=1)
    own = (beliefs[:, sides == side] for side, count in enumerate(solution.counts) if count > 1)
    return any(squared_correlations(each)[0] > _SEPARATED for each in own)
