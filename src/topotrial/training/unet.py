"""The U-Net of Liu et al. (2024), at any width and depth."""

import itertools

import torch
from torch import Tensor, nn
from torch.nn import functional


class UNet(nn.Module):
    """Two padded 3×3 convolutions a level, max pooling down and transposed convolutions up.

    Examples
    --------
    >>> UNet(1, 2, width=4, depth=3)(torch.zeros(2, 1, 8, 12)).shape
    torch.Size([2, 2, 8, 12])
    """

    def __init__(self, inputs: int, outputs: int, *, width: int = 64, depth: int = 5) -> None:
        super().__init__()
        widths = [width << level for level in range(depth)]
        self.down = nn.ModuleList(_block(*pair) for pair in itertools.pairwise([inputs, *widths]))
        self.enlarge = nn.ModuleList(nn.ConvTranspose2d(2 * w, w, 2, stride=2) for w in widths[-2::-1])
        self.up = nn.ModuleList(_block(2 * w, w) for w in widths[-2::-1])
        # Made last, so that the number of outputs leaves all other initial weights alone.
        self.head = nn.Conv2d(width, outputs, 1)

    def forward(self, features: Tensor) -> Tensor:
        skipped = []
        for level, block in enumerate(self.down):
            features = block(functional.max_pool2d(features, 2) if level else features)
            skipped.append(features)
        for enlarge, block, skip in zip(self.enlarge, self.up, skipped[-2::-1], strict=True):
            features = block(torch.cat([skip, enlarge(features)], 1))
        return self.head(features)


def _block(inputs: int, outputs: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for channels in (inputs, outputs):
        # Batch norm would cancel a bias.
        layers += [
            nn.Conv2d(channels, outputs, 3, padding=1, bias=False),
            nn.BatchNorm2d(outputs),
            nn.ReLU(True),
        ]
    return nn.Sequential(*layers)
