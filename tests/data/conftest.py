import numpy as np
import pytest
from PIL import Image

from topotrial.data.prepare import prepare
from topotrial.data.prepared import Prepared
from topotrial.study.dataset_loading import load_dataset


@pytest.fixture
def grid():
    """A 32×40 boundary mask of four lines, which enclose nine regions."""
    mask = np.zeros((32, 40), bool)
    mask[[10, 21]] = mask[:, [12, 27]] = True
    return mask


@pytest.fixture
def save(tmp_path):
    def save(name, array):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        (array if isinstance(array, Image.Image) else Image.fromarray(array)).save(path)
        return path

    return save


@pytest.fixture
def noise():
    random = np.random.default_rng(0)
    return lambda *shape: random.integers(1, 255, shape or (32, 40), dtype=np.uint8)


@pytest.fixture
def folders(save, noise, grid):
    """Six pairs, a to f, in images/ and labels/."""
    for name in "abcdef":
        save(f"images/{name}.png", noise())
        save(f"labels/{name}.png", grid)


@pytest.fixture
def load(tmp_path):
    """Prepare images/ and labels/ with these settings; returns the prepared dataset and its declaration."""

    def load(**settings):
        defaults = {"kind": "boundaries", "images": "images", "labels": "labels"}
        dataset = load_dataset(defaults | settings, tmp_path, "study.yaml")
        prepare(dataset, tmp_path / "data", tmp_path / "out")
        return Prepared(tmp_path / "out"), dataset

    return load
