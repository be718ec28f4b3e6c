import numpy as np
import pytest

from tests.oracles import homology
from tests.oracles.topological_reference import INPUTS, LOSSES, masks
from topotrial.errors import UserError
from topotrial.topology import betti_matching_error
from topotrial.topology.matching import betti_matching


@pytest.mark.parametrize("case", "ab")
def test_the_error_equals_the_authors(case):
    expected = LOSSES["betti_matching_error_T_relative"]["cases"][case]["per_image"]
    assert list(map(betti_matching_error, *masks(case))) == expected


def test_the_error_equals_the_full_matching_of_cubical_complexes():
    for margin, truth in homology.random_pairs(150, largest=11):
        prediction = margin > 0
        expected = homology.betti_matching_loss(prediction, truth, 8, relative=True, ties="owner")
        assert betti_matching_error(prediction, truth) == betti_matching_error(truth, prediction) == expected


def test_equal_counts_in_different_places_are_errors():
    one, other = np.zeros((2, 128, 128), bool)
    one[20:30, 20:30] = other[90:100, 90:100] = True
    one[21:29, 21:29] = other[91:99, 91:99] = False
    assert homology.betti_numbers(one, 8) == homology.betti_numbers(other, 8)
    assert betti_matching_error(one, other) == 2 + 2
    # A line that both masks have ties the rings to the frame, which leaves only their holes unmatched.
    for mask in (one, other):
        mask[20, :21] = mask[90, :91] = True
    assert betti_matching_error(one, other) == 2


def test_the_error_takes_the_boundary_as_8_connected():
    diamond = np.abs(np.indices((7, 7)) - 3).sum(axis=0) == 2
    assert betti_matching_error(diamond, np.abs(np.indices((7, 7)) - 3).max(axis=0) == 1) == 0


def test_an_empty_mask_misses_every_feature():
    cross = np.zeros((5, 5), np.uint8)
    cross[2] = cross[:, 2] = 255
    assert betti_matching_error(0 * cross, cross) == 4
    assert betti_matching_error(0 * cross, 0 * cross) == 0


def test_masks_of_different_shapes_are_refused():
    with pytest.raises(UserError, match=r"\(2, 3\) and \(3, 2\)"):
        betti_matching_error(np.ones((2, 3)), np.ones((3, 2)))


@pytest.mark.parametrize("case", "ab")
def test_bar_counts_equal_the_authors(case):
    expected = LOSSES["betti_matching_cpp"]["cases"][case]["bars_by_image_and_dim"]
    for logits, truth, counts in zip(INPUTS[f"{case}_logits"], masks(case)[1], expected, strict=True):
        found = betti_matching(logits[1] - logits[0], truth, connectivity=4, relative=False)
        assert found.matched.sum() == sum(counts["matched"])
        assert (~found.matched).sum() == sum(counts["unmatched_pred"])
        assert found.missed == sum(counts["unmatched_target"])
