"""The threads, memory and time to ask for. They are generous guesses from a run's size, and grow on retry."""

import math

from topotrial.study.plan import Plan, Run

#: For a length in epochs, since the number of images is not known before the data is there.
ASSUMED_IMAGES = 150


def training_threads(plan: Plan, cores: int | None) -> int:
    if plan.launch.threads:
        return plan.launch.threads
    if plan.launch.device == "cpu":
        # Separate trainings use cores better than one with many threads, and results then do not
        # depend on how many cores there are.
        return 1
    return 8 if plan.cluster or cores is None else max(1, min(8, cores // gpu_slots(plan)))


def gpu_slots(plan: Plan) -> int:
    return len(plan.gpus) * plan.launch.jobs_per_gpu


def training_memory_mb(plan: Plan, name: str, attempt: int) -> int:
    run, device = plan.runs[name], plan.launch.device
    pixels = run.training.batch * run.training.crop**2
    activations = pixels * _width(run) * 120 if device == "cpu" else 0
    return attempt * (6000 + math.ceil((400 * pixels + activations) / 1e6))


def training_minutes(plan: Plan, name: str, threads: int, attempt: int) -> int:
    run, device = plan.runs[name], plan.launch.device
    training = run.training
    pixels = training.total_steps(ASSUMED_IMAGES) * training.batch * training.crop**2
    # Forward and backward, a U-Net takes about 1,100 operations per pixel and squared width.
    operations_per_second = 2e10 * threads if device == "cpu" else 1e13
    seconds_per_pixel = 1100 * _width(run) ** 2 / operations_per_second + 1e-6 / threads
    return attempt * (20 + math.ceil(pixels * seconds_per_pixel / 60))


def _width(run: Run) -> int:
    return run.network.width if run.network.encoder is None else 64
