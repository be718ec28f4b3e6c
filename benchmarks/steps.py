"""Time a training step of each method against cross-entropy: ``python -m benchmarks.steps``.

On a GPU this first runs the CUDA tests, and uses the Skea-Topo paper's size: its U-Net on ten 512² crops.
On a CPU it uses a U-Net of widths 16 to 128 on eight 128² crops. It needs neither Snakemake nor a download.
"""

import argparse
import contextlib
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path
from statistics import median

import torch
import yaml

from topotrial.data.prepared import Prepared
from topotrial.files import SHIPPED
from topotrial.steps.inputs import split_of
from topotrial.steps.prepare import prepare_data
from topotrial.study.launch import plan_launch
from topotrial.study.plan import Plan
from topotrial.study.study import shipped_methods
from topotrial.training.devices import Device
from topotrial.training.timing import seconds_per_step
from topotrial.training.trainer import Trainer

SIZES = {
    "cuda": {"network": {"width": 64, "depth": 5}, "training": {"batch": 10, "crop": 512}},
    "cpu": {"network": {"width": 16, "depth": 4}, "training": {"batch": 8, "crop": 128}},
}


def make_plan(methods: list[str], device: str, dataset: str | None) -> Plan:
    size = SIZES[device]
    generated = {"use": "neurites", "generate": {"count": 8, "size": 2 * size["training"]["crop"]}}
    study = {"methods": ["ce", *methods], "datasets": [dataset or generated], "folds": 1} | size
    Path("steps.yaml").write_text(yaml.safe_dump(study))
    plan = plan_launch({"study": "steps.yaml", "device": device, "data": "data"})
    prepare_data(plan, *plan.datasets)
    return plan


def crop_seconds(trainer: Trainer) -> float:
    """The time that one thread takes to make a batch, once the label maps of whole images are cached."""
    times = []
    for step in range(2 * len(trainer.crops.indices) // trainer.run.training.batch + 5):
        started = time.perf_counter()
        trainer.crops.batch(step)
        times.append(time.perf_counter() - started)
    return median(times[-3:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=shipped_methods())
    parser.add_argument("--steps", type=int, default=10, help="timed steps of each method")
    parser.add_argument("--threads", type=int, default=min(8, torch.get_num_threads()))
    parser.add_argument("--dataset", type=lambda path: str(Path(path).resolve()), help="a dataset's YAML")
    arguments = parser.parse_args()
    device = Device.open("auto", "auto", arguments.threads)
    failed = 0
    if device.type == "cuda":
        failed = subprocess.run([sys.executable, "-m", "pytest", "-q", "-m", "cuda"], cwd=SHIPPED).returncode
    else:
        print("There is no GPU, so the CUDA tests were not run.")

    warnings.filterwarnings("ignore", ".*iterations")
    print(f"{device.name}, {device.precision}, {SIZES[device.type]}")
    print(f"{'method':16}{'ms a step':>10}{'× CE':>7}{'ms for crops':>14}")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        plan = make_plan(arguments.methods, device.type, arguments.dataset)
        data, baseline = Prepared(plan.prepared(*plan.datasets)), None
        for entry in plan.studies["steps"].entries:
            run = plan.runs[entry.run]
            trainer = Trainer(run, data, split_of(plan, run, data), device)
            crops, seconds = crop_seconds(trainer), seconds_per_step(trainer, arguments.steps)
            # Timed again beside each method, because a machine's speed drifts.
            baseline = baseline or trainer
            ratio = seconds / seconds_per_step(baseline, arguments.steps)
            print(
                f"{entry.method:16}{1e3 * seconds:10.1f}{ratio:7.2f}{1e3 * crops:14.1f}",
                flush=True,
            )
    sys.exit(failed)


if __name__ == "__main__":
    main()
