import shutil

import h5py
import numpy as np
import pytest
import tifffile
from PIL import Image

from topotrial.data.audit import audit
from topotrial.data.folder import complete_settings
from topotrial.data.generate import generate
from topotrial.data.preview import draw_preview
from topotrial.errors import UserError
from topotrial.study.datasets import Folds, Generated


def test_a_messy_folder(tmp_path, save, noise, grid, load):
    deep = noise(20, 30).astype(np.uint16) * 200
    grey = noise()
    for name, image in {"é 1.PNG": grey, "é 2.bmp": noise(32, 40, 3), "é 10.tif": deep}.items():
        save(f"images [1]/{name}", image)
        save(f"labels/{name.partition('.')[0]}_mask.png", grid[: len(image), : image.shape[1]])
    for litter in (".DS_Store", "._é 1.PNG", "Thumbs.db", "notes.txt"):
        (tmp_path / "images [1]" / litter).write_text("litter")
    prepared, _ = load(images="images [1]")
    assert [item.name for item in prepared.items] == ["é 1", "é 2", "é 10"]
    np.testing.assert_array_equal(prepared.image(0), np.dstack([grey.astype(int) * 257] * 3))
    np.testing.assert_array_equal(prepared.image(2), np.dstack([deep] * 3))
    np.testing.assert_array_equal(prepared.objects(0) == 0, grid)
    np.testing.assert_allclose(prepared.statistics([0], False)[0], grey.mean() * 257)
    assert "'*_mask'" in prepared.notes[0]
    assert "'boundary: white'" in prepared.notes[1]


def test_all_faults_come_in_one_message_and_nothing_is_written(tmp_path, folders, save, noise, load):
    (tmp_path / "images/a.png").write_text("no image")
    (tmp_path / "images/b.png").write_bytes((tmp_path / "images/b.png").read_bytes()[:300])
    (tmp_path / "labels/c.png").rename(tmp_path / "labels/x.png")
    save("images/d.png", noise(30, 30))
    with pytest.raises(UserError) as error:
        load()
    lines = str(error.value).replace("\\", "/").splitlines()[1:]
    assert len(lines) == 5
    for words in (
        "a.png: it cannot be",
        "b.png: it cannot be",
        "c.png: it has no label",
        "x.png: it has no image",
        "30 × 30",
    ):
        assert any(words in line for line in lines)
    assert not (tmp_path / "out").exists()
    assert not list(tmp_path.rglob("*.npy"))


def test_a_failure_keeps_what_was_prepared(tmp_path, folders, load):
    before, _ = load()
    (tmp_path / "images/f.png").write_bytes((tmp_path / "images/f.png").read_bytes()[:300])
    with pytest.raises(UserError, match=r"f\.png"):
        load()
    assert before.image(5).shape == (32, 40, 1)


def test_groups_parts_and_limit(tmp_path, folders, load):
    rows = zip("abcdef", "xxyyzz", ["train"] * 4 + ["val", "test"], strict=True)
    (tmp_path / "table.csv").write_text("\n".join(map(",".join, [("image", "site", "split"), *rows])))
    prepared, dataset = load(groups="table.csv", part_column="split", limit=3)
    assert dataset.official_split
    assert [item.name + item.group + item.part for item in prepared.items] == [
        "axtrain", "bxtrain", "cytrain", "ezvalidation", "fztest",
    ]  # fmt: skip


@pytest.mark.parametrize(("stacks", "group"), [("a", "a_004"), ("abc", "a")])
def test_pages_are_slices_and_enough_stacks_stay_whole(stacks, group, tmp_path, noise, grid, load):
    (tmp_path / "both").mkdir()
    for name in stacks:
        tifffile.imwrite(tmp_path / f"both/{name}.tif", noise(5, 32, 40))
        tifffile.imwrite(tmp_path / f"both/{name}_labels.tif", np.array([grid] * 5, np.uint8))
    prepared, _ = load(images="both", labels="both")
    item = prepared.items[4]
    assert (len(prepared.items), item.stack, item.position, item.group) == (5 * len(stacks), "a", 4, group)


def test_images_and_labels_in_the_same_hdf5_files(tmp_path, noise, grid, load):
    for name in "ab":
        with h5py.File(tmp_path / f"{name}.h5", "w") as file:
            file["raw"], file["lines"] = noise(), grid
    with pytest.raises(UserError, match="Set 'image_key' and 'label_key'"):
        load(images=".", labels=".")
    prepared, _ = load(images=".", labels=".", image_key="raw", label_key="lines")
    np.testing.assert_array_equal(prepared.objects(1) == 0, grid)


def test_settings_are_written_out_from_the_files(tmp_path, folders):
    given = {"images": "images", "labels": "labels"}
    found = {"kind": "boundaries", "encoding": "mask", "boundary": "white"}
    assert complete_settings(given, tmp_path, "the command line") == given | found


def findings(prepared, dataset, **folds):
    return {finding.topic: finding for finding in audit(prepared, dataset, Folds(**folds))}


def test_the_audit_reports_labels_on_blank_imagery(folders, save, noise, grid, load):
    for name in "abcdef":
        tile = noise(32, 40, 3)
        tile[:, 20:] = 255
        save(f"images/{name}.png", tile)
    undeclared, declared = findings(*load())["blank"], findings(*load(no_data=255))["blank"]
    assert (undeclared.value, undeclared.warning, declared.value, declared.warning) == (0.5, True, 0.5, False)
    assert "kept for every loss" in undeclared.text
    assert "'no_data: 255'" in undeclared.text
    assert "a (50%)" in declared.text
    assert f"{6 * grid[:, 20:].sum()} labelled pixels" in declared.text
    assert "out of every loss and score" in declared.text


def test_the_audit_counts_under_both_connectivities(folders, save, load):
    rows, columns = np.indices((32, 40))
    for name in "abcdef":
        save(f"labels/{name}.png", abs(rows - 9) + abs(columns - 9) == 2)
    found = findings(*load())
    assert found["objects"].text == (
        "12 objects as 4-connected pieces, and 6 as 8-connected ones."
        " The boundary has 6 8-connected pieces and 48 4-connected ones."
    )
    assert found["tiny"].value == 6


def test_the_audit_finds_copies_and_only_shuffling_lets_them_leak(tmp_path, folders, load):
    for name in "bc":
        shutil.copy(tmp_path / "images/a.png", tmp_path / f"images/{name}.png")
    assert "a = b = c. No fold has copies" in findings(*load())["duplicates"].text
    assert "both sides of a split, because" in findings(*load(), shuffle=True)["duplicates"].text


def test_the_preview_marks_the_boundary(tmp_path, folders, grid, load):
    draw_preview(load(limit=1)[0], tmp_path / "preview.png")
    orange = (np.array(Image.open(tmp_path / "preview.png")) == (255, 110, 0)).all(axis=2)
    assert orange.sum() / (384 * 307) == pytest.approx(grid.mean(), abs=0.01)


@pytest.mark.parametrize(
    ("drift", "settings", "stack"), [(1, {}, True), (1, {"stack": False}, False), (64, {}, False)]
)
def test_files_that_are_slices_are_kept_in_blocks_unasked(drift, settings, stack, save, load):
    _, image, objects = next(generate(Generated(pattern="grains", size=600)))
    for index in range(9):
        window = np.s_[:64, index * drift : index * drift + 64]
        save(f"images/{index}.png", image[window][..., 0])
        save(f"labels/{index}.png", (objects[window] == 0).astype(np.uint8) * 255)
    assert load(**settings)[0].stack == stack
