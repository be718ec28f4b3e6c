"""The data of a run, as its steps see it."""

from collections import Counter

from topotrial.data.prepared import Prepared
from topotrial.data.splits import Split, split
from topotrial.study.plan import Plan, Run

REHEARSED_IMAGES = 2


def split_of(plan: Plan, run: Run, data: Prepared) -> Split:
    """The run's images by role. A rehearsal evaluates only the first few of each part."""
    whole = split(data.items, plan.datasets[run.data], run.folds, run.fold)
    if not run.rehearsal:
        return whole

    def first_few(indices: list[int]) -> list[int]:
        seen: Counter[str] = Counter()
        kept = []
        for index in indices:
            seen[data.items[index].part] += 1
            if seen[data.items[index].part] <= REHEARSED_IMAGES:
                kept.append(index)
        return kept

    return whole._replace(validation=first_few(whole.validation), test=first_few(whole.test))
