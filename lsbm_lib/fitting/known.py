"""Vertices whose groups the user knows, and the groups that they leave unnamed."""

from collections.abc import Hashable, Mapping
from typing import Any, TypeAlias

import numpy as np

from ..graph import LabeledGraph
from ..io.lookup import find_vertices
from ..io.wording import quote
from .evidence import DECISIVE
from .result import Fit
from .split_merge import Wanted

#: Group numbers by vertex number, and each such group's name.
Known: TypeAlias = tuple[dict[int, int], tuple[Hashable, ...]]


def find_known(graph: LabeledGraph, known: Mapping[Hashable, Hashable]) -> Known:
    """From the caller's names of vertices and groups. Sides never share a group."""
    if not known:
        return {}, ()
    own = set(graph.node_names or ())
    has_side = [isinstance(key, tuple) and len(key) == 2 and key not in own for key in known]
    located: list[Any] = [
        key if sided else (-1, key) for key, sided in zip(known, has_side, strict=True)
    ]
    side_of = {name: side for side, name in enumerate(graph.side_names or ())}
    sides = [side_of.get(side, side) for side, _ in located]
    vertices = find_vertices(graph, [name for _, name in located], sides).tolist()
    numbers: dict[tuple[int, Hashable], int] = {}
    by_vertex: dict[int, int] = {}
    for vertex, (key, name) in zip(vertices, known.items(), strict=True):
        if vertex < 0:
            problem = "is not a vertex" if vertex == -1 else "is on both sides: give (side, name)"
            raise ValueError(f"known holds {quote(str(key))}, which {problem}")
        if name is None or name != name:
            raise ValueError(f"known gives {quote(str(key))} no group: leave that vertex out")
        side = 0 if graph.sides is None else int(graph.sides[vertex])
        number = numbers.setdefault((side, name), len(numbers))
        if by_vertex.setdefault(vertex, number) != number:
            raise ValueError(f"known gives {quote(str(key))} a second group")
    return by_vertex, tuple(name for _, name in numbers)


def with_unnamed(blind: Fit, wanted: Wanted, known: list[int], named: list[int]) -> Wanted:
    """On each side with several named groups, want those and the groups that the names missed.

    A group of the ``blind`` fit was missed if it holds no known vertex, although it is half as
    large as a named group on average, or so large that having none is decisive.
    """
    counts, told = list(wanted), np.bincount(blind.groups[known], minlength=blind.n_groups)
    for side in (side for side, k in enumerate(named) if k > 1 and wanted[side] is None):
        sizes, seen = (np.compress(blind.group_sides == side, x) for x in (blind.group_sizes, told))
        least = sizes[seen > 0].sum() / max(2 * named[side], seen.sum() / DECISIVE)
        counts[side] = named[side] + int((sizes[seen == 0] > least).sum())
    return tuple(counts)
