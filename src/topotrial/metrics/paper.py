"""Boundary scores under the `paper` protocol: as in the code of Skea-Topo (Liu et al. 2024)."""

import numpy as np

from topotrial import topology
from topotrial.errors import UserError
from topotrial.metrics.overlaps import Overlaps, dice
from topotrial.topology.closing import closed_objects

_MARGIN = 5
#: Predicted boundary pieces and objects of up to these areas are not counted in the Betti error.
_SMALL_BOUNDARY, _SMALL_OBJECT = 30, 20


def paper_scores(prediction: np.ndarray, truth: np.ndarray, only: str | None) -> dict[str, float]:
    """All scores of two boundary masks, or at least the one that ``only`` names."""
    if min(truth.shape) <= 2 * _MARGIN:
        raise UserError(
            f"The paper protocol cuts {_MARGIN} pixels off every side, which leaves nothing of an image of"
            f" shape {truth.shape}. Use the fair protocol."
        )
    prediction, truth = _redrawn(topology.dilate(prediction)), _redrawn(truth)
    scores = vi_off_boundaries(prediction, truth)
    if only in scores:
        return scores

    predicted, true = _framed_objects(prediction), _framed_objects(truth)
    table = Overlaps.count(predicted, true)
    scores |= {"map": table.mean_average_precision(), "ari": table.adjusted_rand_index()}
    if only in scores:
        return scores

    predicted, true = closed_objects(predicted), closed_objects(true)
    betti0 = abs(_count_larger(~predicted, 8, _SMALL_BOUNDARY) - topology.components(~true, 8)[1])
    betti1 = abs(_count_larger(predicted, 4, _SMALL_OBJECT) - topology.components(true, 4)[1])
    mean_dice = (dice(predicted, true) + dice(~predicted, ~true)) / 2
    return scores | {"dice": mean_dice, "betti": betti0 + betti1, "betti0": betti0, "betti1": betti1}


def vi_off_boundaries(prediction: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """VI over the pixels that are boundary in neither mask; 5 + 5 bits if there is none."""
    table = Overlaps.count(topology.components(~prediction, 4)[0], topology.components(~truth, 4)[0])
    if not table.of_objects.any():
        return {"vi": 10.0, "vi_split": 5.0, "vi_merge": 5.0}
    return table.where(table.of_objects).variation_of_information()


def _redrawn(mask: np.ndarray) -> np.ndarray:
    """The mask's centre lines, three pixels wide, without the margin."""
    return topology.dilate(topology.skeletonize(mask))[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]


def _framed_objects(mask: np.ndarray) -> np.ndarray:
    objects = ~mask
    objects[[0, -1]] = objects[:, [0, -1]] = False
    return topology.components(objects, 4)[0]


def _count_larger(mask: np.ndarray, connectivity: int, area: int) -> int:
    labels = topology.components(mask, connectivity)[0]
    return int(np.count_nonzero(np.bincount(labels[mask]) > area))
