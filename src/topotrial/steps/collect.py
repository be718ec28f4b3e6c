"""Gather a study's runs into its folder of tables, whether or not all of them finished."""

import json
from collections.abc import Iterator
from typing import Any

import pandas as pd

from topotrial.data.prepared import Prepared
from topotrial.files import write_json, write_text
from topotrial.metrics.pooling import aggregate
from topotrial.report.folder import FORMAT, write_table
from topotrial.report.pictures import gather
from topotrial.steps.attempts import attempt
from topotrial.steps.inputs import split_of
from topotrial.steps.outcomes import Outcome, chosen_trials, data_problem, outcome_of
from topotrial.steps.provenance import provenance
from topotrial.study.plan import Plan, PlannedStudy
from topotrial.study.run_folder import RunFolder, read_versioned
from topotrial.study.scores import score_names
from topotrial.study.workspace import DONE, RESULTS, RUNS

Row = dict[str, Any]

_RUN = ["dataset", "method", "fold", "seed"]
_IMAGE = ["image", "part", "group", "position"]
_COSTS = ["steps", "seconds", "peak_memory_mb", "device", "precision", "commit", "fingerprint"]
COLUMNS = {
    "splits": ["dataset", "fold", "role", *_IMAGE],
    "scores": [*_RUN, *_IMAGE, "threshold"],
    "scores_untuned": [*_RUN, *_IMAGE, "threshold"],
    "summary": ["dataset", "part", "method", "score", "mean", "sd", "runs", "expected_runs"],
    "runs": [
        *_RUN,
        "trial",
        "changes",
        "chosen",
        "run",
        "scoring",
        "status",
        "reason",
        "threshold",
        "validation",
        *_COSTS,
    ],
    "history": [*_RUN, "step", "term", "value"],
    "thresholds": [*_RUN, "threshold", "value"],
}


def collect(plan: Plan, name: str) -> list[Outcome]:
    study, folder = plan.studies[name], RESULTS / name
    with attempt(folder):
        problems = {dataset: data_problem(plan, data) for dataset, data in study.data.items()}
        paths = {
            dataset: plan.prepared(data) for dataset, data in study.data.items() if not problems[dataset]
        }
        data = {dataset: Prepared(path) for dataset, path in paths.items()}
        fingerprints = {dataset: prepared.fingerprint for dataset, prepared in data.items()}
        outcomes = [outcome_of(plan, entry, fingerprints.get(entry.dataset)) for entry in study.entries]
        chosen = chosen_trials(plan, outcomes)
        rows = {
            "splits": _splits(plan, study, data),
            "scores": _scores(chosen, data, "scores", "threshold"),
            "scores_untuned": _scores(chosen, data, "scores_untuned", "default_threshold"),
            "runs": _runs(outcomes, chosen),
            "history": _histories(chosen),
            "thresholds": (
                _place(outcome) | {"threshold": threshold, "value": value}
                for outcome in chosen
                for threshold, value in outcome.scored.get("sweep", [])
            ),
        }
        tables = {table: _frame(table, list(content)) for table, content in rows.items()}
        tables["summary"] = _frame("summary", list(_summary(study, tables["scores"], chosen)))
        for table, frame in tables.items():
            write_table(folder / f"{table}.csv", frame)

        datasets = [
            record
            | {
                "images": len(data[dataset].items) if (dataset := record["name"]) in data else None,
                "stack": data[dataset].stack if dataset in data else record["stack"],
                "fingerprint": fingerprints.get(dataset),
                "problem": problems[dataset],
            }
            for record in study.record["datasets"]
        ]
        stored = {"datasets": datasets, "dimensions": 2, "provenance": provenance()}
        write_json(folder / "study.json", {"format": FORMAT} | study.record | stored)
        gather(folder, RUNS, paths)
        if all(outcome.status in ("finished", "diverged") for outcome in outcomes):
            write_text(folder / DONE, study.key)
    return outcomes


def _frame(table: str, rows: list[Row]) -> pd.DataFrame:
    columns = dict.fromkeys([*COLUMNS[table], *(key for row in rows for key in row)])
    return pd.DataFrame(rows, columns=list(columns))


def _place(outcome: Outcome) -> Row:
    return {key: getattr(outcome.entry, key) for key in _RUN}


def _image(data: Prepared, index: int) -> Row:
    item = data.items[index]
    return {"image": item.name, "part": item.part, "group": item.group, "position": item.position}


def _splits(plan: Plan, study: PlannedStudy, data: dict[str, Prepared]) -> Iterator[Row]:
    folds = {(entry.dataset, entry.fold): entry.run for entry in study.entries if entry.dataset in data}
    for (dataset, fold), run in folds.items():
        split = split_of(plan, plan.runs[run], data[dataset])
        roles = {index: role for role in ("train", "validation", "test") for index in getattr(split, role)}
        for index in range(len(data[dataset].items)):
            yield {"dataset": dataset, "fold": fold, "role": roles.get(index, "gap")} | _image(
                data[dataset], index
            )


def _scores(outcomes: list[Outcome], data: dict[str, Prepared], table: str, threshold: str) -> Iterator[Row]:
    for outcome in outcomes:
        for index, scores in outcome.scored.get(table, {}).items():
            image = _image(data[outcome.entry.dataset], int(index))
            yield _place(outcome) | image | {"threshold": outcome.scored.get(threshold)} | scores


def _runs(outcomes: list[Outcome], chosen: list[Outcome]) -> Iterator[Row]:
    winners = {id(outcome) for outcome in chosen}
    for outcome in outcomes:
        yield (
            outcome.entry.model_dump()
            | {"changes": json.dumps(outcome.entry.changes), "chosen": id(outcome) in winners}
            | {"status": outcome.status, "reason": outcome.reason}
            | {key: outcome.scored.get(key) for key in ("threshold", "validation")}
            | {key: outcome.manifest.get(key) for key in _COSTS}
        )


def _histories(outcomes: list[Outcome]) -> Iterator[Row]:
    for outcome in outcomes:
        stored = read_versioned(RunFolder(RUNS / outcome.entry.run).history) if outcome.manifest else None
        for step, term, value in stored["history"] if stored else []:
            yield _place(outcome) | {"step": step, "term": term, "value": value}


def _summary(study: PlannedStudy, scores: pd.DataFrame, chosen: list[Outcome]) -> Iterator[Row]:
    """Each score's mean and population deviation over runs, beside how many runs there should have been."""
    kinds = {dataset["name"]: dataset["kind"] for dataset in study.record["datasets"]}
    for (dataset, part, method), rows in scores.groupby(["dataset", "part", "method"], sort=False):
        runs: list[Any] = [run for _, run in rows.groupby(["fold", "seed"])]
        expected = sum(
            (outcome.entry.dataset, outcome.entry.method) == (dataset, method) for outcome in chosen
        )
        for score in score_names(kinds[dataset], study.record["protocol"]):
            values = pd.Series([aggregate(run, score) for run in runs])
            yield (
                {"dataset": dataset, "part": part, "method": method, "score": score}
                | {
                    "mean": values.mean(),
                    "sd": values.std(ddof=0),
                    "runs": len(runs),
                    "expected_runs": expected,
                }
            )
