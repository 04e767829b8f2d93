"""The M-step for the vertices: each one's law of its group, given its counts of edges.

The wiring is modelled given every vertex's degree in every channel. What those degrees say about
the groups depends on the vertices' *activities*, and the score chooses among three models of them.

- **Per label.** A vertex has its own rate in each channel, from a law that ignores the groups. The
  prior is then the groups' sizes, so nothing is gained by separating busy vertices from the rest.
- **Shared.** A vertex has its own total rate, but its mix of channels is its group's, up to
  Dirichlet–multinomial noise.
- **Absent.** The total is its group's too, up to Poisson noise.

The last two are measured against one group with a continuum of activities: any law of the
degree that has one mode, and a Dirichlet–multinomial mix. So they win only where the counts come in
clumps, or agree with the wiring.
"""

import math
from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np
from scipy import optimize, sparse
from scipy.optimize import isotonic_regression
from scipy.special import gammaln, lambertw

from ..arrays import TINY, Bools, Floats, Ints
from ..compiled import kernel
from .affinities import CONCENTRATIONS, log_rising

Activities: TypeAlias = Literal["per label", "shared", "absent"]


def gamma_shape(counts: Floats, means: Floats) -> float:
    """The likeliest shape α of gamma activities of mean 1, for Poisson counts with these means."""

    def loss(log_shape: float) -> float:
        shape = np.exp(log_shape)
        law = log_rising(shape, counts) - counts * np.log(means + shape)
        return -(law - shape * np.log1p(means / shape)).sum()

    return float(np.exp(optimize.minimize_scalar(loss, bounds=(-3, 9)).x))


class CountLaws:
    """The laws of the vertices' counts of edges. Vertices with equal counts share a *profile*.

    ``table`` has a row per profile and a column per channel. A profile has a side in ``sides``, and
    ``rows`` gives each vertex's profile.
    """

    def __init__(self, table: Floats, sides: Ints, rows: Ints) -> None:
        self.table, self.sides, self.rows = table, sides, rows
        # Weighted degrees are rounded up, since their laws are those of whole numbers.
        self.degrees = np.ceil(table.sum(axis=1) - 1e-3).astype(int)
        # The gamma function is needed only once for each distinct count in each column.
        columns = np.c_[table, table.sum(axis=1)]
        row, column = np.nonzero(columns)
        distinct, which = np.unique_inverse(column + 1j * columns[row, column])
        self._column, self._count = distinct.real.astype(np.intp), distinct.imag[:, None]
        signs = np.where(column < table.shape[1], 1.0, -1.0)
        self._terms = sparse.csr_array((signs, (row, which)), (len(table), len(distinct)))

        members = np.bincount(rows)
        whole, profiles = members[:, None] * np.eye(2)[sides], np.arange(len(table))
        self._one_mix, self._one_degree = np.zeros((2, len(table), 1))
        self._one_mix[:, 0] = self._mix_ratios(whole)[profiles, sides]
        for side in np.unique(sides[self.degrees > 0]):
            own = (sides == side) & (self.degrees > 0)
            self._one_degree[own, 0] = _continuum(self.degrees[own], members[own])
            # One Poisson law has one mode too, and costs less where it fits.
            poisson = self._degree_ratios(whole)[own, side]
            self._one_degree[own, 0] += poisson * (members[own] @ poisson > 0)

    def members(self, beliefs: Floats) -> Floats:
        """Each profile's expected vertices in each group."""
        return _reweighted(beliefs, self.rows, np.zeros((len(self.table), beliefs.shape[1])))[0]

    def log_ratios(self, members: Floats, model: Activities) -> Floats | float:
        """What each profile's counts say for each group, under one model of the activities."""
        has_mix = model != "per label" and self.table.shape[1] > 1
        mixes = self._mix_ratios(members) if has_mix else 0.0
        return mixes + self._degree_ratios(members) if model == "absent" else mixes

    def log_edge_ratios(
        self, members: Floats, model: Activities, rows: Ints, edges: Floats
    ) -> Floats:
        """What one edge adds to the log ratios: its counts are ``edges``, at the profile ``rows``.

        By Pólya's urn, an edge joins c others of its channel with the chance (c + α)/Σ(c + α), for
        the group's Dirichlet parameters α. Under Poisson's law it also brings the group's mean.
        """
        others = np.maximum(self.table[rows] - edges, 0)
        urns = (others + alpha for alpha in self._dirichlet(members)[:-1].T)
        mixes = np.array([(edges * np.log(urn / urn.sum(1)[:, None])).sum(1) for urn in urns]).T
        means = np.outer(edges.sum(axis=1), np.log(self._means(members)))
        return mixes * (model != "per label") + means * (model == "absent")

    def _dirichlet(self, members: Floats) -> Floats:
        """α by channel and group: the group's mix times its likeliest concentration.

        ``members`` counts each profile's vertices by group. A last row has the concentrations.
        """
        grid, totals = np.r_[CONCENTRATIONS, 2 * CONCENTRATIONS[:5]], self.table.T @ members + 0.5
        mixes = np.vstack([totals / totals.sum(axis=0), np.ones(totals.shape[1])])
        terms = log_rising(mixes[self._column] * grid[:, None, None], self._count)
        fits = (self._terms.T @ members * terms).sum(axis=1)
        return mixes * grid[fits.argmax(axis=0)]

    def _mix_ratios(self, members: Floats) -> Floats:
        """The log-likelihood of each profile's mix in each group, against one group."""
        terms = log_rising(self._dirichlet(members)[self._column], self._count)
        return self._terms @ terms - self._one_mix

    def _degree_ratios(self, members: Floats) -> Floats:
        """The same for its degree, given that it is positive; for 0, the odds of being isolated."""
        means = self._means(members)
        poisson = np.outer(self.degrees, np.log(means)) - means - np.log(-np.expm1(-means))
        return poisson - self._one_degree

    def _means(self, members: Floats) -> Floats:
        """Each group's Poisson mean λ, from its mean positive degree μ: λ = μ (1 − e^−λ)."""
        means = (self.degrees @ members + 1) / ((self.degrees > 0) @ members + 1)
        means = np.maximum(means, 1.001)
        return means + lambertw(-means * np.exp(-means)).real


def _continuum(degrees: Ints, members: Ints) -> Floats:
    """ln(d! P(d)) under the likeliest law with one mode, which is Grenander's estimate.

    Each step of that law gains ½ a nat by chance, which is taken off.
    """
    seen = np.bincount(degrees, members)
    rising, falling = np.split(seen, [seen.argmax()])
    law = np.r_[isotonic_regression(rising).x, isotonic_regression(falling, increasing=False).x]
    by_chance = (len(np.unique(law[degrees])) - 1) / 2 / seen.sum()
    return gammaln(degrees + 1) + np.log(law[degrees] / seen.sum()) - by_chance


class Priors:
    """``log_table`` has a row for each profile and a column for each group, and costs ``occam``.

    ``allowed`` gives the groups that a profile may be in. The score chooses among the ``models``.
    """

    def __init__(
        self, laws: CountLaws, allowed: Bools, sides: Ints, models: Sequence[Activities]
    ) -> None:
        self._laws, self.rows, self._allowed, self._models = laws, laws.rows, allowed, models
        self._same_side = sides[:, None] == sides
        self.log_table: Floats = np.empty(0)
        self.activities: Activities = "per label"

    def update(self, beliefs: Floats, certainty: float, keep_model: bool) -> None:
        """Refit the models to ``beliefs`` and choose one, or with ``keep_model`` refit the last.

        A vertex counts ``certainty`` times.
        """
        members = self._laws.members(beliefs)
        sizes = members.sum(axis=0)
        on_side, n_groups = self._same_side @ sizes, self._same_side.sum(axis=1)
        log_sizes = np.log((sizes + 1) / (on_side + n_groups))
        plain = np.where(self._allowed, log_sizes, -np.inf)
        used = np.where(self._allowed, self.log_table if len(self.log_table) else plain, np.inf)
        fits, lone = dict[Activities, tuple[float, Floats, float]](), self._laws.degrees == 0
        log_allowed = np.logaddexp.reduce(plain[lone], axis=1)[:, None]
        for model in [self.activities] if keep_model else self._models:
            free = (self._laws.table.shape[1] - (model == "shared")) * (model != "per label")
            free, own = free * (1 - 1 / n_groups).sum(), members
            # EM, with the edges' evidence held fixed: each belief over the prior that it used.
            # It needs about 1/q steps, since the share 1 − q of the information is missing.
            for _ in range(round(1 / certainty) if free else 1):
                table = plain + self._laws.log_ratios(own, model)
                # Files seldom list isolated vertices, so their number is no evidence.
                table[lone] -= np.logaddexp.reduce(table[lone], axis=1)[:, None] - log_allowed
                own, log_likelihood = _reweighted(beliefs, self.rows, table - used)
            # The groups' d free shares and means have Zellner's g-prior with the likeliest g, so
            # they cost (d/2)(1 + ln(2·gain/d)). For each, that is Schwarz's ½ ln n if the gain is
            # large. They pay at least Akaike's 1, since the search adapts the groups to them.
            gain = log_likelihood - fits["per label"][0] if free and not keep_model else 0
            cost = free / 2 * (1 + np.log(max(2 * gain / (free + TINY), math.e)))
            fits[model] = log_likelihood - cost, table, cost
        self.activities = max(fits, key=lambda model: fits[model][0])
        (_, self.log_table, cost), seen = fits[self.activities], certainty * sizes
        # The sizes have a uniform prior, so their marginal law is Dirichlet–multinomial.
        whole = (gammaln(n_groups) - gammaln(certainty * on_side + n_groups)) / n_groups
        self.occam = seen @ log_sizes - (gammaln(seen + 1) + whole).sum() + cost


def _reweighted(beliefs: Floats, rows: Ints, log_ratios: Floats) -> tuple[Floats, float]:
    """Multiply each vertex's prior by its profile's row of ratios.

    Returns each profile's members by group, and the gain in log-likelihood.
    """
    top, members = log_ratios.max(axis=1), np.zeros(log_ratios.shape)
    gain = _add_members(beliefs, rows, np.exp(log_ratios - top[:, None]), members)
    return members, gain + top @ members.sum(axis=1)


@kernel(error_model="numpy")
def _add_members(beliefs: Floats, rows: Ints, ratios: Floats, members: Floats) -> float:
    gain, product = 0.0, 1.0
    for vertex, row in enumerate(rows):
        total = 1e-300
        for group in range(ratios.shape[1]):
            total += beliefs[vertex, group] * ratios[row, group]
        for group in range(ratios.shape[1]):
            members[row, group] += beliefs[vertex, group] * ratios[row, group] / total
        # To save logarithms, the factors are multiplied until the next one could underflow.
        if (product := product * total) < 1e-7:
            gain, product = gain + math.log(product), 1.0
    return gain + math.log(product)
