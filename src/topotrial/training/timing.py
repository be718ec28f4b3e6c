"""How long a run's training steps take, measured on the steps themselves."""

import time
from statistics import median

from topotrial.errors import UserError
from topotrial.training.trainer import Trainer

WARM_UP = 2


def seconds_per_step(trainer: Trainer, steps: int) -> float:
    """The median time of ``steps`` steps with every term on, the making of their crops included."""
    times, last = [], trainer.steps - 1
    started = time.perf_counter()
    for batch in trainer.crops.on_device(range(WARM_UP + steps), trainer.device):
        for name, value in trainer.step(last, batch).items():
            if not value.isfinite():
                raise UserError(f"The term {name!r} is {value.item()} on an early batch.")
        trainer.device.synchronise()
        times.append(time.perf_counter() - started)
        started = time.perf_counter()
    return median(times[WARM_UP:])
