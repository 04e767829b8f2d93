"""Graphs on which a plain fit goes wrong. Each guards one part of the method."""

import networkx as nx
import numpy as np
import pytest

from benchmarks.fit_graphs import heavy_tailed
from lsbm_lib import BlockModel, LabeledGraph, Model, accuracy, belief_propagation, fit, sample


def loss(model, n, seed):
    """How far the blind fit falls behind belief propagation with the true parameters."""
    graph, truth = sample(model, n, rng=seed)
    known = belief_propagation(graph, model, rng=seed).groups
    return accuracy(truth, known) - accuracy(truth, fit(graph, 2, rng=seed).groups)


@pytest.mark.parametrize("seed", range(3))
def test_groups_that_show_mostly_in_the_degrees(seed):
    assert loss(BlockModel([[8, 2], [2, 8]], [0.2, 0.8]), 5000, seed) < 0.02


def test_groups_that_differ_in_which_way_their_edges_run():
    assert loss(BlockModel([[4, 7], [1, 4]], directed=True), 4000, 0) < 0.02


def test_groups_that_show_in_the_degrees_are_found_by_every_seed():
    graph, _ = sample(BlockModel([[8, 2], [2, 8]], [0.2, 0.8]), 3000, rng=1)
    assert [fit(graph, rng=seed).n_groups for seed in range(4)] == [2] * 4


def test_a_small_quiet_group_is_not_mistaken_for_three():
    graphs = (sample(BlockModel([[8, 2], [2, 8]], [0.2, 0.8]), 3000, rng=i)[0] for i in (0, 2))
    assert [fit(graph, rng=0).n_groups for graph in graphs] == [2, 2]


def test_degrees_sharpen_groups_that_the_wiring_shows():
    assert loss(BlockModel([[9, 0.5], [0.5, 3]]), 5000, 0) < 0.01


def test_labels_that_mean_nothing_cost_nothing_on_small_graphs():
    rng, gaps = np.random.default_rng(0), []
    for _ in range(12):
        plain, truth = sample(Model(9, 1.5), 150, rng=rng)
        noisy = LabeledGraph(plain.n, plain.edges, rng.integers(8, size=plain.m))
        gaps.append([accuracy(truth, fit(graph, 2, rng=0).groups) for graph in (plain, noisy)])
    without, with_labels = np.mean(gaps, axis=0)
    assert with_labels > without - 0.02


def test_hubs_that_avoid_each_other_are_not_groups():
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(12):
        theta = heavy_tailed((300,), rng)
        alarms += fit(
            sample(Model(60, 60), 300, activities=theta, rng=rng)[0], 2, rng=0
        ).has_structure
    assert alarms <= 3  # at level 0.05, four have a chance of 0.002


@pytest.mark.parametrize("seed", range(2))
def test_heavy_edges_make_messages_oscillate_but_add_no_groups_by_that(seed):
    rng = np.random.default_rng(seed)
    truth, activities = rng.integers(3, size=75), rng.lognormal(0, 1, 75)
    means = np.outer(activities, activities) * np.where(truth[:, None] == truth, 4, 1)
    counts = np.triu(rng.poisson(means), 1)
    result = fit(counts + counts.T, rng=0)
    assert (result.strengths, result.levels[-1], result.converged) == (True, 3, True)


def test_hubs_make_messages_oscillate_but_win_no_groups_by_that():
    rng = np.random.default_rng(0)
    for _ in range(6):
        theta = heavy_tailed((300,), rng)
        result = fit(sample(Model(60, 60), 300, activities=theta, rng=rng)[0], rng=0)
        assert result.finding != "groups"
        assert result.has_structure or result.levels == [1]
        # One group scores 0, so a settled search cannot end far below that.
        assert result.evidence > -3


@pytest.mark.parametrize("seed", range(3))
def test_the_karate_club_is_not_split_into_hubs_and_the_rest(seed):
    club = nx.karate_club_graph()
    result = fit(LabeledGraph(34, list(club.edges)), 2, rng=seed)
    assert accuracy([side for _, side in club.nodes(data="club")], result.groups) > 0.9


@pytest.mark.parametrize(
    "graph",
    [
        nx.florentine_families_graph(),
        nx.grid_2d_graph(8, 8),
        nx.davis_southern_women_graph(),
        nx.wheel_graph(20),
    ],
    ids=["families", "grid", "events", "wheel"],
)
def test_em_settles(graph):
    assert fit(graph, 2, rng=0).converged
