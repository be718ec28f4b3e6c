"""Closing each object of a label image alone, without a pass per object."""

import numpy as np
from numba import njit, uintp

from topotrial.topology.compiling import kernel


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
    _cover_gaps(np.pad(labels.astype(np.int32, copy=False), (2, 1)), covered)
    return covered


@kernel
def _cover_gaps(framed: np.ndarray, covered: np.ndarray) -> None:
    """An object covers a pixel if it is in all its windows, so only those in the first and last are tried.

    Thanks to the frame of zeros, the window of pixel (y, x) is always ``framed[y:y + 4, x:x + 4]``.
    """
    height, width = covered.shape
    for y in range(height):
        top, bottom = max(y - 2, 0), min(y + 1, height - 1)
        for x in range(width):
            if covered[y, x]:
                continue
            left, right, tried = max(x - 2, 0), min(x + 1, width - 1), 0
            for place in range(16):
                label = framed[uintp(top + place // 4), uintp(left + place % 4)]
                if label != 0 and label != tried:
                    tried, everywhere = label, _in_window(framed, label, bottom, right)
                    for row in range(top, bottom + 1 if everywhere else top):
                        for column in range(left, right + 1):
                            everywhere = everywhere and _in_window(framed, label, row, column)
                    covered[y, x] |= everywhere


@njit(forceinline=True)
def _in_window(framed: np.ndarray, label: int, y: int, x: int) -> bool:
    found = False
    for row in range(4):
        for column in range(4):
            found |= framed[uintp(y + row), uintp(x + column)] == label
    return found
