from itertools import combinations

import numpy as np
import pytest
from sklearn.model_selection import KFold

from topotrial.data.prepared import Item
from topotrial.data.splits import all_splits, split
from topotrial.errors import UserError
from topotrial.study.datasets import Dataset, Folds

PLAIN = Dataset(name="mine", kind="boundaries", images="a", labels="b")
OFFICIAL = PLAIN.model_copy(update={"part_column": "split"})


def items(count, **columns):
    rows = [{key: values[index] for key, values in columns.items()} for index in range(count)]
    return [Item(**{"name": str(index), "group": str(index)} | row) for index, row in enumerate(rows)]


@pytest.mark.parametrize("count", [10, 100, 150, 296])
def test_shuffled_folds_are_scikit_learns(count):
    expected = KFold(3, shuffle=True, random_state=2020).split(np.arange(count))
    ours = all_splits(items(count, stack="s" * count), PLAIN, Folds(shuffle=True))
    for (train, test), found in zip(expected, ours, strict=True):
        assert found.test == test.tolist()
        assert sorted(found.train + found.validation) == train.tolist()
        assert len(found.validation) == len(train) // 10 + 1


def test_a_stack_by_eye():
    found = split(items(18, stack="s" * 18), PLAIN, Folds(), 0)
    assert found == ([8, 9, 10, 11, 12, 13], [16, 17], [0, 1, 2, 3, 4, 5])


@pytest.mark.parametrize("stacks", ["a" * 30, "a" * 101, "a" * 25 + "b" * 40])
@pytest.mark.parametrize(("count", "gap"), [(1, 2), (2, 0), (3, 2), (5, 3)])
def test_blocks_keep_their_distance_and_test_each_slice_once(stacks, count, gap):
    splits = all_splits(items(len(stacks), stack=stacks), PLAIN, Folds(count=count, gap=gap))
    for found in splits:
        for one, other in combinations(found, 2):
            assert min(abs(i - j) for i in one for j in other if stacks[i] == stacks[j]) > gap
    if count > 1:
        assert sorted(index for found in splits for index in found.test) == list(range(len(stacks)))


@pytest.mark.parametrize("seed", range(5))
def test_groups_stay_together(seed):
    groups = [f"p{number}" for number in np.random.default_rng(seed).integers(0, 9, 50)]
    splits = all_splits(items(50, group=groups), PLAIN, Folds())
    for found in splits:
        assert sorted(found.train + found.validation + found.test) == list(range(50))
        for one, other in combinations(found, 2):
            assert {groups[index] for index in one}.isdisjoint(groups[index] for index in other)
    assert sorted(index for found in splits for index in found.test) == list(range(50))


def test_official_parts_are_kept_and_validation_is_carved_only_if_missing():
    parts = ["train"] * 12 + ["testA"] * 3 + ["testB"] * 2
    (found,) = all_splits(items(17, part=parts), OFFICIAL, Folds(shuffle=True))
    assert found.test == list(range(12, 17))
    assert (len(found.validation), sorted(found.train + found.validation)) == (2, list(range(12)))
    parts = ["test", "train", "validation", "train"]
    assert all_splits(items(4, part=parts), OFFICIAL, Folds()) == [([1, 3], [2], [0])]


@pytest.mark.parametrize("columns", [{"stack": "s" * 30}, {"group": "abcdef" * 5}])
def test_identical_images_never_lie_on_both_sides(columns):
    digests = [str(index % 28) for index in range(30)]
    for found in all_splits(items(30, digest=digests, **columns), PLAIN, Folds()):
        for one, other in combinations(found, 2):
            assert {digests[index] for index in one}.isdisjoint(digests[index] for index in other)


@pytest.mark.parametrize(
    ("given", "dataset", "message"),
    [
        (items(2), PLAIN, "2 images are too few"),
        (items(9, group="aaaaabbbb"), PLAIN, "in 2 group"),
        (items(6, stack="s" * 6), PLAIN, "lower 'gap'"),
        (items(3, part=["train"] * 3), OFFICIAL, "no test image"),
        (items(2, part=["train", "test"]), OFFICIAL, "too few distinct training"),
    ],
)
def test_too_few_is_said_plainly(given, dataset, message):
    with pytest.raises(UserError, match=message):
        split(given, dataset, Folds(), 0)
