"""The first page: what the comparisons come to, in plain words."""

from collections.abc import Sequence

from topotrial.report.comparisons import NEGLIGIBLE, Comparison
from topotrial.report.document import Block, Heading, Notice, Paragraph
from topotrial.report.results import REHEARSAL, Results, TestSet, dataset_title
from topotrial.report.wording import counted, listed, sentences

_MOST_NAMED = 3


def first_page(results: Results, comparisons: Sequence[Comparison]) -> list[Block]:
    blocks: list[Block] = [Paragraph(results.study["description"])] if results.study["description"] else []
    if warnings := _warnings(results):
        blocks.append(Notice(warnings))
    blocks += [Heading("The verdict"), Paragraph(headline(results, comparisons), style="headline")]
    for test_set in results.scored:
        own = [comparison for comparison in comparisons if comparison.test_set is test_set]
        blocks.append(Paragraph(_account(results, test_set, own), lead=f"{test_set.title}."))
    return blocks


def _warnings(results: Results) -> list[Paragraph]:
    datasets, found = results.study["datasets"], []
    if results.study["rehearsal"]:
        lead, text = REHEARSAL.split(": ")
        found.append(Paragraph(text[0].upper() + text[1:], lead=f"{lead}."))
    if generated := [dataset["title"] for dataset in datasets if dataset["origin"] == "generated"]:
        which = "All images in this study" if len(generated) == len(datasets) else listed(generated)
        text = f"{which}: made by a program, not measured. Results on real images may differ."
        found.append(Paragraph(text, lead="Generated data."))
    found += [
        Paragraph(sentences(dataset["problem"]), lead=f"{dataset_title(dataset)} is missing.")
        for dataset in datasets
        if dataset["problem"]
    ]
    if len(unfinished := results.unfinished):
        statuses = listed(f"{n:,} {status}" for status, n in unfinished.groupby("status").size().items())
        lead = f"No scores from {len(unfinished):,} of {counted(len(results.folder.runs), 'run')}."
        text = f"They are listed with their reasons ({statuses}). A mean that lacks a run is marked †."
        found.append(Paragraph(text, lead=lead))
    return found


def headline(results: Results, comparisons: Sequence[Comparison]) -> str:
    """The whole study in a sentence or two."""
    if not results.scored:
        return "No run has finished, so there is nothing to compare yet."
    if results.baseline is None:
        return "No verdict: this study names no baseline to compare with."
    baseline = results.titles[results.baseline]
    tested = [comparison for comparison in comparisons if not comparison.obstacle]
    if not tested:
        reasons = listed(dict.fromkeys(comparison.obstacle for comparison in comparisons))
        return f"No verdict ({reasons or f'no method has scores beside those of {baseline}'})."
    places = list(dict.fromkeys(comparison.test_set for comparison in tested))
    wins: dict[str, list[TestSet]] = {}
    for comparison in tested:
        if comparison.verdict == "better":
            wins.setdefault(comparison.method, []).append(comparison.test_set)
    if wins:
        order = sorted(wins, key=lambda method: -len(wins[method]))
        verb = "beats" if len(wins) == 1 else "beat"
        if len(places) == 1:
            return f"{listed((results.titles[m] for m in order), 5)} {verb} {baseline} on {places[0].title}."
        tried = [comparison.method for comparison in tested]
        names = [
            f"{results.titles[m]} (on {len(wins[m])} of {counted(tried.count(m), 'test set')})" for m in order
        ]
        return f"{listed(names, _MOST_NAMED)} {verb} {baseline}."
    where = "" if len(places) == len(results.test_sets) else f" on {listed(each.title for each in places)}"
    if all(_enough(place, comparisons) for place in places):
        return f"The plain baseline, {baseline}, is enough{where}: no method gains much on it."
    return f"Cannot tell whether any method beats {baseline}{where}: every gain is within the noise."


def _enough(test_set: TestSet, comparisons: Sequence[Comparison]) -> bool:
    own = [comparison for comparison in comparisons if comparison.test_set is test_set]
    return len(own) == len(test_set.expected) - 1 and all(comparison.negligible for comparison in own)


def _account(results: Results, test_set: TestSet, comparisons: list[Comparison]) -> str:
    measure, ranking = test_set.primary, test_set.ranking()
    best = next(iter(ranking), None)
    leader = (
        f"The best mean {measure.label[:-2]} is {results.titles[best]}'s, {measure.text(ranking[best])}"
        if best
        else ""
    )
    if not comparisons or results.baseline is None:
        lacking = results.baseline is not None and results.baseline not in test_set.rows
        return sentences(leader, "The baseline has no scores here, so there is no verdict" * lacking) or (
            "No method has all its runs."
        )

    comparisons = sorted(comparisons, key=lambda comparison: -comparison.gain)
    better, unclear, worse, untested = (
        [comparison for comparison in comparisons if comparison.verdict == verdict]
        for verdict in ("better", "cannot tell", "worse", "no verdict")
    )

    def names(some: list[Comparison]) -> str:
        return listed((results.titles[comparison.method] for comparison in some), _MOST_NAMED)

    direction = "higher" if measure.sign > 0 else "lower"
    base = ranking.get(results.baseline)
    said = [
        f"{results.titles[results.baseline]} scores {measure.text(base)} in {measure.label[:-2]},"
        f" where {direction} is better"
        if base is not None
        else leader
    ]
    if better:
        said.append(f"Better: {listed((_amount(results, each) for each in better), _MOST_NAMED)}")
    if unclear:
        said.append(f"Cannot tell: {names(unclear)}")
    if worse:
        said.append(f"Worse: {names(worse[::-1])}")
    for obstacle in dict.fromkeys(comparison.obstacle for comparison in untested):
        held = [comparison for comparison in untested if comparison.obstacle == obstacle]
        said.append(f"No verdict{'' if held == comparisons else f' on {names(held)}'}: {obstacle}")
    if not better and _enough(test_set, comparisons):
        said.append(f"The baseline is enough: no method removes even {NEGLIGIBLE:.0%} of its error")
    elif not better and (ahead := [each for each in comparisons if each.gain > 0 and each.method in ranking]):
        said.append(f"Ahead on the mean, but unproven: {_amount(results, ahead[0])}")
    return sentences(*said)


def _amount(results: Results, comparison: Comparison) -> str:
    measure = comparison.test_set.primary
    facts = [measure.text(comparison.difference, signed=True)]
    if not comparison.obstacle:
        low, high = (measure.text(end, signed=True) for end in comparison.interval())
        facts.append(f"95% interval {low} to {high}")
    if time := results.relative_time(comparison.test_set.dataset, comparison.method):
        facts.append(f"{time:.1f}× the training time")
    return f"{results.titles[comparison.method]} ({'; '.join(facts)})"
