"""What became of each run of a study, and which tuning trial stands for its method."""

from collections import defaultdict
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from topotrial.steps.attempts import failure
from topotrial.study.plan import Entry, Plan
from topotrial.study.run_folder import SCORES_FILE, RunFolder, read_versioned
from topotrial.study.scores import SCORES
from topotrial.study.workspace import DONE, RUNS


@dataclass(frozen=True)
class Outcome:
    entry: Entry
    status: str
    reason: str = ""
    manifest: dict[str, Any] = field(default_factory=dict)
    scored: dict[str, Any] = field(default_factory=dict)


def data_problem(plan: Plan, data: str) -> str | None:
    folder = plan.preparation(data)
    return None if (folder / DONE).exists() else failure(folder) or "It was not prepared."


def outcome_of(plan: Plan, entry: Entry, fingerprint: str | None) -> Outcome:
    """``fingerprint`` is that of the data as it is now; what was made from other pixels does not count."""
    run, folder = plan.runs[entry.run], RunFolder(RUNS / entry.run)
    if fingerprint is None:
        return Outcome(entry, "missing", "Its dataset is missing.")
    manifest, scored = (
        found if found and found["fingerprint"] == fingerprint else {}
        for found in (folder.manifest(), read_versioned(entry.scores / SCORES_FILE))
    )
    if manifest.get("status") == "diverged":
        return Outcome(entry, "diverged", manifest["reason"], manifest)
    if scored.get("scores") and (manifest or run.recipe is None):
        return Outcome(entry, "finished", "", manifest, scored)
    for job in (entry.scores, folder.path, plan.fetched(run)):
        if job and (reason := failure(job)):
            return Outcome(entry, "failed", reason, manifest)
    return Outcome(entry, "missing", "It was not scored." if manifest else "It was not started.", manifest)


def chosen_trials(plan: Plan, outcomes: list[Outcome]) -> list[Outcome]:
    """For each dataset, method and fold, the runs of the trial with the best mean validation score.

    Folds choose apart, because one fold's validation images are another's test images. A trial in which
    more seeds finished comes first, so that a lucky survivor cannot win.
    """
    contests: dict[tuple[str, str, int], dict[int, list[Outcome]]] = defaultdict(lambda: defaultdict(list))
    for outcome in outcomes:
        entry = outcome.entry
        contests[entry.dataset, entry.method, entry.fold][entry.trial].append(outcome)

    def rank(seeds: list[Outcome]) -> tuple[int, float]:
        values = [outcome.scored["validation"] for outcome in seeds if "validation" in outcome.scored]
        sign = -1 if SCORES[plan.scorings[seeds[0].entry.scoring].primary].higher_is_better else 1
        return -len(values), sign * fmean(values or [0])

    return [outcome for trials in contests.values() for outcome in min(trials.values(), key=rank)]
