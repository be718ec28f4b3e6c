"""Choose a run's threshold on its validation images, and score its test images."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from topotrial import metrics, targets
from topotrial.data.prepared import Prepared
from topotrial.data.splits import Split
from topotrial.errors import UserError
from topotrial.files import atomic, digest, write_text
from topotrial.metrics.pooling import aggregate_rows
from topotrial.steps.attempts import attempt
from topotrial.steps.inputs import split_of
from topotrial.study.plan import Plan, Run, Scoring
from topotrial.study.run_folder import SCORES_FILE, RunFolder, read_versioned, write_versioned
from topotrial.study.scores import SCORES
from topotrial.study.workspace import DONE, RUNS


@dataclass(frozen=True)
class Judge:
    """Scores labels against a dataset's truth, under one protocol and clean-up."""

    data: Prepared
    protocol: str
    scoring: Scoring

    def cleaned(self, labels: np.ndarray) -> np.ndarray:
        return targets.clean_up(labels, **self.scoring.cleanup.model_dump())

    def scores(self, index: int, labels: np.ndarray, only: str | None = None) -> dict[str, float]:
        ignore = self.data.ignored(index, self.protocol)
        truth = self.data.objects(index)
        return metrics.image_scores(labels, truth, self.data.kind, self.protocol, ignore=ignore, only=only)


def score_run(plan: Plan, name: str, scoring: str) -> None:
    run, folder = plan.runs[name], RunFolder(RUNS / name)
    out = folder.path / scoring
    with attempt(out):
        data = Prepared(plan.prepared(run.data))
        manifest = folder.manifest()
        if manifest and manifest["fingerprint"] != data.fingerprint:
            raise UserError("The dataset's files changed after this run was trained. Launch the study again.")
        made_from = digest([manifest, data.fingerprint])
        if (read_versioned(out / SCORES_FILE) or {}).get("made_from") != made_from:
            judge, split = Judge(data, run.protocol, plan.scorings[scoring]), split_of(plan, run, data)
            if run.predictions is not None:
                result = _score_external(run, judge, split, out)
            elif manifest and manifest["status"] == "finished":
                result = _score_trained(run, folder, judge, split, out)
            else:
                result = {}
            write_versioned(
                out / SCORES_FILE, result | {"made_from": made_from, "fingerprint": data.fingerprint}
            )
        write_text(out / DONE, data.fingerprint)


def best_threshold(sweep: dict[float, float], score: str, default: float) -> float:
    """The threshold with the best score; of equals, the nearest to the default.

    >>> best_threshold({-1.0: 0.5, 0.0: 0.7, 0.5: 0.5}, "vi", default=0.0)
    0.5
    """
    sign = -1 if SCORES[score].higher_is_better else 1
    return min(sweep, key=lambda threshold: (sign * sweep[threshold], abs(threshold - default)))


def _score_trained(run: Run, folder: RunFolder, judge: Judge, split: Split, out: Path) -> dict[str, Any]:
    assert run.recipe is not None
    codec = targets.codec(run.recipe.target, judge.data.kind, run.training.scale)
    primary, default = judge.scoring.primary, codec.default_threshold
    rows: dict[float, list[dict[str, float]]] = {
        t: [] for t in (codec.thresholds if run.protocol == "fair" else [default])
    }
    for index in split.validation:
        prediction = np.load(folder.prediction(index)).astype(np.float32)
        for threshold, scored in rows.items():
            scored.append(
                judge.scores(index, judge.cleaned(codec.decode(prediction, threshold)), only=primary)
            )
    sweep = {threshold: aggregate_rows(scored, primary) for threshold, scored in rows.items()}
    chosen = best_threshold(sweep, primary, default)

    tuned, untuned = {}, {}
    for index in split.test:
        prediction = np.load(folder.prediction(index)).astype(np.float32)
        labels = judge.cleaned(codec.decode(prediction, chosen))
        _save_labels(out, index, labels)
        tuned[index] = untuned[index] = judge.scores(index, labels)
        if chosen != default:
            untuned[index] = judge.scores(index, judge.cleaned(codec.decode(prediction, default)))
    return {
        "threshold": chosen,
        "default_threshold": default,
        "validation": sweep[chosen],
        "sweep": list(sweep.items()),
        "scores": tuned,
        "scores_untuned": untuned,
    }


def _score_external(run: Run, judge: Judge, split: Split, out: Path) -> dict[str, Any]:
    from topotrial.steps.external import read_predictions

    assert run.predictions is not None
    scores = {}
    for index, labels in read_predictions(run.predictions, judge.data, split.test):
        labels = judge.cleaned(labels)
        _save_labels(out, index, labels)
        scores[index] = judge.scores(index, labels)
    return {"scores": scores, "scores_untuned": scores}


def _save_labels(out: Path, index: int, labels: np.ndarray) -> None:
    with atomic(out / "labels" / f"{index}.npz") as draft:
        np.savez_compressed(draft, labels=labels.astype(np.min_scalar_type(labels.max())))
