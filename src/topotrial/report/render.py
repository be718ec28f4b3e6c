"""Put a study's report together, and write the PDF and the files beside it."""

import json
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typst

from topotrial.files import atomic, write_text
from topotrial.report import account, curves, plots, tables
from topotrial.report.canvas import house_style
from topotrial.report.comparisons import compare
from topotrial.report.document import Block, Figure, Table, section
from topotrial.report.exhibits import exhibits
from topotrial.report.export import latex, spreadsheet
from topotrial.report.folder import load_folder, write_table
from topotrial.report.gallery import plate_figure
from topotrial.report.plate import load_plates
from topotrial.report.published import published_tables, quoted_rows
from topotrial.report.references import Bibliography
from topotrial.report.results import Results
from topotrial.report.verdict import first_page
from topotrial.report.wording import counted


def render(tables: Path, pdf: Path) -> None:
    """Make a study's report from its folder of tables.

    Parameters
    ----------
    tables
        ``results/<study>/``. Pages with images are drawn if it has ``pictures/``.
    pdf
        Where the report goes. The folder of the same name beside it gets each figure as a PDF, each table
        as LaTeX and CSV, and ``references.bib``. Those of an earlier report are removed.
    """
    results, bibliography = Results(load_folder(tables)), Bibliography()
    with house_style():
        blocks = contents(results, bibliography)
    typeset = _typeset(results, blocks)
    _write_parts(pdf.with_suffix(""), blocks, bibliography)
    _write_bytes(pdf, typeset)


def contents(results: Results, bibliography: Bibliography) -> list[Block]:
    comparisons = compare(results)
    pictures: dict[str, list[Figure]] = {"predictions": [], "persistence": [], "illustration": []}
    for plate in load_plates(results.folder.path):
        pictures[plate.kind].append(plate_figure(results, plate))
    forest = plots.forest(results, comparisons)
    sections: dict[str, list[Any]] = {
        "Scores": [
            *_main_tables(results),
            plots.rank_plot(results),
        ],
        "Unfinished runs": [account.unfinished_table(results)],
        "Beside the published figures": published_tables(results),
        "Ablations": [*exhibits(results)],
        "Thresholds": [curves.threshold_figure(results), tables.threshold_table(results)],
        "Training and its cost": [
            plots.cost_plot(results),
            *curves.history_figures(results),
        ],
        "Predictions": pictures["predictions"] + pictures["persistence"],
        "How the methods work": pictures["illustration"],
        "Methods": [
            *account.methods_paragraphs(results, comparisons, bibliography),
            account.method_table(results, bibliography),
            account.dataset_table(results),
            account.tuning_table(results),
        ],
        "All the numbers": [
            tables.difference_table(results, comparisons),
            tables.cost_table(results),
            *tables.all_scores(results),
        ],
        "Provenance": [account.provenance(results)],
        "References": bibliography.paragraphs(),
    }
    opening = [*first_page(results, comparisons), *([forest] if forest else [])]
    return opening + [block for title, blocks in sections.items() for block in section(title, blocks)]


def _main_tables(results: Results) -> list[Table]:
    found: list[Table] = []
    for number, columns in enumerate(tables.side_by_side(results), start=1):
        name, title = (
            (f"comparison-{number}", "The comparison, continued")
            if found
            else ("comparison", "The comparison")
        )
        table = tables.score_table(results, columns, results.methods_on(dict(columns)), name, title)
        table.rows += quoted_rows(results, columns)
        found.append(table)
    return found


def _typeset(results: Results, blocks: list[Block]) -> bytes:
    study = results.study
    files = {"main.typ": Path(__file__).with_name("template.typ").read_bytes()}
    records = []
    for block in blocks:
        record: dict[str, Any] = asdict(block) | {"type": type(block).__name__}
        if isinstance(block, Figure):
            record["file"] = f"figure-{len(files)}.pdf"
            files[record["file"]] = record.pop("pdf")
        elif isinstance(block, Table):
            record["groups"] = block.column_groups()
        records.append(record)
    sizes = {
        "method": results.methods,
        "dataset": study["datasets"],
        "seed": study["seeds"],
        "run": results.folder.runs,
    }
    facts = [counted(len(things), noun) for noun, things in sizes.items()]
    tuning = f"{study['trials']} tuning trials a method" if study["trials"] > 1 else "no tuning"
    generated = all(dataset["origin"] == "generated" for dataset in study["datasets"])
    report = {
        "title": study["title"],
        "subtitle": " · ".join([*facts, f"{study['protocol']} protocol", tuning]),
        "stamp": " · ".join(
            ["Rehearsal, not a result"] * study["rehearsal"] + ["Generated data"] * generated
        ),
        "blocks": records,
    }
    files["report.json"] = json.dumps(report, allow_nan=False).encode()
    # Typst takes sources from memory too, but only text.
    with TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).write_bytes(content)
        return typst.compile(Path(folder, "main.typ"), ignore_system_fonts=True)


def _write_parts(folder: Path, blocks: list[Block], bibliography: Bibliography) -> None:
    patterns = ("figure-*.pdf", "table-*.tex", "table-*.csv")
    for earlier in [file for pattern in patterns for file in folder.glob(pattern)]:
        earlier.unlink()
    for block in blocks:
        if isinstance(block, Figure):
            _write_bytes(folder / f"figure-{block.name}.pdf", block.pdf)
        elif isinstance(block, Table):
            write_text(folder / f"table-{block.name}.tex", latex(block))
            write_table(folder / f"table-{block.name}.csv", spreadsheet(block))
    write_text(folder / "references.bib", bibliography.bibtex())


def _write_bytes(path: Path, content: bytes) -> None:
    with atomic(path) as draft:
        draft.write_bytes(content)
