"""A fit in words, and as JSON."""

import math
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from ..detect.significance import LEVEL
from ..io.description import describe
from ..io.wording import counted, printable
from .evidence import wants_more
from .limits import most_groups

# The result's class calls this module, so its name is not imported here.
Fit: TypeAlias = Any

_NULL = "edges are wired at random, and every vertex keeps its number of edges of each label"
_RIVALS = {
    None: "it shows no stable groups",
    "vertex effects": "each vertex's own degree and labels explain it as well as groups do",
    "walks": "ties between neighbours of neighbours explain it as well as groups do",
    "continuum": "its groups shade into each other, as slices of a line or a plane would",
}
# The longest list that a summary spells out.
_SHOWN = 12


def verdict(result: Fit) -> str:
    """One sentence for the finding."""
    p = f"(p = {result.p_value:.2g})"
    return {
        "groups": f"Evidence of group structure{f' {p}' if result.p_value < LEVEL else ''}.",
        "unstable": f"The graph is not random, but {_RIVALS[result.rival]}.",
        "none": f"No evidence of group structure {p}.",
        "untested": "No test: the numbers are correlations, which never look like random wiring.",
    }[result.finding]


def as_text(result: Fit) -> str:
    """The verdict, what was read, the groups, the evidence, the labels, and the notes."""
    null = [f"Null hypothesis (p = {result.p_value:.2g}): {_null(result)}."]
    paragraphs = [
        [result.verdict, *describe(result.graph)],
        [*_groups(result), *_cautions(result)],
        list(_held_out(result)) if result.stack and result.has_structure else [],
        list(_labels(result)) if result.has_groups else [],
        [*null * (result.finding != "untested"), *result.graph.notes],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def as_dict(result: Fit) -> dict[str, Any]:
    """The summary in types that strict JSON allows."""
    copied = "verdict finding has_structure p_value rival has_gap tau tau_without_labels runs"
    copied += " expected_accuracy evidence agreement converged activities strengths group_sizes"
    report = {name: getattr(result, name) for name in copied.split()}
    joins = {label: [[*map(_plain, two)] for two in each] for label, each in result.joins.items()}
    return {name: None if value != value else value for name, value in report.items()} | {
        "null_hypothesis": _null(result),
        "reading": describe(result.graph),
        "vertices": result.graph.n,
        "edges": result.graph.m,
        "group_names": list(map(_plain, result.group_names)),
        "group_sides": result.group_sides.tolist(),
        "levels": [list(counts) for counts in result.supported],
        "held_out": result.held_out.reset_index().to_dict("records"),
        "scores": [{"groups": list(k), "score": score} for k, score in result.scores.items()],
        "labels": [row._asdict() for row in result.labels],
        "joins": joins,
        "cautions": list(_cautions(result)),
        "notes": list(result.graph.notes),
    }


def _plain(name: Hashable) -> Hashable:
    return name if type(name) is int else str(name)


def _null(result: Fit) -> str:
    is_sided = result.graph.sides is not None
    return _NULL + (", and its side" if is_sided else ", in and out" * result.graph.directed)


def _listed(items: Sequence[str]) -> str:
    if len(items) > _SHOWN:
        items = [*items[: _SHOWN - 2], "...", items[-1]]
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))


def _groups(result: Fit) -> Iterator[str]:
    graph = result.graph
    if max(result.groups_per_side) == 1:
        yield f"One group holds all of {'the graph' if graph.sides is None else 'each side'}."
        return
    for side, count in enumerate(result.groups_per_side):
        own = np.flatnonzero(result.group_sides == side)
        sizes = _listed([f"{size:,}" for size in np.take(result.group_sizes, own)])
        line = f"{counted(count, 'group')} of {sizes} vertices"
        if result.known or graph.sides is not None:
            line += f", named {_listed([printable(str(result.group_names[g])) for g in own])}"
        if graph.sides is not None:
            line = f"Side {printable(str((graph.side_names or (0, 1))[side]))}: {line}"
        yield f"{line}."
    if len(result.supported) > 1:
        levels = _listed(["+".join(map(str, counts)) for counts in result.supported])
        yield f"The tree of groups has levels of {levels} groups. `cut(K)` shows another."
    if result.rival and not result.known:
        return
    known = f", counting the {result.known:,} known" if result.known else ""
    runs = f"; {result.runs} runs agree to {result.agreement:.2f}" if result.runs > 1 else ""
    yield f"Expected accuracy {result.expected_accuracy:.1%} if the model holds{known}{runs}."


def _held_out(result: Fit) -> Iterator[str]:
    gains = (f"{name} {nats:z.3f}" for name, nats in result.held_out["nats_per_edge"].items())
    yield f"Held-out edges, in nats per edge over chance: {'; '.join(gains)}."
    if result.has_groups:
        added, error = result.stack.gain("groups and walks", over="walks")
        line = "Adding the groups to degrees, vertex effects and walks makes a held-out edge"
        gain = f"a gain of {added:z.3f} nats, standard error {error:.3f}"
        yield f"{line} {math.exp(added):.2f} times as likely ({gain})."
    if result.has_gap:
        yield "A gap separates the groups: they are not slices of a continuum."


def _labels(result: Fit) -> Iterator[str]:
    """The signal, and a row for each of the labels that carry most of it."""
    without = f"; without the labels, {result.tau_without_labels:.2f}" * (len(result.labels) > 1)
    # The tau of groups that the evidence does not support is fitted to noise.
    if result.finding == "groups" or result.known:
        yield f"Signal: tau = {result.tau:.2f} (the threshold is 1 when degrees are even){without}."
    if result.strengths:
        yield "The numbers behave as strengths of ties, so heavy edges counted for more."
    shown, joins = sorted(result.labels, key=lambda row: -row.share)[:_SHOWN], result.joins
    width = max(len(printable(name)) for name in ["label", *(row.label for row in shown)])
    link = " to " if result.model.directed else " with "
    yield f"{'label':{width}}       edges  weight  share of signal  joins groups"
    for row in (row for row in result.labels if row in shown):
        # No edge stays within a group of one side, so there a weight says nothing.
        weight = f"{row.weight:+.2f}" if result.graph.sides is None else "-"
        pairs = [f"{r}{link}{s}" for r, s in joins[row.label]]
        joined = printable(", ".join(pairs[:4])) + f" and {len(pairs) - 4} more" * (len(pairs) > 4)
        numbers = f"{row.edges:10,}  {weight:>6}  {row.share:15.0%}"
        yield f"{printable(row.label):{width}}  {numbers}  {joined}".rstrip()
    if hidden := len(result.labels) - len(shown):
        yield f"... and {hidden} more, with less of the signal"


def _cautions(result: Fit) -> Iterator[str]:
    yield from result.remarks
    if empty := result.group_sizes.count(0):
        yield f"{empty} of the {result.n_groups} groups came out empty: the graph needs fewer."
    if max(result.groups_per_side) > 1 and result.finding != "groups" and not result.known:
        yield "These groups are only one way to cut the graph: do not quote them as a finding."
    if not result.has_groups:
        return
    if wants_more(result.scores, len(result.hierarchy.sides), result.evidence):
        yield "The score prefers more groups, so the probabilities of these may be too sure."
    if max(result.supported[-1]) == most_groups(result.graph):
        yield "The finest level has the most groups that a fit of this graph can hold."
    if not result.converged:
        yield "The iteration did not settle: treat the probabilities as rough."
