"""Homotopy warping (Hu, NeurIPS 2022): deform one mask towards another without changing its topology."""

from functools import cache
from typing import Literal

import numpy as np

from topotrial.topology.checks import as_masks, check_choice
from topotrial.topology.compiling import kernel
from topotrial.topology.distances import squared_distances
from topotrial.topology.regions import components

FlipTest = Literal["simple", "released"]

#: Searching from each wrong pixel gives way to a whole distance transform at this many steps per pixel.
_SEARCH_STEPS = 4
#: Further than any pixel of an image.
_FAR = 2**20


def warp_critical_pixels(
    prediction: np.ndarray, truth: np.ndarray, *, connectivity: int = 8, flip_test: FlipTest = "simple"
) -> np.ndarray:
    """The wrong pixels that remain when either mask is warped towards the other. See :func:`warp`.

    Examples
    --------
    >>> truth = np.zeros((3, 7), bool)
    >>> truth[1] = True
    >>> prediction = truth.copy()
    >>> prediction[1, 3] = False
    >>> np.argwhere(warp_critical_pixels(prediction, truth)).tolist()
    [[1, 3]]
    """
    prediction, truth = as_masks(prediction, truth)
    forth = warp(truth, prediction, connectivity=connectivity, flip_test=flip_test)
    back = warp(prediction, truth, connectivity=connectivity, flip_test=flip_test)
    return (forth != prediction) | (back != truth)


def warp(
    mask: np.ndarray, goal: np.ndarray, *, connectivity: int = 8, flip_test: FlipTest = "simple"
) -> np.ndarray:
    """Shrink a mask, then grow it, towards a goal, flipping only the pixels that pass a test.

    Each pixel that differs is tried once, in order of its distance to the mask's other class, and among
    equals from the last in raster order to the first.

    Parameters
    ----------
    mask, goal
        H×W masks.
    connectivity
        Of the foreground, 4 or 8, for the simple-point test.
    flip_test
        "simple" flips simple points off the image's edge, and so keeps both Betti numbers. "released" is the
        test in the author's code: one 8-connected piece of each class in the 3×3 window, centre included.
        That one can change the topology, and spares only the first row and column.

    Returns
    -------
    ndarray
        The H×W warped mask.
    """
    mask, goal = as_masks(mask, goal)
    flippable = _flip_table(flip_test, connectivity)
    movable = mask != goal
    movable[0] = movable[:, 0] = False
    if flip_test == "simple":
        movable[-1] = movable[:, -1] = False
    warped = mask.copy()
    # With one class only, no window passes either test.
    if mask.all() or not mask.any():
        return warped
    heights = _heights(mask)
    for side in (mask, ~mask):
        pixels = np.flatnonzero(movable & side)[::-1].copy()
        distances = np.empty_like(pixels)
        if not _search_rows(mask, heights, pixels, distances):
            distances[:] = squared_distances(~side)[0].take(pixels)
        order = np.sort(distances << 32 | np.arange(pixels.size)) & 0xFFFFFFFF
        _flip_in_turn(warped, pixels.take(order), flippable)
    return warped


@cache
def _flip_table(flip_test: FlipTest, connectivity: int) -> np.ndarray:
    """Whether the centre may flip, for each 3×3 window. Bit k of the index is the window's k-th pixel."""
    check_choice("flip_test", flip_test, ("simple", "released"))
    check_choice("connectivity", connectivity, (4, 8))
    windows = (np.arange(512)[:, None] >> np.arange(9) & 1).astype(bool)
    if flip_test == "released":
        return np.array(
            [
                components(window, 8)[1] == components(~window, 8)[1] == 1
                for window in windows.reshape(-1, 3, 3)
            ]
        )
    # A point is simple if Yokoi's connectivity number is 1: going round it, one arc of the 4-connected
    # class touches its sides.
    ring = windows[:, [1, 2, 5, 8, 7, 6, 3, 0]] == (connectivity == 4)
    sides, corners = ring[:, ::2], ring[:, 1::2]
    return (sides & ~(corners & np.roll(sides, -1, axis=1))).sum(axis=1) == 1


@kernel
def _heights(mask: np.ndarray) -> np.ndarray:
    """Each pixel's distance to the other class within its column, by one sweep down and one up."""
    height, width = mask.shape
    heights = np.full((height, width), _FAR, np.int32)
    for step in range(1, 2 * height - 1):
        row = step if step < height else 2 * height - 2 - step
        last = row - 1 if step < height else row + 1
        here, before, classes, classes_before = heights[row], heights[last], mask[row], mask[last]
        for column in range(width):
            further = before[column] + 1
            here[column] = min(here[column], further if classes[column] == classes_before[column] else 1)
    return heights


@kernel
def _search_rows(mask: np.ndarray, heights: np.ndarray, pixels: np.ndarray, distances: np.ndarray) -> bool:
    """Fill in the pixels' squared distances to the other class, unless that takes too long.

    Each looks left and right until no further column can be nearer. Most errors hug an outline, so this is
    far less work than a transform of the whole image.
    """
    width = mask.shape[1]
    steps = _SEARCH_STEPS * mask.size
    for i, pixel in enumerate(pixels):
        row, column = divmod(np.uint32(pixel), np.uint32(width))
        rises, classes = heights[row], mask[row]
        best, reach = np.int64(rises[column]) ** 2, 1
        while reach * reach < best and reach < width:
            for other in (max(int(column) - reach, 0), min(int(column) + reach, width - 1)):
                rise = rises[np.uint32(other)] * (classes[np.uint32(other)] == classes[column])
                best = min(best, reach * reach + rise * rise)
            reach += 1
        distances[i] = best
        steps -= reach
        if steps < 0:
            return False
    return True


@kernel
def _flip_in_turn(mask: np.ndarray, pixels: np.ndarray, flippable: np.ndarray) -> None:
    """Flip each pixel whose window, as it stands by then, is in the table.

    A window that overhangs the last row or column repeats it, which keeps the pieces of the cropped window.
    """
    height, width = mask.shape
    for pixel in pixels:
        row, column = divmod(np.uint32(pixel), np.uint32(width))
        right = min(column + 1, width - 1)
        window = 0
        for line in (min(row + 1, height - 1), np.int64(row), row - 1):
            window = window << 3 | mask[line, right] << 2 | mask[line, column] << 1 | mask[line, column - 1]
        mask[row, column] ^= flippable[window]
