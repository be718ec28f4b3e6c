import cv2
import numpy as np
import pytest
from PIL import Image
from skimage.measure import label
from skimage.segmentation import expand_labels, find_boundaries

from topotrial.data.generate import generate
from topotrial.data.labels import Style, find_kind, find_style, to_objects
from topotrial.data.reading import read_images
from topotrial.errors import UserError
from topotrial.study.datasets import Generated

COLORS = np.random.default_rng(0).integers(1, 255, (256, 3), dtype=np.uint8)
COLORS[0] = 0


def objects_of(path, kind="boundaries", **settings):
    values = read_images(path)[0].labels()
    return to_objects(values, kind, find_style([("a", values)], kind, **settings))


def with_palette(indices, colors):
    image = Image.fromarray(indices.astype(np.uint8))
    image.putpalette(np.array(colors, np.uint8).tobytes())
    return image


def same_objects(one, other):
    return np.array_equal(label(one, connectivity=1), label(other, connectivity=1))


MASKS = {
    "1 bit.png": lambda mask: mask,
    "1 bit.tif": lambda mask: mask,
    "ones.png": lambda mask: mask.astype(np.uint8),
    "one and two.png": lambda mask: mask.astype(np.uint8) + 1,
    "255.bmp": lambda mask: mask.astype(np.uint8) * 255,
    "16 bits.png": lambda mask: mask.astype(np.uint16) * 65535,
    "float.tif": lambda mask: mask.astype(np.float32),
    "red.png": lambda mask: mask[..., None] * np.array([200, 0, 0], np.uint8),
    "palette.gif": lambda mask: with_palette(mask, [[255] * 3, [0] * 3]),
    "transparent.png": lambda mask: mask[..., None] * np.array([0, 0, 0, 255], np.uint8),
}


@pytest.mark.parametrize("name", MASKS)
@pytest.mark.parametrize("inverted", [False, True])
def test_masks_of_either_polarity(name, inverted, save, grid):
    np.testing.assert_array_equal(objects_of(save(name, MASKS[name](grid ^ inverted))), label(~grid))


IDS = {
    "8 bits.png": lambda ids: ids.astype(np.uint8),
    "16 bits.png": lambda ids: ids.astype(np.uint16) * 300,
    "32 bits.tif": lambda ids: ids.astype(np.int32) * 70_000,
    "float.tif": lambda ids: ids.astype(np.float32),
    "colours.png": lambda ids: COLORS[ids],
    "palette.png": lambda ids: with_palette(ids, COLORS),
    "palette.tif": lambda ids: with_palette(ids, COLORS),
    "palette without black.png": lambda ids: with_palette(ids, COLORS[1:]),
    "repeating palette.png": lambda ids: with_palette(ids, [COLORS[0], *[COLORS[1]] * 255]),
}


@pytest.mark.parametrize("name", IDS)
def test_ids_stay_objects_or_become_the_thick_boundary(name, save, grid):
    ids = expand_labels(label(~grid), 1)
    ids[:, :4] = 0
    path = save(name, IDS[name](ids))
    assert same_objects(objects_of(path, "objects"), ids)
    np.testing.assert_array_equal(objects_of(path) == 0, find_boundaries(ids, mode="thick") | (ids == 0))


def test_pieces_of_an_id_are_split_on_request():
    ids = np.array([[1, 1, 0, 0, 1, 1, 1, 0, 1], [0, 0, 1, 0, 0, 0, 0, 0, 0]])
    split = to_objects(ids, "objects", Style("ids", "black"), split_ids=True)
    assert split.tolist() == [[1, 1, 0, 0, 2, 2, 2, 0, 0], [0, 0, 1, 0, 0, 0, 0, 0, 0]]


def test_doubts_name_the_setting_that_settles_them(save, grid):
    halves = np.indices((32, 40))[1] >= 20
    with pytest.raises(UserError, match=r"polarity is unclear\. Set 'boundary'"):
        objects_of(save("halves.png", halves))
    assert np.array_equal(objects_of(save("halves.png", halves), boundary="black") == 0, ~halves)

    with pytest.raises(UserError, match="looks black only in c"):
        find_style([("a", grid * 1), ("b", grid * 1), ("c", ~grid * 1)], "boundaries")

    compressed = save("a.jpg", grid.astype(np.uint8) * 255)
    with pytest.raises(UserError, match="Set 'encoding'"):
        objects_of(compressed)
    np.testing.assert_array_equal(objects_of(compressed, encoding="mask") == 0, grid)

    on_white = np.where(grid[..., None], 255, COLORS[label(~grid)]).astype(np.uint8)
    with pytest.raises(UserError, match="more white than black"):
        objects_of(save("white.png", on_white), "objects")
    assert same_objects(
        objects_of(save("white.png", on_white), "objects", boundary=(255, 255, 255)), label(~grid)
    )


@pytest.mark.parametrize("sigma", [0.5, 1.0, 2.0])
def test_blurred_masks_are_never_taken_for_ids(sigma):
    _, _, objects = next(generate(Generated(pattern="grains")))
    blurred = cv2.GaussianBlur((objects == 0).astype(np.uint8) * 255, (0, 0), sigma)
    with pytest.raises(UserError, match="Set 'encoding'"):
        find_style([("a", blurred)], "boundaries")


@pytest.mark.parametrize("pattern", ["neurites", "grains", "roads", "glands"])
def test_kind_and_polarity_of_the_generated_sets(pattern):
    kind = "objects" if pattern == "glands" else "boundaries"
    ids = [objects for _, _, objects in generate(Generated(pattern=pattern, count=3))]
    if kind == "objects":
        ids = [each * (each % 2) for each in ids]
    for encode, style in (
        (lambda each: each, Style("ids", "black")),
        (lambda each: (each > 0) * 255, Style("mask", "black")),
        (lambda each: (each == 0) * 1, Style("mask", "white")),
    ):
        labels = [("a", encode(each)) for each in ids]
        assert (find_kind(labels), find_style(labels, kind)) == (kind, style)


def test_loose_lines_and_crowded_glands_leave_the_kind_open():
    cracks = np.zeros((64, 64), np.uint8)
    cracks[8::16, 5:60] = 1
    crowded = [("a", objects) for _, _, objects in generate(Generated(pattern="glands", count=6))]
    for labels in ([("a", cracks)], crowded):
        with pytest.raises(UserError, match="Set 'kind'"):
            find_kind(labels)
