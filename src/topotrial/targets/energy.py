"""The targets of Lin et al. (2023): the skeleton-aware distance transform and its two baselines."""

from collections.abc import Callable
from typing import Literal

import cv2
import numpy as np
from numpy.typing import ArrayLike

from topotrial import topology
from topotrial.errors import UserError
from topotrial.topology.images import as_labels
from topotrial.topology.instances import filled_layers, smoothed, squared_depths

Thinning = Literal["lee", "zhang"]

BINS = 10
_EPSILON = 1e-6
_PADDING = 2


def sdt(
    labels: ArrayLike,
    alpha: float = 0.8,
    thinning: Thinning = "lee",
    *,
    smooth: bool = True,
    pad: bool = False,
) -> np.ndarray:
    """The skeleton-aware distance transform: near 0 at each object's edge and 1 on its skeleton.

    The energy is (d_b / (d_s + d_b + ε)) ** α (Eq. 2), with d_b the distance to the nearest pixel outside the
    object and d_s that to its own skeleton. As in the authors' code, objects are the 8-connected pieces of
    each id, with their holes of up to 15 pixels. Unlike there, the background is −1 and not 0.

    Parameters
    ----------
    labels
        H×W integer ids, 0 on the background.
    alpha
        The exponent α.
    thinning
        ``"lee"`` as in the paper, or ``"zhang"`` as in the authors' code.
    smooth
        Smooth each object before thinning it, which spares its skeleton most side branches.
    pad
        Treat the image's edge as a boundary. An object that fills the image is always treated so.

    Returns
    -------
    ndarray
        H×W float64. Single precision would move energies across the edges of `quantize`'s bins.

    Examples
    --------
    >>> labels = np.zeros((7, 20), int)
    >>> labels[1:6] = 1
    >>> sdt(labels, alpha=1, smooth=False)[:, 10].round(2)
    array([-1.  ,  0.33,  0.67,  1.  ,  0.67,  0.33, -1.  ])
    """
    if not alpha > 0:
        raise UserError(f"alpha is {alpha!r}. Make it positive; the paper uses 0.8.")

    def energy(layer: np.ndarray, inside: np.ndarray, depths: np.ndarray) -> np.ndarray:
        skeleton = _skeleton(layer, inside, depths, thinning, smooth)
        # In place, because this runs for every crop and fresh arrays cost as much as the arithmetic.
        ratio = np.sqrt(topology.own_squared_distances(skeleton, layer)[0][inside])
        ratio += depths
        ratio += _EPSILON
        row = np.divide(depths, ratio, out=ratio)[None]
        return cv2.pow(row, alpha, row)[0]  # Three times as fast as NumPy's.

    return _per_object(labels, energy, pad, background=-1)


def dt(labels: ArrayLike, *, pad: bool = False) -> np.ndarray:
    """The distance to the outside, over its maximum in each object; −1 on the background. See `sdt`.

    >>> dt([[0, 1, 1, 1] + [0] * 16] * 16)[0, :5].round(2)
    array([-1. ,  0.5,  1. ,  0.5, -1. ])
    """

    def energy(layer: np.ndarray, inside: np.ndarray, depths: np.ndarray) -> np.ndarray:
        return depths / (_greatest(layer[inside], depths) + _EPSILON)

    return _per_object(labels, energy, pad, background=-1)


def skeleton_scales(
    labels: ArrayLike, thinning: Thinning = "lee", *, smooth: bool = True, pad: bool = False
) -> np.ndarray:
    """On each object's skeleton the distance to its outside, which is at least 1; elsewhere 0. See `sdt`.

    >>> skeleton_scales([[0] * 20] + [[1] * 20] * 3 + [[0] * 20], smooth=False)[:, 10]
    array([0., 0., 2., 0., 0.])
    """

    def scales(layer: np.ndarray, inside: np.ndarray, depths: np.ndarray) -> np.ndarray:
        return depths * _skeleton(layer, inside, depths, thinning, smooth)[inside]

    return _per_object(labels, scales, pad, background=0)


def quantize(energy: ArrayLike) -> np.ndarray:
    """Class 0 for negative energy, and classes 1 to 10 for the tenths of [0, 1], as uint8.

    >>> quantize([-1, 0, 0.09, 0.1, 0.95, 1])
    array([ 0,  1,  1,  2, 10, 10], dtype=uint8)
    """
    return (np.floor(np.multiply(energy, BINS, dtype=float)).clip(-1, BINS - 1) + 1).astype(np.uint8)


def _per_object(
    labels: ArrayLike,
    values: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray],
    pad: bool,
    background: float,
) -> np.ndarray:
    """Paint ``values(ids, their mask, d_b on that mask)``. Where filled objects overlap, the larger wins."""
    ids = np.pad(as_labels(labels), _PADDING) if pad else as_labels(labels)
    result = np.full(ids.shape, background, float)
    for index, layer in enumerate(filled_layers(*topology.split_labels(ids, 8))):
        if layer[0, 0] and (layer == layer[0, 0]).all():
            return _per_object(labels, values, True, background)
        inside = layer != 0
        painted = values(layer, inside, np.sqrt(squared_depths(layer)[inside]))
        result[inside] = np.maximum(result[inside], painted) if index else painted
    return result[_PADDING:-_PADDING, _PADDING:-_PADDING] if pad else result


def _skeleton(
    layer: np.ndarray, inside: np.ndarray, depths: np.ndarray, thinning: Thinning, smooth: bool
) -> np.ndarray:
    cores, last = smoothed(layer) if smooth else layer, layer.max()
    # Thinning compares each id with its neighbours', which is quicker in few bytes.
    skeleton = topology.skeletonize(cores.astype(np.min_scalar_type(last)), thinning)
    # Smoothing can move a porous object off all its own pixels. Its deepest ones are then its skeleton.
    bare = np.ones(last + 1, bool)
    bare[layer[skeleton]] = False
    if bare[1:].any():
        owners = layer[inside]
        skeleton[inside] |= bare[owners] & (depths == _greatest(owners, depths))
    return skeleton


def _greatest(owners: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each pixel, the greatest value in its object."""
    greatest = np.zeros(owners.max() + 1)
    np.maximum.at(greatest, owners, values)
    return greatest[owners]
