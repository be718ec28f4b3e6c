"""A study's YAML checked from end to end, and expanded into the runs of a plan."""

import itertools
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from topotrial.errors import UserError, suggest
from topotrial.files import digest
from topotrial.study import scores, versions
from topotrial.study.checksums import files_digest
from topotrial.study.config import validate
from topotrial.study.datasets import Dataset, Folds, image_files, load_dataset
from topotrial.study.identity import recipe_identity
from topotrial.study.methods import LEARNING_RATE, Method, load_methods, trial_changes
from topotrial.study.plan import Entry, Launch, Plan, PlannedStudy, Run, Scoring
from topotrial.study.settings import Network, Training, rehearsed
from topotrial.study.study import DatasetEntry, Study, find_study, overlaid, read_study, refuse_repeats
from topotrial.study.workspace import RESERVED


@dataclass(frozen=True)
class Arena:
    """One dataset of a study, with the settings that all of its methods share."""

    dataset: Dataset
    identity: dict[str, Any]
    folds: Folds
    network: Network
    training: Training
    scoring: Scoring
    methods: dict[str, Method]
    changes: dict[str, Any]

    @property
    def data(self) -> str:
        return f"{self.dataset.name}-{digest(self.identity)}"

    @property
    def fold_count(self) -> int:
        return 1 if self.dataset.official_split else self.folds.count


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
        _known(exhibit.method_names(), methods, f"{path}: exhibits")
    _known([study.baseline] if study.baseline else [], methods, f"{path}: baseline")
    arenas = [_arena(entry, study, methods, path, plan) for entry in study.datasets]
    refuse_repeats(f"{path}: datasets", [arena.dataset.name for arena in arenas])
    for method in methods.values():
        if isinstance(method.predictions, dict):
            _known(list(method.predictions), {a.dataset.name: a for a in arenas}, f"{path}: {method.name}")

    seeds = study.seeds[:1] if rehearsal else study.seeds
    entries = []
    for arena in arenas:
        plan.datasets[arena.data] = arena.dataset
        plan.scorings[arena.scoring.name] = arena.scoring
        for method in arena.methods.values():
            entries += _add_runs(plan, study, arena, method, seeds, f"{path}: method {method.name}")
    record = {
        "name": name,
        "title": study.title or path.stem,
        **study.model_dump(mode="json", include={"description", "protocol", "unit", "trials", "published"}),
        "exhibits": [exhibit.model_dump(mode="json") for exhibit in study.exhibits],
        "rehearsal": rehearsal,
        "baseline": study.baseline or next((name for name in ("ce_dice", "ce") if name in methods), None),
        "seeds": seeds,
        "methods": [_method_record(method) for method in methods.values()],
        "datasets": [_dataset_record(arena) for arena in arenas],
    }
    data = {arena.dataset.name: arena.data for arena in arenas}
    return PlannedStudy(record=record, entries=entries, data=data, next=study.next)


def _known(names: list[str], known: dict[str, Any], source: str) -> None:
    for name in names:
        if name not in known:
            raise UserError(f"{source}: {name!r} is not in this study. {suggest(name, known)}")


def _arena(entry: DatasetEntry, study: Study, methods: dict[str, Method], path: Path, plan: Plan) -> Arena:
    if entry.use is None:
        dataset = load_dataset(entry.dataset, path.parent, f"{path}: datasets")
    else:
        dataset = load_dataset(entry.use, path.parent, f"{path}: datasets", entry.dataset)
    source = f"{path}: dataset {dataset.name}"

    layers = [
        {"count": folds} if isinstance(folds, int) else folds or {} for folds in (study.folds, entry.folds)
    ]
    folds = validate(
        Folds, {"shuffle": study.protocol == "paper"} | layers[0] | layers[1], f"{source}: folds"
    )
    network = overlaid(study.network.model_dump(exclude_unset=True), entry.network)
    training = overlaid(study.training.model_dump(exclude_unset=True), entry.training)
    settings = (
        validate(Network, network, f"{source}: network"),
        validate(Training, training, f"{source}: training"),
    )

    primary = entry.primary or study.primary or scores.primary_score(dataset.kind)
    if primary not in (names := scores.score_names(dataset.kind, study.protocol)):
        raise UserError(f"{source}: it has no score {primary!r}. {suggest(primary, names)}")
    scoring = Scoring(primary=primary, cleanup=dataset.cleanup, version=scores.VERSION)
    own = _methods_on(dataset.name, entry, study, methods, source)
    network_and_training = rehearsed(*settings) if plan.launch.rehearse else settings
    return Arena(
        dataset, dataset.identity(plan.data_folder), folds, *network_and_training, scoring, own, entry.set
    )


def _methods_on(
    dataset: str, entry: DatasetEntry, study: Study, methods: dict[str, Method], source: str
) -> dict[str, Method]:
    _known(entry.methods or [], methods, f"{source}: methods")
    chosen = {
        name: method
        for name, method in methods.items()
        if (entry.methods is None or name in entry.methods)
        and (not isinstance(method.predictions, dict) or dataset in method.predictions)
    }
    if not chosen:
        raise UserError(f"{source}: no method runs on it. Add one to its 'methods'.")
    if entry.set and study.protocol == "fair":
        raise UserError(
            f"{source}: 'fair' has one recipe per method on all datasets. Move 'set' to a method."
        )
    terms = {term for method in chosen.values() if method.recipe for term in method.recipe.terms}
    _known([key.partition(".")[0] for key in entry.set], dict.fromkeys([*terms, "target"]), f"{source}: set")
    return {name: method.changed_where_it_applies(entry.set, source) for name, method in chosen.items()}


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


def _method_record(method: Method) -> dict[str, Any]:
    record = {"name": method.name, "title": method.title, "recipe": method.recipe_name}
    if method.recipe is None:
        summary = "Predictions made elsewhere; only their scoring was done here."
        return record | {
            "summary": summary,
            "departs": "",
            "cite": [],
            "target": {"kind": "mask"},
            "terms": {},
        }
    recipe = method.recipe.model_dump(mode="json", exclude={"title", "grid"})
    for term in recipe["terms"].values():
        # Tables are shared with others, and must be the same wherever the folder lies.
        term["loss"] = Path(term["loss"]).name
    return record | recipe


def _dataset_record(arena: Arena) -> dict[str, Any]:
    dataset = arena.dataset
    described = {"name", "kind", "note", "credit", "terms", "cite", "cleanup"}
    return dataset.model_dump(mode="json", include=described) | {
        "title": dataset.title or dataset.name,
        "stack": bool(dataset.stack),
        "origin": dataset.origin,
        "official_split": dataset.official_split,
        "primary": arena.scoring.primary,
        "folds": arena.folds.model_dump() | {"count": arena.fold_count},
        "methods": list(arena.methods),
        "changes": arena.changes,
        "network": arena.network.model_dump(),
        "training": arena.training.model_dump(mode="json"),
    }
