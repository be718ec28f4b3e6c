from pathlib import Path

import numpy as np
import pytest

from topotrial.targets import weights

REFERENCE = Path(__file__).parents[1] / "reference" / "baselines"


def abw_by_class(mask):
    signed = weights.abw_weights(mask)
    return np.stack([(-signed).clip(0), signed.clip(0)])


def rrw_by_class(mask):
    return np.where([~mask, mask], -weights.relative_depth(mask), 1)


MAPS = {
    "wce": weights.unet_weights,
    "abw": abw_by_class,
    "rrw": rrw_by_class,
    "boundary": weights.signed_distance,
    "epdw": weights.epdw_weights,
    "skeleton_tube": weights.skeleton_tube,
}


@pytest.mark.parametrize("case", "ab")
@pytest.mark.parametrize("name", MAPS)
def test_maps_equal_the_reference(name, case):
    with np.load(REFERENCE / "inputs.npz") as inputs, np.load(REFERENCE / "maps.npz") as maps:
        found = [MAPS[name](mask) for mask in inputs[f"{case}_target"] > 0]
        np.testing.assert_allclose(np.array(found, float), maps[f"{case}_{name}"], rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize(
    ("make", "empty", "full"),
    [
        (weights.balance, 1, 1),
        (weights.unet_weights, 1, 1),
        (weights.abw_weights, -1, 30),
        (weights.relative_depth, 1, 1),
        (weights.epdw_weights, 1, 1),
        (weights.signed_distance, 0, 0),
        (weights.boundary_depth, 0, 0),
    ],
)
def test_a_mask_of_one_class_gets_a_constant_map(make, empty, full):
    for fill, expected in ((False, empty), (True, full)):
        found = make(np.full((3, 5), fill))
        np.testing.assert_array_equal(found, np.full((3, 5), expected, np.float32), strict=True)


def test_a_dead_end_inside_one_cell_gets_no_extra_weight():
    mask = np.zeros((5, 5), bool)
    mask[2, :3] = True
    np.testing.assert_array_equal(weights.unet_weights(mask), weights.balance(mask))
