"""The threads, memory and time that trainings need, guessed from their size."""

import math
import os
from collections.abc import Iterable

from topotrial.errors import UserError
from topotrial.study.plan import Plan, Run

#: For a length in epochs, since the number of images is not known before the data is there.
ASSUMED_IMAGES = 150
#: The widths of the U-Nets that cost as much as a ResNet-18 LinkNet and a ResNet-50 DeepLabV3.
LIGHT_ENCODER, HEAVY_ENCODER = 16, 64
#: A training process before its first step.
IDLE_MB = 900
DAY_SECONDS = 24 * 3600


def training_threads(plan: Plan, cores: int | None) -> int:
    if plan.launch.threads:
        return plan.launch.threads
    if plan.launch.device == "cpu":
        # Separate trainings use cores better than one with many threads, and results then do not
        # depend on how many cores there are.
        return 1
    return 8 if plan.cluster or cores is None else max(1, min(8, cores // training_slots(plan)))


def training_slots(plan: Plan) -> int:
    """How many trainings this machine's GPUs, or else its memory, can hold at once."""
    if plan.gpus:
        return len(plan.gpus) * plan.launch.jobs_per_gpu
    largest = max(_step_mb(run, "cpu", HEAVY_ENCODER) for run in plan.runs.values())
    return max(1, int(machine_mb() / (IDLE_MB + largest)))


def machine_mb() -> float:
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e6


def refuse_gpu_work_on_cpu(runs: Iterable[Run], threads: int) -> None:
    """For want of a GPU, only trainings that a CPU can finish should fall back to it."""
    for run in runs:
        if IDLE_MB + _step_mb(run, "cpu", LIGHT_ENCODER) > machine_mb():
            cost = f"need more than this machine's {machine_mb() / 1e3:.0f} GB of memory"
        elif _seconds(run, "cpu", threads, LIGHT_ENCODER) > DAY_SECONDS:
            cost = "take more than a day"
        else:
            continue
        raise UserError(
            f"No GPU is visible, and on the CPU one training ({run.label}) would probably {cost}."
            " Check nvidia-smi and CUDA_VISIBLE_DEVICES. To try the study at a small size, add rehearse=true"
            " to --config; to train it on the CPU anyway, device=cpu. `topotrial run` takes --rehearse and"
            " --device cpu."
        )


def training_memory_mb(plan: Plan, name: str, attempt: int) -> int:
    """A request to a cluster: generous, and growing on retry."""
    return attempt * (6000 + math.ceil(_step_mb(plan.runs[name], plan.launch.device, HEAVY_ENCODER)))


def training_minutes(plan: Plan, name: str, threads: int, attempt: int) -> int:
    """A request to a cluster: generous, and growing on retry."""
    seconds = _seconds(plan.runs[name], plan.launch.device, threads, HEAVY_ENCODER)
    return attempt * (20 + math.ceil(seconds / 60))


def _step_mb(run: Run, device: str, encoder_width: int) -> float:
    activations = 120 * _width(run, encoder_width) if device == "cpu" else 0
    return run.training.batch * run.training.crop**2 * (400 + activations) / 1e6


def _seconds(run: Run, device: str, threads: int, encoder_width: int) -> float:
    training = run.training
    pixels = training.total_steps(ASSUMED_IMAGES) * training.batch * training.crop**2
    # Forward and backward, a U-Net takes about 1,100 operations per pixel and squared width.
    operations_per_second = 2e10 * threads if device == "cpu" else 1e13
    return pixels * (1100 * _width(run, encoder_width) ** 2 / operations_per_second + 1e-6 / threads)


def _width(run: Run, encoder_width: int) -> int:
    return run.network.width if run.network.encoder is None else encoder_width
