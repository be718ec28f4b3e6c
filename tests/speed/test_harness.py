"""The speed benchmark runs, and notices when results differ. Nothing here depends on a time."""

import cv2
import imageio.v3 as imageio
import numpy as np
import pytest
import torch

from benchmarks.speed import scenes
from benchmarks.speed.__main__ import main
from benchmarks.speed.cases import skea_topo
from benchmarks.speed.race import Race, case, close, peak_bytes
from topotrial.errors import UserError

QUICK = ["--sizes", "64", "--seconds", "0", "--only", "skea_topo"]


@pytest.fixture(autouse=True)
def restore_threads():
    threads = torch.get_num_threads(), cv2.getNumThreads()
    yield
    torch.set_num_threads(threads[0])
    cv2.setNumThreads(threads[1])


def test_every_scene_agrees_with_the_peers(capsys):
    assert main(QUICK) == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()[2:]]
    assert {row[1] for row in rows} == set(scenes.GENERATED)
    assert {row[8] for row in rows} == {"agree"}


def test_a_difference_fails_and_a_missing_peer_is_skipped(monkeypatch, capsys):
    def lee_thinning(scene):
        return Race(lambda: scene.truth, lambda: ~scene.truth)

    monkeypatch.setattr(skea_topo, "lee_thinning", case("its opposite")(lee_thinning))
    monkeypatch.setattr(skea_topo.zhang_thinning, "needs", "not_installed")
    assert main([*QUICK, "--scenes", "roads"]) == 1
    printed = capsys.readouterr().out
    assert printed.count("DIFFER") == printed.count("skipped: not_installed") == 1


def test_a_peer_sits_out_only_the_scenes_beyond_it(monkeypatch, capsys):
    monkeypatch.setattr(skea_topo.lee_thinning, "except_on", {"grains": 32, "roads": 64})
    assert main(QUICK) == 0
    alone = [line.split()[:2] for line in capsys.readouterr().out.splitlines() if "not run" in line]
    assert alone == [["lee_thinning", "grains"]]


def test_a_folder_of_labels(tmp_path, capsys):
    imageio.imwrite(
        tmp_path / "tiles.png", np.arange(6, dtype=np.uint16).reshape(2, 3).repeat(20, 0).repeat(20, 1)
    )
    assert main([*QUICK, "--labels", str(tmp_path)]) == 0
    assert ["tiles", "40×60"] in [line.split()[1:3] for line in capsys.readouterr().out.splitlines()]


@pytest.mark.parametrize("lines", [0, 255, (255, 0, 0)])
def test_masks_are_read_as_drawn_in_any_colour(tmp_path, lines):
    truth = scenes.generated("roads", 128).truth
    mask = np.full((128, 128, 3), 255 * (lines == 0), np.uint8)
    mask[truth] = lines
    imageio.imwrite(tmp_path / "roads.bmp", mask)
    (tmp_path / "._roads.png").write_bytes(b"\0\5\26\7")
    (scene,) = scenes.read(tmp_path)
    assert np.array_equal(scene.truth, truth)


def test_a_mask_without_thin_lines_is_refused(tmp_path):
    imageio.imwrite(tmp_path / "halves.png", np.uint8([[0, 255]]).repeat(40, 0).repeat(20, 1))
    with pytest.raises(UserError, match="unclear what is boundary"):
        scenes.read(tmp_path)


def test_mistakes_are_named(tmp_path, capsys):
    for arguments, message in [(["skea-topo"], "Did you mean"), (["--labels", str(tmp_path)], "no image")]:
        with pytest.raises(SystemExit):
            main([*QUICK, *arguments])
        assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "fewest", "most"), [("cells", 70, 110), ("roads", 8, 14), ("grains", 1800, 2400)]
)
def test_scenes_have_the_stated_objects(name, fewest, most):
    assert fewest <= scenes.generated(name, 512).objects.max() <= most


def test_agreement_is_relative_and_minds_shapes():
    assert close((1.0, torch.full((2,), 1e-9)), (1.00001, torch.full((2,), 1e-9)))
    assert not close(np.full(2, 1e-9), np.full(2, 2e-9))
    assert not close(np.zeros((1, 2)), np.zeros((2, 2)))


@pytest.mark.parametrize("library", [np, torch])
def test_peak_memory_is_the_most_held_at_once(library):
    def twice():
        library.ones(10**6, dtype=library.float32)
        library.ones(10**6, dtype=library.float32)

    assert peak_bytes(twice) == pytest.approx(4e6, rel=0.01)
