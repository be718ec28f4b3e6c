"""A resolved study as ``study.json`` tells it to the report."""

from pathlib import Path
from typing import Any

from topotrial.study.arena import Arena
from topotrial.study.methods import Method
from topotrial.study.study import Study


def study_record(study: Study, methods: dict[str, Method], arenas: list[Arena]) -> dict[str, Any]:
    return {
        **study.model_dump(mode="json", include={"description", "protocol", "unit", "trials", "published"}),
        "exhibits": [exhibit.model_dump(mode="json") for exhibit in study.exhibits],
        "baseline": study.baseline or next((name for name in ("ce_dice", "ce") if name in methods), None),
        "methods": [_method_record(method) for method in methods.values()],
        "datasets": [_dataset_record(arena) for arena in arenas],
    }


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
