"""Expectation–maximisation, with belief propagation as the E-step, and the score of its result.

Vertices u and v of groups r and s get an edge of category j at the rate

    d_uc d_vc R_j(r, s) m_j / D_c²,

where d_uc is the observed degree in the category's channel, D_c its sum, and m_j the category's
part of that. The affinity R ≡ 1 is random wiring.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import TINY, Floats, Ints
from ..messages.propagation import Propagation
from .affinities import Smoother
from .degree_correction import Activities
from .problem import Problem

# The priors are chosen, and the score is taken, once in a round of this many sweeps.
_ROUND = 4
#: The most rounds for a result. Near the threshold, EM needs them.
FINAL_ROUNDS = 50
# Beliefs that move more than this in a sweep oscillate: they are damped, and not scored.
_OSCILLATING = 0.1
# Without this floor, groups that say nothing would cost nothing. It is q near τ = 1.2.
_LEAST_CERTAINTY = 0.2


class Solution(NamedTuple):
    """Beliefs by vertex and each group's side; the edges by kind and pair of groups; the score.

    ``table`` is ``pairs`` by category and smoothed. The score is the log of the odds against
    random wiring: Bethe's ``likelihood``, less an Occam factor as Cheeseman and Stutz have it, plus
    the problem's head start.
    ``cavities`` has the beliefs of each held-out edge's tail and head without that edge, and
    ``log_priors`` what each profile's counts of edges alone say under the chosen ``activities``.
    """

    beliefs: Floats
    sides: Ints
    pairs: Floats
    table: Floats
    score: float
    likelihood: float
    converged: bool
    cavities: Floats
    activities: Activities
    log_priors: Floats

    @property
    def is_split(self) -> bool:
        """Whether some side has several groups."""
        return max(self.counts) > 1

    @property
    def counts(self) -> tuple[int, ...]:
        """The number of groups on each side."""
        return tuple(np.bincount(self.sides).tolist())


def run_em(
    problem: Problem,
    start: Floats,
    sides: Ints,
    rounds: int,
    pairs: Floats | None = None,
    precision: float = 0.0,
    goal: float = -np.inf,
) -> Solution:
    """Improve the beliefs ``start``. The first parameters come from ``pairs``, or from them.

    The run ends once a round changes the score by less than the share ``precision``, or by much
    less than the ½ by which a log-likelihood varies by chance. It is given up if one more such
    change would leave the likelihood under ``goal``.
    """
    k, incidence = len(sides), problem.categories.incidence
    start[problem.known_vertices] = np.eye(k)[problem.known_groups]
    beliefs = start
    if pairs is None:
        # Soft beliefs would blur the first parameters, and EM can stay with the blur.
        beliefs = np.eye(k, dtype=np.float32)[groups := start.argmax(axis=1)]
        pairs = problem.count_pairs(groups, k)
    state = Propagation(problem.layout, problem.activities, start)
    priors, tree = problem.priors(sides), problem.categories.ancestors
    smoother = Smoother(k, tree, problem.channels, problem.oriented, int(problem.wiring_given))
    score = likelihood = -np.inf
    head_start = problem.head_start(tuple(np.bincount(sides)))
    damping, converged = 0.0, False
    # Sums in single precision add noise in proportion to the edges.
    flat = 0.15 + 2e-6 * problem.graph.m
    for sweep in range(1, rounds * _ROUND + 1):
        scoring = sweep % _ROUND == 0
        choose = scoring or sweep == 1
        observed = np.tensordot(incidence.T, pairs, 1)
        certainty = _certainty(beliefs, sides) if scoring else 1.0
        table, chance, occam = smoother.smooth(observed, choose, certainty**2)
        log_affinity = np.log((table + TINY) / (chance + TINY))
        if choose:
            # What the degrees say needs a round to reach the edges, and would lose until then.
            priors.update(beliefs, certainty, keep_model=sweep == _ROUND)
        factors, couplings = _factors(problem, log_affinity, observed)
        overall = np.tensordot(problem.channel_shares**2, couplings, 1)
        state.set_model(factors, couplings, priors.log_table, priors.rows, overall)
        state.sweep(damping, count=True)
        tails, heads = np.split(state.pairs, 2) if problem.oriented else (state.pairs,) * 2
        pairs, beliefs = (tails + heads.mT) / 2, state.beliefs
        problem.tick(k)
        if scoring:
            likelihood = state.log_partition(problem.half_edges) - problem.null_likelihood
            previous, score = score, likelihood - occam - priors.occam + head_start
            if state.change > _OSCILLATING:
                score, likelihood, damping = -np.inf, -np.inf, 0.5
                continue
            converged = bool(abs(drift := score - previous) < flat + precision * abs(score))
            if converged or likelihood + max(drift, 0) < goal:
                break
    scored = score, likelihood, converged
    cavities, prior = state.messages(problem.held_out_slots), (priors.activities, priors.log_table)
    return Solution(beliefs.copy(), sides, pairs, table, *scored, cavities, *prior)


def _certainty(beliefs: Floats, sides: Ints) -> float:
    """How much of a vertex's group the beliefs know, along the split that they know best.

    That is the squared canonical correlation q of beliefs and groups. Uncertain groups pin the
    parameters less tightly: a vertex counts about q times, and an edge q² (missing information).
    """
    # Each side gives a correlation of 1, which says nothing.
    return float(squared_correlations(beliefs)[: -1 - sides.max()].max(initial=_LEAST_CERTAINTY))


def squared_correlations(beliefs: Floats) -> Floats:
    """The squared canonical correlations of beliefs with the true groups, the smallest first."""
    roots = np.sqrt(np.einsum("ur->r", beliefs, dtype=float) + TINY)
    return np.linalg.eigvalsh(beliefs.T @ beliefs / np.outer(roots, roots))


def _factors(problem: Problem, log_affinity: Floats, observed: Floats) -> tuple[Floats, Floats]:
    """An edge's factor is the product of its affinities, and a channel couples by their mean."""
    factors = np.exp(np.tensordot(problem.categories.incidence, log_affinity, 1).clip(-600, 600))
    weights = np.eye(problem.channels.max() + 1)[:, problem.channels] * observed.sum(axis=(1, 2))
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), TINY) ** 2
    couplings = np.tensordot(weights, np.exp(log_affinity), 1)
    if problem.oriented:
        return np.concatenate([factors, factors.mT]), np.concatenate([couplings, couplings.mT])
    return factors, couplings
