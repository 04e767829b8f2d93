"""Which level of groups to show, and whether those groups are real."""

from typing import Literal, TypeAlias

import numpy as np

from ..arrays import Floats
from .em import Solution
from .evidence import decisive_margin, sampling_error, wants_more
from .gaps import are_slices
from .hierarchy import Counts, Hierarchy, Scores
from .stacking import Stack

Finding: TypeAlias = Literal["none", "unstable", "groups", "untested"]

# No explanation has exactly the right form, so another can always pick up a little. Groups alone
# must gain the first share of what their rivals do. Under the second share, an addition is nothing.
_SHARE_ALONE, _SHARE_ADDED = 0.1, 0.02


def model_fits(stack: Stack) -> bool:
    """Whether the walks add next to nothing to the groups, as in a graph from the block model."""
    gain, error = stack.gain("groups and walks", over="groups")
    rivals = max(stack.gain("walks", over="degrees")[0], 0)
    return gain <= decisive_margin(error) + _SHARE_ADDED * rivals


def choose_level(hierarchy: Hierarchy, stack: Stack, separated: int) -> Counts:
    """The level that a person would call the communities.

    If the model fits, that is the finest. Otherwise the finest groups are mere pieces: of the best
    ``separated`` level or, if that is 0, of the one with the best modularity.
    """
    if model_fits(stack):
        return hierarchy.counts_above(np.inf)
    if separated:
        return (separated,)
    # Modularity can leave all in one group, which is no level.
    cuts = map(hierarchy.counts_above, [0, *np.sort(hierarchy.heights[hierarchy.heights > 0])])
    return next(counts for counts in cuts if max(counts) > 1)


def best_rival(stack: Stack, best: Solution, scores: Scores, stays: Floats) -> str | None:
    """The rival that explains the graph as well as the groups do, if there is one.

    A rival wins if the groups gain little beside it. The walks also win if they add clearly to the
    groups, and the groups add next to nothing in return. But enough groups can mimic any
    continuum, so that rival is judged by the edges' steps, each kind weighed by ``stays``.
    """
    rivals, error = stack.gain("walks", over="degrees")
    alone, walks = (stack.gain(name, over="vertex effects")[0] for name in ("groups", "walks"))
    if rivals > decisive_margin(error) and alone < _SHARE_ALONE * rivals:
        return "walks" if walks > rivals / 2 else "vertex effects"
    added, error = stack.gain("groups and walks", over="walks")
    missed, fits = stack.gain("groups and walks", over="groups")[0], model_fits(stack)
    if not fits and added - error <= _SHARE_ADDED * missed:
        return "walks"
    # Groups can lie in a row and be real. Then the model fits, and at their number the score peaks.
    fewer = max((score for k, score in scores.items() if k < best.counts), default=-np.inf)
    is_sharp = fits and best.score - fewer > sampling_error(best.score)
    if len(best.counts) > 1 or (is_sharp and not wants_more(scores, len(best.sides), best.score)):
        return None
    return "continuum" if are_slices(np.tensordot(stays, best.pairs, 1)) else None
