"""Operations on an image's own pixels: its number type, its channels and its blank areas."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from topotrial.errors import UserError

#: A blank area holds a square of this side. Smaller spots of the same colour are glare or shadow.
_BLANK_SIDE = 7


def white(dtype: np.dtype) -> float:
    """The value of full brightness: an integer type's largest, or 1."""
    return float(np.iinfo(dtype).max) if dtype.kind in "iu" else 1.0


def common_type(dtypes: Iterable[np.dtype]) -> np.dtype:
    """The type that images of these types are brought to."""
    kinds = set(dtypes)
    if len(kinds) == 1 or all(dtype.kind == "u" for dtype in kinds):
        return np.result_type(*kinds)
    return np.dtype(np.float32)


def conform(image: np.ndarray, channels: int, dtype: np.dtype, name: str) -> np.ndarray:
    """Bring an H×W×C image to a dataset's channels and number type, so that white stays white.

    >>> conform(np.full((1, 1, 1), 255, np.uint8), 3, np.dtype(np.uint16), "a.png").tolist()
    [[[65535, 65535, 65535]]]
    """
    if image.dtype != dtype:
        if image.dtype.kind == "f" and (image.min() < 0 or image.max() > 1):
            raise UserError(
                f"{name} holds floats from {image.min():g} to {image.max():g}, which cannot be matched to the"
                f" other images' range. Scale it to 0..1, or save all images with one number type."
            )
        scaled = image * (white(dtype) / white(image.dtype))
        image = (scaled if dtype.kind == "f" else np.rint(scaled).clip(np.iinfo(dtype).min)).astype(dtype)
    if image.shape[2] == channels:
        return image
    if image.shape[2] == 1:
        return image.repeat(channels, axis=2)
    if channels == 1 and (image == image[..., :1]).all():
        return image[..., :1]
    raise UserError(f"{name} has {image.shape[2]} channels, not {channels}. Save it like the other images.")


def blank_areas(image: np.ndarray, color: Sequence[float]) -> np.ndarray:
    """Where an H×W×C image has areas of exactly this colour, or of this one value in every channel."""
    if len(set(color)) > 1 and len(color) != image.shape[2]:
        raise UserError(f"no_data: {list(color)} does not suit an image of {image.shape[2]} channel(s).")
    exact = np.ones(image.shape[:2], bool)
    for channel, value in enumerate(np.resize(color, image.shape[2]).tolist()):
        exact &= image[..., channel] == value
    square = np.ones((_BLANK_SIDE, _BLANK_SIDE), np.uint8)
    return cv2.morphologyEx(exact.view(np.uint8), cv2.MORPH_OPEN, square).view(bool)
