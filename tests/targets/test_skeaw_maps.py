"""Skeaw's maps, against the authors' code and a plain implementation."""

from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

from tests.oracles import skea_topo as oracle
from topotrial import targets
from topotrial.errors import UserError
from topotrial.targets.skeaw import skeaw_weights

REFERENCE = Path(__file__).parents[1] / "reference"


@pytest.mark.parametrize("case", "ab")
def test_reference(case):
    masks = np.load(REFERENCE / "baselines/inputs.npz")[f"{case}_target"]
    maps = np.load(REFERENCE / "skea-topo/maps.npz")
    boundary, objects = np.stack([targets.skeaw_maps(mask) for mask in masks], axis=1)
    np.testing.assert_allclose(boundary, maps[f"{case}_boundary_weight"], atol=1e-6)
    np.testing.assert_allclose(objects, maps[f"{case}_object_weight"], atol=1e-6)


@pytest.mark.parametrize("object_map", ["code", "eq4"])
@pytest.mark.parametrize(("blur", "share"), [(0, 0.002), (0, 0.6), (2, 0.1), (2, 0.4), (6, 0.2), (6, 0.9)])
def test_one_object_or_many(blur, share, object_map):
    field = abs(ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(50, 70)), blur))
    mask = field < np.quantile(field, share)
    maps = targets.skeaw_maps(mask, object_map=object_map)
    np.testing.assert_allclose(maps, oracle.skeaw_maps(mask, object_map), atol=1e-6)


@pytest.mark.parametrize("object_map", ["code", "eq4"])
@pytest.mark.parametrize("side", [1, 2, 4])
def test_a_tiny_or_even_object_has_a_peak(side, object_map):
    mask = np.pad(np.zeros((side, side), bool), 2, constant_values=True)
    assert targets.skeaw_maps(mask, object_map=object_map)[1].max() == 1
    assert np.isfinite(skeaw_weights(mask, object_map=object_map)).all()


@pytest.mark.parametrize("uniform_boundary", [False, True])
@pytest.mark.parametrize("value", [False, True])
def test_a_missing_class_gives_plain_cross_entropy(value, uniform_boundary):
    mask = np.full((5, 6), value)
    assert targets.class_weights(mask) == (1, 1)
    assert not np.any(targets.skeaw_maps(mask))
    assert (skeaw_weights(mask, uniform_boundary=uniform_boundary) == (1 if value else -1)).all()


def test_the_smaller_class_gets_the_ratio():
    assert targets.class_weights([[255, 255, 0, 255, 255]]) == (4, 1)


def test_an_unknown_object_map_is_named():
    with pytest.raises(UserError, match="Use 'code' or 'eq4'"):
        targets.skeaw_maps(np.eye(3), object_map="eq_4")
