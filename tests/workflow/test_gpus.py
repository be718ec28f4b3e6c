"""Local GPUs: found, lent to one job at a time, and never silently done without."""

import itertools
import json
import os
import subprocess
import sys

import pytest

from tests.workflow.project import Project
from topotrial.files import SHIPPED
from topotrial.study.gpus import lease, visible_gpus
from topotrial.study.plan import Plan

# Stands in for every step: leases as training does, and notes what it saw and when.
STUB = """import json, os, sys, time
from contextlib import nullcontext
from pathlib import Path
from topotrial.study.gpus import lease
from topotrial.study.plan import Plan

plan, step, name = Plan.thaw(Path(os.environ["TOPOTRIAL_PLAN"])), sys.argv[1], sys.argv[2]
if step == "prepare":
    (plan.preparation(name) / ".done").touch()
else:
    started = time.time()
    with lease(plan.gpus, plan.launch.jobs_per_gpu) if plan.gpus else nullcontext():
        leased = time.time()
        time.sleep(1)
        seen = [os.environ["CUDA_VISIBLE_DEVICES"], started, leased, time.time()]
    Path("results/runs", name, ".done").write_text(json.dumps(seen))
"""


def stub_steps(folder):
    (folder / "stub.py").write_text(STUB)
    (folder / "Stubfile").write_text(
        f'include: "{SHIPPED}/Snakefile"\nSTEP = shlex.join([sys.executable, "stub.py"])\n'
    )
    return "Stubfile"


def stubbed_jobs(folder):
    return [json.loads(marker.read_text()) for marker in folder.glob("results/runs/*/.done")]


def most_at_once(jobs):
    return max(sum(start <= moment < end for _, start, _, end in jobs) for _, moment, *_ in jobs)


@pytest.mark.parametrize(
    ("listed", "found"), [("2,5", ["2", "5"]), ("", []), ("-1", []), ("1, GPU-ab,-1,0", ["1", "GPU-ab"])]
)
def test_visible_devices_are_honoured(monkeypatch, listed, found):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", listed)
    assert visible_gpus() == found


def test_otherwise_the_driver_is_asked(monkeypatch, tmp_path):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert visible_gpus() == []
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho GPU-a\necho GPU-b\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    assert visible_gpus() == ["GPU-a", "GPU-b"]


def test_shared_devices_fill_evenly_and_a_killed_job_frees_its_slot(monkeypatch, tmp_path):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setenv("SLURM_JOB_ID", str(tmp_path))
    hold = (
        "from topotrial.study.gpus import lease\nwith lease('25', 2) as gpu: print(gpu, flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", hold], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as job:
        assert job.stdout.readline() == b"2\n"
        with lease("25", 2) as second, lease("25", 2) as third, lease("25", 2) as fourth:
            assert (second, third, fourth) == ("5", "2", "5")
            job.kill()
            with lease("25", 2) as freed:
                assert freed == os.environ["CUDA_VISIBLE_DEVICES"] == "2"


def test_snakemake_runs_one_training_on_each_device(tmp_path):
    project = Project.create(tmp_path)
    project.write_study(methods=["ce", "dice", "bce", "focal"])
    snakefile = stub_steps(tmp_path)
    env = {"CUDA_VISIBLE_DEVICES": "2,5", "SLURM_JOB_ID": str(tmp_path)}
    project.snakemake(
        "all", "--cores", 8, "--until", "train", config=["threads=1"], snakefile=snakefile, env=env
    )

    jobs = stubbed_jobs(tmp_path)
    assert len(jobs) == 4
    assert {gpu for gpu, *_ in jobs} == {"2", "5"}
    for (gpu, _, leased, ended), (other, _, other_leased, other_ended) in itertools.combinations(jobs, 2):
        assert gpu != other or ended <= other_leased or other_ended <= leased
    # No job was started only to wait, although there were cores for all four.
    assert most_at_once(jobs) == 2


def test_a_job_that_was_promised_a_gpu_fails_without_one(tmp_path):
    project = Project.create(tmp_path)
    project.write_study(methods=["ce"])
    project.snakemake(succeeds=False, env={"CUDA_VISIBLE_DEVICES": "99"})
    assert "promised a GPU" in project.table("runs").reason.item()


def test_work_for_a_gpu_does_not_fall_back_to_the_cpu_unasked(tmp_path):
    project = Project.create(tmp_path)
    project.write_study(methods=["ce"], training={"steps": 10**9, "batch": 2, "crop": 32})
    refusal = project.snakemake(succeeds=False)
    assert "No GPU is visible" in refusal
    assert "Traceback" not in refusal
    assert not (tmp_path / "data" / "prepared").exists()
    assert project.planned()[0] == ["ce"]

    snakefile = stub_steps(tmp_path)
    project.snakemake("all", "--until", "train", config=["device=cpu"], snakefile=snakefile)
    assert len(stubbed_jobs(tmp_path)) == 1


def test_cpu_trainings_that_fill_the_memory_run_one_at_a_time(tmp_path):
    project = Project.create(tmp_path)
    project.write_study(methods=["ce", "dice", "bce"], training={"steps": 1, "batch": 1000, "crop": 2048})
    snakefile = stub_steps(tmp_path)
    project.snakemake("all", "--cores", 8, "--until", "train", config=["device=cpu"], snakefile=snakefile)
    jobs = stubbed_jobs(tmp_path)
    assert (len(jobs), most_at_once(jobs)) == (3, 1)


def test_a_limit_on_jobs_does_not_make_a_workstation_a_cluster(tmp_path):
    project = Project.create(tmp_path)
    project.write_study(methods=["ce"])
    project.snakemake("--dry-run", "--jobs", 2)
    assert Plan.thaw(*tmp_path.glob("results/plans/*.json")).launch.device == "cpu"
