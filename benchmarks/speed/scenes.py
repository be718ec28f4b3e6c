"""What the cases run on: a true mask, and an imitation of a network's output for it."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from topotrial import topology
from topotrial.data.labels import find_style, to_objects
from topotrial.data.reading import read_images
from topotrial.errors import UserError
from topotrial.study.datasets import image_files

GENERATED = ("cells", "roads", "grains", "noise")


@dataclass
class Scene:
    """H×W arrays: ``truth`` is the boundary mask, and ``margin`` is logit 1 − logit 0 in float32."""

    name: str
    truth: np.ndarray
    margin: np.ndarray

    @cached_property
    def objects(self) -> np.ndarray:
        """The 4-connected components of the pixels that are not boundary."""
        return topology.components(~self.truth)[0]

    @cached_property
    def prediction(self) -> np.ndarray:
        return self.margin > 0


def generated(name: str, size: int) -> Scene:
    """One of the `GENERATED` scenes, seeded.

    cells: about 80 to a 512² image, as in electron microscopy. roads: thin lines round a dozen objects,
    which grow with the image. grains: about 2,000 to a 512² image. noise: cells, and an untrained network.
    """
    random = np.random.default_rng(size)
    count = {"roads": 12, "grains": size**2 // 128}.get(name, size**2 // 3200 + 2)
    seeds = np.zeros((size, size), bool)
    seeds[tuple(random.integers(size, size=(2, count)))] = True
    truth = topology.contacts(topology.squared_distances(seeds)[1] + 1)
    if name == "roads":
        truth = topology.dilate(truth)
    elif name != "grains":
        rows, columns = (
            axis + 5 * _field(random, truth.shape, 24) for axis in np.indices(truth.shape, np.float32)
        )
        bent = cv2.remap(np.float32(truth), columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        truth = cv2.GaussianBlur(bent, (0, 0), 3) > 0.17 + 0.03 * _field(random, truth.shape, 16).clip(
            -3, 1.5
        )
        truth |= bent > 0.3
    margin = _field(random, truth.shape, 1) if name == "noise" else _imitate_network(random, truth)
    return Scene(name, truth, margin)


def read(folder: Path, count: int = 3) -> list[Scene]:
    """The first label images of a folder, read as those of a dataset of ``kind: boundaries`` are."""
    pages = islice((page for path in image_files(folder) for page in read_images(path)), count)
    labels = [(page.name, page.labels()) for page in pages]
    if not labels:
        raise UserError(f"{folder} holds no image. Name a folder of label images.")
    try:
        style = find_style(labels, "boundaries")
    except UserError:
        # The reader's own message names dataset settings, which the benchmark lacks.
        raise UserError(
            f"{folder}: it is unclear what is boundary. Use masks of thin lines, or ids with 0 for no object."
        ) from None
    truths = [(name, to_objects(values, "boundaries", style) == 0) for name, values in labels]
    return [Scene(name, truth, _imitate_network(np.random.default_rng(0), truth)) for name, truth in truths]


def _imitate_network(random: np.random.Generator, truth: np.ndarray) -> np.ndarray:
    """The truth, blurred, with gaps and blots."""
    blurred = cv2.GaussianBlur(np.float32(truth), (0, 0), 1.2)
    return 9 * blurred - 3.5 + 1.8 * _field(random, truth.shape, 7) + 0.3 * _field(random, truth.shape, 2)


def _field(random: np.random.Generator, shape: tuple[int, ...], scale: int) -> np.ndarray:
    """Noise of deviation about 1 that is smooth over ``scale`` pixels."""
    coarse = random.standard_normal((shape[0] // scale + 1, shape[1] // scale + 1), np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)
