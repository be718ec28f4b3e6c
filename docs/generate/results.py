"""The tables of results.md, from results/archive/."""

import re
from functools import cache

from docs.generate.markdown import table
from topotrial.files import SHIPPED
from topotrial.report.comparisons import Comparison, compare
from topotrial.report.folder import Folder, load_folder
from topotrial.report.results import Results, TestSet
from topotrial.report.tables import score_cell
from topotrial.study.workspace import ARCHIVE

PAGE = SHIPPED / "docs" / "results.md"

#: For each study, methods with the one that they add something to.
ADDITIONS = {
    "isbi2012-cpu": {
        "cldice": "dice",
        "clce": "dice",
        "warp": "dice",
        "hu": "dice",
        "betti_matching": "dice",
        "topograph": "dice",
        "skeleton_recall": "ce_dice",
        "skeaw": "bce",
        "skea_topo": "skeaw",
        "sdt": "dt",
    },
    "snemi3d-cpu": {"skeaw": "bce", "ce_bort": "ce", "skea_topo": "skeaw"}
    | dict.fromkeys(("without_ff", "without_tt", "without_tt_ff"), "skea_topo"),
}

#: For each loss that falls far behind, its variant with a weaker term and the one with cross-entropy added.
CONTROLS = {
    "boundary": ("generalised_dice", "ce_boundary"),
    "topograph": ("light_topograph", "ce_topograph"),
    "warp": ("light_warp", "ce_warp"),
    "rrw": (None, "ce_rrw"),
    "graphcuts": ("light_graphcuts", None),
    "dice": (None, None),
    "ce": (None, None),
}


def page() -> str:
    """The page as it stands, with the table under each ``<!-- name -->`` made afresh."""
    tables = {
        "isbi2012": _ranking("isbi2012-cpu"),
        "snemi3d": _ranking("snemi3d-cpu"),
        "controls": _controls(),
        "glas": _glands(),
        "shuffled": _shuffled(),
    } | {f"additions {study}": _additions(study) for study in ADDITIONS}
    return re.sub(
        r"<!-- (.+) -->\n(?:\|.*\n)*",
        lambda found: f"<!-- {found[1]} -->\n{tables[found[1]]}",
        PAGE.read_text(encoding="utf-8"),
    )


@cache
def _archived(study: str) -> Folder:
    return load_folder(SHIPPED / ARCHIVE / study)


@cache
def _compared(study: str, baseline: str | None = None) -> tuple[Results, list[Comparison]]:
    results = Results(_archived(study))
    results.baseline = baseline or results.baseline
    return results, compare(results)


def _score(test_set: TestSet, method: str, score: str, *, untuned: bool = False) -> str:
    return score_cell(test_set, method, test_set.measure(score), untuned).text


def _primary(test_set: TestSet, method: str) -> str:
    cell = score_cell(test_set, method, test_set.primary)
    return f"{cell.text} ± {cell.spread}"


def _of(comparisons: list[Comparison], test_set: TestSet, method: str) -> Comparison | None:
    return next((each for each in comparisons if each.test_set is test_set and each.method == method), None)


def _ahead(found: Comparison | None) -> str:
    return found.runs_ahead if found else "baseline"


def _ranking(study: str) -> str:
    scores = ["betti_matching", "dice"]
    results, comparisons = _compared(study)
    test_set = results.scored[0]
    head = ["Method", "VI ↓", "Runs ahead", "VI, untuned ↓", *(test_set.measure(s).heading for s in scores)]
    rows = [
        [
            results.titles[method],
            _primary(test_set, method),
            _ahead(_of(comparisons, test_set, method)),
            _score(test_set, method, "vi", untuned=True),
            *(_score(test_set, method, score) for score in scores),
        ]
        for method in test_set.ranking()
    ]
    return table(head, rows)


def _controls() -> str:
    results, _ = _compared("isbi2012-cpu-controls")
    rows = [
        [
            results.titles[method],
            *(_primary(results.scored[0], each) if each else "" for each in (method, *variants)),
        ]
        for method, variants in CONTROLS.items()
    ]
    return table(["VI ↓", "As shipped", "Its own term weakened", "With CE added"], rows)


def _glands() -> str:
    results, comparisons = _compared("glas-cpu")
    rows = [
        [
            test_set.part.removeprefix("test"),
            results.titles[method],
            _primary(test_set, method),
            _ahead(_of(comparisons, test_set, method)),
            _score(test_set, method, "object_dice", untuned=True),
            _score(test_set, method, "object_f1"),
            _score(test_set, method, "object_hausdorff"),
        ]
        for test_set in results.scored
        for method in test_set.ranking()
    ]
    return table(
        ["Part", "Method", "Object Dice ↑", "Runs ahead", "Dice, untuned ↑", "F1 ↑", "Hausdorff ↓"], rows
    )


def _shuffled() -> str:
    results, _ = _compared("snemi3d-cpu")
    rows = [
        [results.titles[method], *(_primary(test_set, method) for test_set in results.scored)]
        for method in results.scored[1].expected
    ]
    return table(["Method", "VI on blocks ↓", "VI on shuffled slices ↓"], rows)


def _additions(study: str) -> str:
    rows = []
    for method, base in ADDITIONS[study].items():
        results, comparisons = _compared(study, base)
        found = _of(comparisons, results.scored[0], method)
        assert found is not None
        change, low, high = (
            found.test_set.primary.text(value, signed=True) for value in (found.difference, *found.interval())
        )
        titles = [results.titles[method], results.titles[base]]
        rows.append([*titles, change, f"{low} to {high}", found.runs_ahead])
    return table(["Method", "Against", "Δ VI ↓", "95% interval", "Runs ahead"], rows)
