"""From a folder of tables to the first page's words, and the tables behind them."""

import numpy as np
import pytest
from scipy import stats

from tests.report.synthetic import dataset, method, write_study
from topotrial.report import published, tables
from topotrial.report.comparisons import compare, units
from topotrial.report.document import Cell
from topotrial.report.folder import load_folder, read_table, write_table
from topotrial.report.results import Measure, Results
from topotrial.report.verdict import headline

METHODS = [method("base"), method("good"), method("same"), method("bad")]
ERRORS = {"good": 0.3, "bad": 2.0}


@pytest.fixture
def study(tmp_path):
    def make(datasets, methods=METHODS, errors=ERRORS, **changes):
        return Results(load_folder(write_study(tmp_path, methods, datasets, errors, **changes)))

    return make


def verdicts(results):
    return {comparison.method: comparison.verdict for comparison in compare(results)}


@pytest.mark.parametrize("kind", ["boundaries", "objects"])
@pytest.mark.parametrize(("folds", "seeds"), [(3, [0]), (1, [0, 1, 2])])
def test_large_effects_are_found_in_either_direction(study, kind, folds, seeds):
    results = study([dataset("cells", kind, folds)], seeds=seeds)
    assert verdicts(results) == {"good": "better", "same": "cannot tell", "bad": "worse"}
    assert headline(results, compare(results)) == "good beats base on cells."


def test_folds_of_one_seed_give_the_paired_t_interval(study):
    results = study([dataset("cells")], METHODS[:2])
    means = results.folder.scores.groupby(["method", "fold"])["vi"].mean()
    expected = stats.ttest_rel(means["good"], means["base"]).confidence_interval()
    assert compare(results)[0].interval() == pytest.approx(tuple(expected))


def test_seeds_on_one_test_set_add_the_noise_of_its_blocks(study):
    results = study([dataset("stack", folds=1, images=64, stack=True)], METHODS[:2], seeds=[0, 1, 2])
    table = results.folder.scores.pivot(index=["seed", "position"], columns="method", values="vi")
    differences = (table["good"] - table["base"]).to_numpy().reshape(3, 4, 8)
    of_runs = stats.t.ppf(0.975, 2) * stats.sem(differences.mean(axis=(1, 2)))
    of_blocks = stats.t.ppf(0.975, 3) * stats.sem(differences.mean(axis=(0, 2)))
    assert np.ptp(compare(results)[0].interval()) / 2 == pytest.approx(np.hypot(of_runs, of_blocks))


def test_groups_are_the_units_unless_the_study_says_images(study, tmp_path):
    study([dataset("cells")])
    scores = read_table(tmp_path / "scores.csv")
    write_table(
        tmp_path / "scores.csv", scores.assign(group="patient " + (scores["position"] // 4).astype(str))
    )
    (test_set,) = Results(load_folder(tmp_path)).scored
    assert [str(units(test_set, unit)) for unit in ("auto", "image")] == ["6 groups", "24 images"]


def test_the_correction_counts_all_methods_and_test_sets(study):
    results = study([dataset("a"), dataset("b", "objects", 1, official_split=True)], seeds=[0, 1])
    assert [test_set.name for test_set in results.scored] == ["a", "b-testA", "b-testB"]
    assert {comparison.family for comparison in compare(results)} == {9}


@pytest.mark.parametrize(
    ("folds", "changes", "words"),
    [(1, {}, "one run"), (3, {"rehearsal": True}, "rehearsal"), (3, {"baseline": None}, "no baseline")],
)
def test_some_studies_get_no_verdict(study, folds, changes, words):
    results = study([dataset("cells", folds=folds)], **changes)
    assert set(verdicts(results).values()) <= {"no verdict"}
    assert words in headline(results, compare(results))


def test_a_method_that_lost_a_run_is_flagged_and_cannot_win(study):
    results = study([dataset("cells")], failures={("cells", "good", 1): "diverged"})
    assert verdicts(results)["good"] == "no verdict"
    table = tables.score_table(results, tables.side_by_side(results)[0], ["base", "good", "bad"], "t", "T")
    assert [(row.cells[1].flag, row.cells[1].mark) for row in table.rows] == [
        ("", "best"),
        ("†", ""),
        ("", ""),
    ]


@pytest.mark.parametrize(("error", "words"), [(0.8, "Cannot tell"), (3.0, "is enough")])
def test_cannot_tell_and_enough_are_different_answers(study, error, words):
    results = study([dataset("cells")], METHODS[:3], {"good": error, "same": error})
    assert words in headline(results, compare(results))


def test_ties_as_printed_share_a_mark():
    measure = Measure("vi", 1)
    cells = [tables.number_cell(measure, value) for value in (0.5001, 0.7, 0.4999, 0.6)] + [Cell("–")]
    assert [cell.mark for cell in tables.marked(cells, measure)] == ["best", "", "best", "second", ""]


def test_published_figures_stand_beside_ours_on_the_same_scale(study):
    methods = [method(name) for name in ("ce", "bce", "skea_topo")]
    errors = {"ce": 0.9, "bce": 0.5, "skea_topo": 0.3}
    results = study([dataset("snemi3d")], methods, errors, protocol="paper", published="skea-topo")
    (table,) = published.published_tables(results)
    ours, theirs, difference = table.rows[0].cells[1:4]
    assert (theirs.text, theirs.spread, table.rows[0].cells[-2].text) == ("82.84", "9.60", "27.09")
    assert difference.value == pytest.approx(ours.value - 0.8284)
    assert table.rows[-1].cells[3].value == pytest.approx(1)


@pytest.mark.parametrize(("paper", "quoted"), [("sdt", 6), (None, 0)])
def test_quoted_methods_appear_only_with_the_papers_settings(study, paper, quoted):
    glas = dataset("glas", "objects", 1, official_split=True)
    results = study([glas], [method("dt"), method("sdt")], protocol="paper", published=paper)
    rows = published.quoted_rows(results, tables.side_by_side(results)[0])
    assert sum(row.section.startswith("Quoted") for row in rows) == quoted
