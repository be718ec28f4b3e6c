"""Study folders with made-up scores, and made-up predictions to go with them."""

import itertools
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import ndimage

from topotrial import targets
from topotrial.data.prepare import prepare
from topotrial.data.prepared import Prepared
from topotrial.files import write_json
from topotrial.report.folder import FORMAT, write_table
from topotrial.study.dataset_loading import load_dataset
from topotrial.study.recipes import Target
from topotrial.study.scores import SCORES, primary_score, score_names
from topotrial.study.settings import Network, Training

RUN = ["dataset", "method", "fold", "seed"]


def method(name, title=None, kind="mask", **changes):
    term = {"loss": "CrossEntropyLoss", "weight": 1.0, "start": 0.0, "options": {}}
    record = {
        "name": name,
        "title": title or name,
        "recipe": name,
        "summary": "A made-up loss.",
        "departs": "",
    }
    return record | {"cite": [], "target": Target(kind=kind).model_dump(), "terms": {"ce": term}} | changes


def dataset(name, kind="boundaries", folds=3, images=24, shuffle=False, **changes):
    return {
        **{
            "name": name,
            "title": name,
            "kind": kind,
            "origin": "real",
            "note": "",
            "credit": "",
            "terms": "",
        },
        **{
            "cite": [],
            "stack": False,
            "official_split": False,
            "primary": primary_score(kind),
            "changes": {},
        },
        "folds": {"count": folds, "gap": 2, "shuffle": shuffle},
        "cleanup": {"min_object": 0, "fill_holes": False},
        **{"images": images, "fingerprint": "0123456789abcdef", "problem": None},
        **{"network": Network().model_dump(), "training": Training().model_dump(mode="json")},
    } | changes


def write_study(folder, methods, datasets, errors=None, failures=None, image_names=None, **changes):
    """``errors`` is each method's typical VI; ``failures`` maps (dataset, method, fold) to a status."""
    names = [each["name"] for each in methods]
    study = {
        **{
            "format": FORMAT,
            "name": "made-up",
            "title": "A made-up study",
            "description": "",
            "unit": "auto",
        },
        **{"protocol": "fair", "rehearsal": False, "baseline": names[0], "trials": 1, "seeds": [0]},
        **{"dimensions": 2, "published": None, "exhibits": [], "methods": methods},
        "datasets": [{"methods": names} | each for each in datasets],
        "provenance": {"topotrial": "0.1.0", "commit": "abcdef012345", "packages": {"torch": "2.6.0"}},
    } | changes
    random = np.random.default_rng(0)
    kinds = {each["name"]: each["target"]["kind"] for each in methods}
    scores, runs, history, thresholds = [], [], [], []
    for data in study["datasets"]:
        labels = (image_names or {}).get(data["name"]) or [f"{index:03}" for index in range(data["images"])]
        hardness = random.lognormal(0, 0.2, len(labels))
        for name, fold, seed in itertools.product(
            data["methods"], range(data["folds"]["count"]), study["seeds"]
        ):
            place = dict(zip(RUN, (data["name"], name, fold, seed), strict=True))
            status = (
                "missing" if data["problem"] else (failures or {}).get((data["name"], name, fold), "finished")
            )
            runs.append(
                place | _run(status, f"{data['name']}-{name}-{fold}-{seed}", 20 + 3 * names.index(name))
            )
            if status != "finished":
                continue
            error = (errors or {}).get(name, 0.8) * random.lognormal(0, 0.03)
            for index in np.array_split(range(len(labels)), max(data["folds"]["count"], 2))[fold]:
                part = (
                    ("testA", "testB")[index % 2]
                    if data["official_split"] and data["kind"] == "objects"
                    else ""
                )
                image = {"image": labels[index], "part": part, "group": labels[index], "position": index}
                level = error * hardness[index] * random.lognormal(0, 0.05)
                scores.append(place | image | _scores(data["kind"], study["protocol"], level))
            for step in range(20, 401, 20):
                value = error * (1 + 3 * np.exp(-step / 60))
                history.append(place | {"step": step, "term": "total", "value": value / 2})
                if step % 100 == 0:
                    history.append(
                        place | {"step": step, "term": "validation", "value": _primary(data, value)}
                    )
            grid = targets.codec(Target(kind=kinds[name]), data["kind"]).thresholds
            for index, threshold in enumerate(grid if study["protocol"] == "fair" else grid[6:7]):
                value = error + 0.02 * (index - 3 - names.index(name) % 6) ** 2
                thresholds.append(place | {"threshold": threshold, "value": _primary(data, value)})

    scored = (
        pd.DataFrame(scores) if scores else pd.DataFrame(columns=[*RUN, "image", "part", "group", "position"])
    )
    tables = {
        "splits": pd.DataFrame(columns=["dataset", "fold", "image", "role"]),
        "scores": scored,
        "scores_untuned": scored,
        "runs": pd.DataFrame(runs),
        "history": pd.DataFrame(history, columns=[*RUN, "step", "term", "value"]),
        "thresholds": pd.DataFrame(thresholds, columns=[*RUN, "threshold", "value"]),
    }
    for table, frame in tables.items():
        write_table(folder / f"{table}.csv", frame)
    write_json(folder / "study.json", study)
    return folder


def _run(status, name, seconds):
    run = {"trial": 0, "changes": "{}", "chosen": True, "run": name, "scoring": "scored", "status": status}
    costs = {
        "seconds": seconds,
        "peak_memory_mb": 512,
        "device": "cpu",
        "precision": "float32",
        "commit": "abc",
    }
    if status == "finished":
        return run | {"reason": ""} | costs
    return run | {"reason": f"It is {status} for a made-up reason"} | dict.fromkeys(costs)


def _primary(data, error):
    return error if data["kind"] == "boundaries" else np.exp(-error / 4)


def _scores(kind, protocol, error):
    good = np.exp(-error / 4)
    row = {
        score: good if SCORES[score].higher_is_better else error * (1 if "vi" in score else 25)
        for score in score_names(kind, protocol)
    }
    if kind == "objects":
        row |= {"pool_hits": round(10 * good), "pool_iou_hits": round(9 * good)}
        for side in ("true", "predicted"):
            sums = {"objects": 10, "area": 1000, "dice": 1000 * good, "hausdorff": 60000 * error}
            row |= {f"pool_{side}_{name}": value for name, value in sums.items()}
    return row


def generated(name, folder, **generate):
    """Prepare a shipped generated dataset in ``folder``, and return it."""
    overrides = {"generate": {"pattern": name, "count": 6, "size": 64} | generate}
    prepare(load_dataset(name, Path(), "test", overrides), folder, folder / name)
    return Prepared(folder / name)


def write_predictions(runs, tables, data):
    """For each scored image, its truth blurred and spoilt, as a run folder holds it."""
    random = np.random.default_rng(0)
    for row in pd.read_csv(tables / "scores.csv").itertuples():
        prepared, run = data[row.dataset], runs / f"{row.dataset}-{row.method}-{row.fold}-{row.seed}"
        codec = targets.codec(Target(), prepared.kind)
        mask = codec.encode(prepared.objects(row.position))
        noise = ndimage.gaussian_filter(random.normal(size=mask.shape), 3) * 24
        margin = (ndimage.gaussian_filter(mask * 10.0, 0.8) - 3.5 + noise)[np.newaxis]
        for part in ("predictions", "scored/labels"):
            (run / part).mkdir(parents=True, exist_ok=True)
        np.save(run / "predictions" / f"{row.position}.npy", margin.astype(np.float16))
        np.savez(run / "scored/labels" / f"{row.position}.npz", labels=codec.decode(margin, 0))
