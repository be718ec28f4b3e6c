"""The sparse contingency table of two labellings, and the scores that follow from it."""

from functools import cached_property

import numpy as np

_IOU_THRESHOLDS = np.arange(50, 100, 5) / 100


class Overlaps:
    """How many pixels each predicted id shares with each true id: one entry per pair that meets.

    Attributes
    ----------
    predicted, true
        The ids of each pair. 0 is an id like any other.
    shared
        The pair's common pixels.

    Examples
    --------
    >>> table = Overlaps.count(np.array([[1, 1, 1, 1]]), np.array([[1, 1, 2, 2]]))
    >>> table.shared, table.predicted_area, table.true_area
    (array([2., 2.]), array([4., 4.]), array([2., 2.]))
    >>> table.variation_of_information()
    {'vi': 1.0, 'vi_split': 0.0, 'vi_merge': 1.0}
    """

    def __init__(self, predicted: np.ndarray, true: np.ndarray, shared: np.ndarray) -> None:
        self.predicted, self.true, self.shared = predicted, true, shared

    @classmethod
    def count(cls, prediction: np.ndarray, truth: np.ndarray) -> "Overlaps":
        """Tabulate two images of ids below 2³¹. Only the runs along their rows are sorted, not the pixels."""
        predicted, true = prediction.ravel(), truth.ravel()
        changes = np.ones(len(true), bool)
        np.not_equal(true[1:], true[:-1], out=changes[1:])
        changes[1:] |= predicted[1:] != predicted[:-1]
        starts = np.flatnonzero(changes)
        pairs, pair_of_run = np.unique(
            predicted[starts].astype(np.int64) << 32 | true[starts], return_inverse=True
        )
        return cls(
            pairs >> 32, pairs & 0xFFFFFFFF, np.bincount(pair_of_run, np.diff(starts, append=len(true)))
        )

    def where(self, keep: np.ndarray) -> "Overlaps":
        """The table of the kept pairs' pixels alone."""
        return Overlaps(self.predicted[keep], self.true[keep], self.shared[keep])

    @cached_property
    def predicted_area(self) -> np.ndarray:
        """The area of each pair's predicted object."""
        return self._areas(self.predicted)

    @cached_property
    def true_area(self) -> np.ndarray:
        """The area of each pair's true object."""
        return self._areas(self.true)

    @cached_property
    def of_objects(self) -> np.ndarray:
        """Which pairs have an object on both sides."""
        return (self.predicted != 0) & (self.true != 0)

    @cached_property
    def iou(self) -> np.ndarray:
        """Intersection over union of the pairs of objects. Above ½, no object is in two of them."""
        return (self.shared / (self.predicted_area + self.true_area - self.shared))[self.of_objects]

    def _areas(self, ids: np.ndarray) -> np.ndarray:
        rank = np.unique(ids, return_inverse=True)[1]
        return np.bincount(rank, self.shared)[rank]

    def variation_of_information(self) -> dict[str, float]:
        """Split is H(prediction | truth) and merge is H(truth | prediction), in bits."""
        share = self.shared / self.shared.sum()
        split = float(np.sum(share * np.log2(self.true_area / self.shared)))
        merge = float(np.sum(share * np.log2(self.predicted_area / self.shared)))
        return {"vi": split + merge, "vi_split": split, "vi_merge": merge}

    def adjusted_rand_index(self) -> float:
        """Agreement on pairs of pixels, corrected for chance; 1 for equal partitions."""
        # Python's integers, since the products of these counts overflow 64 bits.
        shared = self.shared.astype(np.int64)
        both, predicted, true = (
            int(shared @ (area.astype(np.int64) - 1))
            for area in (shared, self.predicted_area, self.true_area)
        )
        if both == predicted == true:
            return 1.0
        pairs = int(shared.sum()) * (int(shared.sum()) - 1)
        return 2 * (both * pairs - predicted * true) / ((predicted + true) * pairs - 2 * predicted * true)

    def mean_average_precision(self) -> float:
        """TP / (TP + FP + FN) of objects, averaged over the IoU thresholds 0.50, 0.55, …, 0.95."""
        objects = sum(np.count_nonzero(np.unique(ids)) for ids in (self.predicted, self.true))
        hits = (self.iou > _IOU_THRESHOLDS[:, None]).sum(axis=1)
        return float(np.mean(hits / (objects - hits))) if objects else 1.0


def dice(prediction: np.ndarray, truth: np.ndarray) -> float:
    """The Dice coefficient of two masks; 1 if both are empty."""
    total = np.count_nonzero(prediction) + np.count_nonzero(truth)
    return float(2 * np.count_nonzero(prediction & truth) / total) if total else 1.0
