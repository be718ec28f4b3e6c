"""Figures made of pictures, as ``pictures/`` stores them between `pictures.gather` and the report."""

import hashlib
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

from topotrial.files import atomic, read_json, write_json
from topotrial.report.folder import FORMAT


@dataclass
class Tile:
    title: str
    content: np.ndarray
    """H×W×3 bytes; or in a persistence diagram, a birth and a death for each hole."""
    below: str = ""
    marks: list[tuple[float, float, str]] = field(default_factory=list)
    """Texts on the picture, placed by shares of its width and height."""
    method: str = ""


@dataclass
class Plate:
    name: str
    kind: Literal["predictions", "illustration", "persistence"]
    title: str
    caption: str
    datasets: list[str]
    groups: list[tuple[str, list[Tile]]]
    """Tiles under a common heading; each group starts a row."""
    key: list[tuple[str, str]] = field(default_factory=list)
    """Labels with their colours."""
    colour_bar: tuple[str, str] | None = None
    """The labels at the two ends of the heat maps' scale."""


def _stamp(tables: Path) -> list[int | str]:
    return [FORMAT, hashlib.sha256((tables / "scores.csv").read_bytes()).hexdigest()]


def save_plates(tables: Path, plates: list[Plate]) -> None:
    records = [asdict(plate) for plate in plates]
    arrays: dict[str, Any] = {}
    for tile in (tile for record in records for _, tiles in record["groups"] for tile in tiles):
        name = f"tile{len(arrays)}"
        arrays[name], tile["content"] = tile["content"], name
    index = tables / "pictures" / "plates.json"
    index.unlink(missing_ok=True)
    with atomic(index.with_name("tiles.npz")) as draft:
        np.savez_compressed(draft, **arrays)
    write_json(index, {"made_for": _stamp(tables), "plates": records})


def load_plates(tables: Path) -> list[Plate]:
    """The plates that were gathered for these very scores; none if there are none."""
    index = tables / "pictures" / "plates.json"
    if not index.exists() or (stored := read_json(index))["made_for"] != _stamp(tables):
        return []
    with np.load(index.with_name("tiles.npz")) as arrays:
        for record in stored["plates"]:
            record["groups"] = [
                (heading, [Tile(**tile | {"content": arrays[tile["content"]]}) for tile in tiles])
                for heading, tiles in record["groups"]
            ]
    return [Plate(**record) for record in stored["plates"]]
