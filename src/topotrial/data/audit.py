"""What to know about a dataset's labels before training on them."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from topotrial.data.faults import some
from topotrial.data.pixels import blank_areas, white
from topotrial.data.prepared import Prepared
from topotrial.data.splits import Split, all_splits
from topotrial.study.datasets import Dataset, Folds
from topotrial.topology import components, split_labels

#: Pieces of up to this many pixels are tiny, as in Berger et al. (arXiv:2412.14619).
_TINY = 5


@dataclass(frozen=True)
class Finding:
    """One sentence about a dataset. ``value`` is its main figure; a warning deserves a look."""

    topic: str
    text: str
    value: float = 0
    warning: bool = False

    def __str__(self) -> str:
        return f"Warning: {self.text}" if self.warning else self.text


def audit(prepared: Prepared, dataset: Dataset, folds: Folds) -> list[Finding]:
    """Read every image once, and report on sizes, objects, tiny pieces, blank areas, splits and duplicates.

    Raises
    ------
    UserError
        If the dataset cannot be split into these folds.
    """
    splits = all_splits(prepared.items, dataset, folds)
    return [
        _sizes(prepared),
        *(Finding("reading", note) for note in prepared.notes),
        *_objects(prepared),
        *_blank(prepared, dataset),
        _splits(splits),
        *_duplicates(prepared, splits),
    ]


def _sizes(prepared: Prepared) -> Finding:
    items = prepared.items
    shapes = sorted({item.shape for item in items}, key=np.prod)
    size = " to ".join(dict.fromkeys(f"{width} × {height}" for height, width in (shapes[0], shapes[-1])))
    groups = len({item.group for item in items})
    units = f"{len(items)} {'slices' if prepared.stack else 'images'}"
    units += f" in {groups} groups" if groups < len(items) else ""
    return Finding(
        "images", f"{units}, {size} pixels, {prepared.channels} channel(s) of {prepared.dtype}.", len(items)
    )


def _counts(objects: np.ndarray, by_id: bool) -> list[int]:
    """Objects with 4- and 8-connectivity, the rest's pieces with 8 and 4, and the tiny ones of each."""
    inside = objects if by_id else objects > 0
    (four, count_four), (rest, count_rest) = split_labels(inside, 4), components(objects == 0, 8)
    tiny = [int(np.count_nonzero(np.bincount(pieces.ravel())[1:] <= _TINY)) for pieces in (four, rest)]
    return [count_four, split_labels(inside, 8)[1], count_rest, components(objects == 0, 4)[1], *tiny]


def _objects(prepared: Prepared) -> list[Finding]:
    indices, by_id = range(len(prepared.items)), prepared.kind == "objects"
    counts = np.array([_counts(prepared.objects(index), by_id) for index in indices])
    four, eight, rest_eight, rest_four, tiny, tiny_rest = counts.sum(axis=0).tolist()
    rest = "background" if by_id else "boundary"
    inside, outside = prepared.class_counts(indices)
    share = outside / (inside + outside)
    inverted = not by_id and share > 0.5
    findings = [
        Finding(
            "boundary",
            f"The {rest} is {share:.1%} of the pixels."
            + " Is 'boundary' set to the right colour?" * inverted,
            share,
            inverted,
        ),
        Finding(
            "objects",
            f"{four:,} objects as 4-connected pieces, and {eight:,} as 8-connected ones."
            f" The {rest} has {rest_eight:,} 8-connected pieces and {rest_four:,} 4-connected ones.",
            four,
        ),
        Finding(
            "tiny",
            f"{tiny:,} objects and {tiny_rest:,} pieces of {rest} have {_TINY} pixels or fewer.",
            tiny + tiny_rest,
            warning=tiny + tiny_rest > 0.1 * (four + rest_eight),
        ),
    ]
    if by_id and (ids := sum(int(prepared.objects(index).max()) for index in indices)) < eight:
        text = (
            f"{ids:,} ids cover {eight:,} separate pieces. If each piece is an object, set 'split_ids: true'."
        )
        findings.append(Finding("ids", text, ids, warning=True))
    if plain := [
        item.name
        for item, row in zip(prepared.items, counts, strict=True)
        if not (row[0] and (by_id or row[2]))
    ]:
        what = "no object" if by_id else "no object or no boundary"
        findings.append(Finding("empty", f"Labels with {what}: {some(plain)}.", len(plain), warning=True))
    return findings


def _blank(prepared: Prepared, dataset: Dataset) -> list[Finding]:
    """Declared no-data areas or, without any, areas of pure white or black that have labels on them."""
    if dataset.no_data:
        policy = "The fair protocol leaves them out of every loss and score; the paper protocol keeps them."
        return _blank_finding(prepared, None, "Blank", policy)
    findings = []
    for name, value in (("white", white(prepared.dtype)), ("black", 0.0)):
        policy = f"They are kept for every loss; if they hold no imagery, set 'no_data: {value:g}'."
        findings += _blank_finding(prepared, value, f"Pure {name}", policy)
    return findings


def _blank_finding(prepared: Prepared, value: float | None, adjective: str, policy: str) -> list[Finding]:
    shares, area, labelled = {}, 0, 0
    for index, item in enumerate(prepared.items):
        blank = prepared.no_data(index) if value is None else blank_areas(prepared.image(index), [value])
        if blank is not None and blank.mean() >= 0.01:
            shares[item.name] = blank.mean()
            area += int(blank.sum())
            labelled += int(np.sum((prepared.objects(index)[blank] > 0) == (prepared.kind == "objects")))
    if not shares:
        return []
    worst = [f"{name} ({shares[name]:.0%})" for name in sorted(shares, key=lambda name: -shares[name])]
    text = f"{adjective} areas in {some(worst)}, with {labelled:,} labelled pixels on them. {policy}"
    total = sum(height * width for height, width in (item.shape for item in prepared.items))
    return [Finding("blank", text, area / total, warning=value is not None and labelled > 0)]


def _splits(splits: list[Split]) -> Finding:
    sizes = ", ".join("/".join(str(len(role)) for role in split) for split in splits)
    return Finding("splits", f"Training/validation/test images by fold: {sizes}.", len(splits))


def _duplicates(prepared: Prepared, splits: list[Split]) -> list[Finding]:
    by_digest = defaultdict(list)
    for index, item in enumerate(prepared.items):
        by_digest[item.digest].append(index)
    copies = [indices for indices in by_digest.values() if len(indices) > 1]
    if not copies:
        return [Finding("duplicates", "No two images are identical.")]
    roles = [[set(role) for role in split] for split in splits]
    leaks = sum(
        any(sum(not role.isdisjoint(same) for role in split) > 1 for split in roles) for same in copies
    )
    names = [" = ".join(prepared.items[index].name for index in indices) for indices in copies]
    outcome = "No fold has copies on both sides of a split."
    if leaks:
        outcome = f"{leaks} set(s) lie on both sides of a split, because the folds are shuffled."
    return [Finding("duplicates", f"Identical images: {some(names)}. {outcome}", len(copies), warning=True)]
