"""Growing labelled seeds into objects: downhill on an energy, or as discs."""

import math

import numpy as np
from numba import njit, uintp

from topotrial.topology.compiling import kernel

_LEVELS = 1024


def watershed(energy: np.ndarray, seeds: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Flood ``mask`` from the labelled ``seeds`` in it, 4-connected, highest energy first.

    Energies from 0 to 1 fall into 1,024 levels, each a queue, so no heap is needed and the time is linear.
    Within a level the earliest arrival wins, which parts a plateau down its middle.

    >>> energy = np.array([[0.9, 0.5, 0.4, 0.3, 0.1, 0.2, 0.9, -1.0, 0.3]])
    >>> watershed(energy, np.array([[1, 0, 0, 0, 0, 0, 2, 0, 0]]), energy > 0)
    array([[1, 1, 1, 1, 1, 2, 2, 0, 0]], dtype=int32)
    """
    # Free pixels are −1, and a frame of zeros stops the flood at the image's edge.
    labels = np.pad(seeds.astype(np.int32, copy=False) - (mask & (seeds == 0)), 1)
    levels = np.pad((np.fmin(np.fmax(energy, 0), 1) * (_LEVELS - 1)).astype(np.int16), 1)
    _flood(labels.ravel(), levels.ravel(), labels.shape[1], np.empty(labels.size, np.int32))
    return np.maximum(labels[1:-1, 1:-1], 0)


def discs(seeds: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Give each pixel x the label of the seed pixel s with the largest r(s) − |x − s|, if that is positive.

    >>> discs(np.array([[0, 1, 0, 0, 0, 2, 0, 0, 0]]), np.array([[0, 2.5, 0, 0, 0, 3, 0, 0, 0]]))
    array([[1, 1, 1, 2, 2, 2, 2, 2, 0]], dtype=int32)
    """
    rows, columns = np.nonzero((seeds != 0) & (radii > 0))
    sites = np.column_stack([rows, columns, radii[rows, columns], seeds[rows, columns]]).astype(float)
    top = (max(seeds.shape) - 1).bit_length()
    contenders = np.empty((top + 2, len(sites)), np.int32)
    contenders[top + 1] = np.arange(len(sites))
    labels = np.zeros(seeds.shape, np.int32)
    _claim_squares(sites, contenders, labels)
    return labels


@kernel
def _flood(labels: np.ndarray, levels: np.ndarray, width: int, following: np.ndarray) -> None:
    """Each level's queue is a list linked through ``following``. Pixel 0, in the frame, ends a list."""
    first, last = np.zeros(_LEVELS, np.int32), np.zeros(_LEVELS, np.int32)
    for pixel in range(len(labels)):
        if labels[pixel] > 0:
            _enqueue(pixel, levels[pixel], first, last, following)
    for level in range(_LEVELS - 1, -1, -1):
        while first[level]:
            pixel = first[level]
            first[level] = following[uintp(pixel)]
            for neighbour in (pixel - width, pixel - 1, pixel + 1, pixel + width):
                if labels[uintp(neighbour)] < 0:
                    labels[uintp(neighbour)] = labels[uintp(pixel)]
                    _enqueue(neighbour, min(levels[uintp(neighbour)], level), first, last, following)


@njit(inline="always")
def _enqueue(pixel: int, level: int, first: np.ndarray, last: np.ndarray, following: np.ndarray) -> None:
    if first[uintp(level)]:
        following[uintp(last[uintp(level)])] = pixel
    else:
        first[uintp(level)] = pixel
    last[uintp(level)], following[uintp(pixel)] = pixel, 0


@kernel
def _claim_squares(sites: np.ndarray, contenders: np.ndarray, labels: np.ndarray) -> None:
    """Quarter the image until each square has one claimant or none, so large discs cost only their outlines.

    Inside a square a claim differs from that on its centre by at most half the diagonal, so few sites stay
    in contention. ``contenders[level]`` lists them for the current square of side 2 ** level.
    """
    height, width = labels.shape
    claims = np.empty(len(sites))
    squares = [(0, 0, len(contenders) - 2, len(sites))]
    while squares:
        top, left, level, count = squares.pop()
        side, inherited, kept = 1 << level, contenders[level + 1], contenders[level]
        middle = (side - 1) / 2
        slack = 1.4143 * middle
        best, label = -math.inf, 0.0
        for k in range(count):
            site = inherited[k]
            down, across = sites[site, 0] - top - middle, sites[site, 1] - left - middle
            claims[k] = sites[site, 2] - math.sqrt(down * down + across * across)
            if claims[k] > best:
                best, label = claims[k], sites[site, 3]
        size, contested = 0, False
        for k in range(count):
            if claims[k] > -slack and claims[k] >= best - 2 * slack:
                kept[size] = inherited[k]
                size += 1
                contested |= sites[inherited[k], 3] != label
        if best > slack and (side == 1 or not contested):
            for y in range(top, min(top + side, height)):
                for x in range(left, min(left + side, width)):
                    labels[y, x] = int(label)
        elif size:
            for y in range(top, min(top + side, height), side // 2):
                for x in range(left, min(left + side, width), side // 2):
                    squares.append((y, x, level - 1, size))
