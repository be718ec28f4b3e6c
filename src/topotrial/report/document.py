"""What a report is made of. The Typst template gets these as JSON, so no user's text is ever markup."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

#: What a cell shows if it has no number.
ABSENT = "–"


@dataclass
class Heading:
    text: str


@dataclass
class Paragraph:
    text: str
    lead: str = ""
    """Bold words before the text."""
    style: Literal["plain", "headline", "finding", "reference"] = "plain"


@dataclass
class Notice:
    """Warnings in a box."""

    paragraphs: list[Paragraph]


@dataclass
class Cell:
    text: str = ""
    spread: str = ""
    """The deviation, as printed after ±."""
    mark: Literal["", "best", "second"] = ""
    flag: str = ""
    value: float | None = None
    """The number behind the text, unscaled, for the CSV file."""
    sd: float | None = None


@dataclass
class Column:
    title: str
    group: str = ""
    """A heading over neighbouring columns."""
    kind: Literal["number", "name", "prose"] = "number"


@dataclass
class Row:
    cells: list[Cell]
    section: str = ""
    """A heading over neighbouring rows."""


@dataclass
class Table:
    name: str
    """The stem of its files."""
    title: str
    caption: str
    columns: list[Column]
    rows: list[Row]
    caveats: str = ""

    def column_groups(self) -> list[tuple[str, int]]:
        """Each heading over the columns with the number it spans; none if no column has one."""
        groups: list[tuple[str, int]] = []
        for column in self.columns:
            if groups and groups[-1][0] == column.group:
                groups[-1] = (column.group, groups[-1][1] + 1)
            else:
                groups.append((column.group, 1))
        return groups if any(title for title, _ in groups) else []


@dataclass
class Figure:
    name: str
    title: str
    caption: str
    pdf: bytes = field(repr=False)
    caveats: str = ""


Block = Heading | Paragraph | Notice | Table | Figure


def text_row(texts: Iterable[str], section: str = "") -> Row:
    return Row([Cell(text) for text in texts], section)


def section(title: str, blocks: Iterable[Block | None]) -> list[Block]:
    """A heading and the blocks that exist; nothing if none does."""
    found = [block for block in blocks if block is not None]
    return [Heading(title), *found] if found else []
