"""Stand-ins for the five public datasets, in their publishers' layouts, and a loopback server."""

import hashlib
import io
import os
import threading
import zipfile
from collections import defaultdict
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest import mock
from urllib.parse import unquote

import h5py
import numpy as np
import tifffile
from PIL import Image
from skimage.segmentation import expand_labels

from topotrial.data.generate import generate
from topotrial.study.datasets import Generated

PATTERNS = {
    "snemi3d": "neurites",
    "iron": "grains",
    "mass_roads": "roads",
    "glas": "glands",
    "isbi2012": "neurites",
}
ARCHIVES = {
    "snemi3d": "snemi.zip",
    "iron": "iron.zip",
    "mass_roads": "massachusetts-roads-dataset.zip",
    "glas": "warwick_qu_dataset_released_2016_07_08.zip",
    "isbi2012": "ISBI-2012-challenge.zip",
}
IRON_FILE = "pure_iron_grain_data_sets.hdf5"
ROAD_FOLDERS = [f"{part}/{side}" for part in ("train", "valid", "test") for side in ("sat", "map")]
LOGIN_PAGE = b"\n<!DOCTYPE html>\n<html><body><form>Please sign in</form></body></html>"


def generated_pixels(name, count=18, size=64):
    """(image, ids) pairs like those of a dataset. Images are H×W or H×W×3; id 0 is boundary or background."""
    settings = Generated(pattern=PATTERNS[name], count=count, size=size, seed=list(PATTERNS).index(name))
    pairs = [(image.squeeze(), objects) for _, image, objects in generate(settings)]
    if name == "mass_roads":
        pairs[0][0][:, size // 2 :] = 255
    return pairs


def write_archives(folder, pixels=None, count=18, size=64):
    """Write each dataset's archive, and the Roads site as ``toronto/``. ``pixels`` replaces pairs by name."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    for name, layout in _LAYOUTS.items():
        pairs = (pixels or {}).get(name) or generated_pixels(name, count, size)
        write_zip(folder / ARCHIVES[name], layout(pairs))
        if name == "mass_roads":
            _write_files(folder / "toronto", _toronto(pairs))


def fill_data_folder(data_folder, pixels=None, count=18, size=64):
    """Put stand-ins where downloads would be, so that shipped studies run unchanged and fetch nothing."""
    for name, layout in _LAYOUTS.items():
        _write_files(
            Path(data_folder, name), layout((pixels or {}).get(name) or generated_pixels(name, count, size))
        )


@contextmanager
def served_overrides(folder):
    """Serve what `write_archives` wrote, and yield each dataset's overrides of all its sources."""
    with serve(folder) as server:
        sources = {
            name: {
                "url": f"{server.url}/{file}",
                "file": file,
                "checksum": "sha256:" + hashlib.sha256(Path(folder, file).read_bytes()).hexdigest(),
            }
            for name, file in ARCHIVES.items()
        }
        sources["mass_roads"] = {"url": f"{server.url}/toronto", "folders": ROAD_FOLDERS}
        yield {name: {"download": {"sources": [source]}} for name, source in sources.items()}


@contextmanager
def serve(folder):
    """Serve a folder on loopback.

    The server has ``url``, the paths ``requested`` so far, and ``mishaps``: for a path, what its next
    requests meet, each ``"cut"``, ``"login"`` or a status code.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.folder, server.requested, server.mishaps = Path(folder), [], defaultdict(list)
        server.url = f"http://127.0.0.1:{server.server_port}"
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            with mock.patch.dict(os.environ, no_proxy="127.0.0.1"):
                yield server
        finally:
            server.shutdown()
            thread.join()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = unquote(self.path).lstrip("/")
        self.server.requested.append(name)
        mishap = self.server.mishaps[name].pop(0) if self.server.mishaps[name] else None
        path = self.server.folder / name
        if isinstance(mishap, int) or not path.is_file():
            self.send_error(mishap or 404)
            return
        content = LOGIN_PAGE if mishap == "login" else path.read_bytes()
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if mishap == "cut" else content)

    def log_message(self, *arguments):
        pass


def write_zip(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def _write_files(folder, members):
    for name, content in members.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _tiff(array, **options):
    buffer = io.BytesIO()
    tifffile.imwrite(buffer, np.asarray(array), **options)
    return buffer.getvalue()


def _stack(arrays):
    return _tiff(arrays, imagej=True, metadata={"axes": "ZYX"})


def _bmp(array):
    buffer = io.BytesIO()
    Image.fromarray(array).save(buffer, "BMP")
    return buffer.getvalue()


def _white(mask):
    return np.asarray(mask, np.uint8) * 255


def _snemi3d(pairs):
    images, ids = zip(*pairs, strict=True)
    return {
        "image/train-input.tif": _stack(images),
        "image/test-input.tif": _stack(images[:2]),
        "seg/train-labels.tif": _stack(np.array(ids, np.uint16)),
    }


def _isbi2012(pairs):
    images, ids = zip(*pairs, strict=True)
    return {
        "train-volume.tif": _stack(images),
        "train-labels.tif": _stack(_white(np.array(ids) > 0)),
        "test-volume.tif": _stack(images[:2]),
    }


def iron_boundary(ids):
    """The grains without gaps, and the one-pixel line between them that IRON stores."""
    grains = expand_labels(ids, 8)
    return grains, (np.diff(grains, axis=0, append=grains[-1:]) != 0) | (
        np.diff(grains, append=grains[:, -1:]) != 0
    )


def iron_file(pairs, old_layout=False):
    """The HDF5 file, slices last: flat, or as ``real/`` beside ``simulated/``."""
    grains, lines = zip(*(iron_boundary(ids) for _, ids in pairs), strict=True)
    arrays = {"image": [image for image, _ in pairs], "label": grains, "boundary": _white(lines)}
    buffer = io.BytesIO()
    with h5py.File(buffer, "w") as file:
        for key, slices in arrays.items():
            file[f"real/{key}" if old_layout else key] = np.stack(slices, axis=-1)
        if old_layout:
            file["real/shape"] = file["real/image"].shape
            file["simulated/label"] = file["simulated/boundary"] = np.zeros((8, 8, 8), np.uint8)
    return buffer.getvalue()


def _thirds(pairs, parts):
    """Yield (part, number, image, ids): two thirds are in the first part, and a sixth in each other."""
    sixth = max(len(pairs) // 6, 1)
    for part, chosen in zip(
        parts, (pairs[: -2 * sixth], pairs[-2 * sixth : -sixth], pairs[-sixth:]), strict=True
    ):
        for number, (image, ids) in enumerate(chosen, start=1):
            yield part, number, image, ids


def _tiles(pairs, parts):
    for count, (part, _, image, ids) in enumerate(_thirds(pairs, parts)):
        yield part, f"{10078660 + 15 * count}_15", _tiff(image, photometric="rgb"), _tiff(_white(ids == 0))


def _kaggle_roads(pairs):
    members = {"label_class_dict.csv": b"name,r,g,b\nbackground,0,0,0\nroad,255,255,255\n"}
    for part, tile, image, label in _tiles(pairs, ("train", "val", "test")):
        members |= {f"tiff/{part}/{tile}.tiff": image, f"tiff/{part}_labels/{tile}.tif": label}
    return members


def _toronto(pairs):
    members = {}
    for part, tile, image, label in _tiles(pairs, ("train", "valid", "test")):
        members |= {f"{part}/sat/{tile}.tiff": image, f"{part}/map/{tile}.tif": label}
    for folder in ROAD_FOLDERS:
        names = sorted((name for name in members if name.startswith(folder)), reverse=True)
        links = (
            f'<a href="http://127.0.0.1/mass_roads/{name}">{Path(name).name}</a><br />' for name in names
        )
        members[f"{folder}/index.html"] = "\n".join(links).encode()
    return members


def _glas(pairs):
    folder = "Warwick QU Dataset (Released 2016_07_08)"
    members = {f"__MACOSX/{folder}/._train_1.bmp": b"\0\5\26\7"}
    rows = ["name,patient ID, grade (GlaS), grade (Sirinukunwattana et al. 2015)"]
    for part, number, image, ids in _thirds(pairs, ("train", "testA", "testB")):
        members[f"{folder}/{part}_{number}.bmp"] = _bmp(image)
        members[f"{folder}/{part}_{number}_anno.bmp"] = _bmp(ids.astype(np.uint8))
        rows.append(f"{part}_{number},{number % 6 + 1}, benign, healthy")
    return members | {f"{folder}/Grade.csv": "\r".join(rows).encode()}


_LAYOUTS = {
    "snemi3d": _snemi3d,
    "iron": lambda pairs: {IRON_FILE: iron_file(pairs)},
    "mass_roads": _kaggle_roads,
    "glas": _glas,
    "isbi2012": _isbi2012,
}
