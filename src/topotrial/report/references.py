"""Numbered references for the PDF, and the same as BibTeX."""

from collections.abc import Iterable
from typing import Any

from topotrial.files import SHIPPED
from topotrial.report.document import Paragraph
from topotrial.report.export import escape
from topotrial.report.wording import listed, sentences
from topotrial.study.config import read_yaml

_VENUE_FIELDS = {"article": "journal", "inproceedings": "booktitle", "phdthesis": "school"}


class Bibliography:
    """What a report cites, in order. An entry that is no key of the shipped list is a reference in full."""

    def __init__(self) -> None:
        self._known = read_yaml(SHIPPED / "benchmarks" / "references.yaml")
        self._numbers: dict[str, int] = {}

    def cite(self, entries: Iterable[str]) -> str:
        """A no-break space and the entries' numbers in brackets, or nothing for no entry."""
        numbers = sorted({self._numbers.setdefault(entry, len(self._numbers) + 1) for entry in entries})
        return f"\u00a0[{', '.join(map(str, numbers))}]" if numbers else ""

    def paragraphs(self) -> list[Paragraph]:
        return [
            Paragraph(
                _in_words(self._known[entry]) if entry in self._known else entry, f"[{number}]", "reference"
            )
            for entry, number in self._numbers.items()
        ]

    def bibtex(self) -> str:
        return "\n".join(
            _entry(entry, self._known[entry])
            if entry in self._known
            else f"@misc{{reference{number},\n  note = {{{escape(entry)}}},\n}}\n"
            for entry, number in self._numbers.items()
        )


def _in_words(reference: dict[str, Any]) -> str:
    authors = listed(" ".join(reversed(name.split(", "))) for name in reference["author"])
    links = [
        f"{label}:{reference[key]}" for key, label in (("doi", "doi"), ("arxiv", "arXiv")) if key in reference
    ]
    return sentences(authors, reference["title"], f"{reference['venue']}, {reference['year']}", *links)


def _entry(key: str, reference: dict[str, Any]) -> str:
    fields = {
        "author": escape(" and ".join(reference["author"])),
        # Braces keep the title's capitals.
        "title": f"{{{escape(reference['title'])}}}",
        _VENUE_FIELDS.get(reference["type"], "howpublished"): escape(reference["venue"]),
        "year": reference["year"],
        "doi": reference.get("doi"),
        "eprint": reference.get("arxiv"),
        "archiveprefix": reference.get("arxiv") and "arXiv",
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{reference['type']}{{{key},\n{lines}}}\n"
