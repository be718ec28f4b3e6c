"""Thinning, regions and distances, against scikit-image and SciPy."""

import numpy as np
import pytest
from scipy import ndimage
from skimage import measure, morphology, segmentation

from tests.oracles import skea_topo as oracle
from topotrial import topology
from topotrial.errors import UserError


def masks():
    """Edge cases, then noise and blobs whose sizes straddle the 64-pixel words and 32-row blocks."""
    random = np.random.default_rng(0)
    for shape in [(1, 1), (1, 70), (70, 1), (2, 2), (4, 4), (32, 64), (97, 130)]:
        yield from (np.zeros(shape, bool), np.ones(shape, bool), random.random(shape) < 0.6)
    yield from (np.eye(66, dtype=bool), ~np.eye(66, dtype=bool), np.indices((9, 9)).sum(0) % 2 == 0)
    for blur in (0, 0.7, 1.5, 4, 12):
        for share in (0.02, 0.3, 0.5, 0.7, 0.97):
            field = ndimage.gaussian_filter(random.random(random.integers(20, 140, 2)), blur)
            yield field < np.quantile(field, share)


def label_images():
    """Objects that touch along edges and at corners, and ids that are scattered over several pieces."""
    random = np.random.default_rng(1)
    for mask in masks():
        labels = ndimage.label(mask)[0]
        yield np.where(labels, labels % 23 + 1, 0)
        yield random.integers(0, 4, mask.shape) * mask
        yield segmentation.expand_labels(
            random.integers(1, 9, mask.shape) * (random.random(mask.shape) < 0.003), 14
        )


@pytest.mark.parametrize("method", ["lee", "zhang"])
def test_thinning_of_masks(method):
    for mask in masks():
        assert np.array_equal(topology.skeletonize(mask, method), morphology.skeletonize(mask, method=method))


@pytest.mark.parametrize("method", ["lee", "zhang"])
def test_thinning_of_each_label_alone(method):
    for labels in label_images():
        assert np.array_equal(topology.skeletonize(labels, method), oracle.skeletonize(labels, method))


@pytest.mark.parametrize("method", ["lee", "zhang"])
def test_thinning_of_every_4x4_pattern(method):
    patterns = (np.arange(2**16)[:, None] >> np.arange(16) & 1).astype(bool).reshape(256, 256, 4, 4)
    sheet = np.pad(patterns, [(0, 0), (0, 0), (0, 1), (0, 1)]).transpose(0, 2, 1, 3).reshape(1280, 1280)
    assert np.array_equal(topology.skeletonize(sheet, method), morphology.skeletonize(sheet, method=method))


@pytest.mark.parametrize("method", ["lee", "zhang"])
def test_a_thin_band_beside_a_thick_one_keeps_its_skeleton(method):
    labels = np.zeros((20, 60), int)
    labels[3:14], labels[14:17] = 1, 2
    assert set(labels[topology.skeletonize(labels > 0, method)]) == {1}
    assert set(labels[topology.skeletonize(labels, method)]) == {1, 2}


@pytest.mark.parametrize("method", ["lee", "zhang"])
def test_thinning_erases_no_object(method):
    for height in range(1, 7):
        for width in (1, 2, 3, 4, 5, 24):
            assert topology.skeletonize(np.ones((height, width), bool), method).any()
    for mask in masks():
        labels, count = topology.components(mask)
        assert len(np.unique(labels[topology.skeletonize(labels, method)])) == count


@pytest.mark.parametrize(("connectivity", "rank"), [(4, 1), (8, 2)])
def test_components_and_pieces(connectivity, rank):
    for function, images in ((topology.components, masks()), (topology.split_labels, label_images())):
        for image in images:
            labels, count = function(image, connectivity)
            expected, expected_count = measure.label(image, connectivity=rank, return_num=True)
            assert (count, labels.dtype) == (expected_count, np.int32)
            assert np.array_equal(labels, expected)


def test_more_components_than_16_bits_can_number():
    board = np.indices((400, 400)).sum(0) % 2 == 0
    labels, count = topology.components(board)
    assert count == labels.max() == topology.split_labels(labels, 8)[1] == 80_000
    assert np.array_equal(topology.skeletonize(labels), board)


def test_dilate_and_grow():
    for mask in masks():
        assert np.array_equal(topology.dilate(mask, 0), mask)
        assert np.array_equal(topology.dilate(mask), oracle.dilate(mask))
        assert np.array_equal(topology.dilate(mask, 2), oracle.dilate(oracle.dilate(mask)))
        seeds = np.random.default_rng(2).random(mask.shape) < 0.02
        assert np.array_equal(topology.grow(mask, seeds), oracle.grow(mask, seeds))


def test_contacts():
    for labels in label_images():
        expected = np.zeros(labels.shape, bool)
        for label in np.unique(labels[labels > 0]):
            expected |= ndimage.binary_dilation(labels == label) & (labels != label) & (labels > 0)
        assert np.array_equal(topology.contacts(labels), expected)


def test_distances_and_their_ties():
    for mask in masks():
        assert np.array_equal(topology.depth(~mask), oracle.distance_to(mask))
        squared, nearest = topology.squared_distances(mask)
        if mask.any():
            distance, indices = ndimage.distance_transform_edt(~mask, return_indices=True)
            assert np.array_equal(np.sqrt(squared), distance)
            assert np.array_equal(nearest, np.ravel_multi_index(indices, mask.shape))
        else:
            assert (squared == 2**31 - 1).all()
            assert (nearest == -1).all()


def test_distances_stay_exact_beyond_float32():
    sources = np.zeros((3, 30_000), bool)
    sources[0, 0] = True
    rows, columns = np.indices(sources.shape)
    assert np.array_equal(topology.squared_distances(sources)[0], rows**2 + columns**2)
    assert np.array_equal(topology.squared_distances(sources.T)[0].T, rows**2 + columns**2)


def test_two_nearest():
    for labels in label_images():
        assert np.array_equal(topology.two_nearest(labels), oracle.two_nearest(labels))


def test_distances_to_own_sources():
    random = np.random.default_rng(3)
    for labels in label_images():
        sources = random.random(labels.shape) < random.choice([0.005, 0.1])
        expected = np.full(labels.shape, -1)
        for label in np.unique(labels[sources & (labels > 0)]):
            inside = labels == label
            expected[inside] = topology.squared_distances(sources & inside)[1][inside]
        squared, nearest = topology.own_squared_distances(sources, labels)
        assert np.array_equal(nearest, expected)
        offsets = np.indices(labels.shape) - np.divmod(expected, labels.shape[1])
        assert np.array_equal(squared, np.where(expected < 0, 2**31 - 1, (offsets**2).sum(0)))


FUNCTIONS = [
    topology.skeletonize,
    topology.components,
    topology.split_labels,
    topology.dilate,
    topology.contacts,
    topology.squared_distances,
    topology.depth,
    topology.two_nearest,
]


@pytest.mark.parametrize("function", FUNCTIONS)
def test_dtype_and_memory_layout_do_not_matter(function):
    labels = np.random.default_rng(4).integers(0, 4, (9, 14)).repeat(5, 0).repeat(5, 1)
    frozen = labels.astype(np.int32)
    frozen.flags.writeable = False
    for variant in (
        frozen,
        labels.astype(np.uint8),
        labels.astype(">u2"),
        (labels << 16).astype(np.uint32),
        labels << 32,
        labels.astype(np.uint64) << 62,
        np.asfortranarray(labels),
        labels[::-1].repeat(2, 1)[::-1, ::2],
    ):
        np.testing.assert_equal(function(variant), function(labels))


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("shape", [(5,), (2, 4, 4), (0, 4)])
def test_only_images_are_taken(function, shape):
    with pytest.raises(UserError, match="H×W"):
        function(np.zeros(shape, int))


def test_bad_arguments_are_named():
    image = np.ones((3, 3), int)
    with pytest.raises(UserError, match="Use 'lee' or 'zhang'"):
        topology.skeletonize(image, "zang")
    with pytest.raises(UserError, match="connectivity is 2"):
        topology.components(image, 2)
    with pytest.raises(UserError, match="float64"):
        topology.two_nearest(image / 2)
    with pytest.raises(UserError, match="one shape"):
        topology.grow(image[:1], image)
    with pytest.raises(UserError, match="too large"):
        topology.depth(np.ones((1, 50_000), bool))
