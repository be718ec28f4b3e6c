import subprocess
import sys

import h5py
import imageio.v3 as imageio
import numpy as np
import pytest
import tifffile
from scipy import ndimage

from topotrial import metrics
from topotrial.errors import UserError
from topotrial.report.folder import read_table, write_table
from topotrial.steps.score_files import score_files, set_scores

TRUTH = (np.indices((60, 75)) % 15 == 7).any(axis=0)
PREDICTION = TRUTH & (np.arange(75) != 30)


def save(folder, images):
    folder.mkdir(exist_ok=True)
    for name, image in images.items():
        imageio.imwrite(folder / name, image.astype(np.uint8) * 255 if image.dtype == bool else image)
    return folder


@pytest.mark.parametrize("protocol", ["fair", "paper"])
def test_folders_of_either_polarity_and_any_suffix_score_like_arrays(tmp_path, protocol):
    predictions = save(tmp_path / "tool", {"001_pred.PNG": ~PREDICTION, "é 2_pred.png": ~TRUTH})
    (predictions / "._001_pred.PNG").write_bytes(b"junk")
    truth = save(tmp_path / "truth", {"001_mask.bmp": TRUTH, "é 2_mask.bmp": TRUTH})
    frame = score_files(predictions, truth, protocol=protocol)
    assert "Read the predictions as masks with a black boundary." in frame.attrs["notes"]
    write_table(tmp_path / "scores.csv", frame)
    table = read_table(tmp_path / "scores.csv")
    assert list(table["image"]) == ["001_pred", "é 2_pred"]
    assert set(table["method"]) == {"tool"}
    expected = metrics.boundary_scores(PREDICTION, TRUTH, protocol)
    assert table.loc[0, list(expected)].to_dict() == pytest.approx(expected)
    assert set_scores(frame)["vi"] == pytest.approx(expected["vi"] / 2 + table.loc[1, "vi"] / 2)


def test_label_images_of_objects_are_pooled(tmp_path):
    glands = ndimage.label((np.indices((60, 75)) % 20 > 9).all(axis=0))[0].astype(np.uint16) * 300
    truths, predictions = [glands, glands * (glands < 1000)], [np.roll(glands, 2, 0), glands]
    folders = [
        save(tmp_path / name, {"a.png": images[0], "b.png": images[1]})
        for name, images in (("tool", predictions), ("truth", truths))
    ]
    assert set_scores(score_files(*folders)) == pytest.approx(metrics.object_scores(predictions, truths))
    assert set_scores(score_files(folders[1], folders[1]))["object_hausdorff"] == 0


def test_two_stacks_pair_slice_by_slice(tmp_path):
    tifffile.imwrite(tmp_path / "out.tif", np.uint8([PREDICTION, TRUTH]), photometric="minisblack")
    with h5py.File(tmp_path / "truth.h5", "w") as file:
        file["raw"] = file["cells"] = [ndimage.label(~TRUTH)[0]] * 2
    with pytest.raises(UserError, match="--truth-key"):
        score_files(tmp_path / "out.tif", tmp_path / "truth.h5")
    frame = score_files(tmp_path / "out.tif", tmp_path / "truth.h5", truth_key="cells")
    assert list(frame["image"]) == ["out_000", "out_001"]
    assert list(frame["dice"] == 1) == [False, True]


def test_a_doubt_names_the_option_that_settles_it(tmp_path):
    halves = np.arange(75) < np.full((60, 1), 37)
    paths = [save(tmp_path, {name: mask}) / name for name, mask in (("p.png", halves), ("t.png", TRUTH))]
    with pytest.raises(UserError, match=r"polarity is unclear\. Set --prediction-boundary"):
        score_files(*paths)
    assert score_files(*paths, prediction_boundary="white").loc[0, "hausdorff"] > 30
    with pytest.raises(UserError, match="--truth-boundary"):
        score_files(*paths[::-1], kind="boundaries")


@pytest.mark.parametrize("boundary", ["auto", "white"])
def test_all_files_at_fault_are_listed_together(tmp_path, boundary):
    names = ["good.png", "cut.png", "small.png"]
    predictions = save(
        tmp_path / "tool", dict.fromkeys([*names, "extra.png"], TRUTH) | {"small.png": TRUTH[:30]}
    )
    truth = save(tmp_path / "truth", dict.fromkeys([*names, "missed.png"], TRUTH))
    (predictions / "cut.png").write_bytes((predictions / "cut.png").read_bytes()[:60])
    with pytest.raises(UserError) as caught:
        score_files(predictions, truth, prediction_encoding="mask", prediction_boundary=boundary)
    message = str(caught.value)
    assert all(name in message for name in ("cut.png", "small.png is 75 × 30", "extra.png", "missed.png"))
    assert "good.png" not in message


def test_a_missing_or_empty_place_is_named(tmp_path):
    with pytest.raises(UserError, match="tool: nothing is there"):
        score_files(tmp_path / "tool", tmp_path)
    with pytest.raises(UserError, match="holds no file ending in"):
        score_files(tmp_path, tmp_path)


def test_it_needs_no_torch(tmp_path):
    save(tmp_path, {"a.png": TRUTH})
    code = (
        "import pathlib, sys; from topotrial.steps.score_files import score_files;"
        "print(score_files(*[pathlib.Path()] * 2).vi[0], 'torch' in sys.modules)"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).strip() == "0.0 False"
    )
