import numpy as np
import pytest

from tests.oracles import homology
from tests.oracles.topological_reference import MAPS, masks
from topotrial.topology.topograph import critical_regions


def partition(pixels, regions):
    return {frozenset(pixels[regions == region].tolist()) for region in np.unique(regions)}


@pytest.mark.parametrize("case", "ab")
@pytest.mark.parametrize("connectivity", [4, 8])
def test_regions_equal_the_authors(case, connectivity):
    expected = MAPS[f"{case}_topograph_conn{connectivity}_regions"]
    for prediction, truth, regions in zip(*masks(case), expected, strict=True):
        found = partition(*critical_regions(prediction, truth, connectivity))
        assert found == partition(np.flatnonzero(regions), regions[regions != 0])


@pytest.mark.parametrize("connectivity", [4, 8])
def test_regions_equal_the_plain_version(connectivity):
    for margin, truth in homology.random_pairs(200, largest=16):
        found = partition(*critical_regions(margin > 0, truth, connectivity))
        assert found == homology.topograph_regions(margin > 0, truth, connectivity)


def test_a_thicker_outline_is_not_critical():
    assert not critical_regions(np.pad(np.ones((5, 5)), 2), np.pad(np.ones((3, 3)), 3))[0].size


def test_an_image_of_one_region_has_no_critical_one():
    assert not critical_regions(np.ones((4, 4)), np.zeros((4, 4)))[0].size
