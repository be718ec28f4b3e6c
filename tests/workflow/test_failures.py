"""Mistakes stop a study before it starts; crashes and kills lose nothing."""

import random
import subprocess
import sys
import time

import pytest
from safetensors.numpy import load_file

from tests.workflow.project import TINY, Project
from topotrial.study.launch import plan_launch


@pytest.fixture
def project(tmp_path):
    return Project.create(tmp_path)


def test_a_mistake_is_one_line_and_starts_nothing(project):
    project.write_study(methods=["ce", "skeatopo"])
    output = project.snakemake(succeeds=False)
    assert (
        "Error: trial.yaml: there is no method 'skeatopo'. Did you mean 'skea_topo'?" in output.splitlines()
    )
    assert "Traceback" not in output
    assert not (project.path / "results").exists()


def test_a_crash_a_divergence_and_a_missing_dataset_leave_the_rest_and_a_report(project):
    project.write_loss("crashes", "os.abort()")
    project.write_loss("diverges", "return logits.mean() * float('nan')")
    (project.path / "broken").mkdir()
    (project.path / "broken/a.png").write_text("not an image")
    broken = {
        "name": "broken",
        "kind": "boundaries",
        "images": "broken",
        "labels": "labels",
        "methods": ["ce"],
    }
    project.write_study(methods=["ce", "crashes", "diverges"], datasets=[*TINY["datasets"], broken])

    output = project.snakemake(succeeds=False)

    runs = project.table("runs").set_index(["dataset", "method"])
    assert runs.status.to_dict() == {
        ("cells", "ce"): "finished",
        ("cells", "crashes"): "failed",
        ("cells", "diverges"): "diverged",
        ("broken", "ce"): "missing",
    }
    assert "killed" in runs.reason["cells", "crashes"]
    assert "not finite" in runs.reason["cells", "diverges"]
    assert "1 of 4 runs finished" in output
    assert (project.path / "reports/trial.pdf").exists()
    assert project.planned()[0] == ["crashes"]


def test_a_run_killed_three_times_ends_as_one_left_alone(tmp_path, monkeypatch):
    def launch(folder):
        project = Project.create(tmp_path / folder)
        project.write_study(methods=["skea_topo"], training=TINY["training"] | {"steps": 300})
        monkeypatch.chdir(project.path)
        plan = plan_launch({"study": "trial.yaml", "device": "cpu", "checkpoint_seconds": 0})
        step = ["topotrial.steps", str(plan.freeze())]
        project.python(*step, "prepare", *plan.datasets)
        return project, plan, step

    def finish(project, plan, step):
        output = project.python(*step, "train", *plan.runs)
        project.python(*step, "score", *plan.runs, *plan.scorings)
        project.python(*step, "collect", "trial")
        weights = load_file(next(project.path.glob("results/runs/*/weights.safetensors")))
        tables = [(project.path / f"results/trial/{name}.csv").read_bytes() for name in ("scores", "history")]
        return output, {name: array.tobytes() for name, array in weights.items()}, tables

    _, *alone = finish(*launch("alone"))

    project, plan, step = launch("killed")
    checkpoint = project.path / "results/runs" / next(iter(plan.runs)) / "checkpoint.pt"
    moments = random.Random(0)

    def written():
        return checkpoint.stat().st_mtime_ns if checkpoint.exists() else None

    for _ in range(3):
        before, job = written(), subprocess.Popen([sys.executable, "-m", *step, "train", *plan.runs])
        while written() == before and job.poll() is None:
            time.sleep(0.005)
        time.sleep(moments.uniform(0, 0.1))
        job.kill()
        assert job.wait() == -9
    output, *killed = finish(project, plan, step)

    assert "resuming after step" in output
    assert killed == alone


def test_two_workflows_at_once_train_a_run_once(project, monkeypatch):
    project.write_study(methods=["ce"])
    monkeypatch.chdir(project.path)
    plan = plan_launch({"study": "trial.yaml", "device": "cpu"})
    step = ["topotrial.steps", str(plan.freeze())]
    project.python(*step, "prepare", *plan.datasets)
    command = [sys.executable, "-m", *step, "train", *plan.runs]
    jobs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    outputs = [job.communicate()[0] for job in jobs]
    assert [job.returncode for job in jobs] == [0, 0]
    assert sum("12 steps" in output for output in outputs) == 1
