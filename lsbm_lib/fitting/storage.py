"""A saved fit: a NumPy ``.npz`` archive, with all that is not an array in one JSON member.

The member ``about`` holds ``format``, ``version``, and the fields of the ``fit`` and of its parts
``graph``, ``hierarchy`` and ``stack``. Arrays are named ``PART.FIELD``. A change of fields needs a
new version. Every member has a checksum and every field must be there, so damage cannot pass.
"""

import io
import json
import math
import os
import zipfile
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import TINY, Floats
from ..detect.significance import LEVEL
from ..graph import LabeledGraph
from ..io.replacing import replacing
from .hierarchy import Hierarchy
from .parameters import fitted_model
from .stacking import Stack

_FORMAT, _VERSION = "lsbm fit", 2
_PARTS = {"graph": LabeledGraph, "hierarchy": Hierarchy, "stack": Stack}


def save(result: Any, path: str | os.PathLike[str]) -> None:
    """Names that JSON has no form for, such as dates, are saved as their text."""
    about: dict[str, Any] = {"format": _FORMAT, "version": _VERSION}
    arrays: dict[str, Any] = {}
    parts = {"fit": result} | {name: getattr(result, name) for name in _PARTS}
    for part, source in parts.items():
        about[part] = None if source is None else {}
        for name in (f.name for f in (fields(source) if source else ()) if f.name not in _PARTS):
            value = getattr(source, name)
            if isinstance(value, np.ndarray):
                arrays[f"{part}.{name}"] = value
            else:
                about[part][name] = list(value.items()) if isinstance(value, dict) else value
    text = json.dumps(about, default=lambda x: x.item() if isinstance(x, np.generic) else str(x))
    with replacing(Path(path).expanduser()) as draft, draft.open("wb") as file:
        np.savez_compressed(file, about=np.frombuffer(text.encode(), dtype=np.uint8), **arrays)


def load(path: str | os.PathLike[str], kind: Any) -> Any:
    """Build the class ``kind`` from the saved fields."""
    content = Path(path).expanduser().read_bytes()
    try:
        # Unlike NumPy's own reader, this reads each member to its end and so tests its checksum.
        archive = zipfile.ZipFile(io.BytesIO(content))
        arrays = {name[:-4]: np.load(io.BytesIO(archive.read(name))) for name in archive.namelist()}
        about = json.loads(arrays.pop("about").tobytes())
        version = {about["format"]: about["version"]}[_FORMAT]
        if version <= _VERSION:
            for key, array in arrays.items():
                part, name = key.split(".")
                about[part][name] = array
            parts = {p: _built(_PARTS[p], about[p]) if about.get(p) else None for p in _PARTS}
            saved = about["fit"] | parts | {"scores": dict(_frozen(about["fit"]["scores"]))}
            return _built(kind, _from_version_1(saved) if version == 1 else saved)
    except MemoryError:
        raise
    # Damaged headers make zipfile and its decompressors raise errors of a dozen kinds.
    except Exception:
        message = f"{path} is not a saved fit, or is damaged: `lsbm fit --save` writes one"
        raise ValueError(message) from None
    raise ValueError(f"{path} has format version {version}, so it needs a newer lsbm_lib")


def _built(kind: Any, saved: dict[str, Any]) -> Any:
    return kind(**{field.name: _frozen(saved[field.name]) for field in fields(kind)})


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _from_version_1(saved: dict[str, Any]) -> dict[str, Any]:
    """Version 1 had one level, predicted from its groups alone, and derived its verdict."""
    sides, p_value, names = saved["group_sides"], saved["p_value"], _frozen(saved["group_names"])
    counts, graph = tuple(np.bincount(sides).tolist()), saved["graph"]
    named = max((group + 1 for group, name in enumerate(names) if name != group), default=0)
    finest = saved["probabilities"], sides, names[:named], saved["members"], saved["pairs"]
    hierarchy = Hierarchy.of(graph, saved["pairs"], *finest)
    is_stable = saved["evidence"] > 0 and saved["agreement"] >= 0.5 and not saved["lattice"]
    tau = fitted_model(graph, saved["pairs"], saved["members"], sides).tau
    by_degree = graph.sides is None and tau < 1 and _are_degree_classes(graph, finest[0])
    finding = "groups" if max(counts) > 1 and is_stable and not by_degree else "unstable"
    if not p_value < LEVEL:
        finding = "untested" if math.isnan(p_value) else "none"
    remarks = ["The graph is like a lattice, which can be cut almost anywhere."] * saved["lattice"]
    remarks += ["The groups merely sort the vertices by degree."] * (by_degree and p_value < LEVEL)
    if saved["triangles"]:
        closed, expected = saved["triangles"]
        remarks += [f"The model misses triangles: {closed:.1%} of paths close, not {expected:.1%}."]
    added = {"hierarchy": hierarchy, "supported": (counts,), "finding": finding, "remarks": remarks}
    return saved | added | {"rival": None, "has_gap": False, "activities": "per label"}


def _are_degree_classes(graph: LabeledGraph, beliefs: Floats) -> bool:
    """Version 1's sign that the groups cut a continuum of degrees.

    Degrees explain most of the beliefs' variance, and yet in some group they have twice the
    variance of a Poisson law.
    """
    degrees, centred = graph.degrees, beliefs - beliefs.mean(axis=0)
    sums = np.array([np.bincount(degrees, column) for column in centred.T])
    explained = (sums**2 / np.maximum(np.bincount(degrees), 1)).sum()
    means = degrees @ beliefs / (beliefs.sum(axis=0) + TINY)
    spread = ((degrees[:, None] - means) ** 2 * beliefs).sum(axis=0)
    return bool(explained > (centred**2).sum() / 2 + 1 and (spread > 2 * degrees @ beliefs).any())
