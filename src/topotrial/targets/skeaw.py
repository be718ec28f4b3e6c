"""The maps of the skeleton-aware weighted loss (Liu et al., 2024)."""

from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from topotrial import topology
from topotrial.topology.checks import check_choice
from topotrial.topology.images import as_mask

ObjectMap = Literal["code", "eq4"]


def class_weights(mask: ArrayLike) -> tuple[float, float]:
    """The weights of classes 0 and 1: 1 for the larger, and the ratio of their areas for the smaller.

    Both are 1 if a class is missing.

    >>> class_weights([[0, 0, 0, 1]])
    (1.0, 3.0)
    """
    ones = int(np.count_nonzero(mask))
    zeros = np.size(mask) - ones
    smaller = min(zeros, ones)
    return (ones / smaller, zeros / smaller) if smaller else (1.0, 1.0)


def skeaw_maps(mask: ArrayLike, *, object_map: ObjectMap = "code") -> tuple[np.ndarray, np.ndarray]:
    """The boundary map B and the object map O of one image.

    Objects are the 4-connected components of the pixels that are not boundary.

    Parameters
    ----------
    mask : H×W array
        Non-zero on the boundary.
    object_map : "code" or "eq4"
        The object map of the authors' code, or that of the paper's Eq. 4. They differ.

    Returns
    -------
    boundary : H×W float32
        On the boundary, max(0, 2 − (d₁ + d₂) / 2D) (Eq. 3). d₁ and d₂ are the distances to the two nearest
        objects, equal if there is only one, and D is the largest d₁.
    objects : H×W float32
        Off the boundary, with k the nearest pixel of the object's own skeleton and b the nearest boundary
        pixel: max(0, 1 − |x − k| / the depth of k) for "code", and |x − b| / |b − k| for "eq4".

    Both maps are zero if a class is missing.

    Examples
    --------
    >>> mask = np.ones((5, 5), bool)
    >>> mask[1:4] = False
    >>> boundary, objects = skeaw_maps(mask)
    >>> boundary[:, 2].tolist(), objects[:, 2].tolist()
    ([1.0, 0.0, 0.0, 0.0, 1.0], [0.0, 0.5, 1.0, 0.5, 0.0])
    """
    mask = as_mask(mask)
    labels, _ = topology.components(~mask)
    return _boundary_map(mask, labels), _object_map(mask, labels, object_map)


def skeaw_weights(
    mask: ArrayLike,
    *,
    d_iter: int = 2,
    w: float = 10.0,
    uniform_boundary: bool = False,
    object_map: ObjectMap = "code",
) -> np.ndarray:
    """Each pixel's weight in Skeaw, as H×W float32: positive if it is trained as boundary, else negative.

    The options are those of `topotrial.losses.SkeawLoss`.

    >>> skeaw_weights([[0, 1, 0]], uniform_boundary=True)
    array([[-11.,  12., -11.]], dtype=float32)
    """
    mask = as_mask(mask)
    labels, count = topology.components(~mask)
    c0, c1 = class_weights(mask)
    objects = _object_map(mask, labels, object_map)
    as_object, as_boundary = w * objects + c0, w * (1 - objects)
    weights = np.where(topology.dilate(mask, d_iter) & (as_boundary > as_object), as_boundary, -as_object)
    boundary = float(count > 0) if uniform_boundary else _boundary_map(mask, labels)
    np.copyto(weights, w * boundary + c1, where=mask)
    return weights


def _boundary_map(mask: np.ndarray, labels: np.ndarray) -> np.ndarray:
    values = np.zeros(mask.shape, np.float32)
    if mask.any() and not mask.all():
        d1, d2 = (distances[mask] for distances in topology.two_nearest(labels))
        values[mask] = np.maximum(0, 2 - (d1 + np.where(np.isinf(d2), d1, d2)) / (2 * d1.max()))
    return values


def _object_map(mask: np.ndarray, labels: np.ndarray, kind: ObjectMap) -> np.ndarray:
    check_choice("object_map", kind, get_args(ObjectMap))
    if mask.all() or not mask.any():
        return np.zeros(mask.shape, np.float32)
    to_skeleton, k = topology.own_squared_distances(topology.skeletonize(labels), labels)
    to_boundary, b = topology.squared_distances(mask)
    # The boundary has no k. Whatever is computed there is masked out at the end.
    if kind == "code":
        values = 1 - _length_ratio(to_skeleton, to_boundary.ravel()[k])
        np.maximum(values, 0, out=values)
    else:
        (b_row, b_column), (k_row, k_column) = np.divmod(b, mask.shape[1]), np.divmod(k, mask.shape[1])
        values = _length_ratio(to_boundary, (b_row - k_row) ** 2 + (b_column - k_column) ** 2)
    values *= ~mask
    return values


def _length_ratio(squared: np.ndarray, other_squared: np.ndarray) -> np.ndarray:
    ratio = np.maximum(other_squared, 1, dtype=np.float32)
    np.divide(squared, ratio, out=ratio, dtype=np.float32)
    return np.sqrt(ratio, out=ratio)
