"""What each released format stored must still open. Never remake a specimen: add a migration."""

import shutil
from pathlib import Path

import imageio.v3 as iio
import numpy as np
import pytest

from topotrial.errors import UserError
from topotrial.files import read_json, write_json
from topotrial.report.folder import load_folder
from topotrial.steps.predict import find_pages, predict_pages
from topotrial.steps.reports import remake_reports
from topotrial.study.run_folder import RunFolder


@pytest.fixture(params=sorted(Path(__file__).parent.glob("[0-9]*")), ids=lambda path: path.name)
def specimen(request, tmp_path, monkeypatch):
    """The results of one tiny run on generated grains, and its first test image."""
    monkeypatch.chdir(shutil.copytree(request.param, tmp_path / "specimen"))
    return load_folder(Path("results/trial"))


def test_the_tables_still_make_a_report(specimen):
    remake_reports()
    assert Path("reports/trial.pdf").read_bytes().startswith(b"%PDF")
    assert list(specimen.scores.image) == ["grains_004", "grains_007"]


def test_the_weights_still_predict_the_stored_labels(specimen):
    pages = find_pages(Path("image.png"), None, "auto")
    predict_pages("trial", "bce", pages, Path("out"), dataset=None, device="cpu", threads=1)
    run = specimen.runs.iloc[0]
    stored = np.load(Path("results/runs", run.run, run.scoring, "labels/4.npz"))["labels"]
    assert stored.max() > 3
    assert np.mean((iio.imread("out/labels/image.tif") == 0) == (stored == 0)) > 0.98


def test_a_later_format_is_refused(specimen):
    folder = Path("results/runs", specimen.runs.run[0])
    write_json(folder / "manifest.json", read_json(folder / "manifest.json") | {"format": 99})
    with pytest.raises(UserError, match="Upgrade topotrial"):
        RunFolder(folder).manifest()
