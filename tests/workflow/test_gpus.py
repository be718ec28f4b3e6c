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
from pathlib import Path
from topotrial.study.gpus import lease
from topotrial.study.plan import Plan

plan, step, name = Plan.thaw(Path(os.environ["TOPOTRIAL_PLAN"])), sys.argv[1], sys.argv[2]
if step == "prepare":
    (plan.preparation(name) / ".done").touch()
else:
    started = time.time()
    with lease(plan.gpus, plan.launch.jobs_per_gpu):
        leased = time.time()
        time.sleep(1)
        seen = [os.environ["CUDA_VISIBLE_DEVICES"], started, leased, time.time()]
    Path("results/runs", name, ".done").write_text(json.dumps(seen))
"""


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
    (tmp_path / "stub.py").write_text(STUB)
    (tmp_path / "Stubfile").write_text(
        f'include: "{SHIPPED}/Snakefile"\nSTEP = shlex.join([sys.executable, "stub.py"])\n'
    )
    env = {"CUDA_VISIBLE_DEVICES": "2,5", "SLURM_JOB_ID": str(tmp_path)}
    project.snakemake(
        "all", "--cores", 8, "--until", "train", config=["threads=1"], snakefile="Stubfile", env=env
    )

    jobs = [json.loads(marker.read_text()) for marker in tmp_path.glob("results/runs/*/.done")]
    assert len(jobs) == 4
    assert {gpu for gpu, *_ in jobs} == {"2", "5"}
    for (gpu, _, leased, ended), (other, _, other_leased, other_ended) in itertools.combinations(jobs, 2):
        assert gpu != other or ended <= other_leased or other_ended <= leased
    # No job was started only to wait, although there were cores for all four.
    assert max(sum(start <= moment < end for _, start, _, end in jobs) for _, moment, *_ in jobs) == 2


def test_a_job_that_was_promised_a_gpu_fails_without_one(tmp_path):
    project = Project.create(tmp_path)
    project.write_study(methods=["ce"])
    project.snakemake(succeeds=False, env={"CUDA_VISIBLE_DEVICES": "99"})
    assert "promised a GPU" in project.table("runs").reason.item()


def test_a_limit_on_jobs_does_not_make_a_workstation_a_cluster(tmp_path):
    project = Project.create(tmp_path)
    project.write_study(methods=["ce"])
    project.snakemake("--dry-run", "--jobs", 2)
    assert Plan.thaw(*tmp_path.glob("results/plans/*.json")).launch.device == "cpu"
