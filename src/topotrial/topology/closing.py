"""Closing each object of a label image alone, without a pass per object."""

import numpy as np
from numba import njit


def closed_objects(labels: np.ndarray) -> np.ndarray:
    """The pixels covered by some object once each is closed alone with a 4×4 window.

    Both the maximum and the minimum run over the offsets −2…+1 and ignore what lies outside the image, as in
    the evaluation code of Skea-Topo. That also moves every object one pixel down and to the right.

    >>> closed_objects(np.array([[0, 0, 1, 0, 1, 0, 2, 2, 0, 0, 0, 0]])).astype(int)
    array([[0, 0, 0, 1, 1, 1, 0, 1, 1, 0, 0, 0]])
    """
    covered = np.zeros(labels.shape, bool)
    # The pixel at (−1, −1) lies in every window that the minimum visits.
    covered[1:, 1:] = labels[:-1, :-1] != 0
    _cover_gaps(np.ascontiguousarray(labels, np.int32), covered)
    return covered


@njit(nogil=True, cache=True)
def _cover_gaps(labels: np.ndarray, covered: np.ndarray) -> None:
    """An object covers a pixel if it is in all its windows, so only those in the first window are tried."""
    height, width = labels.shape
    for y in range(height):
        for x in range(width):
            if covered[y, x]:
                continue
            top, left, tried = max(y - 2, 0), max(x - 2, 0), 0
            for row in range(max(top - 2, 0), min(top + 2, height)):
                for column in range(max(left - 2, 0), min(left + 2, width)):
                    label = labels[row, column]
                    if label != 0 and label != tried:
                        tried = label
                        covered[y, x] |= _in_all_windows(labels, label, y, x)


@njit(nogil=True, cache=True, inline="always")
def _in_all_windows(labels: np.ndarray, label: int, y: int, x: int) -> bool:
    """Starts at the corner opposite the first window, where most objects fail."""
    height, width = labels.shape
    for row in range(min(y + 1, height - 1), max(y - 3, -1), -1):
        for column in range(min(x + 1, width - 1), max(x - 3, -1), -1):
            found = False
            for v in range(max(row - 2, 0), min(row + 2, height)):
                for u in range(max(column - 2, 0), min(column + 2, width)):
                    found |= labels[v, u] == label
            if not found:
                return False
    return True
