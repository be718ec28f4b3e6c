"""Whole runs, in one process."""

import imageio.v3 as iio
import numpy as np
import pytest
import torch

from tests.workflow.project import LOSS
from topotrial.data.splits import Split
from topotrial.errors import UserError
from topotrial.files import read_json
from topotrial.report.folder import load_folder
from topotrial.steps.collect import collect
from topotrial.steps.predict import find_pages, predict_pages
from topotrial.steps.score import score_run
from topotrial.steps.train import train_run
from topotrial.study import versions
from topotrial.study.run_folder import RunFolder
from topotrial.study.study import shipped_methods
from topotrial.study.workspace import RUNS
from topotrial.training.devices import Device
from topotrial.training.loop import Checkpoints, train
from topotrial.training.trainer import Trainer


def finish(plan):
    for run in plan.runs:
        train_run(plan, run, threads=1)
        score_run(plan, run, *plan.scorings)
    return collect(plan, "study")


def in_precision(made, dtype):
    return Trainer(
        made.run, made.crops.data, Split(made.crops.indices, [], []), Device(made.device.type, dtype, 1)
    )


def run_loop(made, tmp_path, validate=lambda: 0.0, choose_weights=False):
    return train(
        made, validate, Checkpoints(tmp_path / "c.pt", "", 1e9), print, choose_weights=choose_weights
    )


@pytest.mark.filterwarnings("ignore:.*iterations")
@pytest.mark.parametrize("method", shipped_methods())
def test_every_method_takes_a_step_on_both_kinds_of_dataset(trainer, method, device):
    for dataset in ("grains", "glands"):
        made = trainer(method, dataset, training={"precision": "auto"}, device=device)
        before = made.network.body.head.weight.clone()
        parts = made.step(made.steps - 1, next(made.crops.on_device(range(1), made.device)))
        assert parts.keys() == made.run.recipe.terms.keys()
        assert all(part.isfinite() for part in parts.values())
        assert not torch.equal(made.network.body.head.weight, before)


def test_a_network_learns_and_a_term_starts_on_time(planned, device):
    training = {"steps": 100, "batch": 4, "learning_rate": 0.02, "precision": "auto"}
    (outcome,) = finish(planned("skea_topo", training=training, device=device))
    history = read_json(RunFolder(RUNS / outcome.entry.run).history)["history"]
    assert min(step for step, term, _ in history if term == "bort") == 42
    # Predicting one region scores above 2 bits on these images.
    assert np.mean([row["vi"] for row in outcome.scored["scores"].values()]) < 1


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_mixed_precision_follows_full_precision(trainer, tmp_path, device, dtype):
    full = trainer(device=device)
    mixed = in_precision(full, dtype)
    expected, found = (
        [value for _, term, value in run_loop(t, tmp_path).history if term == "ce"] for t in (full, mixed)
    )
    assert found != expected
    np.testing.assert_allclose(found, expected, rtol=0.05)


@pytest.mark.parametrize(("method", "kept"), [("ce", 3), ("skea_topo", 7)])
def test_the_papers_checkpoint_is_the_best_after_the_warm_up(trainer, tmp_path, method, kept):
    made, seen = trainer(method, protocol="paper"), []
    scores = iter([0, 0, 1, 2, 9, 9, 3, 9, 3, 9])

    def validate():
        seen.append(made.network.body.head.weight.clone())
        return next(scores)

    assert run_loop(made, tmp_path, validate, choose_weights=True).best[1] == kept
    assert torch.equal(made.network.body.head.weight, seen[kept - 1])


def test_the_papers_protocol_does_not_tune_the_threshold(planned):
    (outcome,) = finish(planned(protocol="paper"))
    assert outcome.scored["threshold"] == 0
    assert outcome.scored["scores"] == outcome.scored["scores_untuned"]
    assert "betti" in next(iter(outcome.scored["scores"].values()))


def test_tuning_chooses_each_folds_trial_on_validation(planned):
    finish(
        planned("ce_dice", trials=2, folds=2, primary="dice", training={"steps": 25, "learning_rate": 0.03})
    )
    tables = load_folder(RUNS.parent / "study")
    for _, trials in tables.runs.groupby("fold"):
        assert trials.validation.nunique() == 2
        assert trials.validation[trials.chosen].tolist() == [trials.validation.max()]
    assert tables.scores.image.is_unique


def test_running_out_of_memory_names_the_settings(planned, monkeypatch):
    monkeypatch.setattr(Trainer, "step", lambda *_: torch.empty(2**50))
    with pytest.raises(UserError, match=r"Out of memory. Lower training.batch \(now 2\)"):
        finish(planned())


def test_a_loss_edited_after_the_launch_is_not_trained_under_the_old_name(planned, tmp_path):
    source = LOSS.format(body="return logits.mean()")
    (tmp_path / "mine.py").write_text(source)
    plan = planned({"name": "mine", "terms": {"mine": {"loss": "mine.py:Mine"}}})
    (tmp_path / "mine.py").write_text(source.replace("mean", "square().mean"))
    with pytest.raises(UserError, match="changed after the study was launched"):
        finish(plan)


@pytest.mark.parametrize(
    ("settings", "last_loss"),
    [
        ({}, 0.64697),
        (
            {"augment": ["brightness", "contrast", "rotation", "elastic"], "optimizer": "sgd", "scale": 0.7},
            0.72051,
        ),
    ],
)
def test_training_does_not_change_without_its_version(trainer, tmp_path, settings, last_loss):
    """If this fails, raise `versions.TRAINING`, so that old runs are not reused, and pin the new values."""
    history = run_loop(trainer(training=settings), tmp_path).history
    totals = [value for _, term, value in history if term == "total"]
    assert (versions.TRAINING, totals[-1]) == (1, pytest.approx(last_loss, rel=1e-3))


def test_a_checkpoint_moves_between_precisions_and_a_damaged_one_is_ignored(trainer, tmp_path, device):
    full, checkpoints = trainer(device=device), Checkpoints(tmp_path / "c.pt", "", 0)
    train(full, lambda: 0.0, checkpoints, print, choose_weights=False)
    assert checkpoints.resume(in_precision(full, torch.float16)).step == 10
    checkpoints.path.write_bytes(checkpoints.path.read_bytes()[:100])
    assert checkpoints.resume(full).step == 0


def test_an_overflow_in_the_first_step_leaves_no_trace(trainer, device):
    made = in_precision(trainer(training={"optimizer": "sgd"}, device=device), torch.float16)
    batch = next(made.crops.on_device(range(1), made.device))
    made.scaler = torch.amp.GradScaler(device, init_scale=2.0**60)
    made.step(0, batch)
    assert not any(state.get("momentum_buffer") is not None for state in made.optimizer.state.values())


def test_predict_leaves_areas_without_imagery_empty(planned, tmp_path):
    finish(planned(datasets=[{"use": "grains", "no_data": 0, "generate": {"count": 8, "size": 64}}]))
    image = np.full((40, 40), 200, np.uint8)
    image[:, :20] = 0
    iio.imwrite(tmp_path / "new.png", image)
    pages = find_pages(tmp_path / "new.png", None, "auto")
    predict_pages("study", "ce", pages, tmp_path / "out", dataset=None, device="cpu", threads=1)
    mask, labels = iio.imread(tmp_path / "out/masks/new.png"), iio.imread(tmp_path / "out/labels/new.tif")
    assert np.array_equal((mask == 0) & (labels == 0), image == 0)
