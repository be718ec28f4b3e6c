"""`topotrial check`: find a study's faults and its cost before anything is spent on it."""

import warnings
from collections import Counter
from dataclasses import dataclass

from topotrial.data.audit import audit
from topotrial.data.prepared import Prepared
from topotrial.data.preview import draw_preview
from topotrial.errors import UserError
from topotrial.report.wording import counted, duration
from topotrial.steps.attempts import reason
from topotrial.steps.inputs import split_of
from topotrial.steps.prepare import prepare_data, prepare_network
from topotrial.study.plan import Plan, Run
from topotrial.study.resources import training_slots, training_threads
from topotrial.study.run_folder import RunFolder
from topotrial.study.workspace import REPORTS, RUNS
from topotrial.training.devices import Device
from topotrial.training.runs import naming_memory_settings
from topotrial.training.timing import seconds_per_step
from topotrial.training.trainer import Trainer

#: On a CPU, steps are timed on at most two crops of this side, and scaled up.
TIMED_CROP = 96
START_UP_SECONDS = 6
SCORING_SECONDS_PER_PIXEL = 1e-6


@dataclass(frozen=True)
class Cost:
    seconds: float
    disk_bytes: float


def check(plan: Plan, cores: int) -> None:
    """Audit each dataset, try each loss on it, and print the cost of the runs that remain."""
    faults: list[str] = []
    costs: list[Cost] = []
    for data, dataset in plan.datasets.items():
        print(f"\n{dataset.title}", flush=True)
        try:
            prepare_data(plan, data, announce=False)
        except UserError as error:
            print(f"  {error}")
            faults.append(dataset.name)
            continue
        prepared = Prepared(plan.prepared(data))
        runs = {name: run for name, run in plan.runs.items() if run.data == data}
        for finding in audit(prepared, dataset, next(iter(runs.values())).folds):
            print(f"  {finding}")
        preview = REPORTS / "check" / f"{dataset.name}.png"
        draw_preview(prepared, preview)
        print(f"  What will count as boundary is drawn in {preview}")
        costs += _try_methods(plan, runs, prepared, cores, faults)

    side_by_side = min(training_slots(plan), max(1, cores // training_threads(plan, cores)))
    seconds = sum(cost.seconds for cost in costs) / max(1, min(side_by_side, len(costs)))
    print(
        f"\n{counted(len(costs), 'run')} to train: roughly {duration(seconds, rough=True)} with"
        f" {side_by_side} at a time on this machine's {'GPU' if plan.gpus else 'CPU'},"
        f" and {sum(cost.disk_bytes for cost in costs) / 1e9:.2f} GB in results/."
        if costs
        else "\nNothing to train."
    )
    if faults:
        raise UserError(f"These would fail, and are not in that estimate: {', '.join(faults)}. See above.")


def _try_methods(
    plan: Plan, runs: dict[str, Run], data: Prepared, cores: int, faults: list[str]
) -> list[Cost]:
    """Try one run of each method, and return a cost for every run that is not finished."""
    methods = {entry.run: entry.method for study in plan.studies.values() for entry in study.entries}
    samples = {methods[name]: run for name, run in reversed(runs.items()) if run.recipe}
    remaining = Counter(
        methods[name]
        for name in runs
        if (RunFolder(RUNS / name).manifest() or {}).get("fingerprint") != data.fingerprint
    )
    costs = []
    for method, run in reversed(samples.items()):
        try:
            with warnings.catch_warnings(record=True) as warned:
                cost = _try_run(plan, run, data, training_threads(plan, cores))
        except Exception as error:  # A user's loss may raise anything, and the others should still be tried.
            print(f"  {method}: {reason(error)}", flush=True)
            faults.append(f"{method} on {plan.datasets[run.data].name}")
        else:
            each = duration(cost.seconds, rough=True)
            print(f"  {method}: works; about {each} a run, {remaining[method]} to train", flush=True)
            for message in dict.fromkeys(str(warning.message) for warning in warned):
                print(f"    Warning: {message}")
            costs += [cost] * remaining[method]
    return costs


def _try_run(plan: Plan, run: Run, data: Prepared, threads: int) -> Cost:
    if fetched := plan.fetched(run):
        prepare_network(plan, fetched.name)
    device = Device.open(plan.launch.device, run.training.precision, threads)
    timed = full = run.training
    if device.type == "cpu":
        timed = full.model_copy(update={"batch": min(full.batch, 2), "crop": min(full.crop, TIMED_CROP)})
    split = split_of(plan, run, data)
    with naming_memory_settings(run):
        trainer = Trainer(run.model_copy(update={"training": timed}), data, split, device, fetched)
        per_pixel = seconds_per_step(trainer, 3) / (timed.batch * timed.crop**2)
    trained = full.total_steps(len(split.train)) * full.batch * full.crop**2
    validated, tested = (
        sum(data.objects(index).size for index in role) for role in (split.validation, split.test)
    )
    # Predicting a pixel costs about a third of learning from it, and validation is repeated.
    predicted = (6 * validated + tested) * full.scale**2 / 3
    seconds = (trained + predicted) * per_pixel + (validated + tested) * SCORING_SECONDS_PER_PIXEL
    weights = 4 * sum(parameter.numel() for parameter in trainer.network.parameters())
    return Cost(START_UP_SECONDS + seconds, weights + 2 * (validated + tested))
