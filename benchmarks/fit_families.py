"""Invented graphs of kinds that people bring to ``fit``, whose right answer is known.

``truth`` maps the scored vertices to their groups, and is ``None`` where there are none to find.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.spatial import KDTree, distance
from sklearn.metrics import adjusted_mutual_info_score

from lsbm_lib import Fit, as_graph, fit
from lsbm_lib.arrays import Floats, Ints


@dataclass
class Case:
    data: Any
    truth: dict[Any, Any] | None = None
    reading: dict[str, Any] = field(default_factory=dict)  # for as_graph
    known: dict[Any, Any] | None = None


def table(pairs: Ints, **columns: Any) -> pd.DataFrame:
    return pd.DataFrame({"source": pairs[:, 0], "target": pairs[:, 1], **columns})


def wired(probability: Floats, rng: Generator, directed: bool = False) -> Ints:
    drawn = rng.random(probability.shape) < probability
    np.fill_diagonal(drawn, False)
    return np.argwhere(drawn if directed else np.triu(drawn))


def blocks(rates: ArrayLike, groups: Ints, rng: Generator, directed: bool = False) -> Ints:
    return wired(np.asarray(rates)[np.ix_(groups, groups)] / len(groups), rng, directed)


def planted(k: int, a: float, b: float) -> Floats:
    return b + (a - b) * np.eye(k)


def neighbours(points: Floats, k: int = 10) -> pd.DataFrame:
    nearest = KDTree(points).query(points, k + 1)[1][:, 1:]
    pairs = np.c_[np.repeat(np.arange(len(points)), k), nearest.ravel()]
    return table(np.unique(np.sort(pairs), axis=0))


def by_number(groups: Ints) -> dict[int, int]:
    return dict(enumerate(groups.tolist()))


# With groups


def honest_crowd(
    rng: Generator,
    items: int = 800,
    workers: int = 40,
    each: int = 7,
    right: float = 0.85,
    answers: int = 2,
) -> Case:
    """Every worker is equally good, so the signal is all in each item's own count of answers."""
    answer = rng.integers(answers, size=items)
    item = np.repeat(np.arange(items), each)
    worker = np.concatenate([rng.choice(workers, each, replace=False) for _ in range(items)])
    errors = (rng.random(len(item)) > right) * rng.integers(1, answers, len(item))
    said = [f"answer {a}" for a in (answer[item] + errors) % answers]
    rows = {"worker": [f"w{w}" for w in worker], "item": [f"i{i}" for i in item], "label": said}
    return Case(pd.DataFrame(rows), {f"i{i}": a for i, a in enumerate(answer)})


def distrusted(rng: Generator, n: int = 1500, degree: int = 20, share: float = 0.2) -> Case:
    """Random wiring; the edges that point at a distrusted vertex are mostly negative."""
    bad = (rng.random(n) < share).astype(int)
    pairs = blocks([[degree / 2]], np.zeros(n, int), rng, True)
    negative = rng.random(len(pairs)) < np.where(bad[pairs[:, 1]], 0.8, 0.05)
    labels = np.where(negative, "foe", "friend")
    return Case(table(pairs, label=labels), by_number(bad), {"directed": True})


def core_and_periphery(rng: Generator, n: int = 1500, share: float = 0.15) -> Case:
    """Degrees come in two sizes, and nothing else tells the groups apart."""
    core = (rng.random(n) < share).astype(int)
    return Case(table(blocks([[3, 18], [18, 108]], core, rng)), by_number(core))


def gravity(rng: Generator, n: int = 1000, k: int = 2, a: float = 14, b: float = 2) -> Case:
    """Plain groups in the wiring; a weight is the product of its ends' sizes, as in trade."""
    groups, size = rng.integers(k, size=n), rng.lognormal(0, 1.5, n)
    pairs = blocks(planted(k, a, b), groups, rng)
    weight = size[pairs].prod(axis=1) * rng.lognormal(0, 0.3, len(pairs))
    return Case(table(pairs, weight=weight), by_number(groups))


def noise_layers(rng: Generator, n: int = 5000, layers: int = 10) -> Case:
    """One layer has two groups, and the others are random."""
    groups = rng.integers(2, size=n)
    rates = [planted(2, 9, 1)] + [planted(2, 2, 2)] * layers
    parts = [table(blocks(r, groups, rng), layer=f"layer {i}") for i, r in enumerate(rates)]
    return Case(pd.concat(parts), by_number(groups))


def message_log(rng: Generator, n: int = 300, k: int = 3, within: float = 6) -> Case:
    """Anyone may write to anyone, but colleagues do so again and again: a row per message."""
    groups = rng.integers(k, size=n)
    pairs = wired(np.full((n, n), 0.15), rng)
    counts = 1 + rng.poisson(np.where(groups[pairs[:, 0]] == groups[pairs[:, 1]], within, 0.3))
    return Case(table(rng.permutation(np.repeat(pairs, counts, axis=0))), by_number(groups))


def directed_cycle(
    rng: Generator, n: int = 3000, k: int = 3, forward: float = 8.4, back: float = 1
) -> Case:
    """Without direction, all pairs of groups look alike."""
    groups, step = rng.integers(k, size=n), np.roll(np.eye(k), 1, axis=1)
    rates = forward * step + back * step.T + (forward + back) / 2 * np.eye(k)
    return Case(table(blocks(rates, groups, rng, True)), by_number(groups), {"directed": True})


def half_named(rng: Generator, n: int = 2000, k: int = 4, named: int = 2) -> Case:
    """The user knows ten members each of two groups, out of four."""
    groups = rng.integers(k, size=n)
    known = {int(u): f"g{g}" for g in range(named) for u in np.flatnonzero(groups == g)[:10]}
    return Case(table(blocks(planted(k, 40, 2), groups, rng)), by_number(groups), known=known)


def clouds(rng: Generator, n: int = 900, k: int = 3, dimension: int = 2, apart: float = 6) -> Case:
    """A nearest-neighbour graph of clouds that barely touch."""
    groups = rng.integers(k, size=n)
    angle = 2 * np.pi * groups / k
    points = rng.normal(size=(n, dimension))
    points[:, :2] += np.c_[np.cos(angle), np.sin(angle)] * apart / (2 * np.sin(np.pi / k))
    return Case(neighbours(points), by_number(groups))


def distances(rng: Generator, n: int = 150, k: int = 3) -> Case:
    """The full matrix of distances between the points of far-apart clouds."""
    groups = rng.integers(k, size=n)
    points = rng.normal(size=(n, k)) + 7 * np.eye(k)[groups]
    return Case(distance.cdist(points, points), by_number(groups))


def nested(rng: Generator, n: int = 1800, top: int = 3, inner: int = 3) -> Case:
    """Three groups of three. The truth is the top level, and both levels should be on offer."""
    groups = rng.integers(top * inner, size=n)
    rates = 1 + 14 * np.kron(np.eye(top), np.ones((inner, inner))) + 75 * np.eye(top * inner)
    return Case(table(blocks(rates, groups, rng)), by_number(groups // inner))


# Without groups


def one_cloud(rng: Generator, n: int = 900, dimension: int = 2) -> Case:
    return Case(neighbours(rng.normal(size=(n, dimension))))


def one_trait(rng: Generator, n: int = 600, reach: float = 0.1) -> Case:
    """Each vertex has a place on a line, and ties fall off with distance."""
    place = rng.random(n)
    return Case(table(wired(0.3 * np.exp(-np.abs(place[:, None] - place) / reach), rng)))


def roads(rng: Generator, n: int = 800) -> Case:
    """Towns are joined unless a third is nearer to both: few edges, and no short cycles."""
    apart = distance.squareform(distance.pdist(rng.random((n, 2))))
    detours = np.array([np.maximum(row, apart).min(axis=1) for row in apart])
    return Case(table(np.argwhere(np.triu(apart <= detours, 1))))


def only_biases(rng: Generator, users: int = 400, films: int = 200, density: float = 0.15) -> Case:
    """A rating is the user's generosity plus the film's quality: nobody has a taste."""
    user, film = np.nonzero(rng.random((users, films)) < density)
    score = 3 + rng.normal(0, 0.6, users)[user] + rng.normal(0, 0.6, films)[film]
    stars = np.clip(np.round(score + rng.normal(0, 0.7, len(user))), 1, 5).astype(int)
    names = {"user": [f"u{u}" for u in user], "film": [f"f{f}" for f in film]}
    return Case(pd.DataFrame(names | {"rating": stars}))


def random_teams(rng: Generator, n: int = 800, teams: int = 500, largest: int = 6) -> Case:
    """Co-authors drawn at random: each team is a clique."""
    graph = nx.Graph()
    for size in rng.integers(2, largest + 1, teams):
        graph.update(nx.complete_graph(rng.choice(n, size, replace=False).tolist()))
    return Case(graph)


def noise_covariance(rng: Generator, n: int = 120, samples: int = 60) -> Case:
    """Independent series on different scales."""
    return Case(np.cov(rng.normal(size=(n, samples)) * rng.lognormal(0, 0.5, (n, 1))))


def cut_noise(rng: Generator, n: int = 400, samples: int = 20, share: float = 0.03) -> Case:
    """The largest correlations of independent series, without their values."""
    correlation = np.triu(np.corrcoef(rng.normal(size=(n, samples))), 1)
    return Case(table(np.argwhere(correlation > np.quantile(correlation, 1 - share / 2))))


def only_sizes(rng: Generator) -> Case:
    return Case(gravity(rng, a=8, b=8).data)


def small_world(rng: Generator, n: int = 1000) -> Case:
    return Case(nx.watts_strogatz_graph(n, 8, 0.1, seed=int(rng.integers(2**31))))


def attachment(rng: Generator, n: int = 2000) -> Case:
    return Case(nx.barabasi_albert_graph(n, 3, seed=int(rng.integers(2**31))))


WITH_GROUPS: list[Callable[[Generator], Case]] = [
    honest_crowd,
    distrusted,
    core_and_periphery,
    gravity,
    noise_layers,
    message_log,
    directed_cycle,
    half_named,
    clouds,
    distances,
    nested,
]
WITHOUT_GROUPS: list[Callable[[Generator], Case]] = [
    one_cloud,
    one_trait,
    only_biases,
    random_teams,
    noise_covariance,
    cut_noise,
    only_sizes,
    small_world,
    attachment,
]


def tried(case: Case, seed: int = 0) -> tuple[Fit, float]:
    """The default fit, and its groups' adjusted mutual information with the truth."""
    graph = as_graph(case.data, **case.reading)
    result = fit(graph, known=case.known, rng=seed)
    if case.truth is None:
        return result, np.nan
    names = graph.node_names or range(graph.n)
    rows = [
        (case.truth[v], g) for v, g in zip(names, result.groups, strict=True) if v in case.truth
    ]
    return result, adjusted_mutual_info_score(*zip(*rows, strict=True))
