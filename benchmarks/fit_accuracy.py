"""How often ``fit`` is right: ``python -m benchmarks.fit_accuracy [PART …] [--tasks FOLDER]``.

A task is an edge list NAME.csv beside NAME.truth.csv, which has the columns node and group.
"""

import argparse
import random
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_mutual_info_score
from threadpoolctl import threadpool_limits

from lsbm_lib import (
    BlockModel,
    LabeledGraph,
    Model,
    accuracy,
    belief_propagation,
    fit,
    overlap,
    read_graph,
    sample,
)
from lsbm_lib.arrays import Floats, Ints
from lsbm_lib.detect.significance import LEVEL, random_wiring_test
from lsbm_lib.io.lookup import find_vertices
from lsbm_lib.io.objects import as_graph

from .fit_families import (
    WITH_GROUPS,
    WITHOUT_GROUPS,
    cut_noise,
    one_cloud,
    one_trait,
    random_teams,
    roads,
    table,
    tried,
    wired,
)
from .fit_graphs import block_graph, heavy_tailed, random_model

Row = dict[str, object]
LEANS = {"a < b": -0.7, "a = b": 0.0, "a > b": 0.7}
# Labels, and the leans that the graphs of that row take in turn.
MODELS = [(1, ("a < b", "a > b")), (2, tuple(LEANS)), (5, tuple(LEANS)), (10, tuple(LEANS))]
HARDEST = (10, ("a = b",))


def _models(
    n_labels: int, leans: tuple[str, ...], count: int, rng: np.random.Generator
) -> list[Model]:
    return [random_model(n_labels, LEANS[leans[i % len(leans)]], 1.5, rng) for i in range(count)]


def recovery(rng: np.random.Generator) -> Iterator[Row]:
    """Twenty graphs a row, at n = 20,000 and τ = 1.5, against the true parameters."""
    for n_labels, leans in [*MODELS, HARDEST]:
        errors = []
        for model in _models(n_labels, leans, 20, rng):
            graph, types = sample(model, 20_000, rng=rng)
            known = overlap(types, belief_propagation(graph, model, rng=rng).assignment)
            result = fit(graph, 2, rng=rng)
            blind = overlap(types, 2 * result.groups - 1)
            promised = result.expected_accuracy - 0.5
            errors.append((known - blind, abs(result.tau / model.tau - 1), abs(promised - blind)))
        within = (np.array(errors) <= (0.01, 0.1, 0.02)).sum(axis=0)
        names = "Q within 0.01", "τ within 10%", "expected accuracy within 0.02"
        yield {
            "labels": n_labels,
            "models": ", ".join(leans),
            **{name: f"{count} of 20" for name, count in zip(names, within, strict=True)},
            "median loss in Q": f"{np.median(errors, axis=0)[0]:.4f}",
        }


def power(rng: np.random.Generator) -> Iterator[Row]:
    """Twenty graphs a row, at n = 10,000 and τ = 1.5."""
    for n_labels, leans in MODELS:
        graphs = (sample(m, 10_000, rng=rng)[0] for m in _models(n_labels, leans, 20, rng))
        found = sum(random_wiring_test(graph, rng).p_value < LEVEL for graph in graphs)
        yield {"labels": n_labels, "models": ", ".join(leans), "p < 0.05": f"{found} of 20"}


def level(rng: np.random.Generator) -> Iterator[Row]:
    """Graphs without groups. The uneven ones are not exactly uniform given their degrees."""

    def one_group(n: int, degrees: list[float], columns: int = 0) -> LabeledGraph:
        propensities = heavy_tailed((n, columns), rng) if columns else np.ones((n, 1))
        return block_graph(np.zeros(n, int), np.reshape(degrees, (-1, 1, 1)), propensities, rng)

    def two_activities(n: int) -> LabeledGraph:
        return block_graph(np.zeros(n, int), [[[5]]], 0.5 + rng.integers(2, size=(n, 1)), rng)

    def chung_lu(n: int, degree: float) -> LabeledGraph:
        propensities = heavy_tailed((n,), rng)
        joined = rng.random((n, n)) < degree / n * np.outer(propensities, propensities)
        return LabeledGraph(n, np.argwhere(np.triu(joined, 1)))

    def two_sides(n: int) -> LabeledGraph:
        model = BlockModel([[[0, 6], [6, 0]]] * 2, [0.7, 0.3], sides=[0, 1])
        return sample(model, n, activities=heavy_tailed((n,), rng), rng=rng)[0]

    def complete(n: int) -> LabeledGraph:
        edges = np.column_stack(np.triu_indices(n, 1))
        return LabeledGraph(n, edges, rng.integers(3, size=len(edges)))

    families: dict[str, tuple[int, Callable[[], LabeledGraph]]] = {
        "Poisson, n = 40": (200, lambda: one_group(40, [2, 2])),
        "Poisson, n = 2000": (100, lambda: one_group(2000, [2, 2])),
        "heavy-tailed, n = 60": (200, lambda: one_group(60, [2, 2], 1)),
        "heavy-tailed, n = 2000": (100, lambda: one_group(2000, [3, 2], 1)),
        "a heavy tail per label, n = 100": (100, lambda: one_group(100, [2, 2, 2], 3)),
        "a heavy tail per label, n = 2000": (100, lambda: one_group(2000, [2, 2, 2], 3)),
        "two levels of activity, n = 2000": (100, lambda: two_activities(2000)),
        "dense, a heavy tail per label, n = 300": (100, lambda: one_group(300, [30, 30], 2)),
        "dense Chung–Lu, n = 50": (100, lambda: chung_lu(50, 15)),
        "dense Chung–Lu, n = 300": (100, lambda: chung_lu(300, 60)),
        "two sides, heavy-tailed, n = 300": (100, lambda: two_sides(300)),
        "complete, three labels, n = 20": (100, lambda: complete(20)),
    }
    for name, (count, draw) in families.items():
        alarms = sum(random_wiring_test(draw(), rng).p_value < LEVEL for _ in range(count))
        yield {"graphs": name, "p < 0.05": f"{alarms} of {count}"}


def choice(rng: np.random.Generator) -> Iterator[Row]:
    """Five graphs for each number of groups, at n = 10,000, mean degree 8 and τ = 2."""
    for k in (2, 3, 5, 8):
        # With equal groups, τ = dλ² for a = d(1 + (k − 1)λ) and b = d(1 − λ).
        model, right, losses = BlockModel.symmetric(k, 4 * (k + 1), 4), 0, []
        for _ in range(5):
            graph, truth = sample(model, 10_000, rng=rng)
            result, known = fit(graph, rng=rng), belief_propagation(graph, model, rng=rng)
            right += result.n_groups == k
            losses.append(accuracy(truth, known.groups) - accuracy(truth, result.groups))
        yield {"groups": k, "chosen right": f"{right} of 5", "worst loss": f"{max(losses):.4f}"}


def families(seeds: int) -> Iterator[Row]:
    """The default fit of each kind of graph, with a new graph for each seed."""
    for family in WITH_GROUPS + WITHOUT_GROUPS:
        start = time.process_time()
        fits = [tried(family(np.random.default_rng(seed)), seed) for seed in range(seeds)]
        yield {
            "family": family.__name__,
            "findings": ", ".join(result.finding for result, _ in fits),
            "groups": ", ".join("+".join(map(str, result.groups_per_side)) for result, _ in fits),
            "AMI": f"{np.median([score for _, score in fits]):.2f}",
            "CPU s": f"{(time.process_time() - start) / seeds:.0f}",
        }


def small(rng: np.random.Generator) -> Iterator[Row]:
    """Small graphs without groups, in which chance can leave a bottleneck: five of each kind."""
    kinds: dict[str, Callable[[], object]] = {
        "small world, n = 150": lambda: nx.watts_strogatz_graph(150, 4, 0.1, seed=rng),
        "small world with many shortcuts, n = 200": lambda: nx.watts_strogatz_graph(
            200, 10, 0.3, seed=rng
        ),
        "random geometric, n = 100": lambda: nx.random_geometric_graph(100, 0.2, seed=rng),
        "one cloud, n = 100": lambda: one_cloud(rng, 100).data,
        "random teams, n = 100": lambda: random_teams(rng, 100, 60).data,
        "thresholded noise, n = 100": lambda: cut_noise(rng, 100, 15, 0.1).data,
        "attachment with triangles, n = 200": lambda: nx.powerlaw_cluster_graph(
            200, 3, 0.5, seed=rng
        ),
    }
    return _false_groups(kinds, rng)


def continua(rng: np.random.Generator) -> Iterator[Row]:
    """Vertices that are spread smoothly over a line or a space: five graphs of each kind."""

    def in_a_plane(n: int, reach: float) -> pd.DataFrame:
        places = rng.random((n, 2))
        return table(wired(0.5 * np.exp(-cdist(places, places) / reach), rng))

    def all_distances(dimension: int) -> Floats:
        return cdist(points := rng.normal(size=(120, dimension)), points)

    kinds: dict[str, Callable[[], object]] = {
        "honeycomb, n = 510": lambda: nx.hexagonal_lattice_graph(15, 15),
        "honeycomb, n = 178": lambda: nx.hexagonal_lattice_graph(8, 9),
        "roads, n = 1500": lambda: roads(rng, 1500).data,
        "roads, n = 400": lambda: roads(rng, 400).data,
        "random geometric, mean degree 7": lambda: nx.random_geometric_graph(500, 0.068, seed=rng),
        "ties fall off in a plane": lambda: in_a_plane(800, 0.05),
        "ties fall off within 5% of a line": lambda: one_trait(rng, 600, 0.05).data,
        "ties fall off within 25% of a line": lambda: one_trait(rng, 400, 0.25).data,
        "distances in one cloud, 2 dimensions": lambda: all_distances(2),
        "distances in one cloud, 5 dimensions": lambda: all_distances(5),
    }
    return _false_groups(kinds, rng)


def _false_groups(
    kinds: dict[str, Callable[[], object]], rng: np.random.Generator
) -> Iterator[Row]:
    for name, draw in kinds.items():
        wrong = sum(fit(draw(), rng=rng).finding == "groups" for _ in range(5))
        yield {"graphs": name, "verdict `groups`": f"{wrong} of 5"}


def real(
    folder: Path | None, directed: list[str], seeds: int, rng: np.random.Generator
) -> Iterator[Row]:
    """Medians over seeds on networks whose groups are known, with their number given and chosen."""
    for name, graph, vertices, truth in _networks(folder, directed):
        row: Row = {"network": name}
        for how, groups in (("given", int(truth.max()) + 1), ("chosen", None)):
            start, figures = time.process_time(), []
            results = [fit(graph, groups, rng=rng) for _ in range(seeds)]
            seconds = (time.process_time() - start) / seeds
            for result in results:
                found = result.groups[vertices]
                scores = adjusted_mutual_info_score(truth, found), accuracy(truth, found)
                figures.append((result.n_groups, *scores, result.expected_accuracy))
            k, information, right, expected = np.median(figures, axis=0)
            row[f"{how}: groups, AMI, accuracy, expected, CPU s"] = (
                f"{k:g}, {information:.3f}, {right:.3f}, {expected:.2f}, {seconds:.0f}"
            )
            row[f"{how}: verdict `groups`"] = sum(each.finding == "groups" for each in results)
        peers = (_leiden(graph, seed)[vertices] for seed in range(seeds))
        row["Leiden"] = f"{np.median([adjusted_mutual_info_score(truth, p) for p in peers]):.3f}"
        yield row


def _leiden(graph: LabeledGraph, seed: int) -> Ints:
    """igraph's Leiden for modularity, on each pair's summed positive numbers or its layers."""
    weights = np.ones(graph.m) if graph.values is None else np.nan_to_num(graph.values)
    if graph.layers is not None:
        weights = np.array([len(layers) for layers in graph.layers], dtype=float)[graph.labels]
    peer = igraph.Graph(graph.n, graph.edges[weights > 0].tolist())
    peer.es["weight"] = weights[weights > 0]
    peer.simplify(combine_edges="sum")
    random.seed(seed)
    return np.array(peer.community_leiden("modularity", "weight", n_iterations=-1).membership)


def _networks(
    folder: Path | None, directed: list[str]
) -> Iterator[tuple[str, LabeledGraph, Ints, Ints]]:
    """Each with the vertices whose group is known, and those groups."""
    karate = nx.karate_club_graph()
    known = pd.Series(dict(karate.nodes(data="club")))
    tasks = [("karate club", as_graph(karate), known)]
    for path in sorted(folder.glob("*.truth.csv")) if folder else ():
        name = path.name.removesuffix(".truth.csv")
        known = pd.read_csv(path, dtype=str).set_index("node")["group"]
        graph = read_graph(path.with_name(f"{name}.csv"), directed=name in directed)
        tasks.append((name, graph, known))
    for name, graph, known in tasks:
        vertices = find_vertices(graph, known.index)
        yield name, graph, vertices[vertices >= 0], pd.factorize(known[vertices >= 0])[0]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fit_accuracy", description=__doc__)
    parser.add_argument(
        "parts",
        nargs="*",
        metavar="PART",
        help="recovery, choice, power, level, families, small, continua, real",
    )
    parser.add_argument("--tasks", type=Path, metavar="FOLDER", help="more networks for 'real'")
    parser.add_argument("--directed", nargs="+", default=[], metavar="NAME", help="such tasks")
    parser.add_argument("--repeats", type=int, default=3, help="fits of each network or family")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    parts: dict[str, Callable[[np.random.Generator], Iterator[Row]]] = {
        "recovery": recovery,
        "choice": choice,
        "power": power,
        "level": level,
        "families": lambda _: families(arguments.repeats),
        "small": small,
        "continua": continua,
        "real": lambda rng: real(arguments.tasks, arguments.directed, arguments.repeats, rng),
    }
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no part named {', '.join(sorted(unknown))}")
    if arguments.tasks and not any(arguments.tasks.glob("*.truth.csv")):
        parser.error(f"{arguments.tasks} holds no NAME.truth.csv")
    with threadpool_limits(1):
        for name in arguments.parts or parts:
            for number, row in enumerate(parts[name](np.random.default_rng(arguments.seed))):
                if number == 0:
                    print(f"\n### {name}\n\n| {' | '.join(row)} |\n{'|---' * len(row)}|")
                print(f"| {' | '.join(map(str, row.values()))} |", flush=True)


if __name__ == "__main__":
    main()
