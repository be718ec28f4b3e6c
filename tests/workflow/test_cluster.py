"""The shipped profiles on a real SLURM: `.ci/with-slurm pytest -m slurm tests/workflow`."""

import os
import subprocess

import pytest

from tests.workflow.project import Project
from topotrial.files import SHIPPED

pytestmark = [
    pytest.mark.slurm,
    pytest.mark.skipif("TOPOTRIAL_TEST_CLUSTER" not in os.environ, reason="needs .ci/with-slurm"),
]
IMPATIENT = ["--seconds-between-status-checks", 1, "--retries", 0, "--latency-wait", 5]
FLAGS = {
    "slurm": [
        "--slurm-status-command",
        "squeue",
        "--slurm-no-account",
        "--slurm-init-seconds-before-status-checks",
        2,
    ],
    "cluster-generic": [],
}


def study(path, methods):
    project = Project.create(path)
    project.write_loss("cancelled", "os.system('scancel $SLURM_JOB_ID'); time.sleep(60)")
    project.write_study(methods=methods)
    return project


def submitted(project):
    """What SLURM knows of each job that was sent from the project's folder."""
    listing = subprocess.run(
        ["scontrol", "--oneliner", "show", "job"], capture_output=True, text=True, check=True
    )
    jobs = [dict(field.partition("=")[::2] for field in line.split()) for line in listing.stdout.splitlines()]
    return [job for job in jobs if job.get("WorkDir") == str(project.path)]


@pytest.fixture(scope="module")
def local_scores(tmp_path_factory):
    project = study(tmp_path_factory.mktemp("local"), ["ce", "skea_topo"])
    project.snakemake()
    return (project.path / "results/trial/scores.csv").read_bytes()


@pytest.mark.parametrize("profile", FLAGS)
def test_a_study_on_the_cluster_equals_a_local_one_and_survives_a_killed_job(profile, local_scores, tmp_path):
    project = study(tmp_path, ["ce", "skea_topo", "cancelled"])
    flags = ["--profile", SHIPPED / "workflow/profiles" / profile, *IMPATIENT, *FLAGS[profile]]
    project.snakemake(*flags, config=["device=cpu"], succeeds=False)

    assert (tmp_path / "results/trial/scores.csv").read_bytes() == local_scores
    cancelled = project.table("runs").set_index("method").loc["cancelled"]
    assert cancelled.status == "failed"
    assert "killed" in cancelled.reason
    assert (tmp_path / "reports/trial.pdf").exists()

    jobs = submitted(project)
    kinds = [("train" in job["JobName"] + job.get("Comment", ""), job.get("TresPerJob", "")) for job in jobs]
    assert (
        sorted((trains, gpus.endswith("gpu:1")) for trains, gpus in kinds)
        == [(False, False)] * 2 + [(True, True)] * 3
    )
    assert {job["NumTasks"] for job in jobs} == {"1"}
    assert not any("NtasksPerTRES" in job for job in jobs)


def test_by_default_a_cluster_job_is_promised_a_gpu(tmp_path):
    """The stand-in GPUs cannot compute, so the job must get as far as finding that out."""
    project = study(tmp_path, ["ce"])
    flags = ["--profile", SHIPPED / "workflow/profiles/slurm", *IMPATIENT, *FLAGS["slurm"]]
    project.snakemake(*flags, succeeds=False)
    assert "promised a GPU" in project.table("runs").reason.item()
    assert [job["CPUs/Task"] for job in submitted(project)] == ["8"]
