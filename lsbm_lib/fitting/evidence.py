"""The one standard of evidence in the fit's decisions."""

import math

from .hierarchy import Scores

#: A gain in score of this much is odds of about 150 to 1: Kass and Raftery's "very strong".
DECISIVE = 5


def decisive_margin(error: float) -> float:
    """How far from 0 a normal estimate with this standard error is decisive.

    At z standard errors its log-likelihood ratio is z²/2, so z is about 3.2.
    """
    return math.sqrt(2 * DECISIVE) * error


def wants_more(scores: Scores, groups: int, score: float) -> bool:
    """Whether more than so many ``groups`` are decisively better than their ``score``."""
    return any(sum(k) > groups and other > score + DECISIVE for k, other in scores.items())


def sampling_error(score: float) -> float:
    """A log-likelihood ratio of mean S varies between samples by about √(2S), or by 1 near 0."""
    return math.sqrt(1 + 2 * abs(score))
