"""From Snakemake's configuration to a frozen plan, and the jobs of that plan that are out of date."""

from pathlib import Path
from typing import Any

from topotrial.errors import UserError
from topotrial.study.config import validate
from topotrial.study.datasets import sources_changed
from topotrial.study.expand import make_plan
from topotrial.study.gpus import visible_gpus
from topotrial.study.plan import Launch, Plan
from topotrial.study.run_folder import SCORES_FILE
from topotrial.study.workspace import DONE, RESULTS, RUNS


def plan_launch(config: dict[str, Any], *, cluster: bool = False) -> Plan:
    """Validate ``--config`` and the study it names, and settle which device the trainings are promised."""
    launch = validate(Launch, config, "--config")
    gpus = [] if cluster or launch.device == "cpu" else visible_gpus()
    if launch.device == "cuda" and not (cluster or gpus):
        raise UserError("device=cuda, but no GPU is visible. Check nvidia-smi and CUDA_VISIBLE_DEVICES.")
    device = "cuda" if launch.device != "cpu" and (cluster or gpus) else "cpu"
    return make_plan(launch.model_copy(update={"device": device}), gpus, cluster=cluster)


def withdraw_stale_markers(plan: Plan) -> None:
    """Make Snakemake repeat the jobs that were done on other pixels, or for another version of a study.

    Each marker holds the key of what its job was given. Judging by that, and not by file times or
    ``.snakemake/``, lets a folder be moved, copied or cleaned without any training being repeated.
    """
    pixels = {}
    for data, dataset in plan.datasets.items():
        marker = plan.preparation(data) / DONE
        if marker.exists() and sources_changed(dataset, plan.data_folder, plan.prepared(data)):
            marker.unlink(missing_ok=True)
        pixels[data] = _key(marker)
    for name, study in plan.studies.items():
        current = True
        for entry in study.entries:
            run = plan.runs[entry.run]
            trained = not run.recipe or _stands(RUNS / entry.run, "manifest.json", pixels[run.data])
            current &= _stands(entry.scores, SCORES_FILE, pixels[run.data] if trained else None)
        _stands(RESULTS / name, "scores.csv", study.key if current else None)


def _stands(folder: Path, result: str, key: str | None) -> bool:
    """Whether a folder's job was done for ``key`` and its result is still there. If not, its marker goes."""
    marker = folder / DONE
    if key and _key(marker) == key and (folder / result).exists():
        return True
    marker.unlink(missing_ok=True)
    return False


def _key(marker: Path) -> str | None:
    try:
        return marker.read_text()
    except FileNotFoundError:
        return None
