"""The batch of each training step, as a pure function of the seed, the fold and the step's number.

So every method sees the same crops in the same order, a resumed run needs no random state, and batches
can be made ahead on any thread.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from topotrial.data.prepared import Prepared
from topotrial.files import digest
from topotrial.losses import Objective
from topotrial.study.plan import Run
from topotrial.targets import Codec
from topotrial.training.augmentation import Warp, Window, draw_view, relight, rescaled
from topotrial.training.devices import Device


@dataclass(frozen=True)
class CropBatch:
    images: Tensor
    target: Tensor
    ignore: Tensor | None
    maps: dict[str, Tensor]

    def apply(self, move: Callable[[Tensor], Tensor]) -> "CropBatch":
        ignore = None if self.ignore is None else move(self.ignore)
        return CropBatch(
            move(self.images), move(self.target), ignore, {k: move(v) for k, v in self.maps.items()}
        )


class Crops:
    """Crops of the images ``indices``, with the target and the label maps that a method needs."""

    def __init__(self, run: Run, data: Prepared, indices: Sequence[int], codec: Codec, objective: Objective):
        self.run, self.data, self.indices, self.codec, self.objective = run, data, indices, codec, objective
        self.target_key = digest([run.identity["target"], run.training.scale])
        self.map_keys = {
            name: f"{name}-{digest([version, self.target_key])}"
            for name, version in objective.map_versions.items()
        }

    def batch(self, step: int) -> CropBatch:
        size = self.run.training.batch
        images, targets, ignores, maps = zip(
            *map(self._crop, range(step * size, (step + 1) * size)), strict=True
        )
        ignore = None
        if any(mask is not None and mask.any() for mask in ignores):
            nothing = np.zeros(images[0].shape[:2], bool)
            ignore = _stack(nothing if mask is None else mask for mask in ignores)
        return CropBatch(
            _stack(images), _stack(targets), ignore, {name: _stack(m[name] for m in maps) for name in maps[0]}
        )

    def on_device(self, steps: range, device: Device) -> Iterator[CropBatch]:
        """The batches of ``steps``. For a GPU they are made ahead, in pinned memory, while it computes."""
        if device.type == "cpu":
            yield from map(self.batch, steps)
            return
        with ThreadPoolExecutor(device.threads) as pool:
            upcoming = (pool.submit(lambda n: self.batch(n).apply(Tensor.pin_memory), step) for step in steps)
            ahead = deque(islice(upcoming, device.threads))
            while ahead:
                ahead.extend(islice(upcoming, 1))
                yield ahead.popleft().result().apply(lambda tensor: tensor.to(device.type, non_blocking=True))

    def _crop(self, number: int) -> tuple[np.ndarray, np.ndarray, np.ndarray | None, dict[str, np.ndarray]]:
        run = self.run
        epoch, place = divmod(number, len(self.indices))
        index = self.indices[
            np.random.default_rng([run.seed, run.fold, 0, epoch]).permutation(len(self.indices))[place]
        ]
        random = np.random.default_rng([run.seed, run.fold, 1, number])
        image = self._scaled("image", index, self.data.image(index))
        view = draw_view(image.shape, run.training, random)
        no_data = self.data.ignored(index, run.protocol)
        ignore = None if no_data is None else view.labels(self._scaled("no_data", index, no_data))
        target = self._target(index, view)
        return (
            relight(view.image(image), run.training, random),
            target,
            ignore,
            self._maps(index, view, target),
        )

    def _target(self, index: int, view: Window | Warp) -> np.ndarray:
        # A warp can tear a thin boundary, which encoding the warped ids mends.
        if self.codec.per_crop or (isinstance(view, Warp) and self.run.identity["target"]["kind"] == "mask"):
            return self.codec.encode(view.labels(self._objects(index)))
        return view.labels(self._whole_target(index))

    def _maps(self, index: int, view: Window | Warp, target: np.ndarray) -> dict[str, np.ndarray]:
        maps = {}
        for name, make in self.objective.label_maps.items():
            if isinstance(view, Warp) or name in self.objective.local_maps:
                maps[name] = make(np.ascontiguousarray(target))
            else:
                whole = self.data.derived(self.map_keys[name], index, partial(self._whole_map, make, index))
                maps[name] = view.labels(whole)
        return maps

    def _whole_map(self, make: Callable[[np.ndarray], np.ndarray], index: int) -> np.ndarray:
        return make(np.array(self._whole_target(index)))

    def _whole_target(self, index: int) -> np.ndarray:
        return self.data.derived(
            f"target-{self.target_key}", index, lambda: self.codec.encode(self._objects(index))
        )

    def _objects(self, index: int) -> np.ndarray:
        return self._scaled("objects", index, self.data.objects(index))

    def _scaled(self, name: str, index: int, array: np.ndarray) -> np.ndarray:
        scale = self.run.training.scale
        if scale == 1:
            return array
        return self.data.derived(
            f"{name}-at-{scale}", index, lambda: rescaled(array, scale, labels=array.ndim == 2)
        )


def _stack(arrays: Iterable[np.ndarray]) -> Tensor:
    return torch.from_numpy(np.ascontiguousarray(np.stack(list(arrays))))
