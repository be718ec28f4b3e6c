"""Exact Hausdorff distances between objects, over all their pixels, from their runs along rows."""

import math
from itertools import chain

import numpy as np

from topotrial.topology.compiling import kernel
from topotrial.topology.shapes import Shapes


def hausdorff(these: Shapes, which: np.ndarray, those: Shapes, partners: np.ndarray) -> np.ndarray:
    """The distance between object ``which[k]`` of ``these`` and object ``partners[k]`` of ``those``.

    >>> from topotrial.topology.shapes import shapes
    >>> bar, dot = shapes(np.array([[1, 1, 1, 1]])), shapes(np.array([[0, 9, 0, 0]]))
    >>> hausdorff(bar, np.array([0]), dot, np.array([0]))
    array([2.])
    """
    # No distance is less than the shift of any side of the bounding box, and most pixels lie within that.
    squared = np.abs(these.boxes[which] - those.boxes[partners]).max(axis=1) ** 2
    _raise_to_directed(these.runs, these.offsets, which, those.runs, those.offsets, partners, squared)
    _raise_to_directed(those.runs, those.offsets, partners, these.runs, these.offsets, which, squared)
    return np.sqrt(squared)


def least_hausdorff(these: Shapes, which: np.ndarray, those: Shapes) -> np.ndarray:
    """For each object ``which[k]`` of ``these``, the least distance to any object of ``those``.

    The most similar box gives a first distance; only boxes that differ by less than it can do better.
    """
    from scipy.spatial import KDTree  # Slow to import, and most images have no need of it.

    tree, boxes = KDTree(those.boxes), these.boxes[which]
    least = hausdorff(these, which, those, tree.query(boxes, p=np.inf)[1])
    rivals = tree.query_ball_point(boxes, np.maximum(least - 1e-9, 0), p=np.inf)
    owners = np.repeat(np.arange(len(which)), list(map(len, rivals)))
    distances = hausdorff(these, which[owners], those, np.fromiter(chain.from_iterable(rivals), np.int64))
    np.minimum.at(least, owners, distances)
    return least


@kernel
def _raise_to_directed(
    runs: np.ndarray,
    offsets: np.ndarray,
    which: np.ndarray,
    other_runs: np.ndarray,
    other_offsets: np.ndarray,
    partners: np.ndarray,
    squared: np.ndarray,
) -> None:
    for k in range(len(which)):
        source = runs[offsets[which[k]] : offsets[which[k] + 1]]
        target = other_runs[other_offsets[partners[k]] : other_offsets[partners[k] + 1]]
        squared[k] = _directed(source, target, squared[k])


@kernel
def _directed(source: np.ndarray, target: np.ndarray, reach: int) -> int:
    """The greatest squared distance from a source pixel to the target, or ``reach`` if that is more.

    A target run within reach of one pixel is within reach of a whole stretch of its row, which is skipped.
    """
    run, x = 0, source[0, 1]
    while run < len(source):
        y = source[run, 0]
        near, squared = _run_within(target, y, x, reach)
        reach = max(reach, squared)
        x = target[near, 2] + int(math.sqrt(reach - (target[near, 0] - y) ** 2)) + 1
        run = _first_run_from(source, y, x)
        if run < len(source):
            x = max(x, source[run, 1]) if source[run, 0] == y else source[run, 1]
    return reach


@kernel
def _run_within(runs: np.ndarray, y: int, x: int, reach: int) -> tuple[int, int]:
    """A run within ``reach`` of (y, x), or else the nearest, and its squared distance. Rows go outwards."""
    top, bottom = runs[0, 0], runs[-1, 0]
    nearest, least = 0, 1 << 62
    for rise in range(max(top - y, y - bottom, 0), max(y - top, bottom - y) + 1):
        if least <= reach or least <= rise * rise:
            break
        for row in range(y - rise, y + rise + 1, max(2 * rise, 1)):
            if top <= row <= bottom:
                after = _first_run_from(runs, row, x)
                for run in range(max(after - 1, 0), min(after + 1, len(runs))):
                    squared = (runs[run, 0] - y) ** 2 + max(runs[run, 1] - x, x - runs[run, 2], 0) ** 2
                    if squared < least:
                        nearest, least = run, squared
    return nearest, least


@kernel
def _first_run_from(runs: np.ndarray, y: int, x: int) -> int:
    """The first run that ends at or after (y, x) in raster order."""
    low, high = 0, len(runs)
    while low < high:
        middle = (low + high) // 2
        if runs[middle, 0] < y or (runs[middle, 0] == y and runs[middle, 2] < x):
            low = middle + 1
        else:
            high = middle
    return low
