"""Crops: the same for every method, with labels and maps that follow the image."""

import imageio.v3 as iio
import numpy as np
import pytest
import torch

from topotrial import targets
from topotrial.study.settings import Training
from topotrial.training.augmentation import draw_view, rescaled

WARPS = {"augment": ["flips", "turns", "brightness", "contrast", "rotation", "elastic"]}


def views(shape, count, **settings):
    return [draw_view(shape, Training(**settings), np.random.default_rng(seed)) for seed in range(count)]


@pytest.mark.parametrize(
    ("augment", "symmetries"), [([], 1), (["turns"], 4), (["flips"], 4), (["flips", "turns"], 8)]
)
def test_flips_and_turns_give_the_symmetries_of_a_square(augment, symmetries):
    image = np.arange(256).reshape(16, 16)
    seen = {view.labels(image).tobytes() for view in views(image.shape, 80, crop=16, augment=augment)}
    assert len(seen) == symmetries
    assert "turns" not in augment or seen >= {np.rot90(image, turns).tobytes() for turns in range(4)}


@pytest.mark.parametrize("augment", [["flips", "turns"], WARPS["augment"]])
@pytest.mark.parametrize("shape", [(90, 70), (20, 9), (1, 50)])
def test_labels_follow_the_image_even_where_it_is_smaller_than_the_crop(augment, shape):
    coordinates = np.indices(shape, np.float32)
    for view in views(shape, 5, crop=32, augment=augment):
        pixels = view.image(np.ascontiguousarray(coordinates.transpose(1, 2, 0)))
        assert pixels.shape == (32, 32, 2)
        np.testing.assert_allclose(pixels.transpose(2, 0, 1), view.labels(coordinates), atol=0.55)


def test_rescaled_labels_line_up_with_the_rescaled_image():
    columns = np.tile(np.arange(31, dtype=np.float32), (20, 1))
    np.testing.assert_allclose(
        rescaled(columns[..., None], 0.4)[..., 0], rescaled(columns, 0.4, labels=True), atol=0.6
    )


@pytest.mark.parametrize("training", [{}, WARPS, {"scale": 0.5}])
def test_every_method_gets_the_same_crops_and_initial_weights(trainer, training):
    plain, *others = (trainer(method, training=training) for method in ("ce", "skea_topo", "sdt"))
    weights = {name: value for name, value in plain.network.state_dict().items() if "head" not in name}
    for other in others:
        assert torch.equal(other.crops.batch(3).images, plain.crops.batch(3).images)
        assert all(torch.equal(other.network.state_dict()[name], value) for name, value in weights.items())
    assert not torch.equal(plain.crops.batch(3).images, plain.crops.batch(4).images)
    assert not torch.equal(
        plain.crops.batch(3).images, trainer(training=training, seeds=[1]).crops.batch(3).images
    )


@pytest.mark.parametrize(
    ("method", "training", "fresh"), [("skeaw", {}, False), ("skeaw", WARPS, True), ("abw", {}, True)]
)
def test_maps_are_cut_from_the_whole_image_unless_they_must_be_fresh(trainer, method, training, fresh):
    made = trainer(method, training=training)
    batch, ((name, make),) = made.crops.batch(0), made.objective.label_maps.items()
    assert np.array_equal(batch.maps[name][0], make(batch.target[0].numpy())) == fresh


def test_local_skeletons_differ_from_partial_ones_only_in_cut_objects(trainer):
    partial = {"name": "sdt", "set": {"target.local": False}}
    for crop, same in ((64, True), (32, False)):
        settings = {"dataset": "glands", "training": {"crop": crop, "augment": []}}
        local, cut = (trainer(method, **settings).crops.batch(0).target for method in ("sdt", partial))
        assert torch.equal(local, cut) == same


@pytest.mark.parametrize("protocol", ["fair", "paper"])
def test_only_the_papers_protocol_sees_held_out_pixels_and_keeps_blank_ones(trainer, tmp_path, protocol):
    for index in range(8):
        image = np.full((32, 32), 20 * index, np.uint8)
        image[:, 16:] = 255
        iio.imwrite(tmp_path / f"{index}.png", image)
        iio.imwrite(tmp_path / f"{index}_mask.png", np.eye(32, dtype=np.uint8) * 255)
    dataset = {"kind": "boundaries", "images": ".", "labels": ".", "no_data": 255}
    made = trainer(datasets=[dataset], protocol=protocol)
    batch = made.crops.batch(0)
    if protocol == "fair":
        assert made.network.mean.item() == pytest.approx(20 * np.mean(made.crops.indices))
        assert torch.equal(batch.ignore, batch.images[..., 0] == 255)
    else:
        assert made.network.mean.item() == pytest.approx((70 + 255) / 2)
        assert batch.ignore is None


def test_a_warp_leaves_no_gap_between_two_objects(trainer):
    made = trainer(training=WARPS)
    objects = made.crops.data.objects(0)
    for view in views(objects.shape, 5, crop=48, **WARPS):
        pieces = targets.codec(made.run.recipe.target, "boundaries").decode(
            made.crops._target(0, view)[None], 0.5
        )
        pairs = np.unique(np.stack([pieces, view.labels(objects)])[:, pieces > 0], axis=1)
        assert pairs.shape[1] == pieces.max()


def test_batches_reach_the_device_in_order(trainer, device):
    made = trainer("skea_topo", device=device)
    for step, batch in zip(range(2, 9), made.crops.on_device(range(2, 9), made.device), strict=True):
        assert batch.images.device.type == device
        assert torch.equal(batch.images.cpu(), made.crops.batch(step).images)
