"""Random views of an image: where a crop lies, how it is turned or bent, and how it is lit."""

from dataclasses import dataclass

import cv2
import numpy as np

from topotrial.study.settings import Training
from topotrial.training.networks import mirrored

LIGHT_CHANGE = 0.2
ELASTIC_SHIFT = 4.0
ELASTIC_SPACING = 64


@dataclass(frozen=True)
class Window:
    """A square cut along the axes, then flipped and turned. Every pixel keeps its value."""

    top: int
    left: int
    side: int
    flips: tuple[bool, bool]
    transposed: bool

    def labels(self, array: np.ndarray) -> np.ndarray:
        """The view of an array whose last two axes are the image's."""
        height, width = array.shape[-2:]
        view = array[..., self.top : self.top + self.side, self.left : self.left + self.side]
        for axis, size in ((-2, height), (-1, width)):
            if size < self.side:
                view = view.take(mirrored(np.arange(self.side), size), axis)
        view = view[..., :: -1 if self.flips[0] else 1, :: -1 if self.flips[1] else 1]
        return view.swapaxes(-1, -2) if self.transposed else view

    def image(self, pixels: np.ndarray) -> np.ndarray:
        """The view of H×W×C pixels."""
        return self.labels(pixels.transpose(2, 0, 1)).transpose(1, 2, 0)


@dataclass(frozen=True)
class Warp:
    """A square whose pixels come from anywhere: images are interpolated, labels take the nearest pixel."""

    rows: np.ndarray
    columns: np.ndarray

    def labels(self, array: np.ndarray) -> np.ndarray:
        height, width = array.shape[-2:]
        rows, columns = (np.rint(axis).astype(np.intp) for axis in (self.rows, self.columns))
        return array[..., mirrored(rows, height), mirrored(columns, width)]

    def image(self, pixels: np.ndarray) -> np.ndarray:
        warped = cv2.remap(pixels, self.columns, self.rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        return np.atleast_3d(warped)


def draw_view(shape: tuple[int, ...], settings: Training, random: np.random.Generator) -> Window | Warp:
    """A random crop of an image of this shape, with the geometric augmentations of ``settings``."""
    side, augment = settings.crop, settings.augment
    top, left = (int(random.integers(max(size - side, 0) + 1)) for size in shape[:2])
    turns = int(random.integers(4)) if "turns" in augment else 0
    flips = random.random(2) < (0.5 if "flips" in augment else 0)
    # A quarter turn is a flip and a transposition.
    window = Window(
        top, left, side, (flips[0] != (turns >= 2), flips[1] != (turns in (1, 2))), turns % 2 == 1
    )
    if "rotation" not in augment and "elastic" not in augment:
        return window

    centre = (side - 1) / 2
    offsets = Window(0, 0, side, window.flips, window.transposed).labels(np.indices((side, side), np.float32))
    rows, columns = offsets - np.float32(centre)
    if "rotation" in augment:
        angle = random.uniform(0, 2 * np.pi)
        cos, sin = np.float32(np.cos(angle)), np.float32(np.sin(angle))
        rows, columns = cos * rows - sin * columns, sin * rows + cos * columns
    if "elastic" in augment:
        knots = side // ELASTIC_SPACING + 2
        shifts = random.normal(0, ELASTIC_SHIFT, (knots, knots, 2)).astype(np.float32)
        field = cv2.resize(shifts, (side, side), interpolation=cv2.INTER_CUBIC)
        rows, columns = rows + field[..., 0], columns + field[..., 1]
    return Warp(np.ascontiguousarray(rows + (top + centre)), np.ascontiguousarray(columns + (left + centre)))


def relight(pixels: np.ndarray, settings: Training, random: np.random.Generator) -> np.ndarray:
    """H×W×C pixels as float32, with the random brightness and contrast of ``settings``."""
    pixels = pixels.astype(np.float32, order="C")
    if "contrast" in settings.augment:
        factor = np.float32(random.uniform(1 - LIGHT_CHANGE, 1 + LIGHT_CHANGE))
        pixels = factor * pixels + (1 - factor) * pixels.mean()
    if "brightness" in settings.augment:
        pixels *= random.uniform(1 - LIGHT_CHANGE, 1 + LIGHT_CHANGE)
    return pixels


def rescaled(array: np.ndarray, scale: float, *, labels: bool = False) -> np.ndarray:
    """H×W labels or H×W×C pixels at a smaller scale."""
    if scale == 1:
        return array
    height, width = (max(1, round(size * scale)) for size in array.shape[:2])
    if not labels:
        return np.atleast_3d(cv2.resize(array, (width, height), interpolation=cv2.INTER_AREA))
    rows, columns = (
        (2 * np.arange(new) + 1) * old // (2 * new)
        for new, old in zip((height, width), array.shape, strict=True)
    )
    return array[np.ix_(rows, columns)]
