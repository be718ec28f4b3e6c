"""The training loop: history, validation, checkpoints, and the choice of the weights to keep."""

import math
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from pickle import UnpicklingError

import torch
from torch import Tensor

from topotrial.files import atomic
from topotrial.training.trainer import Trainer

HISTORY_POINTS = 50
VALIDATIONS = 5
#: Under ``paper``, weights are chosen after the last term has started, or else after this share of training.
PAPER_WARM_UP = 0.2


@dataclass
class Progress:
    """What a run has done so far. With the trainer's state, it is all that a checkpoint holds."""

    step: int = 0
    seconds: float = 0.0
    history: list[tuple[int, str, float]] = field(default_factory=list)
    best: tuple[float, int, dict[str, Tensor]] | None = None
    """The lowest validation VI, its step and its weights, where weights are chosen by it."""
    recent: list[dict[str, Tensor]] = field(default_factory=list)
    """The terms of the steps since the last record, left on the device so that no step waits for it."""
    diverged: str = ""

    def record_terms(self) -> dict[str, float]:
        """Move the recent steps' means into the history, unless one shows that training has diverged."""
        means, self.recent = _means(self.recent), []
        if broken := [name for name, value in means.items() if not math.isfinite(value)]:
            self.diverged = f"The term {broken[0]!r} was not finite by step {self.step}."
        else:
            self.history += [(self.step, name, value) for name, value in means.items()]
        return means


@dataclass(frozen=True)
class Checkpoints:
    path: Path
    fingerprint: str
    seconds: float

    def save(self, trainer: Trainer, progress: Progress) -> None:
        state = {name: part.state_dict() for name, part in trainer.stateful_parts().items()}
        with atomic(self.path) as draft:
            torch.save(state | {"progress": vars(progress), "fingerprint": self.fingerprint}, draft)

    def resume(self, trainer: Trainer) -> Progress:
        try:
            state = torch.load(self.path, map_location=trainer.device.type)
        except (OSError, EOFError, RuntimeError, UnpicklingError):  # None yet, or lost with its node.
            return Progress()
        if state["fingerprint"] != self.fingerprint:
            return Progress()
        for name, part in trainer.stateful_parts().items():
            # Only a GPU that computes in float16 leaves a scaler's state, and the job may have moved.
            if state[name]:
                part.load_state_dict(state[name])
        return Progress(**state["progress"])


def train(
    trainer: Trainer,
    validate: Callable[[], float],
    checkpoints: Checkpoints,
    say: Callable[[str], None],
    *,
    choose_weights: bool,
) -> Progress:
    """Train to the end, from the last checkpoint if there is one, and leave the kept weights in the network.

    With ``choose_weights``, the weights with the lowest ``validate()`` are kept, as Liu et al. (2024) did;
    otherwise the last.
    """
    trainer.try_loss()
    progress = checkpoints.resume(trainer)
    if progress.step:
        say(f"resuming after step {progress.step}")
    steps, epochs = trainer.steps, trainer.run.training.epochs
    validations = _spread((epochs or HISTORY_POINTS) if choose_weights else VALIDATIONS, steps)
    recorded = _spread(HISTORY_POINTS, steps) | validations
    started = saved = said = time.monotonic()

    for batch in trainer.crops.on_device(range(progress.step, steps), trainer.device):
        progress.recent.append(trainer.step(progress.step, batch))
        progress.step += 1
        checkpoint_due = time.monotonic() - saved >= checkpoints.seconds
        if progress.step not in recorded and not checkpoint_due:
            continue
        trainer.device.synchronise()
        progress.seconds += time.monotonic() - started
        if progress.step in recorded:
            means = progress.record_terms()
            if progress.diverged:
                return progress
            if time.monotonic() - said > 20:
                say(f"step {progress.step} of {steps}, loss {means['total']:.3f}")
                said = time.monotonic()
        if progress.step in validations:
            score = validate()
            progress.history.append((progress.step, "validation", score))
            if choose_weights:
                _keep_if_best(trainer, progress, score)
        if checkpoint_due:
            checkpoints.save(trainer, progress)
            saved = time.monotonic()
        started = time.monotonic()

    if progress.best:
        trainer.network.load_state_dict(progress.best[2])
    return progress


def _keep_if_best(trainer: Trainer, progress: Progress, score: float) -> None:
    warm_up = max(term.start for term in trainer.objective.recipe.terms.values()) or PAPER_WARM_UP
    if progress.step > warm_up * trainer.steps and (not progress.best or score < progress.best[0]):
        weights = {name: tensor.cpu().clone() for name, tensor in trainer.network.state_dict().items()}
        progress.best = (score, progress.step, weights)


def _spread(count: int, steps: int) -> set[int]:
    """Up to ``count`` step numbers, evenly spaced and ending with the last.

    >>> sorted(_spread(3, 10))
    [4, 7, 10]
    """
    return {-(-steps * number // count) for number in range(1, count + 1)}


def _means(steps: list[dict[str, Tensor]]) -> dict[str, float]:
    """Each term's mean over the steps in which it was on, and the mean of their sum."""
    values = defaultdict(list)
    for parts in steps:
        for name, value in parts.items():
            values[name].append(value)
    sums = {name: torch.stack(series).sum().item() for name, series in values.items()}
    return {name: total / len(values[name]) for name, total in sums.items()} | {
        "total": sum(sums.values()) / len(steps)
    }
