"""A study's folder of tables: CSV files in which text stays text, and the folder loaded as a whole."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from topotrial.errors import UserError
from topotrial.files import read_json, write_text

FORMAT = 1

#: Columns that hold text even where it looks like a number ("001") or a missing value ("NA").
TEXT_COLUMNS = (
    *("dataset", "method", "image", "part", "group", "role", "score", "term", "changes"),
    *("run", "scoring", "status", "reason", "device", "precision", "commit", "fingerprint"),
)
# Spreadsheets run a cell that starts like a formula. An apostrophe before it stops them; text that starts
# with an apostrophe gets one too, so that reading can always take one off.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


def _guarded(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def write_table(path: Path, frame: pd.DataFrame) -> None:
    """Write ``frame`` as CSV, without its index, so that no spreadsheet takes its text for a formula."""
    # Columns go by position here, because two of them may share a title.
    guarded = frame.set_axis(range(frame.shape[1]), axis="columns")
    for column in guarded.select_dtypes(exclude=["number", "bool"]):
        guarded[column] = guarded[column].map(_guarded)
    guarded = guarded.set_axis([_guarded(title) for title in frame.columns], axis="columns")
    write_text(path, guarded.to_csv(index=False, lineterminator="\n"))


def read_table(path: Path) -> pd.DataFrame:
    """Read what `write_table` wrote. An empty cell is ``""`` in `TEXT_COLUMNS` and NaN elsewhere."""
    try:
        frame = pd.read_csv(
            path,
            dtype=dict.fromkeys(TEXT_COLUMNS, str),
            keep_default_na=False,
            na_values=[""],
        )
    except (OSError, ValueError) as error:
        raise UserError(
            f"{path}: not a readable table ({error}). Run the study again to remake it."
        ) from None
    for column in frame.columns.intersection(list(TEXT_COLUMNS)):
        frame[column] = frame[column].fillna("").str.removeprefix("'")
    return frame


@dataclass(frozen=True)
class Folder:
    """``results/<study>/`` in memory: ``study.json``, and a frame for each CSV file that a report needs."""

    path: Path
    study: dict[str, Any]
    splits: pd.DataFrame
    scores: pd.DataFrame
    scores_untuned: pd.DataFrame
    runs: pd.DataFrame
    history: pd.DataFrame
    thresholds: pd.DataFrame


def read_study(path: Path) -> dict[str, Any]:
    """The ``study.json`` of the folder ``path``, if this version of topotrial can read it."""
    file = path / "study.json"
    try:
        study = read_json(file)
    except (OSError, ValueError) as error:
        raise UserError(f"{file}: not a readable study ({error}). Run the study to make it.") from None
    if (found := study.get("format")) != FORMAT:
        fix = "Upgrade topotrial." if isinstance(found, int) and found > FORMAT else "Run the study again."
        raise UserError(f"{file}: its format is {found!r}, and this topotrial reads format {FORMAT}. {fix}")
    return study


def load_folder(path: Path) -> Folder:
    study = read_study(path)
    names = ("splits", "scores", "scores_untuned", "runs", "history", "thresholds")
    return Folder(path, study, *(read_table(path / f"{name}.csv") for name in names))
