"""From a dataset's declaration to the arrays that training and scoring read."""

import hashlib
import shutil
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from topotrial.data.generate import generate
from topotrial.data.likeness import are_slices, sketch
from topotrial.data.pixels import blank_areas, common_type, conform
from topotrial.data.prepared import FORMAT, Item, array_path
from topotrial.files import digest, write_json
from topotrial.study.datasets import Dataset, sources_changed

Sample = tuple[Item, np.ndarray, np.ndarray]


def prepare(dataset: Dataset, data_folder: Path, out: Path) -> None:
    """Generate, or download and read, a dataset into ``out``, unless that is up to date.

    One image is in memory at a time. ``out/manifest.json`` is written last; a failure changes nothing.
    """
    data_folder, out = Path(data_folder), Path(out)
    out.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(out.with_name(f".{out.name}.lock")):
        if not sources_changed(dataset, data_folder, out):
            return
        draft = out.with_name(f".{out.name}.draft")
        shutil.rmtree(draft, ignore_errors=True)
        try:
            manifest = _build(dataset, data_folder, draft)
            _publish(draft, manifest, out)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _build(dataset: Dataset, data_folder: Path, draft: Path) -> dict[str, Any]:
    samples: Iterable[Sample]
    notes: list[str] = []
    if dataset.generate:
        samples = generate(dataset.generate)
    else:
        from topotrial.data.download import download
        from topotrial.data.folder import Folder

        download(dataset, data_folder)
        samples = folder = Folder(dataset, data_folder)
        notes = folder.notes
    sources = dataset.source_digests(data_folder)
    items, tallies, layouts, hashes, sketches = [], [], [], [], []
    for index, (item, image, objects) in enumerate(samples):
        objects = objects.astype(np.int16 if objects.max() < 2**15 else np.int32)
        blank = blank_areas(image, dataset.no_data) if dataset.no_data else np.zeros(objects.shape, bool)
        arrays = {"images": image, "objects": objects} | ({"no_data": blank} if blank.any() else {})
        for name, array in arrays.items():
            _save(array_path(draft, name, index), array)
        items.append(replace(item, shape=objects.shape, digest=_hash(image)))
        tallies.append(_tally(image, objects, blank))
        layouts.append((image.shape[2], image.dtype))
        hashes.append(_hash(objects))
        sketches.append(sketch(objects))
    undeclared = dataset.stack is None and not (dataset.generate or dataset.groups or dataset.official_split)
    if undeclared and not any(item.stack for item in items) and are_slices(sketches):
        notes.append("Neighbouring files look alike, so they are read with 'stack: true'.")
        items = [replace(item, stack=dataset.name) for item in items]
    channels, dtype = max(channels for channels, _ in layouts), common_type(dtype for _, dtype in layouts)
    if odd := [index for index, layout in enumerate(layouts) if layout != (channels, dtype)]:
        notes.append(
            f"The images differ in type: {len(odd)} were converted to {channels} channel(s) of {dtype}."
        )
        for index in odd:
            tallies[index] = _convert(draft, index, items[index].name, channels, dtype)
    records = [asdict(item) for item in _copies_grouped(items)]
    return {
        "format": FORMAT,
        "fingerprint": digest([dataset.kind, dataset.no_data, records, hashes]),
        "identity": dataset.identity(data_folder),
        "kind": dataset.kind,
        "dimensions": 2,
        "spacing": [1.0, 1.0],
        "classes": 2,
        "channels": channels,
        "dtype": dtype.name,
        "notes": notes,
        "items": records,
        "tallies": tallies,
        "sources": sources,
    }


def _save(path: Path, array: np.ndarray) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    np.save(path, np.ascontiguousarray(array))


def _hash(array: np.ndarray) -> str:
    return digest(
        [array.shape, array.dtype.name, hashlib.sha256(np.ascontiguousarray(array).data).hexdigest()]
    )


def _tally(image: np.ndarray, objects: np.ndarray, blank: np.ndarray) -> dict[str, Any]:
    """Counts and moments from which any subset's statistics follow without reading it."""
    inside = int(np.count_nonzero(objects))
    return {
        "classes": [inside, objects.size - inside],
        "data": _moments(image, ~blank),
        "no_data": _moments(image, blank),
    }


def _moments(image: np.ndarray, where: np.ndarray) -> list[list[float]]:
    """The count, mean and variance of each channel."""
    if not where.any():
        return [[0.0] * image.shape[2]] * 3
    planes = [plane[where] for plane in np.moveaxis(image, 2, 0)]
    moments = [(plane.size, plane.mean(dtype=float), plane.var(dtype=float)) for plane in planes]
    return np.transpose(moments).tolist()


def _convert(draft: Path, index: int, name: str, channels: int, dtype: np.dtype) -> dict[str, Any]:
    path, blank_path = array_path(draft, "images", index), array_path(draft, "no_data", index)
    image = conform(np.load(path), channels, dtype, name)
    _save(path, image)
    blank = np.load(blank_path) if blank_path.exists() else np.zeros(image.shape[:2], bool)
    return _tally(image, np.load(array_path(draft, "objects", index)), blank)


def _copies_grouped(items: list[Item]) -> list[Item]:
    """Where nothing else groups the images, identical ones form a group."""
    if any(item.stack or item.group != item.name for item in items):
        return items
    first: dict[str, str] = {}
    return [replace(item, group=first.setdefault(item.digest, item.name)) for item in items]


def _publish(draft: Path, manifest: dict[str, Any], out: Path) -> None:
    """Arrays lie in a folder named by their fingerprint, so maps derived from unchanged pixels survive."""
    arrays = out / manifest["fingerprint"]
    out.mkdir(exist_ok=True)
    if not arrays.exists():
        draft.rename(arrays)
    write_json(out / "manifest.json", manifest)
    for stale in out.glob("[0-9a-f]" * len(arrays.name)):
        if stale != arrays:
            shutil.rmtree(stale)
