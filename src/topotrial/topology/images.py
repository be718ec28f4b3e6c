"""The one form in which kernels take their arrays, so that each compiles once."""

import numpy as np
from numpy.typing import ArrayLike

from topotrial.errors import UserError


def as_image(array: ArrayLike) -> np.ndarray:
    """``array`` as it is, if it is one H×W image."""
    image = np.asarray(array)
    if image.ndim != 2 or not image.size:
        raise UserError(f"Expected one H×W image, found shape {image.shape}. Pass images one at a time.")
    return image


def as_mask(array: ArrayLike) -> np.ndarray:
    """The non-zero pixels, as a contiguous bool image. It may be ``array`` itself."""
    return np.require(as_image(array), bool, ("C", "W", "E"))


def as_ids(array: ArrayLike) -> np.ndarray:
    """``array`` as it is, if it is one image of integers or booleans."""
    labels = as_image(array)
    if labels.dtype.kind not in "biu":
        raise UserError(f"Expected integer ids, found {labels.dtype}. Convert them with .astype(int).")
    return labels


def as_labels(array: ArrayLike) -> np.ndarray:
    """Contiguous int32 ids that are equal, and zero, where those of ``array`` are."""
    labels = as_ids(array)
    limits = np.iinfo(np.int32)
    if not np.can_cast(labels.dtype, np.int32) and (labels.max() > limits.max or labels.min() < limits.min):
        labels = np.where(labels, np.searchsorted(np.unique(labels), labels) + 1, 0)
    return np.require(labels, np.int32, ("C", "W", "E"))
