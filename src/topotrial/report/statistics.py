"""Intervals for paired differences that allow for both the runs' noise and the images'.

Every function takes leading axes, so that thousands of simulated studies pass through it at once.
``docs/reports.md`` gives the reasoning and the limits.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri, stdtrit

LEVEL = 0.05

_SLICES_PER_BLOCK = 8
_MOST_BLOCKS = 8


@dataclass(frozen=True)
class Noise:
    """One source's share in the variance of a mean, and the degrees of freedom behind that estimate."""

    variance: np.ndarray
    freedom: int


def run_noise(differences: np.ndarray) -> Noise:
    """From …×methods×runs differences to one baseline on one test set; the result is …×methods.

    Three runs can agree by luck, so no method is taken to be steadier than the median one. In return for
    that floor it borrows two to four degrees of freedom, far fewer than pooling the variances would claim.
    """
    methods, runs = differences.shape[-2:]
    variance, freedom = differences.var(axis=-1, ddof=1) / runs, runs - 1
    if methods < 3 or runs < 3:
        return Noise(variance, freedom)
    typical = np.median(variance, axis=-1, keepdims=True) * freedom / chdtri(freedom, 0.5)
    return Noise(np.maximum(variance, typical), freedom + int(np.clip(methods // 3, 2, 4)))


def unit_noise(left_out: np.ndarray) -> Noise:
    """The jackknife, from the …×units differences that remain when each unit in turn is left out."""
    units = left_out.shape[-1]
    return Noise((units - 1) * left_out.var(axis=-1), units - 1)


def half_width(sources: list[Noise], comparisons: int = 1) -> np.ndarray:
    """Half of an interval that holds with 95 % confidence for all ``comparisons`` at once (Bonferroni).

    Each source gets its own Student quantile, as in Banerjee's interval. Welch's degrees of freedom
    would be too many whenever a few runs happen to agree.

    >>> float(half_width([Noise(np.array(1.0), 2)]).round(2))
    4.3
    """
    quantile = 1 - LEVEL / 2 / comparisons
    return np.sqrt(sum(stdtrit(source.freedom, quantile) ** 2 * source.variance for source in sources))


def blocks(positions: np.ndarray) -> np.ndarray:
    """Number the slices of a stack by contiguous block: a few long ones, since neighbours are alike.

    >>> blocks(np.arange(16)).tolist() == [0] * 8 + [1] * 8
    True
    """
    count = np.clip(len(positions) // _SLICES_PER_BLOCK, 2, _MOST_BLOCKS)
    return positions.argsort(kind="stable").argsort() * count // len(positions)


def ranks(values: np.ndarray) -> np.ndarray:
    """Ranks along the first axis, 1 for the least; ties share their mean.

    >>> ranks(np.array([0.3, 0.1, 0.3])).tolist()
    [2.5, 1.0, 2.5]
    """
    # scipy.stats has this, but takes longer to import than the rest of a report takes to compute.
    others, own = values[np.newaxis], values[:, np.newaxis]
    return (others < own).sum(axis=1) + ((others == own).sum(axis=1) + 1) / 2


def rank_correlation(first: np.ndarray, second: np.ndarray) -> float | None:
    """Spearman's ρ, or None for fewer than three pairs or a side that does not vary."""
    if len(first) < 3 or np.ptp(first) == 0 or np.ptp(second) == 0:
        return None
    return float(np.corrcoef(ranks(first), ranks(second))[0, 1])
