"""From a dataset's name, YAML or inline mapping to a declaration whose paths exist."""

from pathlib import Path
from typing import Any

from topotrial.errors import UserError, suggest
from topotrial.files import SHIPPED
from topotrial.study.config import read_yaml, validate
from topotrial.study.datasets import PATH_KEYS, Dataset, matching_files


def dataset_files() -> dict[str, Path]:
    """The shipped datasets by name."""
    return {path.stem: path for path in sorted((SHIPPED / "benchmarks" / "datasets").glob("[!.]*.yaml"))}


def load_dataset(
    reference: str | dict[str, Any], folder: Path, source: str, overrides: dict[str, Any] | None = None
) -> Dataset:
    """Load a shipped name, the path of a YAML or an inline mapping, and check that its paths exist.

    Parameters
    ----------
    folder
        What a YAML's path, and paths in an inline mapping or in ``overrides``, are relative to.
    source
        Where the reference was written, for messages.
    overrides
        Settings to replace. Those of ``generate``, ``download`` and ``cleanup`` are replaced one by one.

    Examples
    --------
    >>> load_dataset("grains", Path(), "my study", {"generate": {"count": 6}}).generate
    Generated(pattern='grains', count=6, size=128, seed=0)
    """
    content: dict[str, Any]
    if isinstance(reference, dict):
        content, own_folder = {"name": "images"} | reference, folder
    else:
        path = _dataset_file(reference, folder, source)
        content, own_folder, source = {"name": path.stem} | read_yaml(path), path.parent, str(path)
    own_paths = ("local_copy",) if content.get("download") else PATH_KEYS
    anchors = {key: str(own_folder.resolve()) for key in own_paths if content.get(key)}
    anchors |= content.get("anchors", {})
    for key, value in (overrides or {}).items():
        nested = key != "parts" and isinstance(value, dict) and isinstance(content.get(key), dict)
        content[key] = content[key] | value if nested else value
        if key in PATH_KEYS:
            anchors[key] = str(folder.resolve())
    if "kind" not in content and content.keys() <= Dataset.model_fields.keys():
        raise UserError(
            f"{source}: add 'kind: boundaries' if the labels are lines that enclose regions (membranes,"
            " grains, roads), or 'kind: objects' if they are separate things (glands, nuclei)."
        )
    anchors = {key: anchor for key, anchor in anchors.items() if content.get(key)}
    dataset = validate(Dataset, content | {"anchors": anchors}, source)
    for key in anchors:
        _check_path(dataset.path(key), f"{source}: {key}")
    return dataset.model_copy(update={"title": dataset.title or dataset.name})


def _dataset_file(reference: str, folder: Path, source: str) -> Path:
    if Path(reference).suffix.lower() in (".yaml", ".yml"):
        path = folder / Path(reference.replace("\\", "/")).expanduser()
        _check_path(path, source)
        return path
    shipped = dataset_files()
    if reference not in shipped:
        raise UserError(
            f"{source}: no dataset is named {reference!r}. {suggest(reference, shipped)}"
            " For your own, give the path of its YAML."
        )
    return shipped[reference]


def _check_path(path: Path, source: str) -> None:
    if path.exists() or matching_files(path):
        return
    neighbours = [other.name for other in path.parent.glob("[!.]*")]
    hint = suggest(path.name, neighbours)
    fix = hint if hint.startswith("Did") else "Paths are relative to the YAML that names them."
    raise UserError(f"{source}: {path} does not exist. {fix}")
