import pickle

import numpy as np
import pytest
from skimage.measure import label

from topotrial.data.generate import generate
from topotrial.study.datasets import Generated
from topotrial.topology import contacts


@pytest.mark.parametrize("pattern", ["neurites", "grains", "roads", "glands"])
def test_generated_images_are_seeded_and_their_objects_connected(pattern):
    first, second = generate(Generated(pattern=pattern, count=2, size=97))
    (again,) = generate(Generated(pattern=pattern, count=1, size=97))
    (other,) = generate(Generated(pattern=pattern, count=1, size=97, seed=1))
    assert np.array_equal(first[1], again[1])
    assert not np.array_equal(first[1], second[1])
    assert not np.array_equal(first[1], other[1])
    for _, _, objects in (first, second, other):
        assert label(objects, connectivity=1).max() == objects.max() >= 4
    assert any(contacts(sample[2]).any() for sample in (first, second, other)) == (pattern == "glands")


def test_statistics_and_counts_equal_numpys(save, noise, grid, load):
    images = [noise(32, 40, 3) for _ in range(3)]
    images[0][:, 20:] = images[1][5, 5] = 255
    for name, image in zip("abc", images, strict=True):
        save(f"images/{name}.png", image)
        save(f"labels/{name}.png", grid)
    prepared, _ = load(no_data=[255, 255, 255])
    assert prepared.no_data(0).mean() == 0.5
    assert prepared.no_data(1) is None
    for skip, first in ((False, images[0]), (True, images[0][:, :20])):
        pixels = np.concatenate([first.reshape(-1, 3), images[1].reshape(-1, 3)])
        np.testing.assert_allclose(
            prepared.statistics([0, 1], skip), [pixels.mean(axis=0), pixels.std(axis=0)]
        )
    assert prepared.class_counts([0, 2]) == (2 * (~grid).sum(), 2 * grid.sum())
    assert pickle.loads(pickle.dumps(prepared)).items == prepared.items


def test_derived_maps_last_until_the_pixels_change(folders, load, save, noise):
    before, _ = load()
    assert before.derived("map", 0, lambda: np.ones(1)) == 1
    assert load(boundary="white")[0].derived("map", 0, lambda: np.zeros(1)) == 1
    save("images/f.png", noise())
    after, _ = load()
    assert after.fingerprint != before.fingerprint
    assert after.derived("map", 0, lambda: np.zeros(1)) == 0
