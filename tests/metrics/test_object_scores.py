import json
import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

from tests.oracles import scores as oracle
from topotrial import metrics
from topotrial.errors import UserError
from topotrial.metrics.pooling import aggregate
from topotrial.study.scores import score_names

REFERENCE = Path(__file__).parents[1] / "reference/sdt"
VALUES = json.loads((REFERENCE / "values.json").read_text())


def pairs(names):
    with np.load(REFERENCE / "cases.npz") as cases:
        return [[cases[f"metric__{name}__{side}"] for name in names] for side in ("prediction", "truth")]


@pytest.mark.parametrize("name", VALUES["metrics"])
def test_scores_equal_the_challenges(name):
    scores = metrics.object_scores(*pairs([name]))
    for score, value in VALUES["metrics"][name]["expected"].items():
        assert scores[f"object_{score}"] == pytest.approx(
            math.hypot(*pairs([name])[1][0].shape) if value is None else value
        )


def test_a_set_pools_its_objects_and_also_averages_its_images():
    pooled = VALUES["pooled"]
    scores = metrics.object_scores(*pairs(pooled["cases"]))
    for score in ("f1", "dice", "hausdorff"):
        assert scores[f"object_{score}"] == pytest.approx(pooled["expected"][score])
        assert scores[f"image_{score}"] == pytest.approx(pooled["mean_of_images"][score])


def test_weights_resample_images():
    names = ["merged", "empty_truth", "both_empty", "bloated"]
    rows = [metrics.image_scores(*pair, "objects", "fair") for pair in zip(*pairs(names), strict=True)]
    columns = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    weights = np.array([[2, 1, 0, 1], [0, 4, 0, 0], [0, 0, 4, 0]])
    expected = [metrics.object_scores(*pairs(np.repeat(names, counts))) for counts in weights]
    for score in score_names("objects", "fair"):
        assert aggregate(columns, score, weights[None])[0] == pytest.approx(
            [each[score] for each in expected]
        )
    assert list(columns["pool_unopposed"]) == [0, rows[1]["pool_predicted_objects"], 0, 0]


@pytest.mark.parametrize("seed", range(25))
def test_scores_equal_brute_force(seed):
    random = np.random.default_rng(seed)
    fields = ndimage.gaussian_filter(random.normal(size=(2, 30, 37)), (0, *[random.uniform(0.5, 3)] * 2))
    prediction, truth = (
        ndimage.label(field > np.quantile(field, random.uniform(0.4, 0.9)))[0] for field in fields
    )
    if seed % 3 == 0:  # Ids in several pieces.
        prediction = np.where(prediction, prediction % 4 + 1, 0)
    scores, expected = (
        metrics.object_scores([prediction], [truth * 70_000]),
        oracle.object_scores(prediction, truth),
    )
    assert {name: scores[name] for name in expected} == pytest.approx(expected)


def test_a_bloated_object_is_a_hit_by_the_challenges_rule_but_not_by_iou():
    scores = metrics.object_scores([np.ones((1, 5), int)], [np.array([[0, 0, 3, 0, 0]])])
    assert (scores["object_f1"], scores["object_f1_iou"], scores["object_hausdorff"]) == (1, 0, 2)


def test_ignored_pixels_are_left_out_and_one_score_can_be_pooled_alone():
    prediction, truth = np.array([[1, 1, 0, 5, 5]]), np.array([[2, 2, 2, 2, 0]])
    row = metrics.image_scores(
        prediction, truth, "objects", "fair", ignore=[[0, 0, 1, 1, 1]], only="object_dice"
    )
    assert row["object_dice"] == aggregate(row, "object_dice") == 1
    assert "pool_true_hausdorff" not in row


def test_unpaired_lists_are_refused():
    with pytest.raises(UserError, match="1 predictions and 0 truths"):
        metrics.object_scores([np.ones((2, 2), int)], [])


def test_pooling_imports_no_numba():
    code = "import sys, topotrial.metrics.pooling; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
