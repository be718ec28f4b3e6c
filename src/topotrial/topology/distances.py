"""Exact Euclidean distances, in integers and in linear time.

Every transform here has the two steps of Maurer, Qi and Raghavan (2003). First each column offers each
row its nearest source. Seen along the row, the squared distance to that source is a parabola, and the
lowest parabola at a pixel names the pixel's nearest source. Ties go to the left, then up, as in SciPy.
"""

import numpy as np
from numpy.typing import ArrayLike

from topotrial.errors import UserError
from topotrial.topology.checks import as_mask_like
from topotrial.topology.compiling import kernel
from topotrial.topology.images import as_labels, as_mask
from topotrial.topology.regions import run_end

# The squared distance to a source that does not exist.
FAR = np.iinfo(np.int32).max
# A row so far above every image that any real source is nearer.
NO_ROW = -(2**20)


def squared_distances(sources: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's squared distance to the nearest True pixel, and that pixel's flat index.

    Both are H×W int32. Without any source they are ``FAR`` (the largest int32) and −1.

    >>> squared, nearest = squared_distances([[1, 0, 0, 0, 0, 1]])
    >>> squared.tolist(), nearest.tolist()
    ([[0, 1, 4, 4, 1, 0]], [[0, 0, 0, 5, 5, 5]])
    """
    sources = as_mask(sources)
    squared, nearest = _results(sources.shape)
    _nearest_in_columns(sources, nearest)
    _nearest_in_rows(squared, nearest)
    return squared, nearest


def depth(mask: ArrayLike) -> np.ndarray:
    """Each pixel's distance to the nearest pixel outside the mask, as H×W float64.

    The image's edge is no obstacle, so a mask that fills the image is infinitely deep.

    >>> depth([[0, 1, 1, 1]])
    array([[0., 1., 2., 3.]])
    """
    return _lengths(squared_distances(~as_mask(mask))[0])


def two_nearest(labels: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's distances to the nearest object and to the nearest other one, as H×W float64.

    Objects are the non-zero ids, connected or not. The distance to a missing object is infinite.

    >>> two_nearest([[1, 0, 0, 0, 2]])
    (array([[0., 1., 2., 1., 0.]]), array([[4., 3., 2., 3., 4.]]))
    """
    ids = as_labels(labels)
    first, second = _results(ids.shape)
    _nearest_in_columns(ids != 0, first)
    _nearest_others_in_columns(ids, first, second)
    _two_nearest_in_rows(ids, first, second)
    return _lengths(first), _lengths(second)


def own_squared_distances(sources: ArrayLike, labels: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """`squared_distances`, but each object sees only the sources that lie in it.

    ``labels`` numbers the objects from 1, as `components` does. The background and objects without a
    source get ``FAR`` and −1.

    >>> own_squared_distances([[1, 0, 0, 1]], [[1, 1, 1, 2]])[0]
    array([[0, 1, 4, 0]], dtype=int32)
    """
    ids = as_labels(labels)
    rows, columns = np.divmod(np.flatnonzero(as_mask_like(sources, ids) & (ids > 0)), ids.shape[1])
    owners = ids[rows, columns]
    left, right = np.full(ids.max() + 1, ids.shape[1]), np.zeros(ids.max() + 1, int)
    np.minimum.at(left, owners, columns)
    np.maximum.at(right, owners, columns + 1)

    # Each column of each object has a slot, which lists the rows of its sources from the top.
    ends = np.cumsum(np.maximum(right - left, 0))
    first_slots = ends - right
    slots = first_slots[owners] + columns
    bounds = np.concatenate([[0], np.cumsum(np.bincount(slots, minlength=ends[-1]))])
    listed = rows[np.argsort(slots, kind="stable")]

    squared, nearest = _results(ids.shape)
    squared.fill(FAR)
    nearest.fill(-1)
    _nearest_own(ids, left, right, first_slots, (listed, bounds[:-1].copy(), bounds[1:]), squared, nearest)
    return squared, nearest


def _results(shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    if shape[0] ** 2 + shape[1] ** 2 >= FAR:
        raise UserError(
            f"An image of shape {shape} is too large. Cut it into tiles below 32,768 pixels a side."
        )
    return np.empty(shape, np.int32), np.empty(shape, np.int32)


def _lengths(squared: np.ndarray) -> np.ndarray:
    # A source is missing for every pixel or for none.
    return np.full(squared.shape, np.inf) if squared[0, 0] == FAR else np.sqrt(squared)


@kernel
def _nearest_in_columns(sources: np.ndarray, offers: np.ndarray) -> None:
    """The row of the nearest source in each pixel's column, by one sweep down and one up."""
    height, width = sources.shape
    for column in range(width):
        offers[0, column] = 0 if sources[0, column] else NO_ROW
    for row in range(1, height):
        above, here, found = offers[row - 1], offers[row], sources[row]
        for column in range(width):
            inherited = above[column]
            here[column] = row if found[column] else inherited
    for row in range(height - 2, -1, -1):
        below, here = offers[row + 1], offers[row]
        for column in range(width):
            own, other = here[column], below[column]
            here[column] = other if abs(other - row) < row - own else own


@kernel(error_model="numpy")
def lowest_parabolas(
    row: int, offers: np.ndarray, columns: tuple[int, int], pixels: tuple[int, int], work: np.ndarray
) -> bool:
    """Set ``work[0, x]`` to the column whose offer is nearest to x, or say that none makes an offer.

    ``work`` is 3×(W + 1), and ``columns`` and ``pixels`` are half-open ranges.

    Less the x² that they share, the parabolas are the
    lines c² + h² − 2cx, so those that are ever lowest are the lower convex hull of the points (c, c² + h²).
    """
    winners, corners, levels = work[0], work[1], work[2]
    # ``rise`` and ``run`` are those of the hull's last edge.
    size = rise = run = last_column = last_level = 0
    for column in range(*columns):
        offer = offers[np.uintp(column)]
        if offer == NO_ROW:
            continue
        level = column * column + (offer - row) ** 2
        while size > 1 and rise * (column - last_column) >= (level - last_level) * run:
            size -= 1
            last_column, last_level = last_column - run, last_level - rise
            before = np.uintp(max(size - 2, 0))
            run, rise = last_column - corners[before], last_level - levels[before]
        run, rise, last_column, last_level = column - last_column, level - last_level, column, level
        corners[np.uintp(size)], levels[np.uintp(size)] = column, level
        size += 1

    # Each corner is noted at the first pixel where it beats the one before, and holds until the next note.
    start, stop = pixels
    for x in range(start, stop):
        winners[np.uintp(x)] = corners[0]
    for corner in range(1, size):
        this, before = np.uintp(corner), np.uintp(corner - 1)
        crossing = (levels[this] - levels[before]) / (2 * (corners[this] - corners[before]))
        winners[np.uintp(min(max(int(crossing + 1), start), stop))] = corners[this]
    winner = 0
    for x in range(start, stop):
        winners[np.uintp(x)] = winner = max(winner, winners[np.uintp(x)])
    return size > 0


@kernel(inline="always")
def squared_distance(row: int, x: int, offers: np.ndarray, column: int) -> int:
    """The squared distance from (row, x) to the source that ``column`` offers."""
    return (offers[np.uintp(column)] - row) ** 2 + (column - x) ** 2


@kernel
def _nearest_in_rows(squared: np.ndarray, nearest: np.ndarray) -> None:
    """Turn the columns' offers, which arrive in ``nearest``, into the results."""
    height, width = nearest.shape
    work, offers = np.empty((3, width + 1), np.int64), np.empty(width, np.int32)
    for row in range(height):
        for x in range(width):
            offers[x] = nearest[row, x]
        found = lowest_parabolas(row, offers, (0, width), (0, width), work)
        for x in range(width):
            column = work[0, x]
            squared[row, x] = squared_distance(row, x, offers, column) if found else FAR
            nearest[row, x] = offers[np.uintp(column)] * width + column if found else -1


@kernel
def _nearest_others_in_columns(ids: np.ndarray, offers: np.ndarray, others: np.ndarray) -> None:
    """The row of the nearest pixel in each column that is not of the object that ``offers`` names.

    Each sweep remembers, per column, the last object that it met and the one before it.
    """
    height, width = ids.shape
    for upward in range(2):
        last_id = np.zeros(width, np.int32)
        last, before = np.full(width, NO_ROW, np.int32), np.full(width, NO_ROW, np.int32)
        for step in range(height):
            row = height - 1 - step if upward else step
            for column in range(width):
                label = ids[row, column]
                if label:
                    if label != last_id[column]:
                        before[column], last_id[column] = last[column], label
                    last[column] = row
                label = label or ids[max(offers[row, column], 0), column]
                other = before[column] if last_id[column] == label else last[column]
                if not upward or abs(other - row) < abs(others[row, column] - row):
                    others[row, column] = other


@kernel
def _two_nearest_in_rows(ids: np.ndarray, first: np.ndarray, second: np.ndarray) -> None:
    """Turn the columns' two offers, which arrive in ``first`` and ``second``, into squared distances.

    A row falls into stretches that share their nearest object. Each is solved again without that object.
    Nearest sources never move left as the pixel moves right, so only the columns between the winners of
    the two adjoining pixels can matter, and all stretches together cost one more pass.
    """
    height, width = ids.shape
    work, winners = np.empty((3, width + 1), np.int64), np.empty(width, np.int64)
    offers, others = np.empty(width, np.int32), np.empty(width, np.int32)
    owners, rivals = np.empty(width, np.int32), np.empty(width, np.int32)
    for row in range(height):
        for x in range(width):
            offers[x], others[x] = first[row, x], second[row, x]
            owners[x] = ids[max(offers[x], 0), x]
            first[row, x] = second[row, x] = FAR
        if not lowest_parabolas(row, offers, (0, width), (0, width), work):
            continue
        for x in range(width):
            winners[x] = work[0, x]
            first[row, x] = squared_distance(row, x, offers, winners[x])

        stop = 0
        while stop < width:
            start, owner = stop, owners[winners[stop]]
            while stop < width and owners[winners[stop]] == owner:
                stop += 1
            columns = (winners[start - 1] if start else 0, winners[stop] + 1 if stop < width else width)
            for column in range(*columns):
                rivals[column] = others[column] if owners[column] == owner else offers[column]
            if lowest_parabolas(row, rivals, columns, (start, stop), work):
                for x in range(start, stop):
                    second[row, x] = squared_distance(row, x, rivals, work[0, x])


@kernel(inline="always")
def _own_offer(listed: np.ndarray, cursors: np.ndarray, ends: np.ndarray, slot: int, row: int) -> int:
    """The slot's source nearest to ``row``. Rows are asked for from the top, so its cursor only advances."""
    cursor, end = cursors[slot], ends[slot]
    while cursor + 1 < end and listed[cursor + 1] - row < row - listed[cursor]:
        cursor += 1
    cursors[slot] = cursor
    return listed[cursor] if cursor < end else NO_ROW


@kernel
def _nearest_own(
    ids: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    first_slots: np.ndarray,
    slots: tuple[np.ndarray, np.ndarray, np.ndarray],
    squared: np.ndarray,
    nearest: np.ndarray,
) -> None:
    """Solve each run of one object with its own columns, and those beyond that could win at its ends."""
    height, width = ids.shape
    listed, cursors, ends = slots
    work, offers = np.empty((3, width + 1), np.int64), np.empty(width, np.int32)
    for row in range(height):
        stop = 0
        while stop < width:
            start, label = stop, ids[row, stop]
            stop = run_end(ids, row, start)
            if label <= 0 or left[label] >= right[label]:
                continue

            # Widen the columns until those left out are further away sideways than a source already seen.
            low = high = min(max(start, left[label]), right[label] - 1)
            at_start = at_end = FAR
            while True:
                if high < right[label] and (high < stop or low == high or (high - stop + 1) ** 2 < at_end):
                    column = high
                    high += 1
                elif low > left[label] and (start - low + 1) ** 2 <= at_start:
                    column = low = low - 1
                else:
                    break
                offers[column] = _own_offer(listed, cursors, ends, first_slots[label] + column, row)
                at_start = min(at_start, squared_distance(row, start, offers, column))
                at_end = min(at_end, squared_distance(row, stop - 1, offers, column))

            lowest_parabolas(row, offers, (low, high), (start, stop), work)
            for x in range(start, stop):
                squared[row, x] = squared_distance(row, x, offers, work[0, x])
                nearest[row, x] = offers[work[0, x]] * width + work[0, x]
