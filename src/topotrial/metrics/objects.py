"""The object scores of the GlaS challenge (Sirinukunwattana et al. 2017), as sums that a set can pool."""

import math

import numpy as np

from topotrial.metrics.overlaps import Overlaps
from topotrial.topology.hausdorff import hausdorff, least_hausdorff
from topotrial.topology.shapes import Shapes, shapes


class _Side:
    """The objects of one image in the order of their ids, and for those that have one, their partner.

    A partner is the object of the other image that shares the most pixels; of equals, the lowest id.
    """

    def __init__(self, table: Overlaps, own: np.ndarray, other: np.ndarray) -> None:
        self.ids = np.unique(own[own != 0])
        self.areas = np.bincount(np.searchsorted(self.ids, own[own != 0]), table.shared[own != 0])
        pairs = np.flatnonzero(table.of_objects)
        pairs = pairs[np.lexsort((other[pairs], -table.shared[pairs], own[pairs]))]
        ids, best = np.unique(own[pairs], return_index=True)
        self.partnered = np.searchsorted(self.ids, ids)
        #: For each partnered object, the entry of the table that it forms with its partner.
        self.pairs = pairs[best]


def object_parts(prediction: np.ndarray, truth: np.ndarray, *, distances: bool = True) -> dict[str, float]:
    """One image's counts and area-weighted sums, which `pooling.aggregate` turns into scores.

    ``pool_unopposed`` counts the objects that face an empty image, and are charged its diagonal.
    """
    table = Overlaps.count(prediction, truth)
    sides = {
        "predicted": _Side(table, table.predicted, table.true),
        "true": _Side(table, table.true, table.predicted),
    }
    covers_half = 2 * table.shared > table.true_area
    dice = 2 * table.shared / (table.predicted_area + table.true_area)
    counts = [len(side.ids) for side in sides.values()]
    parts = {
        "pool_hits": covers_half[sides["predicted"].pairs].sum(),
        "pool_iou_hits": (table.iou > 0.5).sum(),
        "pool_unopposed": 0 if all(counts) else sum(counts),
    }
    for name, side in sides.items():
        parts[f"pool_{name}_objects"] = len(side.ids)
        parts[f"pool_{name}_area"] = side.areas.sum()
        parts[f"pool_{name}_dice"] = np.sum(side.areas[side.partnered] * dice[side.pairs])
    if distances:
        if all(counts):
            found = _distances(prediction, truth, table, *sides.values())
        else:
            found = [np.full(count, math.hypot(*truth.shape)) for count in counts]
        for (name, side), distance in zip(sides.items(), found, strict=True):
            parts[f"pool_{name}_hausdorff"] = np.sum(side.areas * distance)
    return {name: float(value) for name, value in parts.items()}


def _distances(
    prediction: np.ndarray, truth: np.ndarray, table: Overlaps, predicted: _Side, true: _Side
) -> list[np.ndarray]:
    """Each object's Hausdorff distance to its partner, or else the least to any object of the other image."""
    predicted_shapes, true_shapes = shapes(prediction), shapes(truth)
    pairs = np.union1d(predicted.pairs, true.pairs)  # Most partners are mutual, and are measured once.
    of_pair = np.zeros(len(table.shared))
    of_pair[pairs] = hausdorff(
        predicted_shapes,
        np.searchsorted(predicted.ids, table.predicted[pairs]),
        true_shapes,
        np.searchsorted(true.ids, table.true[pairs]),
    )

    def of_side(side: _Side, own: Shapes, other: Shapes) -> np.ndarray:
        distances = np.empty(len(side.ids))
        distances[side.partnered] = of_pair[side.pairs]
        alone = np.delete(np.arange(len(side.ids)), side.partnered)
        if len(alone):
            distances[alone] = least_hausdorff(own, alone, other)
        return distances

    return [of_side(predicted, predicted_shapes, true_shapes), of_side(true, true_shapes, predicted_shapes)]
