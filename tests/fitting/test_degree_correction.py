import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from lsbm_lib.fitting.degree_correction import CountLaws


@given(st.integers(0, 10**6))
def test_one_edge_adds_the_ratio_of_two_dirichlet_multinomial_laws(seed):
    rng = np.random.default_rng(seed)
    table, members = 1.0 + rng.poisson(rng.exponential(4, (30, 3))), rng.dirichlet([0.2] * 2, 30)
    counts, edge = CountLaws(table, np.zeros(30, dtype=int), np.arange(30)), np.eye(3)[1]
    found = counts.log_edge_ratios(members, "shared", np.array([0]), edge[None])[0]
    laws, row = stats.dirichlet_multinomial.logpmf, table[0]
    expected = [
        laws(row, alpha, row.sum()) - laws(row - edge, alpha, row.sum() - 1)
        for alpha in counts._dirichlet(members)[:-1].T
    ]
    # The laws also count the orders of the edges, which is the same in every group.
    assert np.diff(found) == pytest.approx(np.diff(expected), abs=1e-4)
