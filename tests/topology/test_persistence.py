import numpy as np
import pytest

from tests.oracles.homology import gudhi_bars, random_pairs
from topotrial.errors import UserError
from topotrial.topology.persistence import persistence_pairs


@pytest.mark.parametrize("connectivity", [4, 8])
def test_barcodes_equal_those_of_gudhi(connectivity):
    for image, _ in random_pairs(200, largest=30):
        found = persistence_pairs(image, connectivity)
        for pixels, expected in zip(found, gudhi_bars(image, connectivity), strict=True):
            assert sorted(image.take(pixels).tolist()) == sorted(expected[expected[:, 1] > -np.inf].tolist())


def test_a_diamond_is_a_ring_only_if_corners_connect():
    diamond = np.abs(np.indices((7, 7)) - 3).sum(axis=0) == 2
    # One component never dies, and is not listed.
    assert [len(bars) for bars in persistence_pairs(diamond, 8)] == [0, 1]
    assert [len(bars) for bars in persistence_pairs(diamond, 4)] == [7, 0]


def test_a_hole_is_born_at_its_rims_lowest_pixel_and_dies_at_its_own():
    image = np.array([[9, 9, 9, 9], [4, 2, 1, 9], [9, 9, 9, 9]])
    assert persistence_pairs(image, 4)[1].tolist() == persistence_pairs(image, 8)[1].tolist() == [[4, 6]]


def test_infinities_nan_and_signed_zeros_are_ordered():
    image = np.array([[np.inf, np.nan, 1, -0.0, 2, 0.0, 3, -np.inf]])
    assert persistence_pairs(image, 4)[0].tolist() == [[2, 3], [4, 5], [6, 1]]


def test_bad_input_is_named():
    with pytest.raises(UserError, match="connectivity is 6"):
        persistence_pairs(np.eye(3), 6)
    with pytest.raises(UserError, match=r"\(2, 3, 3\)"):
        persistence_pairs(np.zeros((2, 3, 3)))
