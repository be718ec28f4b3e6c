"""Scores: pure functions of a prediction and its truth. ``docs/scores.md`` defines each."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from topotrial.metrics.scoring import boundary_scores, checkpoint_vi, image_scores, object_scores

__all__ = ["boundary_scores", "checkpoint_vi", "image_scores", "object_scores"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that a report can import `pooling` without Numba.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("topotrial.metrics.scoring"), name)
