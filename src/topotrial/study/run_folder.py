"""A run's folder: its files and their format."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from topotrial.errors import UserError
from topotrial.files import read_json, write_json

FORMAT = 1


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

    def set_aside(self, fingerprint: str) -> None:
        """Keep what was trained on other pixels under ``superseded/``, and start afresh."""
        aside = self.path / "superseded" / fingerprint
        while aside.exists():
            aside = aside.with_name(f"{aside.name}+")
        aside.mkdir(parents=True)
        # The manifest goes first: without it, whatever a kill leaves behind is not taken for a result.
        for entry in sorted(self.path.glob("[!.]*"), key=lambda entry: entry.name != "manifest.json"):
            if entry != aside.parent:
                entry.rename(aside / entry.name)


def write_versioned(path: Path, content: dict[str, Any]) -> None:
    write_json(path, {"format": FORMAT} | content)


def read_versioned(path: Path) -> dict[str, Any] | None:
    if not path.exists():
        return None
    content = read_json(path)
    if content["format"] > FORMAT:
        raise UserError(f"{path} has format {content['format']}, newer than {FORMAT}. Upgrade topotrial.")
    return content
