import json
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

from tests.oracles import sdt as oracle
from topotrial import targets
from topotrial.errors import UserError

REFERENCE = Path(__file__).parents[1] / "reference/sdt"
VALUES = json.loads((REFERENCE / "values.json").read_text())
VARIANTS = {
    "sdt": {"thinning": "zhang"},
    "sdt_pad": {"thinning": "zhang", "pad": True},
    "sdt_a06": {"thinning": "zhang", "alpha": 0.6},
    "sdt_a10": {"thinning": "zhang", "alpha": 1.0},
    "sdt_nosmooth": {"thinning": "zhang", "smooth": False},
    "sdt_lee": {},
    "sdt_lee_pad": {"pad": True},
    "dt": {},
    "dt_pad": {"pad": True},
}
DEFINED = [
    (case, name)
    for case, found in VALUES["targets"].items()
    for name in VARIANTS
    if found[name]["well_defined"]
]


@pytest.fixture(scope="module")
def cases():
    with np.load(REFERENCE / "cases.npz") as stored:
        yield stored


@pytest.mark.parametrize(("case", "variant"), DEFINED)
def test_energies_classes_and_skeletons_equal_the_authors(cases, case, variant):
    labels, key, options = cases[f"{case}__label"], f"{case}__{variant}", VARIANTS[variant]
    energy = (targets.sdt if variant.startswith("sdt") else targets.dt)(labels, **options)
    foreground = energy > 0
    np.testing.assert_allclose(energy[foreground], cases[key][foreground], atol=1e-6)
    assert (energy[~foreground] == -1).all()
    np.testing.assert_array_equal(targets.quantize(energy), cases[f"{key}__classes"])
    if f"{key}__skeleton" in cases:
        np.testing.assert_array_equal(
            targets.skeleton_scales(labels, **options) > 0, cases[f"{key}__skeleton"]
        )


def test_the_quantiser_equals_the_authors(cases):
    np.testing.assert_array_equal(targets.quantize(cases["quantize__input"]), cases["quantize__classes"])


@pytest.mark.parametrize("seed", range(60))
def test_nested_porous_and_tiny_images_equal_the_plain_definition(seed):
    random = np.random.default_rng(seed)
    shape = random.integers(1, 8 if seed % 4 == 0 else 45, 2)
    fields = ndimage.gaussian_filter(random.normal(size=(4, *shape)), (0, *[random.uniform(0, 3)] * 2))
    labels = np.where(
        random.random(shape) < random.uniform(0, 0.2), random.integers(4, size=shape), fields.argmax(0)
    )
    thinning = "lee" if seed % 2 else "zhang"
    np.testing.assert_allclose(targets.sdt(labels, 0.7, thinning), oracle.sdt(labels, 0.7, thinning))


def test_an_object_that_smoothing_wipes_out_gets_its_deepest_pixels(monkeypatch):
    monkeypatch.setattr("topotrial.targets.energy.smoothed", np.zeros_like)
    scales = targets.skeleton_scales(np.pad(np.ones((5, 5), int), 2))
    assert scales[4, 4] == scales.sum() == 3


def test_odd_images_have_defined_targets():
    full, dots = np.full((9, 12), 70_000), np.zeros((9, 12), np.uint64)
    dots[2, 2], dots[2, 3] = 2**40, 2**40 + 1
    for make in (targets.sdt, targets.dt):
        assert (make(0 * full) == -1).all()
        np.testing.assert_array_equal(make(full), make(full, pad=True))
        assert make(dots)[2, 2:4] == pytest.approx(1, abs=1e-5)
    assert targets.decode_sdt(targets.sdt(full)).min() == 1


def test_a_thin_object_keeps_its_skeleton_beside_a_thick_one():
    labels = np.zeros((20, 60), int)
    labels[3:14], labels[14:17] = 1, 2
    assert set(labels[targets.skeleton_scales(labels) > 0]) == {1, 2}


def test_a_narrow_neck_splits_dt_but_not_sdt():
    rows, columns = np.indices((50, 110))
    labels = (np.hypot(rows - 25, np.abs(columns - 55) - 30) < 20) | (
        (abs(rows - 25) < 4) & (abs(columns - 55) < 30)
    )
    np.testing.assert_array_equal(targets.decode_sdt(targets.sdt(labels)), labels)
    assert targets.decode_sdt(targets.dt(labels)).max() == 2


def test_bad_options_are_named():
    with pytest.raises(UserError, match="alpha is 0"):
        targets.sdt(np.eye(9, dtype=int), alpha=0)
    with pytest.raises(UserError, match="'zang'"):
        targets.sdt(np.eye(9, dtype=int), thinning="zang")
