"""Array types, and the checks that turn a caller's input into them."""

import math
from collections.abc import Sequence, Sized
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Signs: TypeAlias = NDArray[np.int8]
Seed: TypeAlias = int | np.random.Generator | np.random.SeedSequence | None

#: Less than this is rounding error. It also guards divisions and logarithms against 0.
TINY = 1e-9
# Loose enough for probabilities typed to seven digits, or held in single precision.
_SUM_TOLERANCE = 1e-6


def check_limit(name: str, amount: float, limit: int, remedy: str) -> None:
    """Refuse a job whose size is over its limit. An ``amount`` that is a float is an estimate."""
    if amount > limit:
        shown = f"about {amount:.3g}" if isinstance(amount, float) else f"{amount:,}"
        raise ValueError(f"{name} is {shown}, and the limit is {limit:,}; {remedy}")


def check_length(values: Sized, count: int, name: str, per: str) -> None:
    """Raise unless ``values`` has one entry per vertex, or whatever else ``per`` names."""
    shape = values.shape if isinstance(values, np.ndarray) else (len(values),)
    if shape != (count,):
        found = shape[0] if len(shape) == 1 else f"shape {shape}"
        raise ValueError(f"{name} needs one entry per {per}: expected {count}, got {found}")


def check_entries(values: np.ndarray, is_valid: Any, name: str, rule: str) -> None:
    """Name the first entry that is not valid. ``rule`` completes "``name`` must …"."""
    if not is_valid.all():
        first = np.argwhere(~is_valid)[0].tolist()
        raise ValueError(f"{name} must {rule}, but {name}{first} is {values[*first]}")


def as_count(value: object, name: str, *, least: int = 0, most: int | None = None) -> int:
    """Return ``value`` as an int in ``[least, most]``. Whole floats, such as ``1e6``, count."""
    if isinstance(value, bool) or not (
        isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    ):
        raise ValueError(f"{name} must be a whole number, got {value!r}")
    count = int(value)
    if count < least:
        raise ValueError(f"{name} must be at least {least}, got {count}")
    if most is not None and count > most:
        raise ValueError(f"{name} must be at most {most:,}, got {count:,}")
    return count


def as_finite_vector(values: ArrayLike, name: str, rule: str = "be finite") -> Floats:
    """Return ``values`` as a flat array of finite floats. ``rule`` words the error if not."""
    try:
        vector = np.array(values, dtype=np.float64, ndmin=1)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be a list of numbers, got {values!r}") from None
    if vector.ndim != 1:
        raise ValueError(f"{name} must be a flat list of numbers, got shape {vector.shape}")
    check_entries(vector, np.isfinite(vector), name, rule)
    return vector


def as_number(value: object, name: str, most: float = math.inf) -> float:
    """Return ``value`` as a finite float in ``[0, most]``."""
    if not isinstance(value, Real) or not math.isfinite(value) or not 0 <= float(value) <= most:
        shown = value if isinstance(value, Real) else repr(value)
        allowed = "a finite number, at least 0" if most == math.inf else f"between 0 and {most}"
        raise ValueError(f"{name} must be {allowed}, got {name} = {shown}")
    return float(value)


def as_positive(value: object, name: str, below: float = math.inf) -> float:
    """Return ``value`` as a float in the open interval ``(0, below)``."""
    if not isinstance(value, Real) or not 0 < float(value) < below:
        allowed = "positive and finite" if below == math.inf else f"strictly between 0 and {below}"
        raise ValueError(f"{name} must be {allowed}, got {value!r}")
    return float(value)


def as_distribution(values: ArrayLike, name: str) -> tuple[float, ...]:
    """Return ``values`` as probabilities that sum to 1."""
    law = as_finite_vector(values, name)
    check_entries(law, law >= 0, name, "not be negative")
    total = math.fsum(law)
    if abs(total - 1) > _SUM_TOLERANCE:
        raise ValueError(f"{name} must sum to 1, but {name} = {law.tolist()} sums to {total:.10g}")
    return tuple((law / total).tolist())


def as_label_laws(mu: ArrayLike, nu: ArrayLike) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Return ``mu`` and ``nu`` as two distributions on the same labels."""
    within, across = as_distribution(mu, "mu"), as_distribution(nu, "nu")
    check_length(across, len(within), "nu", "label of mu")
    return within, across


def check_labels(labels: Ints, n_labels: int) -> None:
    """Raise if ``labels`` holds one that a model with ``n_labels`` labels does not describe."""
    if (largest := labels.max(initial=0)) >= n_labels:
        raise ValueError(
            f"an edge has label {largest}, but the model's labels end at {n_labels - 1}"
        )


def as_weights(weights: ArrayLike, n_labels: int, *, or_more: bool = False) -> Floats:
    """Return ``weights`` as one finite float per label."""
    vector = as_finite_vector(weights, "weights", "be finite (use optimal_weights, or np.clip)")
    check_length(vector[:n_labels] if or_more else vector, n_labels, "weights", "label")
    return vector


def as_activities(values: ArrayLike, n: int) -> Floats:
    """Return ``values`` as one finite float per vertex, none negative."""
    theta = as_finite_vector(values, "activities")
    check_length(theta, n, "activities", "vertex")
    check_entries(theta, theta >= 0, "activities", "not be negative")
    return theta


def as_group_numbers(values: ArrayLike, names: Sequence[int], name: str, count: int) -> Ints:
    """Return, for each of ``count`` values, its position in ``names``."""
    given, order = np.asarray(values), np.argsort(names)
    check_length(given, count, name, "vertex")
    if len(wrong := given[~np.isin(given, names)]):
        allowed = "the types +1 and -1" if -1 in names else f"groups from 0 to {names[-1]}"
        raise ValueError(f"{name} must hold {allowed}, got {wrong.tolist()[0]!r}")
    return order[np.searchsorted(names, given, sorter=order)]


def as_signs(values: ArrayLike, name: str) -> Signs:
    """Return ``values`` as a one-dimensional array of ±1."""
    array = np.asarray(values)
    if array.ndim != 1:
        raise ValueError(f"{name} must be one-dimensional, got shape {array.shape}")
    check_entries(array, (array == 1) | (array == -1), name, "hold +1 and -1")
    return array.astype(np.int8)


def random_signs(count: int, rng: np.random.Generator) -> Signs:
    """Flip ``count`` fair ±1 coins."""
    return rng.choice(np.array([-1, 1], dtype=np.int8), size=count)


def balanced_signs(count: int, rng: np.random.Generator) -> Signs:
    """Equally many +1 and −1 in random order, with one more +1 if ``count`` is odd."""
    return rng.permutation(np.resize(np.array([1, -1], dtype=np.int8), count))
