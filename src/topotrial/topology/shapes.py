"""The objects of a label image as runs along rows, with their bounding boxes."""

from typing import NamedTuple

import numpy as np


class Shapes(NamedTuple):
    """The objects of a label image, in the order of their ids."""

    ids: np.ndarray
    #: Row, first column and last column of each run; by object, then in raster order.
    runs: np.ndarray
    #: Object i has the runs ``offsets[i]:offsets[i + 1]``.
    offsets: np.ndarray
    #: Each object's first row, first column, last row and last column.
    boxes: np.ndarray


def shapes(labels: np.ndarray) -> Shapes:
    """Encode a label image that has at least one object."""
    changes = np.ones(labels.shape, bool)
    np.not_equal(labels[:, 1:], labels[:, :-1], out=changes[:, 1:])
    starts = np.flatnonzero(changes)
    lengths, ids = np.diff(starts, append=labels.size), labels.ravel()[starts]
    order = np.flatnonzero(ids)
    order = order[np.argsort(ids[order], kind="stable")]
    rows, firsts = np.divmod(starts[order], labels.shape[1])
    lasts = firsts + lengths[order] - 1
    offsets = np.append(np.flatnonzero(np.diff(ids[order], prepend=0)), len(order))
    lefts, rights = np.minimum.reduceat(firsts, offsets[:-1]), np.maximum.reduceat(lasts, offsets[:-1])
    boxes = np.column_stack([rows[offsets[:-1]], lefts, rows[offsets[1:] - 1], rights])
    return Shapes(ids[order[offsets[:-1]]], np.column_stack([rows, firsts, lasts]), offsets, boxes)
