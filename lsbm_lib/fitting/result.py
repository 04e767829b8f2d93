"""What :func:`fit` returns."""

import math
import os
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, as_count
from ..block_model import BlockModel
from ..graph import LabeledGraph
from ..io.writing import group_columns, to_networkx
from ..partition import likeliest
from ..randomness import independent_stream
from . import attributes, prediction, storage, summary
from .degree_correction import Activities
from .hierarchy import Counts, Hierarchy
from .parameters import LabelRow, fitted_model, joined_groups, label_rows, mixing_frame
from .stacking import Stack
from .verdict import Finding


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """The groups of ``graph``, what its labels mean, and whether to believe either.

    ``groups`` numbers the groups from 0: any that were named in ``known``, and then by side and
    size, largest first. ``probabilities`` has a row per vertex and a column per group.
    ``group_names`` and ``group_sides`` give each group's name and side, and ``known`` counts the
    vertices that were given. ``members`` and ``pairs`` are the expected numbers of vertices by
    group, and of half-edges by label and pair of groups.

    ``finding`` is ``"groups"`` if they beat random wiring and their rivals. It is ``"unstable"`` if
    the graph is not random, but the ``rival`` explains it as well or no groups pay for themselves,
    and else ``"none"``. A rival is ``"vertex effects"``, ``"walks"`` or ``"continuum"``.
    ``has_gap`` says that a gap separates the groups, which no continuum shows.
    ``p_value`` is that of the test against random wiring, which :func:`fit` describes.

    ``evidence`` is the score of the finest groups: the log of the Bayes factor against random
    wiring. ``scores`` has the best score seen for other numbers of groups, keyed by the count on
    each side. ``agreement`` is 1 if the good ones among the ``runs`` found the same groups, and 0
    if unrelated ones. ``converged`` says that the iteration settled, not that the groups are real.
    ``activities`` is the degree correction that the score chose, and ``strengths`` says that the
    numbers behaved as strengths of ties, so that a heavy edge counted for more.

    ``hierarchy``, ``supported`` and ``stack`` are the data behind :meth:`cut`, :attr:`levels` and
    :attr:`held_out`. ``remarks`` are cautions that were saved with an older fit.

    >>> import networkx as nx
    >>> from lsbm_lib import fit
    >>> result = fit(nx.barbell_graph(10, 0), rng=0)
    >>> result.has_structure, result.group_sizes
    (True, [10, 10])
    """

    graph: LabeledGraph
    groups: Ints
    probabilities: Floats
    group_sides: Ints
    group_names: tuple[Hashable, ...]
    known: int
    members: Floats
    pairs: Floats
    p_value: float
    hierarchy: Hierarchy
    supported: tuple[Counts, ...]
    finding: Finding = "none"
    rival: str | None = None
    has_gap: bool = False
    stack: Stack | None = None
    evidence: float = 0.0
    scores: dict[Counts, float] = field(default_factory=dict)
    agreement: float = 1.0
    runs: int = 0
    converged: bool = True
    activities: Activities = "per label"
    strengths: bool = False
    remarks: tuple[str, ...] = ()

    @property
    def levels(self) -> list[Any]:
        """The numbers of groups that the evidence supports, coarsest first; pairs on two sides.

        They are the finest level, the one shown, and any that stays the best while modularity's
        resolution doubles.
        """
        return [counts if len(counts) > 1 else counts[0] for counts in self.supported]

    def cut(self, groups: int | Sequence[int]) -> "Fit":
        """The fit at another level of its tree of groups, with no new search.

        The verdict, the held-out comparison and the predictions stay those of the whole fit.

        :param groups: their number, up to that of the finest groups. On two sides a number holds
            for each side, or is a pair.

        >>> import networkx as nx
        >>> from lsbm_lib import fit
        >>> fit(nx.connected_caveman_graph(4, 8), rng=0).cut(3).group_sizes
        [16, 8, 8]
        """
        most, fewest = (self.hierarchy.counts_above(height) for height in (np.inf, -np.inf))
        counts = tuple(
            as_count(k, "the level's number of groups", least=low, most=high)
            for k, low, high in zip(per_side(groups, len(most)), fewest, most, strict=True)
        )
        return fit_at_level(counts, **{f.name: getattr(self, f.name) for f in fields(self)})

    @property
    def held_out(self) -> pd.DataFrame:
        """How well the groups and each rival predict edges and labels that are held out.

        The rows are ``degrees``, ``vertex effects`` and ``walks``, each of which includes those
        before it; ``groups``, with the first two; and ``groups and walks``. The columns are
        ``nats_per_edge``, the log-likelihood gained over chance, and its ``standard_error``. There
        are no rows if the graph has under two edges, or the fit was saved in format version 1.
        """
        columns = ["nats_per_edge", "standard_error"]
        return self.stack.frame() if self.stack else pd.DataFrame(columns=columns, dtype=float)

    @property
    def communities(self) -> list[set[Hashable]]:
        """The names of each group's members, as NetworkX's community functions take them."""
        names = np.fromiter(self.graph.node_names or range(self.graph.n), dtype=object)
        return [set(names[self.groups == group]) for group in range(self.n_groups)]

    def score_attributes(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Compare what you know about the vertices with the groups, and with the edges.

        There is a row for each attribute. ``vertices`` counts those that have a value, and
        ``values`` the different values, after many numbers are cut into bins. ``agreement`` is the
        adjusted mutual information with the groups: 1 if they are the same, and 0 by chance.
        ``nats_per_edge`` is what the attribute, taken as the groups, explains of the edges and
        labels beyond a shuffled one, and ``p_value`` is its rank among such shuffles.

        :param frame: a column for each attribute, indexed by the vertices' names.

        >>> import networkx as nx
        >>> import pandas as pd
        >>> from lsbm_lib import fit
        >>> frame = pd.DataFrame({"half": [u // 10 for u in range(20)]})
        >>> scores = fit(nx.barbell_graph(10, 0), rng=0).score_attributes(frame)
        >>> scores.loc["half", ["agreement", "p_value"]].round(2).tolist()
        [1.0, 0.0]
        """
        return attributes.score_attributes(self.graph, self.groups, frame)

    @property
    def has_structure(self) -> bool:
        """Whether the graph is more than random wiring, by the test or by the groups' score."""
        return self.finding in ("groups", "unstable")

    @property
    def has_groups(self) -> bool:
        """Whether there are groups worth describing: several, and not those of mere noise."""
        return max(self.groups_per_side) > 1 and (self.finding != "none" or self.known > 0)

    @property
    def verdict(self) -> str:
        """The ``finding`` in one sentence."""
        return summary.verdict(self)

    @property
    def n_groups(self) -> int:
        """The number of groups, on both sides together."""
        return self.probabilities.shape[1]

    @property
    def groups_per_side(self) -> tuple[int, ...]:
        """The number of groups on each side, or on the only one."""
        return tuple(np.bincount(self.group_sides).tolist())

    @property
    def group_sizes(self) -> list[int]:
        """The number of vertices in each group."""
        return np.bincount(self.groups, minlength=self.n_groups).tolist()

    @property
    def expected_accuracy(self) -> float:
        """The share of vertices placed right, as far as the model and the runs can tell.

        With one group on each side there is nothing to get right, and it is NaN.
        """
        if self.graph.n == 0 or max(self.groups_per_side) == 1:
            return math.nan
        return float(self.probabilities.max(axis=1).mean())

    @cached_property
    def model(self) -> BlockModel:
        """The fitted :class:`BlockModel`, which can be sampled. It leaves out the activities."""
        return fitted_model(self.graph, self.pairs, self.members, self.group_sides)

    @property
    def tau(self) -> float:
        """The Kesten–Stigum number of ``model``."""
        return self.model.tau

    @property
    def tau_without_labels(self) -> float:
        """What would be left of ``tau`` if all edges looked alike.

        It can be the larger where groups differ in their degrees, which ``tau`` takes as given.
        """
        return self.model.without_labels().tau

    @cached_property
    def labels(self) -> tuple[LabelRow, ...]:
        """A row ``(label, edges, weight, share)`` per label. On two sides every weight is 0."""
        return label_rows(self.graph, self.pairs)

    @property
    def joins(self) -> dict[str, list[tuple[Hashable, Hashable]]]:
        """For each label, the pairs of groups that it joins more than chance would, most first."""
        oriented, names = self.graph.directed or self.graph.sides is not None, self.group_names
        joined = zip(self.labels, joined_groups(self.pairs, oriented), strict=True)
        return {row.label: [(names[r], names[s]) for r, s in cells] for row, cells in joined}

    def predict(self, pairs: Iterable[Iterable[Hashable]]) -> pd.DataFrame:
        r"""For pairs of vertex names, the chance of an edge and of each label if there is one.

        The frame has ``source``, ``target``, a column under each label's name,
        ``edge_probability`` and, if the labels are numbers, ``expected_value``. On two sides, a
        name that both use is on side 0 when it comes first. The finest groups give the rate

        .. math:: \theta_{u\ell} \theta_{v\ell} \sum_{r, s} \psi_u(r) \psi_v(s)\, C_\ell(r, s)/n,

        where a vertex's activities :math:`\theta` are estimated from its own edges. That is stacked
        with the rivals of :attr:`held_out`, in the proportions that predict held-out edges best.

        :param pairs: two vertex names for each row of the result.

        >>> import networkx as nx
        >>> from lsbm_lib import fit
        >>> chances = fit(nx.barbell_graph(10, 0), rng=0).predict([(0, 1), (0, 19)])
        >>> chances["edge_probability"].round(1).tolist()
        [1.0, 0.0]
        """
        return prediction.predict(self, prediction.vertex_pairs(self.graph, pairs))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fit and its graph to one file, which :func:`load_fit` reads.

        :param path: the file to write.
        """
        storage.save(self, path)

    def summary(self) -> str:
        """A few lines of plain text, the verdict first."""
        return summary.as_text(self)

    def to_dict(self) -> dict[str, Any]:
        """Everything but the rows of :meth:`to_frame`, in types that strict JSON allows."""
        return summary.as_dict(self)

    def to_frame(self) -> pd.DataFrame:
        """A row per vertex: ``node``, ``side`` if there are two, ``group``, ``probability_0`` …"""
        columns = group_columns(self)
        nodes = pd.Series(columns["node"], dtype=object if self.graph.node_names else int)
        return pd.DataFrame(columns | {"node": nodes})

    def to_networkx(self, onto: Any = None) -> Any:
        """A NetworkX graph whose vertices have the columns of :meth:`to_frame` as attributes.

        They are set on the graph ``onto`` if it is given, and else on a new one.

        :param onto: a NetworkX graph with the same vertices.
        """
        return to_networkx(self, onto)

    def label_frame(self) -> pd.DataFrame:
        """A row per label: ``label``, ``edges``, ``weight`` and ``share``."""
        return pd.DataFrame(self.labels, columns=LabelRow._fields)

    def mixing_frame(self) -> pd.DataFrame:
        """How much more often than chance each label joins each pair of groups.

        The columns are ``label``, ``source_group``, ``target_group``, ``edges``, ``expected`` and
        their ``ratio``. By chance, groups meet in proportion to their edges of all labels.
        """
        return mixing_frame(self.graph, self.pairs, self.group_sides, self.group_names)

    def __repr__(self) -> str:
        return self.summary()


def per_side(groups: Any, n_sides: int) -> tuple[Any, ...]:
    """A number of groups for each side, from one for all or from a sequence."""
    asked = tuple(groups) if isinstance(groups, tuple | list) else (groups,) * n_sides
    if len(asked) != n_sides:
        raise ValueError(f"groups needs one number for each side, {n_sides} in all: {groups}")
    return asked


def fit_at_level(counts: Counts, **others: Any) -> Fit:
    """The fit with so many groups on each side, from the ``hierarchy`` among its other fields."""
    finest = others["hierarchy"]
    joining, named = finest.joining(counts), len(finest.names)
    sides = finest.sides[joining.argmax(axis=0)]
    groups = likeliest(finest.probabilities @ joining, independent_stream(0))
    sizes = np.bincount(groups, minlength=len(sides))
    order = np.r_[np.arange(named), named + np.lexsort((-sizes[named:], sides[named:]))]
    joining = joining[:, order]
    level = {
        "groups": np.argsort(order)[groups],
        "probabilities": finest.probabilities @ joining,
        "group_sides": sides[order],
        "group_names": _group_names(finest.names, len(order)),
        "members": finest.members @ joining,
        "pairs": joining.T @ finest.pairs @ joining,
    }
    return Fit(**others | level)


def _group_names(names: Sequence[Hashable], k: int) -> tuple[Hashable, ...]:
    """The given names, and then numbers. One that is taken gets a prime."""
    chosen: dict[str, Hashable] = {}
    for name in (*names, *range(len(names), k)):
        while str(name) in chosen:
            name = f"{name}'"
        chosen[str(name)] = name
    return tuple(chosen.values())


def load_fit(path: str | os.PathLike[str]) -> Fit:
    """Read what :meth:`Fit.save` or ``lsbm fit --save`` wrote. No code in the file is ever run.

    :param path: the file to read.

    >>> import pathlib, tempfile
    >>> import networkx as nx
    >>> from lsbm_lib import fit, load_fit
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     fit(nx.barbell_graph(10, 0), rng=0).save(file := pathlib.Path(folder, "barbell.fit"))
    ...     load_fit(file).group_sizes
    [10, 10]
    """
    return storage.load(path, Fit)
