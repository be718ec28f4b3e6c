import json
import math
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

from tests.oracles import scores as oracle
from topotrial import metrics, topology
from topotrial.errors import UserError
from topotrial.metrics.fair import betti_numbers
from topotrial.metrics.overlaps import Overlaps
from topotrial.study.scores import SCORES, score_names
from topotrial.topology.closing import closed_objects

REFERENCE = Path(__file__).parents[1] / "reference"


def masks(seed, shape=(48, 61)):
    """The level lines of a random field, and of a disturbed copy."""
    fields = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(2, *shape)), (0, 3, 3))
    return np.abs(fields[0] + 0.3 * fields[1]) < 0.03, np.abs(fields[0]) < 0.02


@pytest.mark.parametrize("case", ["a", "b"])
def test_paper_scores_equal_the_authors(case):
    inputs = np.load(REFERENCE / "baselines/inputs.npz")
    values = json.loads((REFERENCE / "skea-topo/values.json").read_text())["paper_scores"][case]
    for logits, truth, expected in zip(
        inputs[f"{case}_logits"], inputs[f"{case}_target"], values, strict=True
    ):
        assert metrics.boundary_scores(logits[1] > logits[0], truth != 0, "paper") == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(6))
def test_both_protocols_equal_their_plain_definitions(seed):
    prediction, truth = masks(seed)
    expected = oracle.fair_scores(prediction, truth)
    expected["betti_matching"] = topology.betti_matching_error(prediction, truth)
    assert metrics.boundary_scores(prediction, truth) == pytest.approx(expected)
    assert metrics.boundary_scores(prediction, truth, "paper") == pytest.approx(
        oracle.paper_scores(prediction, truth)
    )


@pytest.mark.parametrize("seed", range(10))
def test_closing_treats_each_object_alone(seed):
    random = np.random.default_rng(seed)
    shape = random.integers(1, 30, 2)
    labels = random.integers(1, 4, shape) * (random.random(shape) < random.uniform(0.05, 0.6))
    np.testing.assert_array_equal(closed_objects(labels), oracle.closed_objects(labels))


@pytest.mark.parametrize("protocol", ["fair", "paper"])
def test_one_score_alone_and_label_images_give_the_same(protocol):
    prediction, truth = masks(0)
    scores = metrics.boundary_scores(prediction, truth, protocol)
    assert tuple(scores) == score_names("boundaries", protocol)
    labels = oracle.objects(prediction).astype(np.uint64) << 40, oracle.objects(truth) * 70_000
    for name, value in scores.items():
        assert metrics.image_scores(*labels, "boundaries", protocol, only=name) == {
            name: pytest.approx(value)
        }


def test_a_perfect_prediction_is_best_in_the_direction_that_each_score_declares():
    prediction, truth = masks(1)
    for name, value in metrics.boundary_scores(truth, truth).items():
        assert value == SCORES[name].higher_is_better
        assert (metrics.boundary_scores(prediction, truth)[name] - value) * (1 - 2 * value) >= 0


def test_touching_objects_stay_apart_and_meet_in_a_boundary():
    prediction = np.repeat([[1] * 5 + [2] * 5], 4, axis=0)
    scores = metrics.boundary_scores(prediction, np.repeat([[1] * 4 + [0, 0] + [2] * 4], 4, axis=0))
    assert (scores["vi"], scores["dice"]) == (0, 1)


@pytest.mark.parametrize("as_labels", [False, True])
def test_no_score_depends_on_ignored_pixels(as_labels):
    prediction, truth = masks(2)
    ignore = np.zeros_like(truth)
    ignore[:, 40:] = ignore[10:20, 10:20] = True
    expected = metrics.boundary_scores(prediction, truth, ignore=ignore)
    assert expected != metrics.boundary_scores(prediction, truth)
    for filling in (False, True, np.random.default_rng(0).random(truth.shape) < 0.3):
        pair = [np.where(ignore, filling, mask) for mask in (prediction, truth)]
        pair = map(oracle.objects, pair) if as_labels else pair
        assert metrics.boundary_scores(*pair, ignore=ignore) == pytest.approx(expected)
    assert metrics.boundary_scores(prediction, truth, ignore=ignore | True) == metrics.boundary_scores(
        truth, truth
    )


def test_empty_sides_score_the_worst_value():
    truth = masks(3)[1]
    nothing = np.zeros_like(truth)
    for pair in ((nothing, truth), (truth, nothing)):
        scores = metrics.boundary_scores(*pair)
        assert scores["dice"] == scores["cldice"] == 0
        assert scores["hausdorff"] == scores["hd95"] == math.hypot(48, 61)
    for protocol in ("fair", "paper"):
        for pair in ((nothing, nothing), (~nothing, ~nothing), (nothing, ~nothing), (~nothing, nothing)):
            assert np.isfinite(list(metrics.boundary_scores(*pair, protocol).values())).all()


def test_the_three_rules_for_id_0_give_three_values_of_vi():
    truth, prediction = np.array([[1, 1, 1, 1, 0, 0, 2, 2, 2, 2]]), np.array([[1, 1, 1, 0, 0, 0, 0, 2, 2, 2]])
    table = Overlaps.count(prediction, truth)
    rules = table.where(table.of_objects), table.where(table.true != 0), table
    assert [rule.variation_of_information()["vi"] for rule in rules] == pytest.approx(
        [0, 1.061, 1.249], abs=1e-3
    )
    assert metrics.boundary_scores(prediction, truth)["vi"] == metrics.checkpoint_vi(prediction, truth) == 0
    # An all-boundary prediction is never perfect.
    assert metrics.boundary_scores(0 * truth, truth)["vi"] == 1
    assert metrics.checkpoint_vi(0 * truth, truth) == 10


def test_a_thick_boundary_cannot_hide_the_objects_under_it():
    truth = np.array([[1, 1, 0, 2, 2, 0, 3, 3]])
    assert metrics.boundary_scores(truth * (truth != 2), truth)["vi_merge"] > 0.9


def test_a_misplaced_ring_escapes_the_betti_number_but_not_the_matching():
    truth = np.zeros((128, 128), bool)
    truth[20:30, 20:30] = True
    truth[22:28, 22:28] = False
    scores = metrics.boundary_scores(truth[::-1, ::-1], truth)
    assert scores["betti0"] == scores["betti1"] == 0
    assert scores["betti_matching"] == 4  # A component and a hole on each side.


def test_boundaries_are_8_connected():
    diamond = np.abs(np.indices((7, 7)) - 3).sum(axis=0) == 2
    assert betti_numbers(diamond) == (1, 1)
    scores = metrics.boundary_scores(diamond, diamond & False)
    assert (scores["betti0"], scores["betti1"]) == (1, 1)


def test_cldice_uses_a_true_skeleton_however_wide_the_boundary():
    wide, narrow = np.zeros((2, 41, 200), bool)
    wide[10:31], narrow[20] = True, True
    assert metrics.boundary_scores(wide, narrow)["cldice"] > 0.98


def test_a_hundred_thousand_objects_need_no_dense_table():
    board = np.indices((448, 448)).sum(axis=0) % 2 == 0
    assert metrics.boundary_scores(board, board, only="map") == {"map": 1}
    split = metrics.boundary_scores(board, board & False, only="vi_split")["vi_split"]
    assert split == pytest.approx(math.log2(448**2 / 2), abs=0.01)


def test_ari_does_not_overflow_on_the_largest_images():
    quarters = Overlaps(np.array([1, 1, 2]), np.array([1, 2, 2]), np.array([1.0, 1, 2]) * 4096**2)
    assert quarters.adjusted_rand_index() == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"prediction": np.zeros((20, 21), bool)}, r"\(20, 21\)"),
        ({"prediction": np.zeros((20, 20))}, "float64"),
        ({"prediction": np.eye(20, dtype=np.uint8) * 255}, "mask or a single object"),
        ({"prediction": np.full((20, 20), -1)}, "id -1"),
        ({"protocol": "papers"}, "Did you mean 'paper'"),
        ({"only": "betti"}, "Did you mean"),
        ({"ignore": np.ones((2, 2))}, "ignore has shape"),
        ({"ignore": np.eye(20), "protocol": "paper"}, "every pixel"),
        ({"prediction": np.eye(10) > 0, "truth": np.eye(10) > 0, "protocol": "paper"}, "leaves nothing"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(UserError, match=message):
        metrics.boundary_scores(**{"prediction": np.eye(20) > 0, "truth": np.eye(20) > 0} | change)
