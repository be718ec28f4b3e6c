"""From YAML to runs: what is refused, what is shared, and what changes a run's folder."""

import subprocess
import sys
from collections import Counter

import pytest

from topotrial.errors import UserError
from topotrial.study import resources
from topotrial.study.launch import plan_launch
from topotrial.study.plan import Plan

BASE = "datasets: [neurites]\nmethods: [ce, skea_topo]\n"


@pytest.fixture
def plan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def make(text=None, **config):
        if text is not None:
            (tmp_path / "my.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return plan_launch({"study": "my.yaml", "device": "cpu"} | config)

    return make


def with_method(entry):
    return f"datasets: [neurites]\nmethods: [{entry}]"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BASE + "trainig: {steps: 3}", "unknown key 'trainig'. Did you mean 'training'?"),
        (BASE + "training: {step: 3}", "training: unknown key 'step'. Did you mean 'steps'?"),
        (BASE + "training: {steps: many}", "training.steps: should be a valid integer"),
        (BASE + "training: {steps: 400, epochs: 3}", "'steps' or 'epochs', not both"),
        (BASE + "folds: {cont: 3}", "Did you mean 'count'?"),
        (BASE + "methods: [ce]", "line 3: 'methods' is set twice"),
        (BASE + "seeds: [1, 1]", "seeds: 1 is there twice"),
        (BASE + "baseline: skea", "'skea' is not in this study. Did you mean 'skea_topo'?"),
        (BASE + "primary: object_dice", "no score 'object_dice'"),
        (BASE + "extends: fiar", "Did you mean 'fair'?"),
        (BASE + "network: {architecture: deeplab3}", "Did you mean 'deeplabv3'?"),
        (BASE + "network: {architecture: fpn}", "needs an 'encoder'"),
        (BASE + "network: {architecture: fpn, encoder: resnet18, width: 16}", "settings of paper_unet"),
        (BASE + "exhibits: [{kind: table, title: T, methods: [cee]}]", "Did you mean 'ce'?"),
        ("methods: [ce]", "needs 'datasets' and 'methods'"),
        (with_method("cl_dice"), "no method 'cl_dice'. Did you mean 'cldice'?"),
        (with_method("{name: skeaw, set: {skeaw.diter: 1}}"), "Did you mean 'd_iter'?"),
        (with_method("{name: skeaw, set: {d_iter: 1}}"), "Did you mean 'skeaw.d_iter'?"),
        (with_method("{name: skeaw, set: {skeaw.start: 0.5}}"), "nothing is learnt at first"),
        (with_method("{name: 'a;b', recipe: ce}"), "'a;b' is not a usable name"),
        (with_method("{name: x, predictions: nowhere}"), "nowhere does not exist"),
        (with_method("ce, {name: ce, recipe: dice}"), "'ce' is there twice"),
        ("methods: [ce]\ndatasets: [nuerites]", "Did you mean 'neurites'?"),
        ("methods: [ce]\ndatasets: [{use: roads, method: [ce]}]", "Did you mean 'methods'?"),
        ("methods: [ce]\ndatasets: [{kind: objects, images: imgs, labels: .}]", "imgs does not exist"),
        ("methods: [skeaw]\ndatasets: [{use: roads, set: {skeaw.w: 1}}]", "one recipe per method"),
    ],
)
def test_a_mistake_is_named_in_one_line(plan, text, message):
    with pytest.raises(UserError) as raised:
        plan(text)
    assert message in str(raised.value)
    assert "my.yaml" in str(raised.value)
    assert "\n" not in str(raised.value)


def test_mistakes_on_the_command_line(plan):
    with pytest.raises(UserError, match=r"no study 'paper'. Did you mean 'papers'\?"):
        plan(study="paper")
    with pytest.raises(UserError, match=r"--config: unknown key 'stduy'. Did you mean 'study'\?"):
        plan(stduy="demo")


@pytest.mark.parametrize(
    "text",
    [
        (BASE.replace("\n", "\r\n")).encode("utf-8-sig"),
        BASE.encode("utf-16"),
        "datasets: neurites\nmethods: ce, skea_topo\n",
        BASE + "title: Another\nprimary: ari\nbaseline: skea_topo\nseeds: 1",
        BASE + "training: {learning_rate: 2e-3, augment: [turns, flips]}\nfolds: {count: 3}",
        with_method("ce, {name: mine, recipe: skea_topo, set: {bort.ff: true, bort.weight: 1}}"),
    ],
)
def test_the_same_settings_however_written_are_the_same_runs(plan, text):
    assert plan(text).runs.keys() == plan(BASE).runs.keys()


@pytest.mark.parametrize(
    "change",
    ["protocol: paper", "seeds: [1]", "folds: {gap: 3}", "network: {width: 8}", "training: {scale: 0.5}"],
)
def test_whatever_shapes_training_makes_new_runs(plan, change):
    assert plan(BASE + change).runs.keys().isdisjoint(plan(BASE).runs)


def test_a_rehearsal_is_small_marked_and_kept_apart(plan):
    real, rehearsal = plan(study="skea-topo"), plan(study="skea-topo", rehearse="true")
    assert real.runs.keys().isdisjoint(rehearsal.runs)
    assert rehearsal.studies["skea-topo-rehearsal"].record["rehearsal"]
    assert {run.training.total_steps(100) for run in rehearsal.runs.values()} == {5}


def test_the_papers_studies_have_the_papers_runs_and_share_them(plan):
    papers = plan(study="papers")
    runs = {name: {entry.run for entry in study.entries} for name, study in papers.studies.items()}
    assert len(runs["skea-topo"]) == 94
    assert len(runs["skea-topo"] & runs["skea-topo-ablations"]) == 7 * 3
    assert len(runs["sdt"] & runs["sdt-ablations"]) == 1
    assert papers.runs[papers.studies["skea-topo"].entries[0].run].training.total_steps(60) == 300
    roads = next(run for name, run in papers.runs.items() if name.startswith("mass_roads-skea_topo"))
    assert roads.identity["terms"]["bort"]["options"]["tfn_weight"] == "balanced"


def test_fair_has_every_method_on_every_dataset(plan):
    entries = plan(study="fair").studies["fair"].entries
    assert Counter(entry.dataset for entry in entries) == {
        "snemi3d": 270,
        "iron": 270,
        "mass_roads": 90,
        "glas": 90,
    }


def test_extending_a_study_reuses_its_runs(plan, tmp_path):
    (tmp_path / "mine.yaml").write_text("terms: {focal: {loss: FocalLoss, options: {gamma: 1}}}")
    extended = plan("extends: fair\nmethods: [all, mine]")
    added = extended.runs.keys() - plan(study="fair").runs.keys()
    assert len(added) == 24
    assert all("-mine-" in name for name in added)


def test_every_method_gets_as_many_different_trials(plan):
    tuned = plan("datasets: [neurites]\nmethods: all\nfolds: 1\ntrials: 4")
    entries = tuned.studies["my"].entries
    assert len(tuned.runs) == len(entries) == 30 * 4
    changes = {method: [e.changes for e in entries if e.method == method] for method in ("ce", "skea_topo")}
    assert changes["ce"] == [{}, *({"training.learning_rate": rate} for rate in (0.004, 0.001, 0.008))]
    assert changes["skea_topo"] == [{}, {"skeaw.d_iter": 1}, {"bort.weight": 0.3}, {"bort.weight": 3.0}]


def test_a_frozen_plan_ignores_later_edits(plan, tmp_path):
    made = plan(study="papers")
    assert Plan.thaw(made.freeze()).model_dump(mode="json") == made.model_dump(mode="json")


def test_requests_follow_the_size_of_a_run_and_grow_on_retry(plan):
    small, large = plan(BASE), plan(BASE + "network: {width: 64}\ntraining: {crop: 512}")
    requests = [
        (
            resources.training_memory_mb(made, name, attempt),
            resources.training_minutes(made, name, 1, attempt),
        )
        for made, attempt in ((small, 1), (large, 1), (large, 2))
        for name in list(made.runs)[:1]
    ]
    for memory_or_minutes in zip(*requests, strict=True):
        assert memory_or_minutes[0] < memory_or_minutes[1] < memory_or_minutes[2]


@pytest.mark.parametrize(
    ("study", "gigabytes", "slots"), [("papers", 8, 1), ("papers", 64, 2), ("demo", 8, 8), ("demo", 0.5, 1)]
)
def test_memory_limits_the_trainings_on_a_cpu(plan, monkeypatch, study, gigabytes, slots):
    monkeypatch.setattr(resources, "machine_mb", lambda: 1e3 * gigabytes)
    assert resources.training_slots(plan(study=study)) == slots


@pytest.mark.parametrize(
    ("study", "gigabytes", "cost"),
    [("skea-topo", 16, "16 GB"), ("skea-topo", 512, "a day"), ("sdt", 512, "a day"), ("fair", 512, "a day")],
)
def test_the_full_size_studies_are_work_for_a_gpu(plan, monkeypatch, study, gigabytes, cost):
    monkeypatch.setattr(resources, "machine_mb", lambda: 1e3 * gigabytes)
    with pytest.raises(UserError, match=cost):
        resources.refuse_gpu_work_on_cpu(plan(study=study).runs.values(), 1)


@pytest.mark.parametrize("study", ["demo", "isbi2012-cpu", "snemi3d-cpu", "glas-cpu", "papers", "fair"])
def test_small_studies_and_rehearsals_suit_a_laptop(plan, monkeypatch, study):
    monkeypatch.setattr(resources, "machine_mb", lambda: 4e3)
    made = plan(study=study, rehearse=study in ("papers", "fair"))
    resources.refuse_gpu_work_on_cpu(made.runs.values(), 1)
    assert resources.training_slots(made) >= 2


def test_planning_imports_nothing_heavy():
    code = (
        "import sys; from topotrial.study.launch import plan_launch; plan_launch({'study': 'papers'});"
        "print(*{'torch', 'numba', 'pandas', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""


def test_datasets_that_are_declared_alike_differ_by_their_files(plan, tmp_path):
    for organ in ("liver", "lung"):
        (tmp_path / organ).mkdir()
        (tmp_path / organ / "a.png").write_text(organ)
        (tmp_path / organ / "my.yaml").write_text(
            "methods: [ce]\ndatasets: [{kind: objects, images: ., labels: .}]"
        )
    liver, lung = plan(study="liver/my.yaml"), plan(study="lung/my.yaml")
    assert liver.runs.keys().isdisjoint(lung.runs)
    assert liver.datasets.keys().isdisjoint(lung.datasets)


def test_the_gap_counts_under_an_official_split_too(plan):
    study = "methods: [ce]\ndatasets: [glas]\nfolds: "
    assert (
        plan(study + "{gap: 0}").runs.keys() != plan(study + "3").runs.keys() == plan(study + "5").runs.keys()
    )


def test_a_changed_recipe_is_not_described_as_the_original(plan):
    methods = plan(with_method("warp, {name: released, recipe: warp, set: {warp.flip_test: released}}"))
    original, changed = methods.studies["my"].record["methods"]
    assert "simple points" in original["departs"]
    assert (changed["summary"], changed["departs"]) == ("Warp with warp.flip_test = released.", "")
