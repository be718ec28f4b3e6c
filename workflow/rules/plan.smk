# Freeze the plan at launch, and give the rules what they share.

import os
import shlex
import sys
from contextlib import contextmanager
from pathlib import Path

from snakemake.cli import parse_args

from topotrial.errors import UserError
from topotrial.study import resources as needs
from topotrial.study.launch import plan_launch, withdraw_stale_markers
from topotrial.study.plan import Plan
from topotrial.study.workspace import DONE, LOGS, REPORTS, RESULTS, RUNS, pdf_of


def on_cluster():
    """The executor is not set yet while this is read, so ask the command line and its profile."""
    return workflow.nodes is not None and parse_args(sys.argv[1:])[1].executor not in (None, "local")


@contextmanager
def short_errors():
    try:
        yield
    except UserError as error:
        print(f"Error: {error}", file=sys.stderr, flush=True)
        os._exit(1)  # Snakemake would wrap any exception in a traceback.


if workflow.is_main_process:
    with short_errors():
        PLAN = plan_launch(config, cluster=on_cluster())
    withdraw_stale_markers(PLAN)
    os.environ["TOPOTRIAL_PLAN"] = str(PLAN.freeze())
else:
    PLAN = Plan.thaw(Path(os.environ["TOPOTRIAL_PLAN"]))


envvars:
    "TOPOTRIAL_PLAN",


STEP = shlex.join([sys.executable, "-P", "-m", "topotrial.steps", os.environ["TOPOTRIAL_PLAN"]])

# A step's news goes to the terminal and its log, and its tracebacks only to the log.
LOGGED = "2>> {log:q} | tee -a {log:q}"


def for_clusters(**requests):
    """Snakemake works these out again for every waiting job each second, and only a cluster needs them."""
    return requests if PLAN.cluster else {}


wildcard_constraints:
    data="[^/]+",
    network="[^/]+",
    run="[^/]+",
    scoring="scores-[^/]+",
    study="[^/]+",
