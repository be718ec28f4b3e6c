"""A table that gives each image its group, or its part of an official split."""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from charset_normalizer import from_bytes

from topotrial.errors import UserError, suggest
from topotrial.study.datasets import IMAGE_SUFFIXES

_GROUP_WORD = re.compile("group|patient|subject|donor|animal|case|specimen|site|stack|volume|slide")
_PARTS = {"train": "train", "training": "train", "testing": "test"}
_PARTS |= dict.fromkeys(("val", "valid", "validation"), "validation")

Row = list[str]


class GroupTable:
    """A CSV file with a row per image, separated by commas, semicolons, tabs or bars.

    The column of image names is the one that matches the most of ``names``. Case, folders, extensions
    and the leading zeros that a spreadsheet drops do not matter. Rows of other images are ignored.

    Attributes
    ----------
    group_column
        The heading of the column that holds the groups, or None if the table only gives parts.
    """

    def __init__(
        self,
        path: Path,
        names: Sequence[str],
        group_column: str | None = None,
        part_column: str | None = None,
    ) -> None:
        self.path = path
        keys = {_loose(_key(name)) for name in names}
        rows, named = _read(path, keys)
        if not rows:
            raise UserError(f"{path}: no column holds the images' names, such as {names[0]!r}. Add one.")
        headed = _loose(_key(rows[0][named])) not in keys
        self._headings = rows.pop(0) if headed else [f"column {place + 1}" for place in range(len(rows[0]))]
        self._part = self._column(part_column, "part_column") if part_column else None
        self._group = self._column(group_column, "group_column") if group_column else self._find(named, rows)
        self.group_column = None if self._group is None else self._headings[self._group]
        self._spellings: dict[str, str] = {}
        self._rows: dict[str, list[Row]] = defaultdict(list)
        for row in rows:
            self._rows[_loose(_key(row[named]))].append(row)
        self._named = named

    def look_up(self, *names: str) -> tuple[str | None, str]:
        """The group (or None) and part (or '') in the row of the first of these names that has one."""
        name = next((name for name in names if _loose(_key(name)) in self._rows), None)
        if name is None:
            raise UserError(f"{self.path}: there is no row for {names[-1]!r}. Add one.")
        rows = self._rows[_loose(_key(name))]
        rows = [row for row in rows if _key(row[self._named]) == _key(name)] or rows
        group, part = (self._value(rows, column, name) for column in (self._group, self._part))
        if part and not (known := _part(part)):
            raise UserError(
                f"{self.path}: {part!r} for {name!r} is no part. Write train, validation or test."
            )
        return group, known if part else ""

    def _value(self, rows: list[Row], column: int | None, name: str) -> str | None:
        if column is None:
            return None
        values = sorted({self._spellings.setdefault(row[column].casefold(), row[column]) for row in rows})
        if len(values) > 1 or not values[0]:
            found = " and ".join(map(repr, values)) if values[-1] else "nothing"
            raise UserError(
                f"{self.path}: {name!r} has {found} under {self._headings[column]!r}. Give it one."
            )
        return values[0]

    def _column(self, heading: str, key: str) -> int:
        wanted = _heading(heading)
        places = [place for place, other in enumerate(self._headings) if _heading(other) == wanted]
        if len(places) != 1:
            fix = "Rename all but one." if places else suggest(heading, filter(None, self._headings))
            raise UserError(f"{self.path}: {key}: {len(places)} columns are named {heading!r}. {fix}")
        return places[0]

    def _find(self, named: int, rows: list[Row]) -> int | None:
        others = [
            place
            for place in range(len(self._headings))
            if place not in (named, self._part) and any(row[place] for row in rows)
        ]
        headings = {place: _heading(self._headings[place]) for place in others}
        likely = [place for place in others if headings[place] == "group"]
        likely = likely or [place for place in others if _GROUP_WORD.search(headings[place])]
        if self._part is not None and not likely:
            return None
        if len(others) == 1 and not likely and all(_part(row[others[0]]) for row in rows if row[named]):
            heading = self._headings[others[0]]
            raise UserError(f"{self.path}: {heading!r} is a split, not groups. Set 'part_column' to it.")
        if len(likely or others) != 1:
            choice = ", ".join(repr(self._headings[place]) for place in likely or others) or "a new column"
            raise UserError(
                f"{self.path}: it is unclear which column holds the groups. Set 'group_column': {choice}."
            )
        return (likely or others)[0]


def _read(path: Path, names: set[str]) -> tuple[list[Row], int]:
    """The table's rows, from its headings on, and the column that names images."""
    if path.suffix.lower() in (".xls", ".xlsx", ".ods"):
        raise UserError(f"{path}: workbooks are not read. Save the sheet as CSV.")
    text = str(from_bytes(path.read_bytes(), threshold=1, cp_isolation=["utf_8", "utf_16", "cp1252"]).best())
    best: tuple[tuple[int, bool], list[Row], int] = ((0, False), [], 0)
    for separator in ",;\t|":
        lines = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
        try:
            rows = [
                [unicodedata.normalize("NFC", cell).strip("\ufeff\x1a").strip() for cell in row]
                for row in lines
            ]
        except csv.Error as error:
            raise UserError(f"{path}, line {lines.line_num}: {error}. Save the table as CSV.") from None
        width = max(map(len, rows), default=0)
        rows = [row + [""] * (width - len(row)) for row in rows]
        for column in range(width):
            matches = len(names & {_loose(_key(row[column])) for row in rows})
            # A column that counts rows can match numbered images too; real names have an extension or zeros.
            literal = any(row[column] != _loose(_key(row[column])) for row in rows[-1:])
            if (matches, literal) > best[0] and matches:
                best = (matches, literal), rows, column
    _, rows, column = best
    return _from_headings([row for row in rows if any(row)], column, names) if rows else [], column


def _from_headings(rows: list[Row], column: int, names: set[str]) -> list[Row]:
    """Drop the titles above the headings, which fill fewer cells than an image's row does."""
    first = next(place for place, row in enumerate(rows) if _loose(_key(row[column])) in names)
    filled = [sum(map(bool, row)) for row in rows[: first + 1]]
    # One heading may be empty: that of a column of row numbers.
    return rows[next((place for place in range(first) if filled[place] >= max(filled[-1] - 1, 2)), first) :]


def _key(name: str) -> str:
    file = PureWindowsPath(" ".join(name.split()))
    return (file.stem if file.suffix.lower() in IMAGE_SUFFIXES else file.name).casefold()


def _loose(key: str) -> str:
    return key.lstrip("0") or "0" if key.isdecimal() else key


def _heading(text: str) -> str:
    return re.sub(r"[\W_]+", " ", text).strip().casefold()


def _part(text: str) -> str:
    if text.lower() in _PARTS:
        return _PARTS[text.lower()]
    return "test" + text[4:] if text.lower().startswith("test") else ""
