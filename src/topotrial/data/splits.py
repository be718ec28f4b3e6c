"""Training, validation and test images of each fold."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from topotrial.data.prepared import Item
from topotrial.errors import UserError
from topotrial.files import digest
from topotrial.study.datasets import Dataset, Folds

#: A single hold-out tests on one part in this many.
_HOLD_OUT = 4
#: Of what a fold does not test on, one part in this many validates.
_VALIDATION = 6
_PAPER_SEED = 2020


class Split(NamedTuple):
    """Indices into a dataset's items. Those in none of the three are a gap, or copies of a held-out image."""

    train: list[int]
    validation: list[int]
    test: list[int]


def split(items: Sequence[Item], dataset: Dataset, folds: Folds, fold: int) -> Split:
    """One of :func:`all_splits`, counted from 0."""
    return all_splits(items, dataset, folds)[fold]


def all_splits(items: Sequence[Item], dataset: Dataset, folds: Folds) -> list[Split]:
    """Every fold's split, which depends on nothing but the arguments. An official split is one fold.

    Groups stay together. Slices outside groups are cut into contiguous blocks, ``folds.gap`` apart.
    A copy of a held-out image never trains. ``folds.shuffle`` gives up all three, as Skea-Topo does.
    """
    if dataset.official_split:
        splits = [_official(items, dataset, folds.gap)]
    else:
        divide = _shuffled if folds.shuffle else _blocks if _in_blocks(items) else _grouped
        count = folds.count if folds.count > 1 else _HOLD_OUT
        splits = [divide(items, count, fold, folds.gap) for fold in range(folds.count)]
    if dataset.official_split or not folds.shuffle:
        splits = [_without_copies(items, each) for each in splits]
    if not all(all(each) for each in splits):
        raise UserError(f"Dataset {dataset.name!r}: {_shortage(items, dataset, folds)}")
    return [Split(*(sorted(indices) for indices in each)) for each in splits]


def _in_blocks(items: Sequence[Item]) -> bool:
    return any(item.stack for item in items) and all(item.group == item.name for item in items)


def _official(items: Sequence[Item], dataset: Dataset, gap: int) -> Split:
    train, validation, test = (
        [index for index, item in enumerate(items) if item.part.startswith(role)] for role in Split._fields
    )
    for role, indices in (("train", train), ("test", test)):
        if not indices:
            key = "parts" if dataset.parts else "part_column"
            raise UserError(
                f"Dataset {dataset.name!r}: the official split has no {role} image. Check {key!r}."
            )
    if validation:
        return Split(train, validation, test)
    if _in_blocks(items):
        return Split(*_end_block(train, gap), test)
    return Split(*_some_groups(items, train), test)


def _shuffled(items: Sequence[Item], count: int, fold: int, gap: int) -> Split:
    """scikit-learn's ``KFold(count, shuffle=True, random_state=2020)``; ⌊n/10⌋ + 1 of the rest validate."""
    parts = np.array_split(np.random.RandomState(_PAPER_SEED).permutation(len(items)), count)
    test = parts.pop(fold).tolist()
    rest = np.concatenate(parts).tolist()
    held = len(rest) // 10 + 1
    return Split(rest[held:], rest[:held], test)


def _blocks(items: Sequence[Item], count: int, fold: int, gap: int) -> Split:
    """In each stack, one block tests, and the end farthest from it validates."""
    stacks = defaultdict(list)
    for index, item in enumerate(items):
        stacks[item.stack].append(index)
    result = Split([], [], [])
    for slices in stacks.values():
        block = np.array_split(np.arange(len(slices)), count)[fold].tolist()
        tested = {slices[place] for place in block}
        near = set(slices[max(block[0] - gap, 0) : block[-1] + gap + 1]) if block else set()
        order = slices if 2 * fold < count else slices[::-1]
        trained, validated = _end_block(order, gap, near)
        for role, indices in zip(result, (trained, validated, tested), strict=True):
            role.extend(indices)
    return result


def _end_block(slices: list[int], gap: int, taken: set[int] | None = None) -> tuple[list[int], list[int]]:
    """Of the slices not taken, those that train, and the last few, which validate."""
    free = [index for index in slices if not taken or index not in taken]
    if not free:
        return [], []
    validation = free[-len(free) // _VALIDATION :]
    reach = set(slices[max(slices.index(validation[0]) - gap, 0) :])
    return [index for index in free if index not in reach], validation


def _grouped(items: Sequence[Item], count: int, fold: int, gap: int) -> Split:
    hands = _deal(items, range(len(items)), count)
    test = hands.pop(fold)
    return Split(*_some_groups(items, [index for hand in hands for index in hand]), test)


def _some_groups(items: Sequence[Item], indices: list[int]) -> tuple[list[int], list[int]]:
    """The images that train, and whole groups that validate."""
    hands = [hand for hand in _deal(items, indices, _VALIDATION) if hand] or [[]]
    hands.sort(key=lambda hand: abs(len(hand) - len(indices) / _VALIDATION))
    return [index for hand in hands[1:] for index in hand], hands[0]


def _deal(items: Sequence[Item], indices: Sequence[int], count: int) -> list[list[int]]:
    """Deal whole groups, largest first, to the smallest of ``count`` hands. Hashes of names break ties."""
    groups = defaultdict(list)
    for index in indices:
        groups[items[index].group].append(index)
    hands: list[list[int]] = [[] for _ in range(count)]
    for name in sorted(groups, key=lambda name: (-len(groups[name]), digest([name, count]))):
        min(hands, key=len).extend(groups[name])
    return hands


def _without_copies(items: Sequence[Item], split: Split) -> Split:
    def unlike(indices: list[int], held_out: list[int]) -> list[int]:
        seen = {items[index].digest for index in held_out} - {""}
        return [index for index in indices if items[index].digest not in seen]

    validation = unlike(split.validation, split.test)
    return Split(unlike(split.train, validation + split.test), validation, split.test)


def _shortage(items: Sequence[Item], dataset: Dataset, folds: Folds) -> str:
    if dataset.official_split:
        return "too few distinct training images or groups to set some aside for validation. Add more."
    lacking = f"too few for {folds.count} fold(s), each with training, validation and test images"
    if _in_blocks(items) and not folds.shuffle:
        return (
            f"{len(items)} slices are {lacking} {folds.gap} slices apart."
            " Add distinct slices, lower 'gap' or 'count' under 'folds' or, if they are no slices, set"
            " 'stack: false'."
        )
    groups = len({item.group for item in items})
    units = f"{len(items)} images"
    if groups < len(items) and not folds.shuffle:
        units += f" in {groups} group(s) (identical images count as one group)"
    return f"{units} are {lacking}. Add more, or lower 'count' under 'folds'; one fold needs three."
