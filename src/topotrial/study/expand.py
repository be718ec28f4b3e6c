"""A study's YAML checked from end to end, and expanded into the runs of a plan."""

import itertools
import re
from pathlib import Path
from typing import Any

from topotrial.errors import UserError
from topotrial.files import digest
from topotrial.study import versions
from topotrial.study.arena import Arena, make_arena, require_in_study
from topotrial.study.checksums import files_digest
from topotrial.study.config import validate
from topotrial.study.datasets import image_files
from topotrial.study.identity import recipe_identity
from topotrial.study.methods import LEARNING_RATE, Method, load_methods, trial_changes
from topotrial.study.plan import Entry, Launch, Plan, PlannedStudy, Run
from topotrial.study.record import study_record
from topotrial.study.settings import Training
from topotrial.study.study import Study, find_study, read_study, refuse_repeats
from topotrial.study.workspace import RESERVED


def make_plan(launch: Launch, gpus: list[str], *, cluster: bool) -> Plan:
    """Read the launch's study and those it includes. Any mistake in them is raised here, before any job."""
    plan = Plan(launch=launch, cluster=cluster, gpus=gpus, datasets={}, runs={}, scorings={}, studies={})
    studies = _with_included(find_study(launch.study, Path()), {})
    wanted = {path: study for path, study in studies.items() if study.datasets}
    names = [results_name(path, launch.rehearse) for path in wanted]
    refuse_repeats(f"{launch.study}: include", names)
    for name, (path, study) in zip(names, wanted.items(), strict=True):
        plan.studies[name] = _add_study(plan, name, study, path)
    return plan


def results_name(study_file: Path, rehearse: bool) -> str:
    """The study's name in ``results/`` and ``reports/``. A rehearsal has a name of its own."""
    name = re.sub(r"[^\w.+-]+", "-", study_file.stem).strip("-.") or "study"
    if name.lower() in RESERVED:
        raise UserError(f"{study_file}: results/{name} has another use. Give the file another name.")
    return f"{name}-rehearsal" if rehearse else name


def _with_included(path: Path, found: dict[Path, Study]) -> dict[Path, Study]:
    if not any(path.samefile(other) for other in found):
        found[path] = study = read_study(path)
        for reference in study.include:
            _with_included(find_study(reference, path.parent), found)
    return found


def _add_study(plan: Plan, name: str, study: Study, path: Path) -> PlannedStudy:
    rehearsal = plan.launch.rehearse
    methods = load_methods(study, path)
    for exhibit in study.exhibits:
        require_in_study(exhibit.method_names(), methods, f"{path}: exhibits")
    require_in_study([study.baseline] if study.baseline else [], methods, f"{path}: baseline")
    arenas = [make_arena(entry, study, methods, path, plan) for entry in study.datasets]
    refuse_repeats(f"{path}: datasets", [arena.dataset.name for arena in arenas])
    for method in methods.values():
        if isinstance(method.predictions, dict):
            require_in_study(
                list(method.predictions), {a.dataset.name: a for a in arenas}, f"{path}: {method.name}"
            )

    seeds = study.seeds[:1] if rehearsal else study.seeds
    entries = []
    for arena in arenas:
        plan.datasets[arena.data] = arena.dataset
        plan.scorings[arena.scoring.name] = arena.scoring
        for method in arena.methods.values():
            entries += _add_runs(plan, study, arena, method, seeds, f"{path}: method {method.name}")
    record: dict[str, Any] = {
        "name": name,
        "title": study.title or path.stem,
        "rehearsal": rehearsal,
        "seeds": seeds,
    }
    record |= study_record(study, methods, arenas)
    data = {arena.dataset.name: arena.data for arena in arenas}
    return PlannedStudy(record=record, entries=entries, data=data, next=study.next)


def _add_runs(
    plan: Plan, study: Study, arena: Arena, method: Method, seeds: list[int], source: str
) -> list[Entry]:
    """One run for each trial, fold and seed of a method on a dataset."""
    dataset, rehearsal, entries = arena.dataset, plan.launch.rehearse, []
    predictions = (
        method.predictions[dataset.name] if isinstance(method.predictions, dict) else method.predictions
    )
    trials = (
        trial_changes(method.recipe, study.trials, arena.training.learning_rate, source)
        if method.recipe
        else [{}]
    )
    for trial, changes in enumerate(trials):
        recipe, training = method.recipe, arena.training
        identity: dict[str, Any] = {
            "dataset": arena.identity,
            "protocol": study.protocol,
            "folds": arena.folds.model_dump(include={"gap"} if dataset.official_split else None),
            "rehearsal": rehearsal,
        }
        if predictions is not None:
            identity["predictions"] = predictions.model_dump() | {
                "path": files_digest(image_files(predictions.path), plan.data_folder)
            }
        elif recipe is not None:
            recipe = recipe.changed({k: v for k, v in changes.items() if k != LEARNING_RATE}, source)
            rate = {"learning_rate": changes.get(LEARNING_RATE, training.learning_rate)}
            training = validate(Training, training.model_dump() | rate, source)
            identity |= recipe_identity(recipe, source) | {
                "network": arena.network.model_dump(),
                "training": training.model_dump(mode="json"),
                "loop": versions.TRAINING,
            }
        for fold, seed in itertools.product(range(1 if rehearsal else arena.fold_count), seeds):
            run = Run(
                label=f"{method.name} on {dataset.name}, fold {fold}, seed {seed}"
                + (f", trial {trial}" if len(trials) > 1 else ""),
                data=arena.data,
                protocol=study.protocol,
                folds=arena.folds,
                fold=fold,
                seed=seed,
                network=arena.network,
                training=training,
                rehearsal=rehearsal,
                recipe=recipe,
                predictions=predictions,
                identity=identity | {"fold": fold, "seed": seed},
            )
            kind = re.sub(r"[^\w.+-]+", "_", method.recipe_name)
            name = f"{dataset.name}-{kind}-f{fold}-s{seed}-{digest(run.identity)}"
            plan.runs.setdefault(name, run)
            place: dict[str, Any] = {
                "dataset": dataset.name,
                "method": method.name,
                "fold": fold,
                "seed": seed,
                "trial": trial,
            }
            entries.append(Entry(**place, changes=changes, run=name, scoring=arena.scoring.name))
    return entries
