"""Every constant of the fit, with a test that fails without it or else where it comes from.

``python -m tests.fitting.constants [NAME …]`` gives each a value that undoes it, and runs its test.
"""

import importlib
import math
import sys
from pathlib import Path

import numpy as np
import pytest

#: Constants that follow from something else, and from what.
DERIVED = {
    "detect.significance.LEVEL": "the customary level, which the manual states",
    "fitting.storage._VERSION": "the version of the file format",
}

#: The others: a value that undoes each, and a test that then fails.
GUARDED = {
    "detect.blind_search.MAX_LABELS": (65, "test_limits_are_named"),
    "detect.blind_search._STARTS": (
        8,
        "test_the_strongest_labels_split_does_not_hide_those_of_the_others",
    ),
    "detect.blind_search._WORK": (0, "test_the_search_finds_labels_of_unknown_meaning"),
    "detect.blind_search._FIELD_SIZE": (5, "test_the_search_finds_labels_of_unknown_meaning"),
    "detect.blind_search._STEP": (0, "test_the_search_finds_labels_of_unknown_meaning"),
    "detect.blind_search.PATIENCE": (
        1,
        "test_the_strongest_labels_split_does_not_hide_those_of_the_others",
    ),
    "detect.significance._SMALL": (0, "test_the_karate_club_is_not_random"),
    "detect.significance._MEDIUM": (0, "test_the_karate_club_is_not_random"),
    "detect.significance._SIDE_SHARE": (0.9, "test_the_karate_club_is_not_random"),
    "fitting.affinities.CONCENTRATIONS": (
        np.full(10, 1e8),
        "test_labels_are_pooled_only_if_they_mean_the_same",
    ),
    "fitting.attributes._SHUFFLES": (
        19,
        "test_attributes_are_compared_with_the_groups_and_the_edges",
    ),
    "fitting.edge_weights._EMBEDDED": (-1, "test_noisy_strengths_do_not_make_it_worse"),
    "fitting.em._ROUND": (1, "test_groups_that_show_in_the_degrees_are_found_by_every_seed"),
    "fitting.em.FINAL_ROUNDS": (1, "test_em_settles"),
    "fitting.em._OSCILLATING": (
        math.inf,
        "test_heavy_edges_make_messages_oscillate_but_add_no_groups_by_that",
    ),
    "fitting.em._LEAST_CERTAINTY": (
        0.01,
        "test_groups_that_say_nothing_still_pay_for_their_parameters",
    ),
    "fitting.evidence.DECISIVE": (
        0.1,
        "test_known_vertices_are_not_given_up_for_a_slightly_likelier_split",
    ),
    "fitting.gaps._SEPARATED": (0.5, "test_biases_are_no_groups_when_the_stars_are_words"),
    "fitting.gaps._JUMP": (0, "test_slices_of_a_line_or_a_plane_are_no_groups"),
    "fitting.limits.MAX_COMBINATIONS": (10**6, "test_too_many_combinations_of_layers_are_refused"),
    "fitting.limits.SEARCHED_GROUPS": (65, "test_limits_are_named"),
    "fitting.limits._MAX_MESSAGE_ENTRIES": (10**12, "test_a_huge_graph_has_room_for_fewer_groups"),
    "fitting.restarts._MOST_RUNS": (1, "test_two_seeds_agree_as_much_as_they_claim"),
    "fitting.restarts._BUDGET": (0, "test_two_seeds_agree_as_much_as_they_claim"),
    "fitting.restarts._SMALL": (0, "test_several_cliques_use_up_no_group"),
    "fitting.split_merge._TRIAL_ROUNDS": (
        3,
        "test_the_strongest_labels_split_does_not_hide_those_of_the_others",
    ),
    "fitting.split_merge._PRECISION": (1, "test_disjoint_cliques_are_groups"),
    "fitting.summary._SHOWN": (1000, "test_long_lists_are_cut_short"),
    "fitting.verdict._SHARE_ALONE": (0, "test_biases_are_no_groups_when_the_stars_are_words"),
    "fitting.verdict._SHARE_ADDED": (0, "test_groups_that_the_search_picked_gain_nothing_by_that"),
    "fitting.walks._HELD_OUT": (20, "test_a_rival_is_named_and_the_partition_stays"),
    "fitting.walks._FAN_OUT": (4, "test_walks_are_counted_without_the_pairs_own_edge"),
}


class Undo:
    """A pytest plugin that changes a constant in every module that has imported it."""

    def __init__(self, constant, value):
        module, self.name = constant.rsplit(".", 1)
        self.usual = getattr(importlib.import_module(f"lsbm_lib.{module}"), self.name)
        self.value, self.failures = value, []

    @pytest.fixture(autouse=True, scope="session")
    def undone(self):
        with pytest.MonkeyPatch.context() as patch:
            for name, module in sys.modules.items():
                if name.startswith("lsbm_lib.") and vars(module).get(self.name) is self.usual:
                    patch.setattr(module, self.name, self.value)
            yield

    def pytest_runtest_makereport(self, call):
        # A crash would show only that the value is unusable.
        if call.excinfo and call.excinfo.errisinstance((AssertionError, pytest.fail.Exception)):
            self.failures.append(call.excinfo)


def is_caught(constant):
    value, test = GUARDED[constant]
    plugin, tests = Undo(constant, value), Path(__file__).parents[1]
    folders = [str(tests / "fitting"), str(tests / "detect")]
    pytest.main(
        [*folders, "-k", test, "-x", "-p", "no:terminal", "-o", "addopts=--import-mode=importlib"],
        [plugin],
    )
    return bool(plugin.failures)


if __name__ == "__main__":
    chosen = [name for name in GUARDED if name.split(".")[-1] in sys.argv or not sys.argv[1:]]
    missed = 0
    for name in chosen:
        missed += not (caught := is_caught(name))
        print(f"{'caught' if caught else 'MISSED'}  {name}", flush=True)
    sys.exit(missed > 0)
