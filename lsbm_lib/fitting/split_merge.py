"""Split-and-merge EM: split the groups, merge them again one by one, and keep the best score."""

from collections.abc import Callable, Sequence
from itertools import cycle
from typing import TypeAlias

import numpy as np
from numpy.random import Generator

from ..arrays import TINY, Floats, Ints
from ..messages.simd import WIDTH
from .affinities import merge_losses, pooled_entropy
from .em import FINAL_ROUNDS, Solution, run_em
from .evidence import DECISIVE
from .limits import most_groups
from .problem import Problem
from .proposals import Proposal

#: The number of groups wanted on each side, or ``None`` where the score decides.
Wanted: TypeAlias = tuple[int | None, ...]

# The most rounds of EM after a split or a merger.
_TRIAL_ROUNDS = 6
# A split settles to this share of the score. Ten times as much, and at least 1, is progress. A
# merger starts nearer to its fixed point, and settles only to that.
_PRECISION = 0.001


class SplitMerge:
    """``scores`` holds the best score seen for each count of groups, and ``best`` the result."""

    def __init__(self, problem: Problem, wanted: Wanted, start: Solution) -> None:
        self.problem, self.wanted, self.best = problem, wanted, start
        self.scores = {start.counts: start.score}
        self._best_split, self._most = start._replace(score=-np.inf), most_groups(problem.graph)

    def run(self, proposals: Sequence[Proposal], rng: Generator) -> Solution:
        """Improve the start by splits and mergers, and let the result settle."""
        start = self.best
        self._try(proposals, lambda: self.best, rng)
        # Two faint groups can lose to one, and yet be the way to three.
        if not self.best.is_split and self._best_split.score > start.score - DECISIVE:
            self._try(proposals, lambda: self._best_split, rng)
        if (best := self.best) is not start:
            best = run_em(self.problem, best.beliefs, best.sides, FINAL_ROUNDS, best.pairs)
            # On a large graph, noise in a trial's score can exceed what its groups cost.
            self.scores[best.counts], self.best = best.score, max(best, start, key=self._merit)
        return self.best

    def _try(
        self, proposals: Sequence[Proposal], base: Callable[[], Solution], rng: Generator
    ) -> None:
        """Split ``base()`` by each proposal in turn, until none of them improves on it."""
        failures = 0
        for proposal in cycle(proposals):
            before = base()
            self._descend(self._split(before, proposal, rng))
            after = base()
            has_gained = after.score > before.score + max(10 * _PRECISION * before.score, 1)
            is_nearer = self._missing(after) < self._missing(before)
            failures = 0 if has_gained or is_nearer else failures + 1
            if failures == len(proposals):
                return

    def _missing(self, solution: Solution) -> int:
        pairs = zip(self.wanted, solution.counts, strict=True)
        return sum(max((wanted or 0) - count, 0) for wanted, count in pairs)

    def _surplus(self, solution: Solution) -> Ints:
        pairs = zip(self.wanted, solution.counts, strict=True)
        return np.array([count - (wanted or self._most) for wanted, count in pairs])

    def _merit(self, solution: Solution, bonus: float = 0.0) -> tuple[int, float, float]:
        """Having the groups that are wanted comes first, and then the score.

        If too many are wanted, none beats random wiring, and those that say nothing score best
        since they cost least. The likelihood then decides.
        """
        is_fixed = None not in self.wanted and not self.problem.named
        least = self.problem.head_start(solution.counts) if is_fixed else -np.inf
        return -self._missing(solution), max(solution.score + bonus, least), solution.likelihood

    def _consider(self, solution: Solution) -> None:
        counts = solution.counts
        self.scores[counts] = max(solution.score, self.scores.get(counts, -np.inf))
        if (self._surplus(solution) <= 0).all():
            # On a faint graph the search always finds something a little likelier than the groups
            # that spread from known vertices, so those give way only to a decisive gain.
            bonus = DECISIVE * (self.problem.named > 1)
            if self._merit(solution) > self._merit(self.best, bonus):
                self.best = solution
            if solution.is_split and solution.score > self._best_split.score:
                self._best_split = solution

    def _split(self, solution: Solution, proposal: Proposal, rng: Generator) -> Solution:
        """Split the groups whose halves would lose most by a merger, and run EM from there."""
        problem, beliefs, sides = self.problem, solution.beliefs, solution.sides
        for scores in np.atleast_2d(proposal(beliefs.argmax(axis=1), rng)):
            chosen = np.arange(k := len(sides))
            # Few groups cost no more than one, so all are split. Of many, half are.
            if k > WIDTH:
                pairs = problem.count_pairs(beliefs.argmax(axis=1) + k * (scores > 0), 2 * k)
                table = np.tensordot(problem.categories.incidence.T, pairs, 1)
                gains = np.diagonal(merge_losses(table, problem.channels), k)
                chosen = np.argsort(-gains * rng.uniform(0.5, 1, k))[: max(WIDTH, k // 2)]
            moved = beliefs[:, chosen] * (0.5 + 0.45 * scores[:, None]).astype(np.float32)
            beliefs, sides = np.hstack([beliefs, moved]), np.r_[sides, sides[chosen]]
            beliefs[:, chosen] -= moved
        return run_em(problem, beliefs, sides, _TRIAL_ROUNDS, None, _PRECISION, solution.likelihood)

    def _descend(self, solution: Solution) -> None:
        """Merge while there are too many groups, and then until the score has twice not risen."""
        goal, previous, peak, misses = self.best, None, -np.inf, 0
        while True:
            self._consider(solution)
            is_forced = (self._surplus(solution) > 0).any()
            misses = 0 if solution.score > peak or is_forced else misses + 1
            peak = max(peak, solution.score)
            if misses == 2 or self._is_hopeless(previous, solution, goal):
                return
            mergers = self._mergers(solution)
            # One group on each side is where the search began.
            if not mergers or len(solution.sides) - len(mergers) == len(self.wanted):
                return
            previous, solution = solution, merge(self.problem, solution, mergers)

    def _is_hopeless(self, previous: Solution | None, solution: Solution, goal: Solution) -> bool:
        """Whether merging on at this rate would not beat ``goal``, whose neighbours have scores."""
        k, now = len(goal.sides), len(solution.sides)
        seen = {sum(counts) for counts in self.scores} | {len(self.wanted) - 1}
        needed = {k - 1, k + 1} if None in self.wanted else {k + 1}
        if self._missing(goal) or not needed <= seen or (previous or solution).score == -np.inf:
            return False
        if not previous:
            # Mergers do not raise the likelihood, so a split that has not raised it has failed.
            return solution.likelihood < goal.likelihood
        rate = (solution.score - previous.score) / (len(previous.sides) - now)
        reach = solution.score + max(rate, 0) * max(now - k, 0)
        return reach < goal.score + max(_PRECISION * goal.score, 0.5)

    def _mergers(self, solution: Solution) -> list[tuple[int, int]]:
        """Disjoint pairs of groups whose merger loses least of the variational log-likelihood."""
        sides, counts, surplus = solution.sides, np.array(solution.counts), self._surplus(solution)
        spare = surplus if surplus.max() > 0 else counts - [wanted or 1 for wanted in self.wanted]
        beliefs = solution.beliefs.astype(float, order="C")
        sizes = np.einsum("ur->r", beliefs) + TINY
        # Unless the vertices' mixes of channels are their own, the groups explain those too.
        channels = self.problem.channels * (solution.activities == "per label")
        losses = merge_losses(solution.table, channels) / (2 - self.problem.oriented)
        if solution.activities == "absent":
            # The groups then explain the degrees too, by Σ κ ln(κ/n) over their volumes κ.
            volumes = self.problem.degrees.sum(axis=1) @ beliefs + TINY
            both, apart = volumes[:, None] + volumes, volumes * np.log(volumes / sizes)
            losses += apart[:, None] + apart - both * np.log(both / (sizes[:, None] + sizes))
        # A merger saves the entropy of which vertex is in which half, less what the beliefs leave
        # open anyway, which is H(p) ≈ 4 ln 2 · p(1 − p) for each.
        losses -= pooled_entropy(sizes[None]) - 4 * np.log(2) * beliefs.T @ beliefs
        # The counts overstate a split that the beliefs hardly see, so it weighs as much as the two
        # groups' beliefs differ, in squared Hellinger distance.
        roots = np.sqrt(beliefs / sizes)
        losses *= 1 - roots.T @ roots
        # Far above the best count so far, steps are long. Next to it they are single.
        above = min(len(sides) - len(self.best.sides), len(sides) // 2)
        batch = max(above // 2, surplus.max() // 2, len(sides) // 10 * (solution is self.best), 1)
        mergers: list[tuple[int, int]] = []
        for cell in np.argsort(losses, axis=None, kind="stable").tolist():
            r, s = divmod(cell, len(sides))
            is_free = s >= self.problem.named and not any({r, s} & {*pair} for pair in mergers)
            if r < s and sides[r] == sides[s] and spare[sides[r]] > 0 and is_free:
                mergers.append((r, s))
                spare[sides[r]] -= 1
                if len(mergers) >= batch:
                    break
        return mergers


def merge(problem: Problem, solution: Solution, mergers: Sequence[tuple[int, int]]) -> Solution:
    """Join the second group of each pair to the first, and run EM from there."""
    kept, gone = np.array(mergers).T
    joining: Floats = np.eye(len(solution.sides), dtype=np.float32)
    joining[gone, kept] = 1
    joining, sides = np.delete(joining, gone, axis=1), np.delete(solution.sides, gone)
    pairs = joining.T @ solution.pairs @ joining
    beliefs = solution.beliefs @ joining
    return run_em(problem, beliefs, sides, _TRIAL_ROUNDS, pairs, 10 * _PRECISION)
