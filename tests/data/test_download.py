import shutil
import time
import zipfile

import numpy as np
import pytest
from scipy.ndimage import binary_dilation
from skimage.segmentation import find_boundaries

from tests import stand_ins
from topotrial.data.prepare import prepare
from topotrial.data.prepared import Prepared
from topotrial.data.splits import all_splits
from topotrial.errors import UserError
from topotrial.study.dataset_loading import load_dataset
from topotrial.study.datasets import Folds

PIXELS = {name: stand_ins.generated_pixels(name, 12, 48) for name in stand_ins.PATTERNS}
MASKS = {
    "snemi3d": lambda ids: find_boundaries(ids, mode="thick") | (ids == 0),
    "iron": lambda ids: binary_dilation(stand_ins.iron_boundary(ids)[1], np.ones((3, 3))),
}


@pytest.fixture(scope="module")
def archives(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archives")
    stand_ins.write_archives(folder, PIXELS)
    return folder


@pytest.fixture
def server(archives, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    with stand_ins.serve(archives) as server:
        yield server


@pytest.fixture
def fetch(tmp_path):
    """Prepare a public dataset from these sources alone, never from its own."""

    def fetch(name, *sources, **settings):
        dataset = load_dataset(name, tmp_path, "study.yaml", {"download": {"sources": sources}} | settings)
        prepare(dataset, tmp_path / "data", tmp_path / "out")
        prepared = Prepared(tmp_path / "out")
        assert all_splits(prepared.items, dataset, Folds(gap=0))
        return prepared

    return fetch


def assert_right(name, prepared):
    by_pixels = {image.tobytes(): ids for image, ids in PIXELS[name]}
    assert len(prepared.items) == 12
    for index in range(12):
        ids = by_pixels[prepared.image(index).tobytes()]
        np.testing.assert_array_equal(
            prepared.objects(index) == 0, MASKS.get(name, lambda ids: ids == 0)(ids)
        )


def visible_files(tmp_path):
    return [path for path in (tmp_path / "data").rglob("*") if path.is_file() and path.name != ".lock"]


@pytest.mark.parametrize("name", PIXELS)
def test_each_dataset_from_its_served_layout(name, archives, fetch, capsys, tmp_path):
    with stand_ins.served_overrides(archives) as overrides:
        assert_right(name, fetch(name, *overrides[name]["download"]["sources"]))
    assert load_dataset(name, tmp_path, "").terms in capsys.readouterr().err
    shutil.rmtree(tmp_path / "out")
    assert_right(name, fetch(name))


@pytest.mark.parametrize("name", PIXELS)
def test_a_filled_data_folder_needs_no_source(name, tmp_path, fetch):
    stand_ins.fill_data_folder(tmp_path / "data", PIXELS)
    assert_right(name, fetch(name))


def test_sources_are_tried_in_order_and_a_cut_is_retried(server, fetch):
    server.mishaps["snemi.zip"] = ["cut", 503]
    assert_right(
        "snemi3d", fetch("snemi3d", {"url": f"{server.url}/gone.zip"}, {"url": f"{server.url}/snemi.zip"})
    )
    assert server.requested == ["gone.zip", *["snemi.zip"] * 3]


def test_every_failure_and_the_steps_by_hand_come_in_one_message(server, fetch, tmp_path):
    file = stand_ins.ARCHIVES["glas"]
    server.mishaps[file] = ["login", 403, "cut", "cut", "cut"]
    source = {"url": f"{server.url}/{file}", "checksum": "md5:" + "0" * 32}
    with pytest.raises(UserError) as error:
        fetch("glas", *[source] * 4, {"url": f"{server.url}/snemi.zip"})
    reasons = ["a login page", "HTTP 403", "cut off", "checksum", "does not hold", f"Get {file} from"]
    lines = str(error.value).splitlines()[1:]
    assert all(reason in line for reason, line in zip(reasons, lines, strict=True))
    assert str(tmp_path / "data" / "glas") in lines[-1]
    assert not visible_files(tmp_path)


def test_roads_fetches_only_what_is_used_and_resumes(server, fetch):
    source = {"url": f"{server.url}/toronto", "folders": stand_ins.ROAD_FOLDERS}
    first, second = "toronto/train/sat/10078660_15.tiff", "toronto/train/map/10078675_15.tif"
    server.mishaps.update({first: ["cut"] * 3, second: ["login"]})
    with pytest.raises(UserError, match=rf"(?s){first}: .*cut off.*{second}: .*login"):
        fetch("mass_roads", source, limit=3)

    def tiles_fetched(**settings):
        server.requested.clear()
        parts = [item.part for item in fetch("mass_roads", source, **settings).items]
        assert (parts.count("validation"), parts.count("test")) == (2, 2)
        return parts.count("train"), len([name for name in server.requested if "index" not in name])

    assert [tiles_fetched(limit=3), tiles_fetched(limit=2), tiles_fetched()] == [(3, 2), (2, 0), (8, 10)]


def test_an_archive_cannot_write_outside_its_folder(tmp_path, archives, fetch):
    shutil.copy(archives / "snemi.zip", tmp_path)
    with zipfile.ZipFile(tmp_path / "snemi.zip", "a") as archive:
        archive.writestr("../../train-input.tif", b"")
    with pytest.raises(UserError, match="would land outside"):
        fetch("snemi3d", local_copy="snemi.zip")
    assert not visible_files(tmp_path)


def test_iron_by_hand_in_its_old_layout(tmp_path, fetch):
    with pytest.raises(UserError, match=rf"Get {stand_ins.IRON_FILE}.*pan\.baidu\.com.*Put it in"):
        fetch("iron")
    (tmp_path / "data/iron" / stand_ins.IRON_FILE).write_bytes(
        stand_ins.iron_file(PIXELS["iron"], old_layout=True)
    )
    assert_right("iron", fetch("iron"))


def test_iron_served_as_a_bare_file(tmp_path, fetch):
    (tmp_path / "file").write_bytes(stand_ins.iron_file(PIXELS["iron"]))
    with stand_ins.serve(tmp_path) as server:
        assert_right("iron", fetch("iron", {"url": f"{server.url}/file", "file": stand_ins.IRON_FILE}))


def test_an_archive_put_there_by_hand_is_verified_and_never_replaced(tmp_path, archives, server, fetch):
    (tmp_path / "data/snemi3d").mkdir(parents=True)
    archive = shutil.copy(archives / "snemi.zip", tmp_path / "data/snemi3d")
    source = {"url": f"{server.url}/snemi.zip", "file": "snemi.zip", "checksum": "md5:" + "0" * 32}
    with pytest.raises(UserError, match="its checksum is not"):
        fetch("snemi3d", source)
    shutil.move(archive, tmp_path / "data/snemi3d/mirror.zip")
    assert_right("snemi3d", fetch("snemi3d", source))
    assert not server.requested


def test_a_copy_is_used_where_it_lies(tmp_path, archives, fetch):
    shutil.unpack_archive(archives / stand_ins.ARCHIVES["mass_roads"], tmp_path / "mine")
    assert_right("mass_roads", fetch("mass_roads", local_copy="mine"))
    (tmp_path / "renamed.h5").write_bytes(stand_ins.iron_file(PIXELS["iron"]))
    assert_right("iron", fetch("iron", local_copy="renamed.h5"))
    assert [path.name for path in (tmp_path / "data").iterdir()] == ["checksums.json"]
    assert_right("glas", fetch("glas", local_copy=str(archives / stand_ins.ARCHIVES["glas"])))
    with pytest.raises(UserError, match=r"local_copy: .* does not hold"):
        fetch("snemi3d", local_copy="mine")
