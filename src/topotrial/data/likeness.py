"""Whether a folder's files are consecutive slices, which must not be dealt to folds one by one."""

from collections.abc import Sequence

import cv2
import numpy as np

_SIDE = 32
#: The least correlation between the sketches of neighbouring slices.
_ALIKE = 0.3


def sketch(objects: np.ndarray) -> np.ndarray:
    """Roughly where an image's boundaries lie, as a unit vector, so that a dot product is a correlation."""
    density = cv2.resize((objects == 0).astype(np.float32), (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    centred = density.ravel() - density.mean()
    return centred / (np.linalg.norm(centred) or 1)


def are_slices(sketches: Sequence[np.ndarray]) -> bool:
    """Whether most images resemble the next one, and more than they resemble one half the set away."""
    if len(sketches) < 4:
        return False
    rows = np.array(sketches)
    near, far = ((rows[step:] * rows[:-step]).sum(axis=1) for step in (1, (len(rows) + 1) // 2))
    return bool(np.median(near) > max(_ALIKE, np.median(far) + 0.05))
