"""Which label file belongs to which image file."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import NamedTuple

from topotrial.data.faults import Faults
from topotrial.errors import UserError
from topotrial.study.datasets import HDF5_SUFFIXES

_LABEL_WORD = re.compile("anno|label|lbl|mask|seg|truth|gt|manual|boundar|instance")


class Pair(NamedTuple):
    name: str
    image: Path
    label: Path


@dataclass(frozen=True)
class Pairing:
    """The pairs, in the natural order of their names, the files left over, and how each side is named."""

    pairs: list[Pair]
    lone_images: list[Path]
    lone_labels: list[Path]
    image_names: str = "*"
    label_names: str = "*"


def natural_order(name: str) -> list[str | int]:
    """A sort key that puts slice 9 before slice 10.

    >>> sorted(["z10", "z9"], key=natural_order)
    ['z9', 'z10']
    """
    return [int(run) if place % 2 else run for place, run in enumerate(re.split(r"(\d+)", name))]


def file_names(paths: Sequence[Path]) -> dict[Path, str]:
    """Each file's stem. If stems repeat between folders, the folders that differ come first: ``p1_001``."""
    folders = {path.parent for path in paths}
    repeats = len({(path.parent, path.stem) for path in paths}) > len({path.stem for path in paths})
    prefixes = dict.fromkeys(folders, "")
    if repeats:
        shared = set.intersection(*(set(folder.parts) for folder in folders))
        prefixes = {
            folder: "".join(f"{part}_" for part in folder.parts if part not in shared) for folder in folders
        }
    return {path: unicodedata.normalize("NFC", prefixes[path.parent] + path.stem) for path in paths}


def pair_files(
    images: Sequence[Path],
    labels: Sequence[Path],
    image_names: str | None = None,
    label_names: str | None = None,
) -> Pairing:
    """Pair files by name, whatever their case, extension, and the prefix or suffix that marks each side.

    ``image_names`` and ``label_names`` are templates such as ``"*_anno"``; files that do not fit a given one
    are ignored. The two lists may be one and the same folder's. One image and one label always pair.

    Raises
    ------
    UserError
        If the names can be paired in more than one way.

    Examples
    --------
    >>> files = [Path(name) for name in ("a.jpg", "a_anno.png", "b.jpg")]
    >>> pairing = pair_files(files, files)
    >>> [pair.label.name for pair in pairing.pairs], [path.name for path in pairing.lone_images]
    (['a_anno.png'], ['b.jpg'])
    """
    together = set(images) == set(labels)
    if not together:
        images = sorted(set(images) - set(labels)) or images
        labels = sorted(set(labels) - set(images))
    names, of_labels = file_names(images), file_names(labels)
    if not together and len(images) == len(labels) == 1:
        return Pairing([Pair(names[images[0]], images[0], labels[0])], [], [])
    left, right = _fitting(names, image_names), _fitting(of_labels, label_names)
    label_templates = [label_names] if label_names else _templates(right)
    if together and not label_names:
        label_templates = ["*"] if image_names else list(filter(_LABEL_WORD.search, label_templates))
    image_templates = [image_names] if image_names else _templates(left)
    options = [_pair(left, right, *both, together) for both in product(image_templates, label_templates)]
    best = max(options, key=lambda option: len(option.pairs), default=Pairing([], [], []))
    if together and not best.pairs:
        if all(path.suffix.lower() in HDF5_SUFFIXES for path in images):
            return Pairing(
                sorted((Pair(name, path, path) for path, name in names.items()), key=_order), [], []
            )
        raise UserError(
            f"{images[0].parent} holds both images and labels, and their names do not tell them apart."
            " Set 'label_names' to a template such as '*_mask'."
        )
    for other in options:
        if len(other.pairs) == len(best.pairs) and other.pairs != best.pairs:
            raise UserError(
                f"Images named '{best.image_names}' pair with labels named '{best.label_names}' as well as"
                f" '{other.image_names}' do with '{other.label_names}'. Set 'image_names' and 'label_names'."
            )
    _refuse_twins(best, left, right)
    return best


def _order(pair: Pair) -> list[str | int]:
    return natural_order(pair.name)


def _shared_part(name: str, template: str) -> str | None:
    prefix, suffix = unicodedata.normalize("NFC", template).casefold().split("*")
    name = name.casefold()
    fits = name.startswith(prefix) and name.endswith(suffix) and len(name) > len(prefix + suffix)
    return name[len(prefix) : len(name) - len(suffix)] if fits else None


def _fitting(names: dict[Path, str], template: str | None) -> dict[Path, str]:
    return {path: name for path, name in names.items() if _shared_part(name, template or "*")}


def _templates(names: dict[Path, str]) -> list[str]:
    """No mark, then the commonest prefixes and suffixes. Each has a letter: a bare number is no mark."""
    prefixes: Counter[str] = Counter()
    suffixes: Counter[str] = Counter()
    for name in map(str.casefold, names.values()):
        for cut in re.finditer(r"(?<=[^\W_])(?=[\W_])|(?<=\d)(?=[^\W\d])", name):
            suffixes["*" + name[cut.start() :]] += 1
        for cut in re.finditer(r"(?<=[\W_])(?=[^\W_])|(?<=[^\W\d])(?=\d)", name):
            prefixes[name[: cut.start()] + "*"] += 1
    templates = ["*"]
    for counts in (suffixes, prefixes):
        marks = [mark for mark, count in counts.most_common() if 4 * count >= len(names)]
        templates += sorted((mark for mark in marks if re.search(r"[^\W\d_]", mark)), key=len)[:6]
    return [template for template in templates if template.count("*") == 1]


def _pair(
    images: dict[Path, str], labels: dict[Path, str], image_names: str, label_names: str, together: bool
) -> Pairing:
    if together and label_names == "*":
        labels = {path: name for path, name in labels.items() if path not in images}
    elif together:
        labels = _fitting(labels, label_names)
        images = {path: name for path, name in images.items() if path not in labels}
    by_key = {_shared_part(name, label_names): path for path, name in _fitting(labels, label_names).items()}
    pairs = [
        Pair(name, path, by_key[key])
        for path, name in images.items()
        if (key := _shared_part(name, image_names)) in by_key
    ]
    paired = {path for pair in pairs for path in pair[1:]}
    lone_images, lone_labels = ([path for path in side if path not in paired] for side in (images, labels))
    return Pairing(sorted(pairs, key=_order), lone_images, lone_labels, image_names, label_names)


def _refuse_twins(pairing: Pairing, images: dict[Path, str], labels: dict[Path, str]) -> None:
    """Two files of one name, such as a.png and a.tif, leave it open which is meant."""
    faults = Faults()
    for names, paths in (
        (images, [pair.image for pair in pairing.pairs] + pairing.lone_images),
        (labels, [pair.label for pair in pairing.pairs] + pairing.lone_labels),
    ):
        alike = defaultdict(set)
        for path in paths:
            alike[names[path].casefold()].add(str(path))
        faults += [" and ".join(sorted(twins)) for twins in alike.values() if len(twins) > 1]
    faults.check(
        "These files share a name. Remove one of each, or set 'images' and 'labels' to 'folder/*.png':"
    )
