"""The errors that change topology, found from skeletons (Liu et al., 2024)."""

import numpy as np
from numpy.typing import ArrayLike

from topotrial.errors import UserError
from topotrial.topology.images import as_mask
from topotrial.topology.regions import components, dilate, grow
from topotrial.topology.thinning import skeletonize


def skeletons(mask: ArrayLike) -> np.ndarray:
    """Lee's skeleton of a boundary mask, and that of its objects, each thinned alone, as 2×H×W bool.

    >>> skeletons([[0, 1, 0]]).astype(int).tolist()
    [[[0, 1, 0]], [[1, 0, 1]]]
    """
    mask = as_mask(mask)
    return np.stack([skeletonize(mask), skeletonize(components(~mask)[0])])


def critical_pixels(
    prediction: ArrayLike, truth: ArrayLike, true_skeletons: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The false negatives and false positives of a boundary mask that matter to its topology.

    As in the authors' code, the two rules are not mirror images, although the paper has them so.

    Parameters
    ----------
    prediction, truth : H×W arrays
        Non-zero on the boundary.
    true_skeletons : 2×H×W bool array, optional
        `skeletons` of the truth, kept from an earlier call or cut from those of a larger image.

    Returns
    -------
    tfn : H×W bool
        Whole patches of missed boundary that a predicted object's skeleton touches, or that hold true
        skeleton with no predicted boundary beside it.
    tfp : H×W bool
        False boundary that is not beside the true one, and that either touches a true object's skeleton,
        or shares its patch with predicted skeleton that is not beside the true boundary.

    Examples
    --------
    >>> truth = np.zeros((9, 9), bool)
    >>> truth[4] = True
    >>> prediction = truth.copy()
    >>> prediction[4, 3:6] = False  # A gap joins two objects.
    >>> prediction[3, 0] = True  # A bump does no harm.
    >>> tfn, tfp = critical_pixels(prediction, truth)
    >>> np.argwhere(tfn).tolist(), np.argwhere(tfp).tolist()
    ([[4, 3], [4, 4], [4, 5]], [])
    """
    prediction, truth = as_mask(prediction), as_mask(truth)
    if true_skeletons is None:
        true_skeletons = skeletons(truth)
    if prediction.shape != truth.shape or true_skeletons.shape != (2, *truth.shape):
        raise UserError(
            f"The prediction, the truth and its skeletons have shapes {prediction.shape}, {truth.shape} and"
            f" {true_skeletons.shape}. Pass H×W, H×W and 2×H×W."
        )
    true_boundary, true_objects = true_skeletons
    boundary, objects = skeletons(prediction)
    missed, added, away = truth & ~prediction, prediction & ~truth, ~dilate(truth)
    tfn = grow(missed, dilate(objects) | (as_mask(true_boundary) & ~dilate(prediction)))
    tfp = (added & dilate(true_objects)) | grow(added, boundary & away)
    return tfn, tfp & away
