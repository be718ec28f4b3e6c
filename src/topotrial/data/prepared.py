"""A prepared dataset on disk, read one image at a time."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from topotrial.errors import UserError
from topotrial.files import atomic, read_json
from topotrial.study.datasets import Kind

FORMAT = 1


@dataclass(frozen=True)
class Item:
    """One image of a dataset.

    Attributes
    ----------
    group
        What stays together in a split; the image's own name if nothing else does.
    part
        Its part of an official split, or ''.
    position
        Its index in its stack, or else in the dataset.
    stack
        The stack that it is a slice of, or ''.
    digest
        A hash of its pixels, which identical images share.
    """

    name: str
    group: str
    part: str = ""
    position: int = 0
    shape: tuple[int, int] = (0, 0)
    stack: str = ""
    digest: str = ""


def array_path(folder: Path, name: str, index: int) -> Path:
    return folder / name / f"{index}.npy"


class Prepared:
    """What :func:`topotrial.data.prepare.prepare` wrote to ``out``. Arrays are read-only memory maps.

    Attributes
    ----------
    fingerprint
        A hash of the pixels, names, groups and parts.
    channels, dtype
        Those of every image.
    stack
        Whether the images are slices, by the dataset's setting or as pages of one file.
    notes
        What was concluded from the files where the dataset's YAML did not say.
    """

    def __init__(self, out: Path) -> None:
        self.out = Path(out)
        if not (self.out / "manifest.json").is_file():
            raise UserError(f"{out} holds no prepared dataset. Run the study first.")
        manifest = read_json(self.out / "manifest.json")
        if manifest["format"] != FORMAT:
            raise UserError(f"{out} has format {manifest['format']}, not {FORMAT}. Delete it and run again.")
        self.fingerprint: str = manifest["fingerprint"]
        self.kind: Kind = manifest["kind"]
        self.channels: int = manifest["channels"]
        self.dtype = np.dtype(manifest["dtype"])
        self.notes: list[str] = manifest["notes"]
        self.items = [Item(**item | {"shape": tuple(item["shape"])}) for item in manifest["items"]]
        self.stack = any(item.stack for item in self.items)
        self._tallies = manifest["tallies"]
        self._folder = self.out / self.fingerprint
        # Each map holds a file open, and its touched pages count as this process's memory.
        self._open = lru_cache(maxsize=96)(lambda path: np.asarray(np.load(path, mmap_mode="r")))

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return Prepared, (self.out,)

    def image(self, index: int) -> np.ndarray:
        """H×W×C, in raw units."""
        return self._open(array_path(self._folder, "images", index))

    def objects(self, index: int) -> np.ndarray:
        """H×W ids from 1, int16 or int32; 0 is the boundary or background."""
        return self._open(array_path(self._folder, "objects", index))

    def no_data(self, index: int) -> np.ndarray | None:
        """H×W, True where there is no imagery; None if that is nowhere."""
        if not self._tallies[index]["no_data"][0][0]:
            return None
        return self._open(array_path(self._folder, "no_data", index))

    def ignored(self, index: int, protocol: str) -> np.ndarray | None:
        """The pixels that losses and scores leave out: under ``fair``, those without imagery."""
        return self.no_data(index) if protocol == "fair" else None

    def statistics(self, indices: Iterable[int], skip_no_data: bool) -> tuple[np.ndarray, np.ndarray]:
        """Each channel's mean and standard deviation over these images. A deviation of 0 is given as 1."""
        areas = ("data",) if skip_no_data else ("data", "no_data")
        moments = np.array([self._tallies[index][area] for index in indices for area in areas])
        counts, means, variances = moments.transpose(1, 0, 2)
        shares = counts / np.maximum(counts.sum(axis=0), 1)
        mean = (shares * means).sum(axis=0)
        deviation = np.sqrt((shares * (variances + (means - mean) ** 2)).sum(axis=0))
        return mean, np.where(deviation > 1e-9 * np.abs(mean), deviation, 1.0)

    def class_counts(self, indices: Iterable[int]) -> tuple[int, int]:
        """The numbers of object pixels (class 0) and of boundary or background pixels (class 1)."""
        inside, outside = np.sum([self._tallies[index]["classes"] for index in indices], axis=0)
        return int(inside), int(outside)

    def derived(self, name: str, index: int, make: Callable[[], np.ndarray]) -> np.ndarray:
        """The map ``name`` of an image, made on first use and kept until the dataset's pixels change."""
        path = array_path(self._folder / "derived", name, index)
        if not path.exists():
            with atomic(path) as draft:
                np.save(draft, make())
        return self._open(path)
