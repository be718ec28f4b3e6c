"""Where a workflow keeps things, relative to the folder it runs in."""

from pathlib import Path

RESULTS = Path("results")
REPORTS = Path("reports")
RUNS = RESULTS / "runs"
LOGS = RESULTS / "logs"
PLANS = RESULTS / "plans"
ARCHIVE = RESULTS / "archive"

#: Folders of ``results/`` that are not a study's.
RESERVED = {folder.name for folder in (RUNS, LOGS, PLANS, ARCHIVE)}

#: The one file that each job declares to Snakemake, which deletes declared files before a job and after
#: a failure. The real outputs lie beside it, so that nothing is lost and a repeated job finds them.
DONE = ".done"


def pdf_of(tables: Path) -> Path:
    """The report of a folder of tables: ``results/archive/x`` has ``reports/archive/x.pdf``."""
    return REPORTS / f"{tables.relative_to(RESULTS)}.pdf"
