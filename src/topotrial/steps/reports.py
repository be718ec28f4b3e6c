"""Reports that are made outside the graph of jobs: all of them again, or what can be saved of a failure."""

from collections import Counter
from pathlib import Path

from topotrial.errors import UserError
from topotrial.report.folder import read_study
from topotrial.report.render import render
from topotrial.steps.outcomes import data_problem
from topotrial.study.plan import Plan
from topotrial.study.workspace import ARCHIVE, DONE, LOGS, RESULTS, pdf_of


def remake_reports() -> None:
    """Render every folder of tables. Needs no data, weights or study file."""
    folders = [file.parent for root in (RESULTS, ARCHIVE) for file in sorted(root.glob("*/study.json"))]
    if not folders:
        raise UserError(f"There are no tables in {RESULTS.resolve()} yet. Run a study first.")
    problems = []
    for folder in folders:
        try:
            render(folder, pdf_of(folder))
            print(f"Wrote {pdf_of(folder)}", flush=True)
        except UserError as error:
            problems.append(str(error))
    if problems:
        raise UserError("\n".join(problems))


def salvage(plan: Plan) -> None:
    """Report what did finish of each study that a failed job left incomplete, and say what did not."""
    from topotrial.steps.collect import collect

    for name, study in plan.studies.items():
        if (RESULTS / name / DONE).exists():
            continue
        problems = {
            dataset: problem for dataset, data in study.data.items() if (problem := data_problem(plan, data))
        }
        if problems.keys() & _datasets_with_results(RESULTS / name):
            print(f"\n{name}: its earlier tables and report are kept, since new ones would lack a dataset.")
            outcomes = []
        else:
            outcomes = collect(plan, name)
            render(RESULTS / name, pdf_of(RESULTS / name))
            finished = sum(outcome.status == "finished" for outcome in outcomes)
            print(f"\n{name}: {finished} of {len(outcomes)} runs finished; see {pdf_of(RESULTS / name)}")
        for dataset, problem in problems.items():
            print(f"  {dataset} is missing. {problem}")
        failures = Counter((o.entry.method, o.reason) for o in outcomes if o.status in ("failed", "diverged"))
        for (method, reason), count in failures.items():
            print(f"  {method}, {count} run{'s' * (count > 1)}: {reason}")
    print(f"The logs are in {LOGS}/. The same command tries the rest again.")


def _datasets_with_results(tables: Path) -> set[str]:
    if not (tables / "study.json").exists():
        return set()
    return {dataset["name"] for dataset in read_study(tables)["datasets"] if dataset["fingerprint"]}
