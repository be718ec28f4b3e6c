"""A study's method entries turned into recipes, and a recipe into its tuning trials."""

import itertools
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from topotrial.errors import UserError, suggest
from topotrial.study.config import read_yaml
from topotrial.study.plan import External
from topotrial.study.recipes import Recipe, read_recipe, recipe_files
from topotrial.study.signatures import resolve
from topotrial.study.study import MethodEntry, Study, refuse_repeats

LEARNING_RATE = "training.learning_rate"


@dataclass(frozen=True)
class Method:
    name: str
    title: str
    recipe_name: str
    recipe: Recipe | None
    """None for predictions that were made elsewhere."""
    predictions: External | dict[str, External] | None = None

    def changed_where_it_applies(self, changes: dict[str, Any], source: str) -> "Method":
        if self.recipe is None:
            return self
        owners = {"target", *self.recipe.terms}
        own = {key: value for key, value in changes.items() if key.partition(".")[0] in owners}
        return replace(self, recipe=self.recipe.changed(own, source)) if own else self


def load_methods(study: Study, path: Path) -> dict[str, Method]:
    # A user's recipe in losses/ is one of `all`, and may be named beside it too.
    entries = [entry for place, entry in enumerate(study.methods) if entry not in study.methods[:place]]
    refuse_repeats(f"{path}: methods", [entry.name for entry in entries])
    return {entry.name: _load(entry, path) for entry in entries}


def _load(entry: MethodEntry, study_file: Path) -> Method:
    source, folder = f"{study_file}: method {entry.name}", study_file.parent
    if entry.predictions is not None:
        if entry.recipe or entry.terms or entry.set:
            raise UserError(f"{source}: 'predictions' trains nothing; remove 'recipe', 'terms' and 'set'.")
        folders = (
            {
                dataset: _external(entry, folder / Path(path).expanduser(), source)
                for dataset, path in entry.predictions.items()
            }
            if isinstance(entry.predictions, dict)
            else _external(entry, folder / Path(entry.predictions).expanduser(), source)
        )
        return Method(entry.name, entry.title or entry.name, "external", None, folders)

    added = {name: term.anchored(folder) for name, term in entry.terms.items()}
    if added and entry.recipe is None and entry.name not in recipe_files():
        recipe, recipe_name = Recipe(terms=added), entry.name
    else:
        file = _find_recipe(entry.recipe or entry.name, study_file)
        recipe, recipe_name = read_recipe(file), file.stem
        if differences := [f"the term {name}" for name in added] + [
            f"{k} = {v}" for k, v in entry.set.items()
        ]:
            # The recipe's own words may no longer be true.
            summary = f"{recipe.title} with {', '.join(differences)}."
            recipe = recipe.model_copy(
                update={"terms": recipe.terms | added, "summary": summary, "departs": ""}
            )
    recipe = recipe.model_copy(update={"cite": [*recipe.cite, *entry.cite]})
    title = entry.title or (recipe.title if entry.name == recipe_name else "") or entry.name
    return Method(entry.name, title, recipe_name, recipe.changed(entry.set, source))


def _external(entry: MethodEntry, path: Path, source: str) -> External:
    if not path.exists():
        raise UserError(f"{source}: {path} does not exist. Paths are relative to the YAML that names them.")
    return External(path=path.resolve(), encoding=entry.encoding, boundary=entry.boundary)


def _find_recipe(reference: str, study_file: Path) -> Path:
    folder = study_file.parent
    if (path := folder / Path(reference).expanduser()).is_file():
        return path
    files = recipe_files([Path("losses"), folder / "losses"])
    # Studies and datasets lie beside a study too, and may share a recipe's name.
    beside = {file.stem: file for file in folder.glob("*.y*ml") if not file.samefile(study_file)}
    if reference in beside and (reference not in files or "terms" in read_yaml(beside[reference])):
        return beside[reference]
    if reference not in files:
        known = files.keys() | {name for name, file in beside.items() if b"terms:" in file.read_bytes()}
        raise UserError(f"{study_file}: there is no method {reference!r}. {suggest(reference, known)}")
    return files[reference]


def trial_changes(recipe: Recipe, count: int, learning_rate: float, source: str) -> list[dict[str, Any]]:
    """The changes that make ``count`` trials: none, then the grid, then other learning rates.

    Points of the grid that change fewer settings come first, and settings take turns. The learning
    rate (×2, ×½, ×4, …) fills what is left, so that a loss with nothing to tune gets as many trials.
    """
    current = {f"target.{key}": value for key, value in recipe.target} | {LEARNING_RATE: learning_rate}
    for name, term in recipe.terms.items():
        resolved = resolve(term, f"{source}: term {name}")
        current |= {f"{name}.{key}": value for key, value in (resolved["options"] | resolved).items()}
    others = {key: [v for v in values if v != current.get(key)] for key, values in recipe.grid.items()}
    trials: list[dict[str, Any]] = [{}]
    for size in range(1, len(others) + 1):
        if len(trials) >= count:
            break
        queues = [
            [
                dict(zip(keys, values, strict=True))
                for values in itertools.product(*map(others.__getitem__, keys))
            ]
            for keys in itertools.combinations(others, size)
        ]
        trials += [changes for turn in itertools.zip_longest(*queues) for changes in turn if changes]
    powers = (sign * power for power in itertools.count(1) for sign in (1, -1))
    while len(trials) < count:
        if (changes := {LEARNING_RATE: learning_rate * 2.0 ** next(powers)}) not in trials:
            trials.append(changes)
    return trials[:count]
