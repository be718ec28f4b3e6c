"""From predicted maps back to objects."""

import numpy as np
from numpy.typing import ArrayLike

from topotrial import topology
from topotrial.topology.growth import discs, watershed
from topotrial.topology.images import as_image, as_labels, as_mask


def decode_sdt(
    energy: ArrayLike, threshold: float = 0.7, *, foreground: ArrayLike | None = None
) -> np.ndarray:
    """Objects from an SDT or DT energy, by a seeded watershed (Lin et al. 2023).

    Seeds are the 8-connected pieces above ``threshold``. Foreground that no seed reaches becomes background.
    The paper goes on to fill holes and drop small objects, which `clean_up` does.

    Parameters
    ----------
    energy
        H×W, at most 1.
    threshold
        The paper's θ.
    foreground
        H×W mask of the pixels to share out. By default those of positive energy.

    Returns
    -------
    ndarray
        H×W int32 ids, 0 on the background.

    Examples
    --------
    >>> decode_sdt([[-1, 0.4, 0.9, 0.3, 0.2, 0.9, -1, 0.3]])
    array([[0, 1, 1, 1, 2, 2, 0, 0]], dtype=int32)
    """
    energy = as_image(energy)
    foreground = energy > 0 if foreground is None else as_mask(foreground)
    return watershed(energy, topology.components((energy > threshold) & foreground, 8)[0], foreground)


def decode_scales(skeleton: ArrayLike, scales: ArrayLike) -> np.ndarray:
    """Objects from a skeleton mask and a radius per pixel: each 8-connected piece is the union of its discs.

    >>> decode_scales([[0, 0, 1, 0, 0, 0, 1]], [[0, 0, 2, 0, 0, 0, 1]])
    array([[0, 1, 1, 1, 0, 0, 2]], dtype=int32)
    """
    return discs(topology.components(skeleton, 8)[0], as_image(scales))


def clean_up(labels: ArrayLike, *, min_object: int = 0, fill_holes: bool = False) -> np.ndarray:
    """Drop the objects of fewer than ``min_object`` pixels, then fill the holes that one object encloses.

    >>> clean_up([[1, 1, 1, 0], [1, 2, 1, 0], [1, 1, 1, 3]], min_object=2, fill_holes=True)
    array([[1, 1, 1, 0],
           [1, 1, 1, 0],
           [1, 1, 1, 0]], dtype=int32)
    """
    ids = as_labels(labels)
    if min_object > 1:
        # Sparse ids are ranked, so that they need no table as long as the largest.
        ranks = ids if 0 <= ids.min() <= ids.max() <= ids.size else np.unique(ids, return_inverse=True)[1]
        ids = ids * (np.bincount(ranks.ravel()) >= min_object).take(ranks)
    return _filled(ids) if fill_holes else ids


def _filled(ids: np.ndarray) -> np.ndarray:
    """A 4-connected piece of background is a hole if it meets one id only, and not the image's edge."""
    background = ids == 0
    pieces, count = topology.components(background, 4)
    rows, columns = np.nonzero(topology.dilate(~background)[1:-1, 1:-1] & background[1:-1, 1:-1])
    around = np.concatenate([ids[rows + y, columns + x] for y, x in ((0, 1), (1, 0), (1, 2), (2, 1))])
    touched = np.tile(pieces[rows + 1, columns + 1], 4)[around != 0]
    around = around[around != 0]
    hosts = np.zeros(count + 1, np.int32)
    hosts[touched] = around
    hosts[touched[hosts[touched] != around]] = 0
    hosts[pieces[[0, -1]]] = hosts[pieces[:, [0, -1]]] = 0
    return ids + hosts.take(pieces) if hosts.any() else ids
