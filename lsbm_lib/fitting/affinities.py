"""The M-step for the edges: smoothed counts of edges between groups, and their Occam factor.

Many groups and categories leave few edges in each cell of the table. So the table is built up from
random wiring in steps, from coarse to fine: within against across groups, then pair by pair, and
both again at each depth of the tree of categories. A step divides each *family* of cells into
*parts*, under a Dirichlet prior centred on the shares so far. The prior's concentration is the one
with the largest marginal likelihood (empirical Bayes). A step that the data do not support gets an
infinite concentration, and then changes and costs nothing.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.special import entr, gammaln

from ..arrays import TINY, Floats, Ints
from ..compiled import kernel

#: The concentrations that empirical Bayes chooses among. The last stands for infinity.
CONCENTRATIONS = np.append(0.5 * 4.0 ** np.arange(9), 1e8)


class _Step(NamedTuple):
    """Each cell's part, each part's family, and which of two concentrations each family has.

    In a step that tells within from across below the root, ``free`` counts each parent's shares.
    """

    parts: Ints
    families: Ints
    priors: Ints
    free: Ints


class Smoother:
    """Smooths tables ``observed[category, r, s]`` for k groups.

    ``ancestors`` is the tree of categories, and ``channels`` says which of them share a degree
    correction. From ``first_depth`` 1, only the labels depend on the groups, and not the wiring.
    """

    def __init__(
        self, k: int, ancestors: Ints, channels: Ints, oriented: bool, first_depth: int = 0
    ) -> None:
        self._channels, self._oriented = channels, oriented
        self._in_channel = np.eye(channels.max() + 1)[:, channels]
        self._steps = [
            _step(k, ancestors, depth, by_pair, oriented)
            for depth in range(first_depth, len(ancestors))
            for by_pair in (False, True)
        ]
        self._concentrations = np.ones((len(self._steps), 2))
        # Having groups means that within differs from across, so that step is always taken.
        self._grids = [CONCENTRATIONS] * len(self._steps)
        if first_depth == 0:
            self._grids[0] = CONCENTRATIONS[:2]

    def smooth(
        self, observed: Floats, choose: bool, certainty: float = 1.0
    ) -> tuple[Floats, Floats, float]:
        """The smoothed table, the table of random wiring, and the Occam factor.

        Both tables keep each group's half-edges in each channel. Only with ``choose`` are the
        concentrations chosen afresh and the Occam factor computed: the log-likelihood of the
        smoothed table less the log marginal likelihood, with the counts scaled by ``certainty``.
        """
        channels, in_channel = self._channels, self._in_channel
        tails, heads = in_channel @ observed.sum(axis=2), in_channel @ observed.sum(axis=1)
        scales = observed.sum(axis=(1, 2)) / np.maximum(tails.sum(axis=1), TINY)[channels] ** 2
        chance = (scales[:, None] * tails[channels])[:, :, None] * heads[channels, None]
        # Without an orientation, the table holds each edge twice.
        edges = observed.ravel() / (1 if self._oriented else 2)
        fitted, occam = chance.flatten(), 0.0
        for step, chosen, grid in zip(self._steps, self._concentrations, self._grids, strict=True):
            seen: Any = np.bincount(step.parts, edges, len(step.families))
            expected = np.bincount(step.parts, fitted, len(step.families))
            shares = expected / (np.bincount(step.families, expected)[step.families] + 1e-300)
            shares = np.maximum(shares, TINY)
            if choose:
                # Cells that hold next to nothing would take most of the time.
                seen[seen < 1e-4] = 0
                chosen[:] = grid[_log_evidence(step, seen, shares, grid).argmax(axis=0)]
                occam -= np.trace(_log_evidence(step, certainty * seen, shares, chosen))
            prior = chosen[step.priors]
            totals = np.bincount(step.families, seen, len(prior)) + prior
            ratios = (seen / shares + prior[step.families]) / totals[step.families]
            if choose:
                occam += certainty * seen @ np.log(ratios * shares)
            fitted *= ratios[step.parts]
        table = fitted.reshape(observed.shape)
        return table * self._rescaling(table, tails, heads)[channels], chance, float(occam)

    def _rescaling(self, table: Floats, tails: Floats, heads: Floats) -> Floats:
        """Sinkhorn's factors restore the margins, so that no group is favoured by its degrees."""
        totals = (self._in_channel @ table.reshape(len(table), -1)).reshape(-1, *table.shape[1:])
        both, margins = np.array([totals, totals.mT]), np.array([tails, heads])[..., None]
        factors = np.ones(margins.shape)
        for _ in range(8):
            factors = np.sqrt(factors * margins / (both @ factors[::-1] + TINY))
        return factors[0] * factors[1].mT


def _step(k: int, ancestors: Ints, depth: int, by_pair: bool, oriented: bool) -> _Step:
    """A part is a node at this depth, in one pair of groups or else within or across groups.

    Its family is the same cells of the parent node. At the root it is the next coarser cells.
    """
    r, s = np.divmod(np.arange(k * k), k)
    within = (r == s).astype(np.intp)
    pair = r * k + s if oriented else np.minimum(r, s) * k + np.maximum(r, s)
    cells, n_cells = (pair, k * k) if by_pair else (within, 2)
    parts = ancestors[depth, :, None] * n_cells + cells
    families = np.zeros((ancestors[depth].max() + 1) * n_cells, dtype=np.intp)
    families[parts] = ancestors[depth - 1, :, None] * n_cells + cells if depth else within * by_pair
    priors = np.zeros(families.max() // 2 * 2 + 2, dtype=np.intp)
    priors[families[parts]] = within * by_pair
    free = np.bincount(families[1::2] // 2) - 1 if depth and not by_pair else priors[:0]
    return _Step(parts.ravel(), families, priors, free)


def _log_evidence(step: _Step, seen: Floats, shares: Floats, concentrations: Floats) -> Floats:
    """The log Dirichlet–multinomial law, with a row per concentration κ and a column per prior.

    The law is Π Γ(n + κp)/Γ(κp) over the parts, divided by Π Γ(N + κ)/Γ(κ) over the families.
    """
    kappa, totals = concentrations[:, None], np.bincount(step.families, seen, len(step.priors))
    parts, families = np.flatnonzero(seen), np.flatnonzero(totals)
    by_prior = np.eye(2)[step.priors]
    evidence = log_rising(kappa * shares[parts], seen[parts]) @ by_prior[step.families[parts]]
    evidence -= log_rising(kappa, totals[families]) @ by_prior[families]
    if len(step.free):
        # Random wiring already fits the sum of a parent's two families, within and across. The
        # prior multiplies that sum's variance by 1 + ΣN²/((κ + 1)ΣN), so give back half the log.
        both = totals.reshape(-1, 2)
        inflation = (both**2).sum(axis=1) / (both.sum(axis=1) + TINY) / (kappa + 1)
        evidence[:, 0] += np.log1p(inflation) @ step.free / 2
    return evidence


def log_rising(start: Floats | float, count: Floats | Ints) -> Floats:
    """The log of the rising factorial, Γ(start + count)/Γ(start)."""
    return gammaln(start + count) - gammaln(start)


def merge_losses(table: Floats, channels: Ints) -> Floats:
    """The log-likelihood that each merger of two groups would lose, if the groups were certain.

    That is Σ e ln e over the cells, less the same over the margins of each channel (Karrer and
    Newman). A table without an orientation counts it twice.
    """
    in_channel, losses = np.eye(channels.max() + 1)[:, channels], np.zeros(table.shape[1:])
    margins = np.vstack([in_channel @ table.sum(axis=2), in_channel @ table.sum(axis=1)])
    _fill_losses(np.ascontiguousarray(table), losses)
    return losses + pooled_entropy(margins)


def pooled_entropy(rows: Floats) -> Floats:
    """For each two columns, the entropy that pooling them takes from the ``rows``, in sum."""
    apart = entr(rows).sum(axis=0)
    return apart[:, None] + apart - entr(rows[:, :, None] + rows[:, None]).sum(axis=0)


@kernel(error_model="numpy")
def _fill_losses(table: Floats, losses: Floats) -> None:
    for r in range(len(losses)):
        for s in range(r):
            loss = 0.0
            for e in table:
                for t in range(len(losses)):
                    if t != r and t != s:
                        loss -= _pooling(e[r, t], e[s, t]) + _pooling(e[t, r], e[t, s])
                loss -= _pooling(e[r, r], e[s, s]) + _pooling(e[r, s], e[s, r])
                loss -= _pooling(e[r, r] + e[s, s], e[r, s] + e[s, r])
            losses[r, s] = losses[s, r] = loss


@kernel(error_model="numpy")
def _pooling(a: float, b: float) -> float:
    """(a + b) ln(a + b) − a ln a − b ln b."""
    return a * math.log1p(b / a) + b * math.log1p(a / b) if a > 1e-6 and b > 1e-6 else 0.0
