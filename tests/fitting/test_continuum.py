"""Slices of a continuum, and real groups that could be taken for them."""

from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import Delaunay
from scipy.spatial.distance import cdist

from benchmarks import fit_families as families
from lsbm_lib import BlockModel, accuracy, fit, load_fit, sample
from lsbm_lib.fitting import gaps
from lsbm_lib.fitting.stacking import Stack
from lsbm_lib.fitting.verdict import best_rival

POINTS = np.random.default_rng(0).normal(size=(80, 2))
PLACES = np.random.default_rng(0).random((120, 1))
CONTINUA = {
    "honeycomb": nx.hexagonal_lattice_graph(15, 15),
    "roads": families.roads(np.random.default_rng(0), 1500).data,
    "one trait": families.one_trait(np.random.default_rng(0), 400).data,
    "distances in one cloud": cdist(POINTS, POINTS),
    "distances along a line": cdist(PLACES, PLACES),
}


def flips_at(table, step, monkeypatch):
    """Whether the table's mean squared step is this one, to a thousandth."""
    answers = []
    for factor in (0.999, 1.001):
        monkeypatch.setattr(gaps, "_JUMP", step * factor)
        answers.append(gaps.are_slices(table))
    return answers == [False, True]


@given(st.integers(2, 30), st.floats(0.001, 0.9), st.integers(0, 10**6))
def test_edges_that_land_at_random_jump_however_rare_they_are(k, leaving, seed):
    shares = np.random.default_rng(seed).dirichlet(np.full(k, 3))
    table = (1 - leaving) * np.diag(shares) + leaving * np.outer(shares, shares)
    assert not gaps.are_slices(1000 * table)


def test_the_mean_squared_step_of_two_groups_is_that_of_a_coin(monkeypatch):
    assert flips_at(np.array([[28, 2], [2, 68]]), 1 / (0.3 * 0.7), monkeypatch)


@pytest.mark.parametrize("k", [3, 5, 12])
def test_the_mean_squared_step_along_a_row_of_slices_is_that_of_a_cosine(k, monkeypatch):
    """With f = √2 cos(π(i + ½)/k), the steps are √8 sin(π/2k) sin(πi/k), and Σsin⁴/Σsin² = 3/4."""
    row = np.eye(k, k=1) + np.eye(k, k=-1)
    table = row + np.diag(10 - row.sum(axis=1))
    assert flips_at(table, 6 * np.sin(np.pi / (2 * k)) ** 2, monkeypatch)


@pytest.mark.parametrize("name", CONTINUA)
def test_slices_of_a_line_or_a_plane_are_no_groups(name):
    result = fit(CONTINUA[name], rng=0)
    assert (result.finding, result.rival) == ("unstable", "continuum")
    assert "shade into each other" in result.verdict
    assert min(result.group_sizes) > 0


@pytest.mark.parametrize("seed", range(3))
def test_a_border_that_few_roads_happen_to_cross_is_no_gap(seed):
    assert not fit(families.roads(np.random.default_rng(seed), 800).data, rng=0).has_gap


def test_cliques_in_a_ring_have_a_gap_however_few_edges_join_them():
    result = fit(nx.ring_of_cliques(30, 5), rng=0)
    assert gaps.are_slices(result.pairs[0])
    assert (result.finding, result.has_gap, result.n_groups) == ("groups", True, 30)


def test_asking_for_two_halves_does_not_make_them_groups(tmp_path):
    fit(CONTINUA["honeycomb"], 2, rng=0).save(tmp_path / "halves.fit")
    result = load_fit(tmp_path / "halves.fit")
    assert (result.finding, result.rival, result.n_groups) == ("unstable", "continuum", 2)


def test_wide_slices_have_no_gap_although_a_walk_is_slow_to_blur_them():
    triangles = Delaunay(np.random.default_rng(0).random((400, 2))).neighbors
    voronoi = nx.Graph((u, int(v)) for u, row in enumerate(triangles) for v in row if v >= 0)
    result = fit(nx.convert_node_labels_to_integers(voronoi), 4, rng=0)
    assert (result.finding, result.has_gap) == ("unstable", False)


@pytest.mark.parametrize(
    ("walks_add", "others", "rival"),
    [
        (0, {(5,): 800, (7,): 990}, None),
        (0, {(5,): 990, (7,): 990}, "continuum"),
        (0, {(5,): 800, (7,): 1100}, "continuum"),
        (0.1, {(5,): 800, (7,): 990}, "continuum"),
    ],
    ids=["a peak", "fewer do as well", "more do better", "the model does not fit"],
)
def test_groups_in_a_row_stand_only_at_a_peak_of_a_model_that_fits(walks_add, others, rival):
    nats = np.array([0, 0, 0, 0.2, 0.8, 0.8 + walks_add])
    stack = Stack(nats, np.full((6, 6), 0.001), np.zeros(0), np.zeros(0))
    row = 10 * np.eye(6) + np.eye(6, k=1) + np.eye(6, k=-1)
    best = SimpleNamespace(counts=(6,), sides=np.zeros(6), score=1000, pairs=row[None])
    assert best_rival(stack, best, others | {(6,): 1000}, np.ones(1)) == rival


def test_clouds_keep_their_gap_when_their_number_is_given():
    result = fit(families.clouds(np.random.default_rng(0), 200).data, 3, rng=0)
    assert (result.finding, result.has_gap, result.n_groups) == ("groups", True, 3)


def test_real_groups_may_lie_in_a_row():
    rates = 25 * 0.25 ** np.abs(np.arange(6)[:, None] - np.arange(6))
    graph, truth = sample(BlockModel(rates), 2400, rng=0)
    result = fit(graph, rng=0)
    assert gaps.are_slices(result.pairs[0])
    assert (result.finding, result.has_gap, result.n_groups) == ("groups", False, 6)
    assert accuracy(truth, result.groups) > 0.85
