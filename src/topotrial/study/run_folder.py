"""A run's folder: its files and their format."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from topotrial.errors import UserError
from topotrial.files import read_json, write_json

FORMAT = 1
SCORES_FILE = "scores.json"
_WHOLE = ("manifest.json", "history.json", "weights.safetensors", "predictions")


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def weights(self) -> Path:
        return self.path / "weights.safetensors"

    @property
    def checkpoint(self) -> Path:
        return self.path / "checkpoint.pt"

    @property
    def history(self) -> Path:
        return self.path / "history.json"

    def prediction(self, image: int) -> Path:
        return self.path / "predictions" / f"{image}.npy"

    def manifest(self) -> dict[str, Any] | None:
        """What is known of the run, or None until it has ended."""
        return read_versioned(self.path / "manifest.json")

    def finish(self, manifest: dict[str, Any]) -> None:
        write_versioned(self.path / "manifest.json", manifest)
        self.checkpoint.unlink(missing_ok=True)

    def trained_on(self, fingerprint: str) -> "RunFolder":
        """This folder or, if other pixels have taken it over since, where the run on these was put."""
        if (self.manifest() or {}).get("fingerprint") == fingerprint:
            return self
        return RunFolder(self.path / "superseded" / fingerprint)

    def switch_to(self, fingerprint: str) -> None:
        """Put a run on other pixels under ``superseded/``, and bring back any that was trained on these."""
        shelf = self.path / "superseded"
        if (manifest := self.manifest()) and manifest["fingerprint"] != fingerprint:
            _move_run(self.path, shelf / manifest["fingerprint"], manifest_first=True)
        if not self.manifest() and all((shelf / fingerprint / name).exists() for name in _WHOLE):
            _move_run(shelf / fingerprint, self.path, manifest_first=False)


def _move_run(source: Path, target: Path, *, manifest_first: bool) -> None:
    """The run's own folder has a manifest only while it is whole, whenever a kill comes."""
    target.mkdir(parents=True, exist_ok=True)
    entries = [entry for entry in source.glob("[!.]*") if entry.name != "superseded"]
    for entry in sorted(entries, key=lambda entry: (entry.name == "manifest.json") != manifest_first):
        if (target / entry.name).is_dir():
            shutil.rmtree(target / entry.name)
        entry.replace(target / entry.name)


def write_versioned(path: Path, content: dict[str, Any]) -> None:
    write_json(path, {"format": FORMAT} | content)


def read_versioned(path: Path) -> dict[str, Any] | None:
    if not path.exists():
        return None
    content = read_json(path)
    if content["format"] > FORMAT:
        raise UserError(f"{path} has format {content['format']}, newer than {FORMAT}. Upgrade topotrial.")
    return content
