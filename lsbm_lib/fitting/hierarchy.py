"""Groups come in levels: the tree that merges the finest groups, and where to cut it."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ..arrays import TINY, Floats, Ints
from ..graph import LabeledGraph

#: The number of groups on each side.
Counts: TypeAlias = tuple[int, ...]
#: The best score seen for each number of groups.
Scores: TypeAlias = dict[Counts, float]


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """The finest groups, as in :class:`Fit`, of which the first have ``names`` from the user.

    Each row of ``merges`` joins its second group to its first. ``heights`` is positive for the
    mergers that raise the modularity.
    """

    probabilities: Floats
    sides: Ints
    names: tuple[Hashable, ...]
    members: Floats
    pairs: Floats
    merges: Ints
    heights: Floats

    @classmethod
    def of(cls, graph: LabeledGraph, table: Floats, *finest: Any) -> "Hierarchy":
        """The tree over the groups of the first five fields, by a ``table`` of their edges."""
        _, sides, names, *_ = finest
        matrix = modularity_matrix(table, sides, graph.directed or graph.sides is not None)
        return cls(*finest, *list[Any](average_linkage(*matrix, sides, len(names))))

    def counts_above(self, height: float) -> Counts:
        """The number of groups on each side after the mergers above ``height``."""
        gone = self.merges[self.heights > height, 1]
        return tuple(np.bincount(np.delete(self.sides, gone)).tolist())

    def stable_levels(self) -> list[Counts]:
        """The finest level, and those that stay the best while the resolution γ doubles.

        Such a plateau marks a natural scale (Arenas, Fernández and Gómez). A merger of groups that
        are all alike lasts no time. One imagined edge for each pair of groups keeps γ off 0.
        """
        heights = np.sort(self.heights)
        resolutions = np.maximum(heights + 1, 0) + len(self.sides) ** 2 / self.pairs.sum()
        lasting = heights[:-1][resolutions[1:] > 2 * resolutions[:-1]]
        return [self.counts_above(height) for height in (*lasting, np.inf)]

    def joining(self, counts: Counts) -> Floats:
        """A row for each finest group, with a 1 in the column of its group among ``counts``."""
        owners, spare = np.arange(len(self.sides)), np.bincount(self.sides) - counts
        for kept, gone in self.merges:
            if spare[self.sides[kept]] > 0:
                spare[self.sides[kept]] -= 1
                owners[owners == gone] = kept
        return (owners[:, None] == np.unique(owners)).astype(float)


def modularity_matrix(table: Floats, sides: Ints, oriented: bool) -> tuple[Floats, Floats]:
    """Newman's matrix B = e − aaᵀ between groups, for any pattern of edges; and their shares a.

    Groups are alike if they have the same neighbours by the same labels, whether or not they are
    joined. So with X the standardised residuals of each group's edges by label, direction and far
    group, B is √a (XXᵀ)^½ √a. For one label and assortative groups that is Newman's own.
    """
    profiles = np.hstack([*table, *table.mT] if oriented else [*table]) + TINY
    matrix, shares = np.zeros(table.shape[1:]), np.zeros(len(sides))
    for side in np.unique(sides):
        own = profiles[sides == side] / profiles[sides == side].sum()
        rows, columns = own.sum(axis=1), own.sum(axis=0)
        chance = np.outer(rows, columns)
        vectors, singular, _ = np.linalg.svd((own - chance) / np.sqrt(chance), full_matrices=False)
        vectors *= np.sqrt(rows)[:, None]
        matrix[np.ix_(sides == side, sides == side)] = vectors * singular @ vectors.T
        shares[sides == side] = rows
    return matrix, shares


def average_linkage(matrix: Floats, shares: Floats, sides: Ints, named: int) -> tuple[Ints, Floats]:
    """Merge the groups with the largest B_rs/(a_r a_s), until a side has one, or named ones.

    Returns the mergers and those heights. Cutting at γ − 1 maximises modularity at resolution γ.
    """
    matrix, shares, numbers = matrix.copy(), shares.copy(), np.arange(len(sides))
    allowed = (sides[:, None] == sides) & (numbers[:, None] < numbers) & (numbers >= named)
    merges, heights = [], []
    while allowed.any():
        linkage = np.where(allowed, matrix / np.outer(shares, shares), -np.inf)
        kept, gone = divmod(int(linkage.argmax()), len(sides))
        merges.append((kept, gone))
        heights.append(linkage[kept, gone])
        matrix[kept] += matrix[gone]
        matrix[:, kept] += matrix[:, gone]
        shares[kept] += shares[gone]
        allowed[gone], allowed[:, gone] = False, False
    return np.array(merges, dtype=np.intp).reshape(-1, 2), np.array(heights)
