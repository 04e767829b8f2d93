import numpy as np
import pytest

from lsbm_lib import BlockModel, sample
from lsbm_lib.fitting.categories import find_categories
from lsbm_lib.fitting.em import FINAL_ROUNDS, run_em
from lsbm_lib.fitting.problem import Problem
from lsbm_lib.fitting.split_merge import SplitMerge, merge


def test_groups_that_say_nothing_still_pay_for_their_parameters():
    graph, _ = sample(BlockModel([[6]]), 2000, rng=0)
    problem = Problem(graph, find_categories(graph), {}, lambda: None)
    even, pairs = np.full((graph.n, 2), 0.5, dtype=np.float32), np.full((1, 2, 2), graph.m / 2)
    # Schwarz's rule would take ½ ln n + ½ ln m = 8 for groups that are certain.
    assert -8 < run_em(problem, even, np.zeros(2, dtype=int), 2, pairs).score < -4


def started_from(graph, groups, *options):
    problem = Problem(graph, find_categories(graph), {}, lambda: None)
    start = np.eye(groups.max() + 1, dtype=np.float32)[groups[problem.order]]
    return problem, run_em(problem, start, np.zeros(start.shape[1], dtype=int), *options)


def test_a_run_that_cannot_reach_its_goal_is_given_up():
    graph, _ = sample(BlockModel([[6]]), 2000, rng=0)
    coins = np.random.default_rng(0).integers(2, size=graph.n)
    hopeless, patient = (started_from(graph, coins, 6, None, -1, goal)[0] for goal in (1e3, -1e3))
    assert hopeless.work == patient.work * 2 / 6


@pytest.mark.parametrize("seed", range(3))
def test_a_merger_near_the_threshold_is_scored_once_it_has_settled(seed):
    """Four groups that straddle three true ones need several rounds to become those three."""
    graph, truth = sample(BlockModel.symmetric(3, 12, 3), 2500, rng=seed)
    is_moved = (truth < 2) & (np.random.default_rng(seed).random(graph.n) < 0.4)
    problem, four = started_from(graph, np.where(is_moved, 3, truth), 1)
    three = merge(problem, four, [(0, 3)])
    settled = run_em(problem, three.beliefs, three.sides, FINAL_ROUNDS, three.pairs)
    assert three.score == pytest.approx(settled.score, abs=2)


def test_a_trial_that_does_not_hold_up_is_not_kept():
    graph, _ = sample(BlockModel([[6]]), 2000, rng=0)
    problem, one = started_from(graph, np.zeros(graph.n, dtype=int), 2)
    _, two = started_from(graph, np.random.default_rng(0).integers(2, size=graph.n), 2)
    search = SplitMerge(problem, (None,), one)
    search._try = lambda *_: search._consider(two._replace(score=10.0))
    assert search.run([], np.random.default_rng(0)) is one
