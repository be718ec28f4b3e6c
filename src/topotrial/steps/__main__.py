"""Run one job of a frozen plan: ``python -m topotrial.steps PLAN STEP NAME [SCORING] [--threads N]``.

Progress and the reason for a failure go to the standard output, and tracebacks to the standard error.
"""

import argparse
import atexit
import faulthandler
import gc
import os
import sys
import traceback
from pathlib import Path

from topotrial.errors import UserError
from topotrial.steps.attempts import reason
from topotrial.study.plan import Plan
from topotrial.study.workspace import RESULTS, pdf_of


def run_step(plan: Plan, step: str, names: list[str], threads: int) -> None:
    """Each step imports only what it needs, because a study starts hundreds of processes."""
    match step, names:
        case "prepare", [data]:
            from topotrial.steps.prepare import prepare_data

            prepare_data(plan, data)
        case "network", [name]:
            from topotrial.steps.prepare import prepare_network

            prepare_network(plan, name)
        case "train", [run]:
            from topotrial.steps.train import train_run

            train_run(plan, run, threads)
        case "score", [run, scoring]:
            from topotrial.steps.score import score_run

            score_run(plan, run, scoring)
        case "collect", [study]:
            from topotrial.steps.collect import collect

            collect(plan, study)
        case "report", [study]:
            from topotrial.report.render import render

            render(RESULTS / study, pdf_of(RESULTS / study))
        case "reports", []:
            from topotrial.steps.reports import remake_reports

            remake_reports()
        case "salvage", []:
            from topotrial.steps.reports import salvage

            salvage(plan)
        case _:
            raise UserError(
                f"There is no step {' '.join([step, *names])!r}. See workflow/rules/ for the steps."
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plan", type=Path)
    parser.add_argument("step")
    parser.add_argument("names", nargs="*")
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    for variable in ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ[variable] = str(arguments.threads)
    faulthandler.enable()
    # Importing torch makes a million lasting objects, which the collector would scan again and again,
    # and once more on the way out.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        run_step(Plan.thaw(arguments.plan), arguments.step, arguments.names, arguments.threads)
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        if not isinstance(error, UserError):
            traceback.print_exc()
        print(f"Error: {arguments.step} {' '.join(arguments.names[:1])}: {reason(error)}", flush=True)
        sys.exit(1)


if __name__ == "__main__":
    main()
