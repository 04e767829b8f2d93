"""The verdict, and probabilities that cover what the runs disagree on."""

from itertools import combinations
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from lsbm_lib import BlockModel, Model, accuracy, as_graph, fit, read_graph, sample
from lsbm_lib.fitting import fitter

NO_GROUPS = {
    "small world": nx.watts_strogatz_graph(150, 4, 0.1, seed=0),
    "geometric": nx.random_geometric_graph(200, 0.13, seed=0),
    "preferential attachment": nx.barabasi_albert_graph(300, 2, seed=0),
    "tree": nx.random_labeled_tree(300, seed=0),
    "balanced tree": nx.balanced_tree(2, 7),
    "wide tree": nx.balanced_tree(8, 3),
    "grid": nx.grid_2d_graph(12, 12),
}


@pytest.mark.parametrize("name", NO_GROUPS)
def test_wiring_that_is_not_random_need_not_have_groups(name):
    result = fit(NO_GROUPS[name], rng=0)
    assert result.finding == ("unstable" if result.has_structure else "none")
    assert "Evidence" not in result.verdict


def test_preferential_attachment_has_no_groups_even_if_the_test_rejects(monkeypatch):
    test = fitter.random_wiring_test
    monkeypatch.setattr(fitter, "random_wiring_test", lambda *a: test(*a)._replace(p_value=0.01))
    result = fit(as_graph(nx.barabasi_albert_graph(1000, 2, seed=0)), rng=0)
    assert result.finding == "unstable"


@pytest.mark.parametrize(
    ("model", "uneven"),
    [(BlockModel([[8, 2], [2, 8]], [0.2, 0.8]), False), (Model(5, 1.5), True)],
    ids=["shown by Poisson degrees", "below 1 but with uneven degrees"],
)
def test_real_groups_are_not_taken_for_classes_of_degree(model, uneven):
    rng = np.random.default_rng(0)
    activities = rng.exponential(size=4000) if uneven else None
    result = fit(sample(model, 4000, activities=activities, rng=rng)[0], rng=0)
    assert (result.finding, result.n_groups) == ("groups", 2)


def test_faint_groups_that_pass_the_test_are_neither_oversold_nor_given_up():
    graphs = (sample(Model.two_labels(4, 4, 0.3), 2000, rng=seed) for seed in range(100, 108))
    fits = [(fit(graph, 2, rng=0), types) for graph, types in graphs]
    gaps = [r.expected_accuracy - accuracy(types, r.groups) for r, types in fits if r.has_structure]
    assert len(gaps) > 5
    assert np.abs(gaps).mean() < 0.04


@pytest.mark.parametrize("seed", range(3))
def test_a_chosen_group_is_never_empty(seed):
    result = fit(nx.les_miserables_graph(), rng=seed)
    assert min(result.group_sizes) > 0


def test_a_ring_of_cliques_has_groups_although_it_is_a_ring():
    result = fit(nx.connected_caveman_graph(12, 6), rng=0)
    assert (result.finding, result.group_sizes) == ("groups", [6] * 12)


@pytest.mark.parametrize(
    "graph",
    [
        NO_GROUPS["small world"],
        sample(BlockModel.symmetric(4, 30, 2), 400, balanced=True, rng=0)[0],
    ],
    ids=["small world", "four groups"],
)
def test_two_seeds_agree_as_much_as_they_claim(graph):
    """Answers that are each right with chance c agree with chance 2c − 1 or more."""
    fits = [fit(graph, 2, rng=seed) for seed in range(4)]
    for one, other in combinations(fits, 2):
        claimed = min(one.expected_accuracy, other.expected_accuracy)
        assert accuracy(one.groups, other.groups) >= 2 * claimed - 1
        assert claimed < 0.95


def test_the_verdict_does_not_turn_on_the_seed():
    graph = read_graph(Path(__file__).parents[1] / "io" / "inputs" / "small-and-faint.csv")
    assert len({fit(graph, rng=seed).p_value for seed in range(3)}) == 1
