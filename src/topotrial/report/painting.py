"""Arrays into small RGB pictures, and the false splits and merges that they mark."""

import cv2
import numpy as np
from matplotlib import colormaps

from topotrial import topology
from topotrial.metrics.overlaps import Overlaps

Window = tuple[slice, slice]

BLUE, RED, GREEN, YELLOW = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PALE_BLUE, PALE_RED, PALE, GREY, DARK = "#A9D8F3", "#F5C9A6", "#DDDDDD", "#999999", "#222222"
#: Objects smaller than this are specks, which make no split or merge worth showing.
SPECK = 10
_LONGEST_SIDE = 384
_OBJECT_COLOURS = ("#56B4E9", YELLOW, GREEN, "#CC79A7", "#F0E442")


def central(shape: tuple[int, ...], side: int) -> Window:
    rows, columns = (slice(max(length - side, 0) // 2, (length + side) // 2) for length in shape[:2])
    return rows, columns


def _rgb(colour: str) -> np.ndarray:
    return np.frombuffer(bytes.fromhex(colour[1:]), np.uint8)


def painted(*layers: tuple[np.ndarray, str], onto: np.ndarray | None = None) -> np.ndarray:
    """Masks in their colours, later ones on top, on white or on a copy of the picture ``onto``."""
    picture = np.full((*layers[0][0].shape, 3), 255, np.uint8) if onto is None else onto.copy()
    for mask, colour in layers:
        picture[mask] = _rgb(colour)
    return picture


def heat(values: np.ndarray, shown: np.ndarray) -> np.ndarray:
    """Values from 0 to 1 in viridis, and white where not ``shown``."""
    return painted((~shown, "#FFFFFF"), onto=colormaps["viridis"](values.clip(0, 1), bytes=True)[..., :3])


def tinted(picture: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The picture with each object outlined and washed with a colour."""
    colours = np.array([_rgb(colour) for colour in _OBJECT_COLOURS])[labels % len(_OBJECT_COLOURS)]
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)[..., np.newaxis] // 2
    washed = np.where(labels[..., np.newaxis] > 0, grey + colours // 2, np.repeat(grey + 127, 3, axis=2))
    outline = topology.contacts(labels + 1) & (labels > 0)
    return painted((thick(outline), DARK), onto=washed.astype(np.uint8))


def thick(mask: np.ndarray) -> np.ndarray:
    """Thin lines widened so that they survive `small`."""
    return topology.dilate(mask, max(mask.shape) // (_LONGEST_SIDE + 1) // 2)


def small(picture: np.ndarray, side: int = _LONGEST_SIDE) -> np.ndarray:
    factor = side / max(picture.shape)
    if factor >= 1:
        return picture
    size = [max(1, round(length * factor)) for length in picture.shape[1::-1]]
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)


def joined(labels: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, int]:
    """Where ``other`` has as one object what ``labels`` has as several, and how many it joins to others.

    With the truth first these are the false merges; with the prediction first, the false splits. An object
    belongs to the one of ``other`` that covers more than half of it.

    Returns
    -------
    seams : H×W bool
        The lines between joined objects, as far as they lie inside the object that joins them.
    count : int

    Examples
    --------
    >>> truth = np.array([[1] * 10 + [0] + [2] * 10])
    >>> seams, count = joined(truth, np.ones_like(truth))
    >>> bool(seams[0, 10]), count, joined(np.ones_like(truth), truth)[1]
    (True, 1, 0)
    """
    table = Overlaps.count(other, labels)
    covered = table.of_objects & (2 * table.shared > table.true_area) & (table.true_area >= SPECK)
    if not covered.any():
        return np.zeros(labels.shape, bool), 0
    owners = np.zeros(labels.max() + 1, np.int32)
    owners[table.true[covered]] = table.predicted[covered]
    filled = labels.take(topology.squared_distances(owners[labels] > 0)[1])
    inside = (owners[filled] == other) & (other > 0)
    # Parts of two different objects of `other` may touch too, and that is no seam.
    seams = np.zeros(labels.shape, bool)
    for here, there in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        meet = inside[here] & inside[there] & (other[here] == other[there]) & (filled[here] != filled[there])
        seams[here] |= meet
        seams[there] |= meet
    return seams, int(covered.sum()) - len(np.unique(table.predicted[covered]))


def object_marks(labels: np.ndarray, truth: np.ndarray, most: int = 8) -> list[tuple[float, float, str]]:
    """The Dice of each of the largest predicted objects with its partner, placed at its innermost pixel."""
    table = Overlaps.count(labels, truth)
    dice = 2 * table.shared / (table.predicted_area + table.true_area) * table.of_objects
    ids, areas = np.unique(labels[labels > 0], return_counts=True)
    depth = topology.depth(np.pad(~topology.contacts(labels + 1), 1))[1:-1, 1:-1]
    marks = []
    for largest in np.argsort(-areas, kind="stable")[: min(most, np.sum(areas >= SPECK))]:
        partner = np.argmax((table.predicted == ids[largest]) * (1 + table.shared * table.of_objects))
        row, column = divmod(int(np.argmax((labels == ids[largest]) * (1 + depth))), labels.shape[1])
        marks.append(
            ((column + 0.5) / labels.shape[1], (row + 0.5) / labels.shape[0], f"{dice[partner]:.2f}")
        )
    return marks
