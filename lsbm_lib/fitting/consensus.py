"""Combine independent runs, so that the probabilities cover what the runs disagree on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..arrays import TINY, Floats
from .em import Solution
from .evidence import sampling_error
from .problem import Problem


class Consensus(NamedTuple):
    """The best run, and the good runs' mean beliefs in terms of its groups.

    ``agreement`` is the mean cosine between its centred beliefs and another run's: 1 if they find
    the same groups, and about 0 if they have nothing in common. ``runs`` counts the good ones.
    """

    best: Solution
    beliefs: Floats
    agreement: float
    runs: int


def combine(runs: Sequence[Solution], problem: Problem) -> Consensus:
    """Groups with known members mean the same in every run, and the others are matched."""
    # If no run beats random wiring, groups that say nothing score best, so likelihood decides.
    is_faint = not problem.named and all(r.score < problem.head_start(r.counts) for r in runs)
    merits = np.maximum([run.likelihood if is_faint else run.score for run in runs], -1e300)
    top, best = merits.max(), runs[int(merits.argmax())]
    # The data hardly rank runs within a sampling error T of each other. They weigh e^(score/T),
    # and one 2T behind has failed.
    lags = (top - merits) / sampling_error(top)
    others = [i for i, run in enumerate(runs) if run is not best and run.is_split == best.is_split]
    good = [i for i in others if lags[i] < 2]
    matched = [runs[i].beliefs @ _matching(runs[i], best, problem.named) for i in good]
    beliefs, weights = np.array([best.beliefs, *matched]), np.exp(-np.r_[0, lags[good]])
    cosines = _cosines(beliefs, best)
    agreement = float(np.average(cosines[0, 1:], weights=weights[1:])) if good else 1.0
    # An answer counts once, however many runs happened to find it.
    total = np.tensordot(weights / (cosines**2).sum(axis=1), beliefs, 1)
    return Consensus(best, total / total.sum(axis=1, keepdims=True), agreement, len(beliefs))


def _cosines(beliefs: Floats, best: Solution) -> Floats:
    """Between each two runs' beliefs, less the groups' shares of their side."""
    sizes = np.einsum("ur->r", best.beliefs, dtype=float) + TINY
    same_side = best.sides[:, None] == best.sides
    shares = (same_side * sizes / (same_side @ sizes)[:, None])[best.beliefs.argmax(axis=1)]
    centred = (beliefs - shares).reshape(len(beliefs), -1)
    # Runs that say nothing agree.
    products = centred @ centred.T + 1e-6
    return products / np.sqrt(np.outer(np.diag(products), np.diag(products)))


def _matching(run: Solution, best: Solution, named: int) -> Floats:
    """A row for each group of ``run``: the law of the group in ``best`` that it stands for.

    That is its partner, along with any groups without one that it mostly holds. A group that has
    no partner stands for those that its members are in.
    """
    same_side = run.sides[:, None] == best.sides
    shared = (run.beliefs.T @ best.beliefs + TINY) * same_side
    forced = np.eye(*shared.shape) * (np.arange(len(best.sides)) < named) * shared.sum()
    rows, columns = linear_sum_assignment(shared + forced, maximize=True)
    owners, is_real = shared.argmax(axis=0), same_side[rows, columns]
    owners[columns[is_real]] = rows[is_real]
    held = shared * (owners == np.arange(len(shared))[:, None])
    held = np.where(held.any(axis=1, keepdims=True), held, shared)
    return (held / held.sum(axis=1, keepdims=True)).astype(np.float32)
