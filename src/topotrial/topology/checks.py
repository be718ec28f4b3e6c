"""Checks on what the functions that compare a prediction with its truth are given."""

from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike

from topotrial.errors import UserError
from topotrial.topology.images import as_mask


def as_masks(one: ArrayLike, other: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Two masks of one shape."""
    one = as_mask(one)
    return one, as_mask_like(other, one)


def as_mask_like(mask: ArrayLike, image: np.ndarray) -> np.ndarray:
    """A mask that has the shape of ``image``."""
    mask = as_mask(mask)
    if mask.shape != image.shape:
        raise UserError(f"The images have shapes {image.shape} and {mask.shape}. Pass two of one shape.")
    return mask


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    if value not in choices:
        raise UserError(f"{name} is {value!r}. Use {' or '.join(map(repr, choices))}.")
