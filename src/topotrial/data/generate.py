"""Seeded imitations of the four public datasets, for the demo and for tests.

In each, the evidence for a boundary fades or vanishes along short stretches while the label carries on,
and clutter resembles it elsewhere. A few wrong pixels there merge or split whole objects.
"""

from collections.abc import Callable, Iterator

import cv2
import numpy as np
from numpy.random import Generator
from scipy.spatial import KDTree

from topotrial.data.labels import drop_small
from topotrial.data.prepared import Item
from topotrial.study.datasets import Generated
from topotrial.topology import components, contacts, split_labels

Drawing = tuple[np.ndarray, np.ndarray]


def generate(settings: Generated) -> Iterator[tuple[Item, np.ndarray, np.ndarray]]:
    """Yield each image's item, its uint8 pixels (H×W×C) and its objects. ``count`` does not change an image.

    >>> item, image, objects = next(generate(Generated(pattern="roads", size=64)))
    >>> item.name, image.shape, objects.shape
    ('roads_000', (64, 64, 3), (64, 64))
    """
    for index in range(settings.count):
        random = np.random.default_rng([settings.seed, index, *settings.pattern.encode()])
        image, objects = _PATTERNS[settings.pattern](random, settings.size)
        name = f"{settings.pattern}_{index:03}"
        pixels = np.rint(np.atleast_3d(image).clip(0, 1) * 255).astype(np.uint8)
        yield Item(name, name, position=index), pixels, objects


def _neurites(random: Generator, size: int) -> Drawing:
    """Rounded cells between dark membranes, with mitochondria and vesicles that are just as dark."""
    cells = _cells(random, size, spacing=26, bend=3.5)
    edges = contacts(cells)
    objects = _regions(edges | (_blur(edges, 1.5) > 0.3 + 0.04 * _field(random, size, 8)))
    membrane = _blur(objects == 0, 0.7) * _visibility(random, size, faint=0.17)
    deep = _blur(objects > 0, 2.5) > 0.93
    organelles = _blur(_spots(random, size, 900, (2, 4), where=deep), 0.9)
    vesicles = _blur(_spots(random, size, 60, (0, 1), where=deep & (_field(random, size, 9) > 0.5)), 0.6)
    tone = random.normal(0.68, 0.035, cells.max() + 1)[cells]
    image = _blur(tone, 2) - 0.42 * membrane - 0.3 * organelles - 0.25 * vesicles
    return image + 0.03 * _field(random, size, 1.5) + 0.055 * _field(random, size, 0.5), objects


def _grains(random: Generator, size: int) -> Drawing:
    """Bright polygons between thin etched lines, with specks and polishing scratches."""
    cells = _cells(random, size, spacing=27, bend=0.8)
    edges = contacts(cells)
    objects = _regions(_blur(edges, 0.8) > 0.2)
    etched = _blur(edges, 0.6) * _visibility(random, size, faint=0.2)
    scratches = np.zeros((size, size), np.uint8)
    for start in random.uniform(0, size, (size * size // 5000 + 1, 2)):
        _stroke(scratches, np.array([start, start + random.normal(0, 35, 2)]), 1)
    specks = _spots(random, size, 700, (0, 2))
    tone = _blur(random.normal(0.86, 0.018, cells.max() + 1)[cells], 1.5)
    image = tone - 0.5 * etched - 0.22 * _blur(scratches, 0.6) - 0.5 * _blur(specks, 0.7)
    return image + 0.015 * _field(random, size, 12) + 0.035 * _field(random, size, 0.5), objects


def _roads(random: Generator, size: int) -> Drawing:
    """A bent street grid from above, partly under trees, among roofs of the same grey."""
    rows, columns = _warped_grid(random, size, bend=3, scale=18)
    turn = random.uniform(0, np.pi / 2)
    along = (rows * np.cos(turn) + columns * np.sin(turn)) / 34 + random.random()
    across = np.floor((columns * np.cos(turn) - rows * np.sin(turn)) / 32 + random.random()).astype(int)
    across -= across.min()
    strips = across.max() + 1
    lots = np.floor(along * random.uniform(0.6, 1.1, strips)[across] + random.random(strips)[across])
    lots = (lots - lots.min()).astype(int)
    objects = _regions(_blur(contacts(1 + lots * strips + across), 1.0) > 0.2)
    road = objects == 0
    image = _paint(
        np.array([0.33, 0.43, 0.25]), np.clip(0.4 * _field(random, size, 7), 0, 1), (0.55, 0.5, 0.36)
    )
    image = _paint(image, _blur(road, 0.6) * _visibility(random, size, faint=0.2), (0.62, 0.61, 0.6))
    roofs = np.zeros((size, size), np.uint8)
    for row, column in _places(random, size, 260, _blur(road, 2.5) < 0.06):
        corners = cv2.boxPoints(
            ((float(column), float(row)), random.uniform(3, 7, 2).tolist(), -np.degrees(turn))
        )
        cv2.fillConvexPoly(roofs, np.rint(corners).astype(np.int32), 1)
    image = _paint(image, _blur(roofs, 0.5), (0.66, 0.62, 0.6))
    trees = _blur(_spots(random, size, 330, (2, 4)), 0.8)
    image = _paint(image, 0.95 * trees, (0.15, 0.27, 0.14))
    return image + 0.04 * _field(random, size, 0.6)[..., None], objects


def _glands(random: Generator, size: int) -> Drawing:
    """Glands with a rim of nuclei and a pale lumen. Some touch; some are two lobes on a narrow neck."""
    centres = _lattice(random, size, 36)
    ids = np.zeros((size, size), np.int32)
    cells = _nearest(centres, size)
    for gland, centre in enumerate(centres, start=1):
        window, corner = _around(centre[None])
        if ids[window].size:
            lobe = np.zeros(ids[window].shape, np.uint8)
            outline = (centre - corner).tolist(), random.uniform(24, 44, 2).tolist(), random.uniform(0, 180)
            cv2.ellipse(lobe, outline, 1, -1)
            ids[window][(lobe > 0) & (cells[window] == gland)] = gland
    side, single = round(len(centres) ** 0.5), set(range(len(centres)))
    for first in np.flatnonzero(random.random(len(centres)) < 0.3).tolist():
        second = first + random.choice([1, side])
        if {first, second} <= single and (second % side or second == first + side):
            single -= {first, second}
            _pinch(ids, centres[[first, second]], first + 1, second + 1)
    rows, columns = _warped_grid(random, size, bend=1.5, scale=6)
    ids = ids[np.rint(rows).astype(int).clip(0, size - 1), np.rint(columns).astype(int).clip(0, size - 1)]
    objects = drop_small(split_labels(ids, 4)[0], 40)
    depth = cv2.distanceTransform(((objects > 0) & ~contacts(objects)).view(np.uint8), cv2.DIST_L2, 5)
    image = _paint(
        np.array([0.9, 0.66, 0.78]), np.clip(0.4 * _field(random, size, 1.5), 0, 1), (0.97, 0.88, 0.92)
    )
    image = _paint(
        image, _blur(_spots(random, size, 110, (0, 1), where=objects == 0), 0.6), (0.36, 0.2, 0.52)
    )
    image = _paint(image, _blur(objects > 0, 0.7), (0.74, 0.52, 0.76))
    nuclei = _blur((objects > 0) & (depth < 2.5), 0.6) * np.clip(0.8 + 0.25 * _field(random, size, 0.9), 0, 1)
    image = _paint(image, nuclei * _visibility(random, size, faint=0.2), (0.33, 0.17, 0.5))
    image = _paint(image, _blur(depth > 8 + _field(random, size, 3), 1.0), (0.96, 0.92, 0.96))
    return image + 0.03 * _field(random, size, 0.5)[..., None], objects


def _pinch(ids: np.ndarray, centres: np.ndarray, kept: int, joined: int) -> None:
    """Make two neighbouring glands one: part them by a cleft, then bridge it with a neck."""
    place, corner = _around(centres)
    window = ids[place]
    if not window.size:
        return
    window[(_blur(window == kept, 2) > 0.08) & (_blur(window == joined, 2) > 0.08)] = 0
    window[window == joined] = kept
    neck = np.zeros(window.shape, np.uint8)
    _stroke(neck, centres - corner, 7)
    window[neck > 0] = kept


def _around(centres: np.ndarray) -> tuple[tuple[slice, slice], np.ndarray]:
    """The window that holds the glands at these (x, y) points, and its corner."""
    low, high = (
        np.maximum(end, 0).astype(int) for end in (centres.min(axis=0) - 26, centres.max(axis=0) + 27)
    )
    return (slice(low[1], high[1]), slice(low[0], high[0])), low


def _lattice(random: Generator, size: int, spacing: float) -> np.ndarray:
    """Jittered (x, y) points, row by row, that cover the image."""
    steps = np.arange(int(size / spacing) + 2) * spacing - random.uniform(0, spacing / 2)
    points = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    return points + random.uniform(-0.2, 0.2, points.shape) * spacing


def _nearest(points: np.ndarray, size: int) -> np.ndarray:
    """For each pixel, the number from 1 of the nearest (x, y) point."""
    pixels = np.indices((size, size))[::-1].reshape(2, -1).T
    return KDTree(points).query(pixels)[1].reshape(size, size) + 1


def _cells(random: Generator, size: int, spacing: float, bend: float) -> np.ndarray:
    """A Voronoi diagram of uneven cells, about ``spacing`` wide, with edges bent by about ``bend`` pixels."""
    margin = 12
    points = _lattice(random, size + 2 * margin, spacing * 0.88)
    points = (points + random.normal(0, spacing * 0.2, points.shape))[random.random(len(points)) < 0.8]
    rows, columns = (np.rint(axis).astype(int) + margin for axis in _warped_grid(random, size, bend, scale=9))
    last = size + 2 * margin - 1
    return _nearest(points, last + 1)[rows.clip(0, last), columns.clip(0, last)]


def _warped_grid(random: Generator, size: int, bend: float, scale: float) -> tuple[np.ndarray, np.ndarray]:
    rows, columns = np.indices((size, size))
    return rows + bend * _field(random, size, scale), columns + bend * _field(random, size, scale)


def _regions(boundary: np.ndarray) -> np.ndarray:
    return drop_small(components(~boundary)[0], 12)


def _visibility(random: Generator, size: int, faint: float) -> np.ndarray:
    """1 in most places, falling to 0 within patches that cover about the share ``faint``."""
    field = _field(random, size, 3.5)
    return np.clip(0.6 + 0.8 * (field - np.quantile(field, faint)), 0, 1)


def _field(random: Generator, size: int, scale: float) -> np.ndarray:
    """Smooth noise of mean 0 and deviation 1."""
    noise = _blur(random.standard_normal((size, size)), scale)
    return (noise - noise.mean()) / noise.std()


def _places(random: Generator, size: int, area: int, where: np.ndarray | None) -> np.ndarray:
    """Random (row, column) pairs, one per ``area`` pixels, of which those in ``where`` are kept."""
    places = random.integers(0, size, (size * size // area, 2))
    return places if where is None else places[where[places[:, 0], places[:, 1]]]


def _spots(
    random: Generator, size: int, area: int, radii: tuple[int, int], where: np.ndarray | None = None
) -> np.ndarray:
    spots = np.zeros((size, size), np.uint8)
    for row, column in _places(random, size, area, where).tolist():
        cv2.circle(spots, (column, row), int(random.integers(*radii, endpoint=True)), 1, -1)
    return spots


def _stroke(canvas: np.ndarray, points: np.ndarray, width: int) -> None:
    cv2.polylines(canvas, [np.rint(points).astype(np.int32)], False, 1, width)


def _paint(image: np.ndarray, cover: np.ndarray, color: tuple[float, float, float]) -> np.ndarray:
    return image + cover[..., None] * (np.array(color) - image)


def _blur(array: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(array.astype(np.float64), (0, 0), sigma)


_PATTERNS: dict[str, Callable[[Generator, int], Drawing]] = {
    "neurites": _neurites,
    "grains": _grains,
    "roads": _roads,
    "glands": _glands,
}
