"""Predict an image of any size: whole where it fits, else in tiles that blend into each other."""

import itertools

import numpy as np
import torch

from topotrial.targets import Codec
from topotrial.training.augmentation import rescaled
from topotrial.training.devices import Device
from topotrial.training.networks import Segmenter

TILE = 1536
#: The rim of a tile that is not used, because it lacks context. The paper's U-Net sees 107 pixels far.
MARGIN = 128
BLEND = 64


def predict(
    network: Segmenter, codec: Codec, image: np.ndarray, device: Device, scale: float = 1, tile: int = TILE
) -> np.ndarray:
    """The K×H×W prediction for H×W×C pixels, at their full size whatever ``scale`` the network works at."""
    small = rescaled(image, scale)
    prediction = None
    for (rows, row_share), (columns, column_share) in itertools.product(
        *(_tiles(s, tile) for s in small.shape[:2])
    ):
        piece = _predict_whole(network, codec, small[rows, columns], device)
        if prediction is None:
            prediction = np.zeros((len(piece), *small.shape[:2]), np.float32)
        prediction[:, rows, columns] += piece * np.outer(row_share, column_share)
    assert prediction is not None
    if scale == 1:
        return prediction
    return codec.enlarged(prediction, image.shape[:2])


@torch.no_grad()
def _predict_whole(network: Segmenter, codec: Codec, pixels: np.ndarray, device: Device) -> np.ndarray:
    network.eval()
    # Searching for the fastest convolution pays for thousands of equal crops, not for a few images.
    with device.autocast(), torch.backends.cudnn.flags(enabled=True, benchmark=False):
        logits = network(torch.from_numpy(pixels.astype(np.float32))[None].to(device.type))
    return codec.read_out(logits[0].float().contiguous().cpu().numpy())


def _tiles(size: int, tile: int) -> list[tuple[slice, np.ndarray]]:
    """The tiles along one axis, each with its share in each of its pixels. Shares sum to one.

    Tiles start at multiples of 64, so pooling falls as it would in the whole image.
    """
    overlap = 2 * MARGIN + BLEND
    rising = np.clip((np.arange(tile, dtype=np.float32) - MARGIN + 0.5) / BLEND, 0, 1)
    tiles = []
    for start in range(0, max(size - overlap, 1), tile - overlap):
        stop = min(start + tile, size)
        share = rising[: stop - start] if start else np.ones(stop, np.float32)
        tiles.append((slice(start, stop), share * rising[::-1] if stop < size else share))
    return tiles
