"""Whole reports: their files, their sameness, and users' text."""

import shutil
import subprocess

import matplotlib
import pytest

from tests.report.synthetic import dataset, generated, method, write_predictions, write_study
from topotrial.report.canvas import nth_look
from topotrial.report.folder import read_table, write_table
from topotrial.report.pictures import gather
from topotrial.report.plate import load_plates
from topotrial.report.render import render

ODD = "=my_loss 5% #1 $x^$"
ILLUSTRATIONS = [
    "skeaw_weights",
    "skeleton_or_distance",
    "critical_pixels",
    "energies",
    "alpha",
    "local_skeletons",
]
EXHIBITS = [
    {"kind": "table", "title": ODD, "methods": ["ce", "odd"]},
    {
        "kind": "sweep",
        "title": "Sweep",
        "setting": ODD,
        "lines": {"_a": {"ce": 0, "odd": 1}, "b": {"lost": 1}},
    },
    {"kind": "pairs", "title": "Pairs", "addition": ODD, "pairs": {"ce": "odd", "odd": "lost"}},
    {"kind": "bars", "title": "Bars", "methods": ["ce", "odd", "lost"], "time": True},
]


def text_of(pdf):
    if not shutil.which("pdftotext"):
        pytest.skip("needs Poppler's pdftotext")
    return " ".join(subprocess.check_output(["pdftotext", pdf, "-"], text=True).split())


def files_of(pdf):
    return {file.name: file.read_bytes() for file in (pdf, *pdf.with_suffix("").iterdir())}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    methods = [
        method("ce", cite=["liu2024"]),
        method("odd", ODD, cite=["Me & co., 100% mine"]),
        method("lost"),
    ]
    datasets = [dataset("cells", origin="generated"), dataset("gone", problem="No such folder")]
    failures = {("cells", "lost", fold): "diverged" for fold in range(3)}
    write_study(folder / "tables", methods, datasets, {"odd": 0.2}, failures, exhibits=EXHIBITS, trials=2)
    render(folder / "tables", folder / "study.pdf")
    return folder / "study.pdf"


def test_the_report_is_the_same_in_any_folder_and_earlier_parts_go(report, tmp_path):
    shutil.copytree(report.parent / "tables", tmp_path / "elsewhere")
    (tmp_path / "study").mkdir()
    (tmp_path / "study" / "figure-earlier.pdf").touch()
    with matplotlib.rc_context({"font.size": 30, "text.usetex": True}):
        render(tmp_path / "elsewhere", tmp_path / "study.pdf")
    assert files_of(tmp_path / "study.pdf") == files_of(report)


def test_users_text_stays_text_in_latex_csv_and_bibtex(report):
    parts = files_of(report)
    assert rb"=my\_loss 5\% \#1 \$x\textasciicircum{}\$ &" in parts["table-comparison.tex"]
    assert f"\n'{ODD},".encode() in parts["table-comparison.csv"]
    assert rb"Me \& co., 100\% mine" in parts["references.bib"]
    assert b"@inproceedings{liu2024," in parts["references.bib"]


def test_users_text_stays_text_in_the_pdf_and_its_figures(report):
    assert f"{ODD} beats ce on cells (generated)" in text_of(report)
    assert ODD in text_of(report.with_suffix("") / "figure-cost.pdf")
    assert "_a" in text_of(report.with_suffix("") / "figure-exhibit-2-cells.pdf")


def test_what_went_wrong_is_listed(report):
    assert "gone is missing. No such folder." in text_of(report)
    unfinished = read_table(report.with_suffix("") / "table-unfinished.csv")
    assert unfinished[["Dataset", "Method", "Runs", "Status"]].to_numpy().tolist() == [
        ["cells", "lost", "all 3", "diverged"],
        ["gone", "all", "all 9", "missing"],
    ]


def test_the_spreadsheet_has_the_means_of_the_runs(report):
    runs = read_table(report.parent / "tables" / "scores.csv").groupby(["method", "fold"])["vi"].mean()["ce"]
    row = read_table(report.with_suffix("") / "table-comparison.csv").iloc[0]
    found = row["cells (generated): VI ↓"], row["cells (generated): VI ↓ sd"]
    assert found == pytest.approx((runs.mean(), runs.std(ddof=0)), rel=1e-5)
    assert row["Note"] == "Generated data."


def test_a_study_with_no_finished_run_has_a_report(tmp_path):
    write_study(
        tmp_path, [method("ce"), method("odd")], [dataset("gone", problem="No such folder")], rehearsal=True
    )
    gather(tmp_path, tmp_path / "runs", {})
    render(tmp_path, tmp_path / "study.pdf")
    assert "No run has finished" in text_of(tmp_path / "study.pdf")


def test_no_two_methods_look_alike():
    assert len({nth_look(index) for index in range(84)}) == 84


def test_pictures_are_picked_by_rule_and_drawn_only_for_their_own_scores(tmp_path):
    tables, runs = tmp_path / "tables", tmp_path / "runs"
    data = {name: generated(name, tmp_path / "data") for name in ("neurites", "glands")}
    write_study(
        tables,
        [method("ce"), method("odd", ODD)],
        [dataset(name, prepared.kind, 2) for name, prepared in data.items()],
        image_names={name: [item.name for item in prepared.items] for name, prepared in data.items()},
        exhibits=[{"kind": "illustration", "figure": figure} for figure in ILLUSTRATIONS],
    )
    write_predictions(runs, tables, data)
    gather(tables, runs, {name: prepared.out for name, prepared in data.items()})
    render(tables, tmp_path / "study.pdf")

    scores, plates = read_table(tables / "scores.csv"), load_plates(tables)
    order = scores[scores["dataset"] == "neurites"].groupby("image")["vi"].mean().sort_values().index
    assert [heading for heading, _ in plates[0].groups] == [
        f"Median case: {order[2]}",
        f"Worst case: {order[-1]}",
    ]
    assert len(plates) == 3 + len(ILLUSTRATIONS)
    assert {f"figure-{plate.name}.pdf" for plate in plates} <= files_of(tmp_path / "study.pdf").keys()

    write_table(tables / "scores.csv", scores[1:])
    assert load_plates(tables) == []
