import numpy as np
import pytest

from tests.oracles import homology
from tests.oracles.topological_reference import MAPS, masks
from topotrial.errors import UserError
from topotrial.topology import warp_critical_pixels
from topotrial.topology.warping import warp

VARIANTS = {
    "warp_simple_fg8": {},
    "warp_simple_fg4": {"connectivity": 4},
    "warp_official_stable": {"flip_test": "released"},
}


@pytest.mark.parametrize("case", "ab")
@pytest.mark.parametrize("variant", VARIANTS)
def test_critical_pixels_equal_the_reference(case, variant):
    found = [warp_critical_pixels(*pair, **VARIANTS[variant]) for pair in zip(*masks(case), strict=True)]
    np.testing.assert_array_equal(found, MAPS[f"{case}_{variant}_mask"])


@pytest.mark.parametrize("options", VARIANTS.values())
def test_warps_equal_the_plain_version(options):
    for margin, truth in homology.random_pairs(80):
        expected = homology.warp(truth, margin > 0, **options)
        np.testing.assert_array_equal(warp(truth, margin > 0, **options), expected)


@pytest.mark.parametrize("connectivity", [4, 8])
def test_a_warp_keeps_both_betti_numbers_and_only_nears_its_goal(connectivity):
    for margin, truth in homology.random_pairs(150, largest=40):
        goal = margin > 0
        warped = warp(truth, goal, connectivity=connectivity)
        assert homology.betti_numbers(warped, connectivity) == homology.betti_numbers(truth, connectivity)
        assert not ((warped != truth) & (warped != goal)).any()


@pytest.mark.parametrize("invert", [False, True])
def test_errors_far_from_any_outline_are_warped_in_the_same_order(invert):
    dots = np.zeros((30, 50), bool)
    dots[4, 5] = dots[25, 9] = True
    noise = np.random.default_rng(0).random(dots.shape) < 0.8
    mask, goal = dots ^ invert, noise ^ invert
    np.testing.assert_array_equal(warp(mask, goal), homology.warp(mask, goal))


def test_only_the_released_test_erases_a_dot():
    dot = np.pad([[True]], 2)
    assert warp(dot, np.zeros_like(dot)).sum() == 1
    assert warp(dot, np.zeros_like(dot), flip_test="released").sum() == 0


def test_a_thicker_outline_is_not_critical():
    assert not warp_critical_pixels(np.pad(np.ones((5, 5)), 2), np.pad(np.ones((3, 3)), 3)).any()


def test_an_unknown_flip_test_is_named():
    with pytest.raises(UserError, match="flip_test is 'official'"):
        warp_critical_pixels(np.eye(3), np.eye(3), flip_test="official")
