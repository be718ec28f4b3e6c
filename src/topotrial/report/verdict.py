"""The first page: what the comparisons come to, in plain words."""

from collections.abc import Sequence

from topotrial.report.comparisons import NEGLIGIBLE, Comparison
from topotrial.report.document import Block, Heading, Notice, Paragraph
from topotrial.report.results import REHEARSAL, Results, TestSet, dataset_title
from topotrial.report.wording import counted, listed, sentences

_MOST_NAMED = 3
_MOST_LISTED = 7


def first_page(results: Results, comparisons: Sequence[Comparison]) -> list[Block]:
    blocks: list[Block] = [Paragraph(results.study["description"])] if results.study["description"] else []
    if warnings := _warnings(results):
        blocks.append(Notice(warnings))
    blocks += [Heading("The verdict"), Paragraph(headline(results, comparisons), style="headline")]
    for test_set in results.scored:
        own = [comparison for comparison in comparisons if comparison.test_set is test_set]
        blocks += [
            Paragraph(_standing(results, test_set), f"{test_set.title}."),
            *_findings(results, test_set, own),
        ]
    return blocks


def _warnings(results: Results) -> list[Paragraph]:
    datasets, found = results.study["datasets"], []
    if results.study["rehearsal"]:
        lead, text = REHEARSAL.split(": ")
        found.append(Paragraph(text[0].upper() + text[1:], lead=f"{lead}."))
    if generated := [dataset["title"] for dataset in datasets if dataset["origin"] == "generated"]:
        which = (
            "All images in this study"
            if len(generated) == len(datasets)
            else f"The images of {listed(generated)}"
        )
        text = f"{which} were made by a program. Results on real images may differ."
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
        return f"No verdict: {reasons or f'no method has scores beside those of {baseline}'}."
    places = list(dict.fromkeys(comparison.test_set for comparison in tested))
    wins: dict[str, list[TestSet]] = {}
    for comparison in sorted(tested, key=lambda each: -each.gain / (each.baseline_error or 1)):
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


def _standing(results: Results, test_set: TestSet) -> str:
    measure, ranking = test_set.primary, test_set.ranking()
    if not ranking:
        return "No method has all its runs."
    best, baseline = next(iter(ranking)), results.baseline
    direction = "higher" if measure.sign > 0 else "lower"
    score = f"{measure.title}{' × 100' * (measure.scale > 1)} ({direction} is better)"
    said = f"{results.titles[best]} has the best mean {score}, {measure.text(ranking[best])}"
    if baseline is not None and baseline != best:
        known = f"has {measure.text(ranking[baseline])}" if baseline in ranking else "lacks runs here"
        said += f"; the baseline, {results.titles[baseline]}, {known}"
    return sentences(said)


def _findings(results: Results, test_set: TestSet, comparisons: list[Comparison]) -> list[Paragraph]:
    by_verdict: dict[str, list[Comparison]] = {"better": [], "cannot tell": [], "worse": []}
    for comparison in sorted(comparisons, key=lambda each: -each.gain):
        by_verdict.setdefault(comparison.obstacle or comparison.verdict, []).append(comparison)

    def names(verdict: str) -> str:
        return listed((results.titles[each.method] for each in by_verdict[verdict]), _MOST_LISTED)

    better = by_verdict["better"]
    found = [("Better", _amount(results, each)) for each in better[:_MOST_NAMED]]
    if rest := better[_MOST_NAMED:]:
        found.append(
            ("Better", f"Also {listed((results.titles[each.method] for each in rest), _MOST_LISTED)}")
        )
    found += [
        (verdict.capitalize(), names(verdict)) for verdict in ("cannot tell", "worse") if by_verdict[verdict]
    ]
    for obstacle in dict.fromkeys(each.obstacle for each in comparisons if each.obstacle):
        found.append(("No verdict", f"{names(obstacle)}: {obstacle}"))
    if lost := [results.titles[method] for method in test_set.expected if method not in test_set.rows]:
        found.append(("No scores", listed(lost, _MOST_LISTED)))
    if comparisons and not better and _enough(test_set, comparisons):
        found.append(("So", f"The baseline is enough: no method removes even {NEGLIGIBLE:.0%} of its error"))
    return [Paragraph(sentences(text), lead, "finding") for lead, text in found]


def _amount(results: Results, comparison: Comparison) -> str:
    measure = comparison.test_set.primary
    low, high = sorted(measure.sign * end for end in comparison.interval())
    time = results.relative_time(comparison.test_set.dataset, comparison.method)
    return (
        f"{results.titles[comparison.method]}, by {measure.text(comparison.gain)}"
        f" (95% interval {measure.text(low)} to {measure.text(high)})"
    ) + (f", in {time:.1f} times the training time" if time else "")
