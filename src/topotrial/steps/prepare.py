"""The two steps that may need the internet, and so run on the submitting machine."""

from topotrial.files import write_text
from topotrial.steps.attempts import attempt
from topotrial.study.plan import Plan
from topotrial.study.workspace import DONE


def prepare_data(plan: Plan, data: str, *, announce: bool = True) -> None:
    """Download or generate a dataset, and check that it can be split as its runs ask.

    ``announce`` prints what was concluded from the files.
    """
    from topotrial.data.prepare import prepare
    from topotrial.data.prepared import Prepared
    from topotrial.data.splits import split

    folder, dataset = plan.prepared(data), plan.datasets[data]
    with attempt(plan.preparation(data)):
        prepare(dataset, plan.data_folder, folder)
        prepared = Prepared(folder)
        for note in prepared.notes if announce else ():
            print(f"{dataset.name}: {note}", flush=True)
        for folds, fold in {(run.folds, run.fold) for run in plan.runs.values() if run.data == data}:
            split(prepared.items, dataset, folds, fold)
        write_text(plan.preparation(data) / DONE, prepared.fingerprint)


def prepare_network(plan: Plan, name: str) -> None:
    from topotrial.training.library_networks import fetch

    folder, network = next(
        (f, run.network) for run in plan.runs.values() if (f := plan.fetched(run)) and f.name == name
    )
    with attempt(folder):
        fetch(network, folder)
        write_text(folder / DONE, "")
