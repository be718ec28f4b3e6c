"""From a row per image to the score of a set. Needs NumPy only."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

_COUNTS = ("pool_true_objects", "pool_predicted_objects")
_AREAS = ("pool_true_area", "pool_predicted_area")

#: The scores that pool the objects of all images, and the columns that each is made from.
POOLED = {
    "object_f1": ("pool_hits", *_COUNTS),
    "object_dice": ("pool_true_dice", "pool_predicted_dice", *_AREAS),
    "object_hausdorff": ("pool_true_hausdorff", "pool_predicted_hausdorff", *_AREAS),
    "object_f1_iou": ("pool_iou_hits", *_COUNTS),
}


def aggregate(columns: Mapping[str, ArrayLike], score: str, weights: ArrayLike | None = None) -> Any:
    """The score of a set of images: their mean, or for the scores in `POOLED` the figure over all objects.

    Parameters
    ----------
    columns
        A value per image under each name, as in ``scores.csv``.
    score
        The name of a score.
    weights
        …×images: how often each image counts, as in a bootstrap. By default once.

    Returns
    -------
    float or ndarray
        One figure for each row of ``weights``.

    Examples
    --------
    >>> aggregate({"vi": [1.0, 2.0]}, "vi", weights=[[1, 1], [0, 2]])
    array([1.5, 2. ])
    >>> parts = {"pool_hits": [0, 9], "pool_true_objects": [1, 9], "pool_predicted_objects": [1, 9]}
    >>> aggregate(parts, "object_f1")
    0.9
    """
    values = np.array([np.atleast_1d(columns[name]) for name in POOLED.get(score, (score,))], float)
    counts = np.ones(values.shape[1]) if weights is None else np.asarray(weights, float)
    totals = [counts @ column for column in values]
    if score not in POOLED:
        result = totals[0] / counts.sum(axis=-1)
    elif score in ("object_f1", "object_f1_iou"):
        result = _ratio(2 * totals[0], totals[1] + totals[2], empty=1.0)
    else:
        # Each side's area-weighted mean; a side with no object at all has none, and is left out.
        sums, areas = np.array(totals[:2]), np.array(totals[2:])
        means = _ratio(sums, areas, empty=0.0)
        result = _ratio(means.sum(axis=0), (areas != 0).sum(axis=0), empty=float(score == "object_dice"))
    return result if np.ndim(result) else float(result)


def aggregate_rows(rows: Sequence[Mapping[str, float]], score: str) -> float:
    """:func:`aggregate`, from a row for each image."""
    return aggregate({name: [row[name] for row in rows] for name in rows[0]}, score)


def _ratio(top: np.ndarray, bottom: np.ndarray, empty: float) -> np.ndarray:
    return np.divide(top, bottom, out=np.full(np.shape(top), empty), where=bottom != 0)
