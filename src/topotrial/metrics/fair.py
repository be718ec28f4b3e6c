"""Boundary scores under the `fair` protocol: 8-connected boundaries, 4-connected objects, whole images."""

import math
from collections.abc import Callable

import numpy as np

from topotrial import topology
from topotrial.metrics.overlaps import Overlaps, dice
from topotrial.metrics.segmentation import Segmentation


def fair_scores(prediction: Segmentation, truth: Segmentation, only: str | None) -> dict[str, float]:
    """All scores, or at least the one that ``only`` names."""
    scores: dict[str, float] = {}
    if only in (None, "vi", "vi_split", "vi_merge", "ari", "map"):
        table = _regions(prediction.labels, truth.labels)
        scores |= table.variation_of_information()
        if only in (None, "ari", "map"):
            scores |= {"ari": table.adjusted_rand_index(), "map": table.mean_average_precision()}
    for names, measure in _OF_MASKS.items():
        if only is None or only in names:
            scores.update(zip(names, measure(prediction.boundary, truth.boundary), strict=True))
    return scores


def _regions(prediction: np.ndarray, truth: np.ndarray) -> Overlaps:
    """The table over true objects' pixels, once predicted boundary pixels join their nearest object."""
    objects = prediction != 0
    if objects.any():
        regions = prediction.ravel().take(topology.squared_distances(objects)[1])
    else:
        regions = np.ones_like(prediction)
    table = Overlaps.count(regions, truth)
    return table.where(table.true != 0)


def betti_numbers(mask: np.ndarray) -> tuple[int, int]:
    """The number of 8-connected pieces of a mask, and of the holes that they enclose.

    >>> betti_numbers(np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]], bool))
    (1, 1)
    """
    outside_and_holes = topology.components(np.pad(~mask, 1, constant_values=True), 4)[1]
    return topology.components(mask, 8)[1], outside_and_holes - 1


def _betti_errors(prediction: np.ndarray, truth: np.ndarray) -> tuple[float, ...]:
    return tuple(abs(p - t) for p, t in zip(betti_numbers(prediction), betti_numbers(truth), strict=True))


def _cldice(prediction: np.ndarray, truth: np.ndarray) -> float:
    """The harmonic mean of how much of each mask's skeleton lies in the other (Shit et al. 2021)."""
    if not (prediction.any() and truth.any()):
        return dice(prediction, truth)
    precision = truth[topology.skeletonize(prediction)].mean()
    recall = prediction[topology.skeletonize(truth)].mean()
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def _distances(prediction: np.ndarray, truth: np.ndarray) -> tuple[float, ...]:
    """Hausdorff and HD95: the larger of the two directions' maxima, and of their 95th percentiles."""
    if not (prediction.any() and truth.any()):
        return (math.hypot(*truth.shape) if prediction.any() or truth.any() else 0.0,) * 2
    directed = [
        np.percentile(np.sqrt(topology.squared_distances(target)[0][source]), [100, 95])
        for source, target in ((prediction, truth), (truth, prediction))
    ]
    return tuple(np.maximum(*directed))


_OF_MASKS: dict[tuple[str, ...], Callable[[np.ndarray, np.ndarray], tuple[float, ...]]] = {
    ("betti0", "betti1"): _betti_errors,
    ("betti_matching",): lambda prediction, truth: (topology.betti_matching_error(prediction, truth),),
    ("dice",): lambda prediction, truth: (dice(prediction, truth),),
    ("cldice",): lambda prediction, truth: (_cldice(prediction, truth),),
    ("hausdorff", "hd95"): _distances,
}
