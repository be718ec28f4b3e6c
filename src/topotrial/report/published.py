"""The figures that the two papers print, beside a study's own."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from topotrial.files import SHIPPED
from topotrial.report.document import ABSENT, Cell, Column, Row, Table
from topotrial.report.folder import read_table
from topotrial.report.results import Measure, Results, TestSet
from topotrial.report.statistics import rank_correlation
from topotrial.report.tables import METHOD, ScoreColumn, number_cell, scale_note, score_cell
from topotrial.report.wording import sentences


@dataclass(frozen=True)
class Paper:
    authors: str
    reference: str
    quoted: dict[str, str]
    """The titles of the methods in its tables that topotrial does not have."""


PAPERS = {
    "skea-topo": Paper("Liu et al. (2024)", "liu2024", {}),
    "sdt": Paper(
        "Lin et al. (2023)",
        "lin2023",
        {"dcan": "DCAN", "mcn": "MCN", "spl": "SPL", "sa": "SA", "fullnet": "FullNet", "qsa": "QSA"},
    ),
}


def _printed(paper: str, test_set: TestSet) -> pd.DataFrame:
    figures = read_table(SHIPPED / "benchmarks" / "published" / f"{paper}.csv")
    # The files hold the figures as printed, and Liu et al. print all but Betti times 100.
    figures[["value", "sd"]] = figures[["value", "sd"]].div(figures["scale"], axis="index")
    return figures[(figures["dataset"] == test_set.dataset["name"]) & (figures["part"] == test_set.part)]


def _printed_cell(figures: pd.DataFrame, method: str, measure: Measure) -> Cell:
    found: Any = figures[(figures["method"] == method) & (figures["score"] == measure.name)]
    if found.empty:
        return Cell(ABSENT)
    value, sd = found[["value", "sd"]].iloc[0]
    return number_cell(measure, value, None if np.isnan(sd) else sd)


def quoted_rows(results: Results, columns: list[ScoreColumn]) -> list[Row]:
    """Rows for the main table, of the methods that the paper compares with and that were not run."""
    if (name := results.study["published"]) is None:
        return []
    figures = {test_set: _printed(name, test_set) for test_set in dict(columns)}
    rows = [
        Row(
            [
                Cell(title),
                *(_printed_cell(figures[test_set], method, measure) for test_set, measure in columns),
            ],
            f"Quoted from {PAPERS[name].authors}; not run here, and not ranked",
        )
        for method, title in PAPERS[name].quoted.items()
    ]
    return [row for row in rows if any(cell.value is not None for cell in row.cells)]


def published_tables(results: Results) -> list[Table]:
    """One for each test set and each of the paper's tables with two or more of the study's methods."""
    if (name := results.study["published"]) is None:
        return []
    return [
        _beside(
            results, test_set, figures, f"Table {number} of {PAPERS[name].authors}", f"published-{number}"
        )
        for test_set in results.scored
        for number, figures in _printed(name, test_set).groupby("table")
        if len(test_set.expected.keys() & set(figures["method"])) > 1
    ]


def _beside(results: Results, test_set: TestSet, figures: pd.DataFrame, source: str, name: str) -> Table:
    methods = [method for method in figures["method"].unique() if method in test_set.expected]
    measures = [test_set.measure(score) for score in figures["score"].unique()]
    rows = [Row([Cell(results.titles[method])]) for method in methods]
    correlations = Row([Cell("Spearman's ρ")], "Rank correlation of ours with the paper's")
    for measure in measures:
        pairs = []
        for method, row in zip(methods, rows, strict=True):
            ours, theirs = score_cell(test_set, method, measure), _printed_cell(figures, method, measure)
            difference = Cell(ABSENT)
            if ours.value is not None and theirs.value is not None:
                difference = number_cell(measure, ours.value - theirs.value, signed=True)
                pairs += [(ours.value, theirs.value)] * (not ours.flag)
            row.cells += [ours, theirs, difference]
        rho = rank_correlation(*np.reshape(pairs, (-1, 2)).T)
        text = ABSENT if rho is None else f"{rho:z.2f}".replace("-", "−")
        correlations.cells += [Cell(), Cell(), Cell(text, value=rho)]
    caption = sentences(
        f"“Paper” is the figure published in {source}, not measured here, and Δ is ours minus it",
        "The rank correlation is over the methods with all their runs, and needs three",
        scale_note(measures),
        results.daggers([test_set], methods),
    )
    head = [Column(title, measure.heading) for measure in measures for title in ("ours", "paper", "Δ")]
    return Table(
        f"{name}-{test_set.name}",
        f"Ours beside {source}, on {test_set.title}",
        caption,
        [METHOD, *head],
        [*rows, correlations],
        results.caveats([test_set]),
    )
