import struct
import zlib

import cv2
import h5py
import numpy as np
import pytest
import tifffile
from PIL import Image

from topotrial.data import reading
from topotrial.data.reading import TooLarge, read_images
from topotrial.errors import UserError


def stacked(path, *arguments):
    return np.array([page.image() for page in read_images(path, *arguments)])


@pytest.mark.parametrize("suffix", ["png", "BMP", "tif", "TIFF"])
@pytest.mark.parametrize("channels", [1, 3, 4])
def test_grey_rgb_and_rgba(suffix, channels, save, noise):
    pixels = noise(9, 7, channels)
    (page,) = read_images(save(f"a b.{suffix}", pixels.squeeze()))
    assert (page.name, page.shape, page.position) == ("a b", (9, 7), None)
    np.testing.assert_array_equal(page.image(), pixels[..., :3])


@pytest.mark.parametrize(("suffix", "dtype"), [("png", "u2"), ("tif", "u2"), ("tif", ">u2"), ("tif", "f4")])
def test_deep_pixels_keep_their_values(suffix, dtype, save, noise):
    pixels = (noise().astype(int) * 201).astype(dtype)
    image = stacked(save(f"a.{suffix}", pixels))
    assert image.dtype.isnative
    np.testing.assert_array_equal(image[0, ..., 0], pixels)


def test_16_bit_colour_png_and_lzw_tiff(tmp_path, noise):
    pixels = noise(9, 7, 3).astype(np.uint16) * 201
    cv2.imwrite(tmp_path / "a.png", pixels[..., ::-1])
    cv2.imwrite(tmp_path / "a.tif", pixels[..., ::-1], [cv2.IMWRITE_TIFF_COMPRESSION, 5])
    for name in ("a.png", "a.tif"):
        np.testing.assert_array_equal(stacked(tmp_path / name)[0], pixels)


@pytest.mark.parametrize("slab", [150, 2**20])
@pytest.mark.parametrize(
    ("order", "options"),
    [
        ((0, 1, 2, 3), {"photometric": "rgb"}),
        ((0, 1, 2, 3), {"photometric": "rgb", "compression": "zlib", "metadata": None}),
        ((0, 3, 1, 2), {"imagej": True, "metadata": {"axes": "ZCYX"}}),
        ((3, 0, 1, 2), {"ome": True, "compression": "zlib", "metadata": {"axes": "CZYX"}}),
    ],
)
def test_tiff_stacks(order, options, slab, tmp_path, noise, monkeypatch):
    monkeypatch.setattr(reading, "_SLAB_BYTES", slab)
    pixels = noise(5, 4, 6, 3)
    tifffile.imwrite(tmp_path / "a.tif", pixels.transpose(order), **options)
    np.testing.assert_array_equal(stacked(tmp_path / "a.tif"), pixels)
    assert read_images(tmp_path / "a.tif")[4].name == "a_004"


def test_tiff_pages_of_different_sizes(tmp_path, noise):
    first, second = (Image.fromarray(noise(side, 9)) for side in (5, 8))
    first.save(tmp_path / "a.tif", save_all=True, append_images=[second], compression="tiff_lzw")
    assert [page.image().shape for page in read_images(tmp_path / "a.tif")] == [(5, 9, 1), (8, 9, 1)]


def test_hdf5_asks_for_what_is_unclear(tmp_path, noise, monkeypatch):
    monkeypatch.setattr(reading, "_SLAB_BYTES", 150)
    path, pixels = tmp_path / "a.h5", noise(5, 8, 8)
    with h5py.File(path, "w") as file:
        file["first"], file["deep/last"] = pixels, pixels.transpose(1, 2, 0)
    np.testing.assert_array_equal(stacked(path, ["absent", "first"])[..., 0], pixels)
    np.testing.assert_array_equal(stacked(path, ["deep/last"], "last")[..., 0], pixels)
    with pytest.raises(UserError, match=r"deep/last, first.*'image_key'"):
        read_images(path)
    with pytest.raises(UserError, match="Set 'slices'"):
        read_images(path, ["deep/last"])


def png_header(side):
    def chunk(content):
        return struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))

    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
        + chunk(b"IDAT")
    )


def test_the_size_limit_is_judged_from_the_header(tmp_path):
    path = tmp_path / "a.png"
    path.write_bytes(png_header(10_000))
    assert read_images(path)[0].shape == (10_000, 10_000)
    for side in (10_001, 60_000):
        path.write_bytes(png_header(side))
        with pytest.raises(TooLarge, match="100,000,000"):
            read_images(path)
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("a", (50_000, 50_000), "u1")
    with pytest.raises(TooLarge, match="50000 × 50000"):
        read_images(tmp_path / "a.h5")


def test_nan_is_refused(save):
    with pytest.raises(UserError, match="NaN"):
        stacked(save("a.tif", np.full((4, 4), np.nan, np.float32)))
