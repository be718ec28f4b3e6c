"""How a case is written, and how it is measured. ``cases/skea_topo.py`` has examples."""

import math
import os
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
import torch

from benchmarks.speed.scenes import GENERATED, Scene


def close(ours: Any, theirs: Any) -> bool:
    """Whether two results agree: masks and integers exactly, floats to 1e-4, containers item by item."""
    if isinstance(ours, dict):
        return all(close(ours[key], value) for key, value in theirs.items())
    if isinstance(ours, tuple | list):
        return len(ours) == len(theirs) and all(map(close, ours, theirs))
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    if ours.dtype.kind != "f" or ours.shape != theirs.shape:
        return np.array_equal(ours, theirs)
    # Gradients are tiny, so the absolute tolerance follows the largest value.
    largest = np.abs(theirs).max(initial=0, where=np.isfinite(theirs))
    return np.allclose(ours, theirs, rtol=1e-4, atol=1e-5 * largest, equal_nan=True)


@dataclass
class Race:
    """Two calls that do the same work, the test of their results, and the clock to time them by."""

    ours: Callable[[], Any]
    peer: Callable[[], Any]
    agree: Callable[[Any, Any], bool] = close
    clock: Callable[[], float] = time.process_time


@dataclass
class Case:
    name: str
    set_up: Callable[[Scene], Race]
    peer: str
    needs: str | None
    scenes: tuple[str, ...]
    peer_up_to: float
    except_on: dict[str, int]

    def suits_peer(self, scene: Scene) -> bool:
        return scene.truth.size <= self.except_on.get(scene.name, self.peer_up_to) ** 2


def case(
    peer: str,
    *,
    needs: str | None = None,
    scenes: tuple[str, ...] = GENERATED,
    peer_up_to: float = math.inf,
    except_on: dict[str, int] | None = None,
) -> Callable[[Callable[[Scene], Race]], Case]:
    """Mark a function from a `Scene` to a `Race` as a case of the same name. The function is not timed.

    Parameters
    ----------
    peer
        What ours is compared with, for the table.
    needs
        An optional module that the function imports. Without it the case is skipped.
    scenes
        The generated scenes to run on.
    peer_up_to
        The side of the largest image that the peer can manage. Beyond it, ours is timed alone.
    except_on
        That side for the scenes on which the peer is much slower.
    """
    return lambda set_up: Case(set_up.__name__, set_up, peer, needs, scenes, peer_up_to, except_on or {})


def tensors(scene: Scene, batch: int = 1) -> tuple[torch.Tensor, torch.Tensor]:
    """The scene as N×2×H×W logits and an N×H×W boolean target."""
    margin = torch.from_numpy(scene.margin)
    logits = torch.stack([-margin / 2, margin / 2])
    return logits.repeat(batch, 1, 1, 1), torch.from_numpy(scene.truth).repeat(batch, 1, 1)


def step(loss: Callable[[torch.Tensor], torch.Tensor], logits: torch.Tensor) -> Callable[[], tuple]:
    """A call that runs ``loss(logits)`` forward and backward, and returns the value and the gradient."""

    def run() -> tuple:
        leaf = logits.detach().requires_grad_()
        value = loss(leaf)
        value.backward()
        return value.item(), leaf.grad

    return run


def on_two_threads(call: Callable[[], Any]) -> Callable[[], Any]:
    """``call`` with torch, and so the kernels of a batch, on two threads. Time it by the wall clock."""

    def run() -> Any:
        torch.set_num_threads(2)
        result = call()
        torch.set_num_threads(1)
        return result

    return run


def best_time(call: Callable[[], Any], clock: Callable[[], float], budget: float) -> tuple[float, Any]:
    """The shortest of as many calls as fit in about ``budget`` seconds, and a result."""
    times: list[float] = []
    # A first call may include imports, so only a very slow one stands alone.
    while not times or sum(times) < (budget if len(times) > 1 else 3):
        start = clock()
        result = call()
        times.append(clock() - start)
    return min(times), result


def peak_bytes(call: Callable[[], Any]) -> int:
    """The most that a call holds at once in NumPy and Numba arrays, plus the most in torch tensors."""
    tracemalloc.start()
    call()
    arrays = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    os.environ["KINETO_LOG_LEVEL"] = "6"  # The profiler would log every start and stop.
    with torch.autograd.profiler.profile(profile_memory=True) as profile:
        call()
    events = sorted(profile.kineto_results.events(), key=lambda event: event.start_ns())
    return arrays + max(accumulate((event.nbytes() for event in events), initial=0))
