import os
import shutil
import subprocess
import sys

import pytest

from topotrial.errors import UserError
from topotrial.files import SHIPPED
from topotrial.study.config import read_yaml
from topotrial.study.dataset_loading import dataset_files, load_dataset
from topotrial.study.datasets import Dataset, sources_changed

MINE = {"kind": "boundaries", "images": "images", "labels": "labels"}


@pytest.mark.parametrize("name", dataset_files())
def test_shipped_datasets_round_trip_and_cite_known_references(name, tmp_path):
    dataset = load_dataset(name, tmp_path, "study.yaml")
    assert Dataset.model_validate(dataset.model_dump(mode="json")) == dataset
    assert set(dataset.cite) <= read_yaml(SHIPPED / "benchmarks" / "references.yaml").keys()
    assert dataset.note if dataset.generate else dataset.credit and dataset.terms and dataset.cite


def test_declarations_import_nothing_heavy():
    code = "import sys, topotrial.study.datasets; print({'numpy', 'cv2', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("snemi", "Did you mean 'snemi3d'"),
        ("gone.yaml", "gone.yaml does not exist"),
        (MINE | {"images": "imgaes"}, "imgaes does not exist. Did you mean 'images'"),
        (MINE | {"limt": 3}, "Did you mean 'limit'"),
        (MINE | {"boundary": 255}, "boundary: write black"),
        (MINE | {"parts": {"trian": "a"}}, "Did you mean 'train'"),
        (MINE | {"group_column": "site"}, "together with 'groups'"),
        ({"images": "images", "labels": "labels"}, "add 'kind: boundaries'"),
    ],
)
def test_mistakes_get_one_line(reference, message, tmp_path, folders):
    with pytest.raises(UserError, match=message) as error:
        load_dataset(reference, tmp_path, "study.yaml")
    assert "\n" not in str(error.value)


def test_identity_follows_pixels_not_places_or_titles(tmp_path, folders):
    shutil.copytree(tmp_path, moved := tmp_path / "moved")
    identity = load_dataset(MINE, tmp_path, "").identity(tmp_path / "data")
    assert (
        load_dataset(MINE | {"title": "Mine", "credit": "Me"}, moved, "").identity(tmp_path / "data")
        == identity
    )
    assert load_dataset(MINE | {"thicken": 1}, tmp_path, "").identity(tmp_path / "data") != identity


def test_each_path_is_relative_to_where_it_was_written(tmp_path, folders):
    (tmp_path / "sets").mkdir()
    (tmp_path / "sets/mine.yaml").write_text("kind: objects\nimages: ..\\images\nlabels: nowhere")
    dataset = load_dataset("sets/mine.yaml", tmp_path, "study.yaml", {"labels": "labels"})
    assert (dataset.name, [len(dataset.files(key, tmp_path)) for key in ("images", "labels")]) == (
        "mine",
        [6, 6],
    )


def test_only_changed_bytes_count_as_a_change(tmp_path, folders, load, save, noise):
    _, dataset = load()
    arguments = dataset, tmp_path / "data", tmp_path / "out"
    os.utime(tmp_path / "images/a.png", (0, 0))
    assert not sources_changed(*arguments)
    save("images/a.png", noise())
    assert sources_changed(*arguments)
    load()
    assert not sources_changed(*arguments)
    save("images/new.png", noise())
    assert sources_changed(*arguments)
