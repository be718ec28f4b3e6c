"""What the skeleton-aware distance transform does to each object alone, for all objects in one call."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numba import uintp

from topotrial.topology.compiling import kernel
from topotrial.topology.distances import FAR, NO_ROW, lowest_parabolas, squared_distance
from topotrial.topology.shapes import shapes

_LARGEST_HOLE = 15
#: An object keeps its own shape unless smoothing leaves more pixels than this.
_VANISHED = 32
_RADIUS = 8
_BELL = np.exp(-(np.arange(-_RADIUS, _RADIUS + 1) ** 2) / (2 * 2.0**2))
_WEIGHTS = _BELL / _BELL.sum()


def filled_layers(labels: np.ndarray, count: int) -> Iterator[np.ndarray]:
    """The objects 1…``count``, each with every piece of its complement that has at most 15 pixels.

    Such a hole may hold another object. Those that overlap go into separate images; mostly one suffices.

    >>> [layer[0, 14:] for layer in filled_layers(np.array([[1] * 16 + [2, 2]], np.int32), 2)]
    [array([1, 1, 1, 1], dtype=int32), array([0, 0, 2, 2], dtype=int32)]
    """
    corner = np.unique(labels[: _LARGEST_HOLE + 1, : _LARGEST_HOLE + 1])
    pixels, hosts = np.array(_small_holes(labels, corner), np.int64).reshape(-1, 2).T
    guests = labels.ravel()[pixels]
    waiting = np.arange(count + 1) > 0
    while waiting.any():
        placed = waiting.copy()
        placed[np.maximum(hosts, guests)[waiting[hosts] & waiting[guests]]] = False
        layer = labels.copy() if placed[1:].all() else labels * placed[labels]
        np.put(layer, pixels[placed[hosts]], hosts[placed[hosts]])
        waiting &= ~placed
        yield layer


def smoothed(labels: np.ndarray) -> np.ndarray:
    """Each object cut down to what survives two rounds of a Gaussian blur (σ = 2) and a cut at ½."""
    objects, cores = shapes(labels), labels.copy()
    _smooth_each(labels, objects.ids, objects.boxes, cores)
    return cores


def squared_depths(labels: np.ndarray) -> np.ndarray:
    """Each object pixel's squared distance to the nearest pixel of the image outside its own object.

    It is 0 on the background, and ``FAR`` if one object fills the image.

    >>> squared_depths(np.array([[1, 1, 2, 2, 2, 0]], np.int32))
    array([[4, 1, 1, 4, 1, 0]], dtype=int32)
    """
    squared = np.empty(labels.shape, np.int32)
    _exits_in_columns(labels, squared)
    _exits_in_rows(labels, squared)
    return squared


@kernel
def _small_holes(labels: np.ndarray, corner: np.ndarray) -> list[tuple[int, int]]:
    """Each pixel of a small hole, with the object round it.

    A hole's first pixel has that object, or the image's edge, both above it and to its left. Only in the
    image's corner does this name no object, so there all those nearby are tried.
    """
    height, width = labels.shape
    found = [(0, 0) for _ in range(0)]
    hole = np.empty(_LARGEST_HOLE, np.int64)
    starts: list[tuple[int, Any]] = [
        (0, np.int64(host)) for host in corner if host != 0 and host != labels[0, 0]
    ]
    for y in range(height):
        row, above = labels[y], labels[max(y - 1, 0)]
        for x in range(width):
            host = row[uintp(x - 1)] if x else above[0]
            if host != row[x] and host != 0 and (y == 0 or above[x] == host):
                starts.append((y * width + x, np.int64(host)))
    for start, owner in starts:
        for index in range(_flood_hole(labels, owner, start, hole)):
            found.append((hole[index], owner))
    return found


@kernel
def _flood_hole(labels: np.ndarray, host: int, start: int, hole: np.ndarray) -> int:
    """List the piece outside ``host`` that begins at ``start``; 0 if it is too large or begins earlier."""
    height, width = labels.shape
    hole[0], size, done = start, 1, 0
    while done < size:
        y, x = divmod(hole[done], width)
        done += 1
        for row, column in ((y - 1, x), (y, x - 1), (y, x + 1), (y + 1, x)):
            pixel = row * width + column
            new = 0 <= row < height and 0 <= column < width and labels[row, column] != host
            for index in range(size if new else 0):
                new &= hole[index] != pixel
            if new:
                if size == len(hole) or pixel < start:
                    return 0
                hole[size] = pixel
                size += 1
    return size


@kernel
def _smooth_each(labels: np.ndarray, ids: np.ndarray, boxes: np.ndarray, cores: np.ndarray) -> None:
    """Smoothing never leaves an object's box, so the box and a rim of one pixel stand for the whole image."""
    for index, label in enumerate(ids):
        top, left = max(boxes[index, 0] - 1, 0), max(boxes[index, 1] - 1, 0)
        window = labels[top : boxes[index, 2] + 2, left : boxes[index, 3] + 2]
        height, width = window.shape
        if window.size <= _VANISHED:
            continue
        mask, between = np.empty((height, width), np.uint8), np.empty((height, width), np.uint8)
        for y in range(height):
            for x in range(width):
                mask[y, x] = labels[top + y, uintp(left + x)] == label
        _blur_and_cut(mask, between)
        if _blur_and_cut(between, mask) > _VANISHED:
            for y in range(height):
                row = cores[top + y, left:]
                for x in range(width):
                    row[x] = 0 if row[x] == label and not mask[y, x] else row[x]


@kernel(fastmath={"contract"})
def _blur_and_cut(mask: np.ndarray, result: np.ndarray) -> int:
    """Mark where the blurred mask, its edge pixels repeated, is above ½, and count those pixels."""
    height, width = mask.shape
    line, area = np.empty(width + 2 * _RADIUS), 0
    inner = line[_RADIUS:]
    for y in range(height):
        middle = mask[y]
        for x in range(width):
            inner[x] = _WEIGHTS[_RADIUS] * middle[x]
        for step in range(1, _RADIUS + 1):
            above, below = mask[max(y - step, 0)], mask[min(y + step, height - 1)]
            for x in range(width):
                inner[x] += _WEIGHTS[_RADIUS + step] * np.int32(above[x] + below[x])
        for step in range(_RADIUS):
            line[step], inner[width + step] = inner[0], inner[width - 1]
        for x in range(width):
            blurred = 0.0
            for tap in range(2 * _RADIUS + 1):
                blurred += _WEIGHTS[tap] * line[uintp(x + tap)]
            result[y, x] = blurred > 0.5
            area += blurred > 0.5
    return area


@kernel
def _exits_in_columns(labels: np.ndarray, offers: np.ndarray) -> None:
    """The nearest row in which each pixel's column leaves its object, by one sweep down and one up."""
    height, width = labels.shape
    for upward in range(2):
        exits = np.full(width, NO_ROW, np.int32)
        for step in range(height):
            y = height - 1 - step if upward else step
            passed = np.int32(y if step == 0 else y + 1 if upward else y - 1)
            row, previous, offered = labels[y], labels[passed], offers[y]
            for x in range(width):
                inherited = exits[x]
                exits[x] = inherited if row[x] == previous[x] else passed
            for x in range(width):
                new, old = exits[x], offered[x]
                offered[x] = old if upward and y - old <= abs(new - y) else new


@kernel
def _exits_in_rows(labels: np.ndarray, squared: np.ndarray) -> None:
    """Turn the columns' offers into distances. No column beyond the two ends of a run can be nearest."""
    height, width = labels.shape
    work, offers = np.empty((3, width), np.int64), np.empty(width, np.int32)
    for y in range(height):
        stop = 0
        while stop < width:
            start, label = stop, labels[y, stop]
            while stop < width and labels[y, uintp(stop)] == label:
                offers[uintp(stop)], squared[y, uintp(stop)] = squared[y, uintp(stop)], 0
                stop += 1
            if label == 0:
                continue
            if start > 0:
                offers[start - 1] = y
            if stop < width:
                offers[stop] = y
            found = lowest_parabolas(
                y, offers, (max(start - 1, 0), min(stop + 1, width)), (start, stop), work
            )
            for x in range(start, stop):
                squared[y, uintp(x)] = squared_distance(y, x, offers, work[0, uintp(x)]) if found else FAR
