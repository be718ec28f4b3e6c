"""BoRT's critical pixels, against the authors' code and a plain implementation."""

from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

from tests.oracles import skea_topo as oracle
from topotrial import topology
from topotrial.errors import UserError

REFERENCE = Path(__file__).parents[1] / "reference"


@pytest.mark.parametrize("case", "ab")
def test_reference(case):
    inputs, maps = np.load(REFERENCE / "baselines/inputs.npz"), np.load(REFERENCE / "skea-topo/maps.npz")
    for image, (logits, truth) in enumerate(
        zip(inputs[f"{case}_logits"], inputs[f"{case}_target"], strict=True)
    ):
        tfn, tfp = topology.critical_pixels(logits[1] > logits[0], truth)
        assert np.array_equal(tfn, maps[f"{case}_tfn"][image])
        assert np.array_equal(tfp, maps[f"{case}_tfp"][image])


def test_blank_noisy_and_smooth_masks_with_skeletons_cut_from_a_larger_image():
    random = np.random.default_rng(0)
    masks = [np.zeros((60, 90), bool), np.ones((60, 90), bool), random.random((60, 90)) < 0.5]
    masks += [
        abs(ndimage.gaussian_filter(random.normal(size=(60, 90)), blur)) < 0.1 / blur for blur in (2, 5)
    ]
    crop = np.s_[..., 5:50, 8:80]
    for truth in masks:
        assert np.array_equal(topology.skeletons(truth), oracle.skeletons(truth))
        for prediction in masks:
            arguments = prediction[crop], truth[crop], topology.skeletons(truth)[crop]
            assert np.array_equal(topology.critical_pixels(*arguments), oracle.critical_pixels(*arguments))


def test_a_false_wall_is_critical_and_a_shifted_boundary_is_not():
    truth = np.zeros((21, 21), bool)
    truth[9:12] = True
    prediction = np.roll(truth, 1, axis=0)
    assert not np.any(topology.critical_pixels(prediction, truth))
    prediction[:10, 10] = True
    tfn, tfp = topology.critical_pixels(prediction, truth)
    assert not tfn.any()
    assert np.argwhere(tfp).tolist() == [[row, 10] for row in range(8)]


def test_shapes_must_agree():
    with pytest.raises(UserError, match=r"\(1, 5\), \(4, 5\)"):
        topology.critical_pixels(np.zeros((1, 5)), np.zeros((4, 5)))
