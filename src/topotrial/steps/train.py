"""Train a run and predict its validation and test images, unless that is already done."""

import json
from contextlib import nullcontext

from topotrial.data.prepared import Prepared
from topotrial.errors import UserError
from topotrial.files import write_text
from topotrial.steps.attempts import attempt
from topotrial.steps.inputs import split_of
from topotrial.steps.provenance import provenance
from topotrial.study.gpus import lease
from topotrial.study.identity import recipe_identity
from topotrial.study.plan import Plan
from topotrial.study.run_folder import RunFolder
from topotrial.study.workspace import DONE, RUNS


def train_run(plan: Plan, name: str, threads: int) -> None:
    folder = RunFolder(RUNS / name)
    with attempt(folder.path):
        data = Prepared(plan.prepared(plan.runs[name].data))
        folder.switch_to(data.fingerprint)
        if not folder.manifest():
            _train(plan, name, data, threads)
        write_text(folder.path / DONE, data.fingerprint)


def _train(plan: Plan, name: str, data: Prepared, threads: int) -> None:
    run, folder = plan.runs[name], RunFolder(RUNS / name)
    assert run.recipe is not None
    now = json.loads(json.dumps(recipe_identity(run.recipe, run.label)))
    if now != {key: run.identity[key] for key in now}:
        raise UserError("The loss's code changed after the study was launched. Launch it again.")
    # The lease decides which device CUDA sees, so it comes before torch.
    with lease(plan.gpus, plan.launch.jobs_per_gpu) if plan.gpus else nullcontext():
        from topotrial.training.runs import fit_and_predict

        outcome = fit_and_predict(
            run, data, split_of(plan, run, data), folder, plan.launch, threads, fetched=plan.fetched(run)
        )
    dataset = plan.datasets[run.data]
    described = {
        "settings": run.identity,
        "fingerprint": data.fingerprint,
        "dimensions": 2,
        "spacing": [1.0, 1.0],
        "classes": ["object", "boundary" if dataset.kind == "boundaries" else "background"],
        "kind": dataset.kind,
        "channels": data.channels,
        "dtype": data.dtype.name,
    }
    folder.finish(outcome | described | provenance())
