"""One dataset of a study, with its settings resolved."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from topotrial.errors import UserError, suggest
from topotrial.files import digest
from topotrial.study import scores
from topotrial.study.config import validate
from topotrial.study.dataset_loading import load_dataset
from topotrial.study.datasets import Dataset, Folds
from topotrial.study.methods import Method
from topotrial.study.plan import Plan, Scoring
from topotrial.study.settings import Network, Training, rehearsed
from topotrial.study.study import DatasetEntry, Study, overlaid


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


def make_arena(
    entry: DatasetEntry, study: Study, methods: dict[str, Method], path: Path, plan: Plan
) -> Arena:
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
    require_in_study(entry.methods or [], methods, f"{source}: methods")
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
    require_in_study(
        [key.partition(".")[0] for key in entry.set], dict.fromkeys([*terms, "target"]), f"{source}: set"
    )
    return {name: method.changed_where_it_applies(entry.set, source) for name, method in chosen.items()}


def require_in_study(names: list[str], known: dict[str, Any], source: str) -> None:
    for name in names:
        if name not in known:
            raise UserError(f"{source}: {name!r} is not in this study. {suggest(name, known)}")
