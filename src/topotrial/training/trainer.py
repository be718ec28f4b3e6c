"""A network, its loss and its optimiser, and one step of training."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from topotrial import targets
from topotrial.data.prepared import Prepared
from topotrial.data.splits import Split
from topotrial.losses import Objective
from topotrial.study.plan import Run
from topotrial.study.settings import Training
from topotrial.training.crops import CropBatch, Crops
from topotrial.training.devices import Device
from topotrial.training.networks import Segmenter


class Trainer:
    """Everything that a run starts with. ``fetched`` is the folder of a pretrained encoder."""

    def __init__(self, run: Run, data: Prepared, split: Split, device: Device, fetched: Path | None = None):
        assert run.recipe is not None
        self.run, self.device = run, device
        self.steps = run.training.total_steps(len(split.train))
        self.codec = targets.codec(run.recipe.target, data.kind, run.training.scale)
        self._seed(-1)
        self.network = Segmenter(run.network, data.channels, self.codec.channels, fetched)
        fair = run.protocol == "fair"
        self.network.standardise(*data.statistics(split.train if fair else range(len(data.items)), fair))
        self.network.to(device.type, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.objective = Objective(run.recipe).to(device.type)
        self.class_counts = data.class_counts(split.train)
        self.crops = Crops(run, data, split.train, self.codec, self.objective)
        # A user's loss may have weights of its own to learn.
        self.parameters = [*self.network.parameters(), *self.objective.parameters()]
        self.optimizer = _optimizer(self.parameters, run.training)
        self.scaler = torch.amp.GradScaler(device.type, enabled=device.dtype == torch.float16)

    def step(self, number: int, batch: CropBatch) -> dict[str, Tensor]:
        """Learn from one batch, and return its weighted terms without waiting for a GPU."""
        self._seed(number)
        self.network.train()
        self.optimizer.param_groups[0]["lr"] = learning_rate(self.run.training, number, self.steps)
        with self.device.autocast():
            logits = self.network(batch.images)
        parts = self._parts(self.objective, logits, batch, number)
        self.optimizer.zero_grad()
        self.scaler.scale(torch.stack(list(parts.values())).sum()).backward()
        self.scaler.unscale_(self.optimizer)
        torch.nn.utils.clip_grad_norm_(self.parameters, self.run.training.clip, foreach=True)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        return {name: part.detach() for name, part in parts.items()}

    def try_loss(self) -> None:
        """Run a copy of the whole loss, so that a late term neither fails late nor is timed compiling."""
        batch = next(self.crops.on_device(range(1), self.device))
        shape = (len(batch.images), self.codec.channels, *batch.images.shape[1:3])
        logits = torch.randn(shape, device=self.device.type, requires_grad=True)
        self._parts(Objective(self.objective.recipe).to(self.device.type), logits, batch, self.steps - 1)

    def _parts(self, objective: Objective, logits: Tensor, batch: CropBatch, step: int) -> dict[str, Tensor]:
        return objective.parts(
            logits.to(torch.float32).contiguous(),
            batch.target,
            ignore=batch.ignore,
            maps=batch.maps,
            progress=step / self.steps,
            class_counts=self.class_counts,
        )

    def stateful_parts(self) -> dict[str, Any]:
        return {
            "network": self.network,
            "objective": self.objective,
            "optimizer": self.optimizer,
            "scaler": self.scaler,
        }

    def _seed(self, step: int) -> None:
        """Seeding every step makes dropout the same whether or not the run was resumed."""
        seed = int(np.random.SeedSequence([self.run.seed, self.run.fold, 2, step + 1]).generate_state(1)[0])
        torch.default_generator.manual_seed(seed)
        if self.device.type == "cuda":
            torch.cuda.manual_seed(seed)


def learning_rate(settings: Training, step: int, steps: int) -> float:
    """The rate of the step numbered ``step``, from 0.

    >>> [round(learning_rate(Training(learning_rate=1, schedule="step"), n, 50), 2) for n in (9, 10, 49)]
    [1.0, 0.8, 0.41]
    """
    if settings.schedule == "step":
        return settings.learning_rate * 0.8 ** (5 * step // steps)
    return settings.learning_rate * (1 + math.cos(math.pi * step / steps)) / 2


def _optimizer(parameters: list[torch.nn.Parameter], settings: Training) -> torch.optim.Optimizer:
    shared: dict[str, Any] = {
        "lr": settings.learning_rate,
        "weight_decay": settings.weight_decay,
    }
    if settings.optimizer == "sgd":
        # Not fused: if float16 overflows in the first step, fused SGD keeps uninitialised momentum.
        return torch.optim.SGD(parameters, momentum=0.9, foreach=True, **shared)
    return (torch.optim.AdamW if settings.optimizer == "adamw" else torch.optim.Adam)(
        parameters, fused=True, **shared
    )
