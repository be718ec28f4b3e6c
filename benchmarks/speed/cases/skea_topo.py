"""Thinning, distances, and the two terms of Skea-Topo."""

import time
from functools import partial

import torch
from scipy import ndimage

from benchmarks.speed.race import Race, case, on_two_threads, step, tensors
from benchmarks.speed.scenes import Scene
from tests.oracles import skea_topo as oracle
from topotrial import losses, targets, topology

# The noise scene differs from the cells only in its prediction.
LABELS = ("cells", "roads", "grains")
ORACLE = "SciPy and scikit-image"


@case("scikit-image, object by object", peer_up_to=1024)
def lee_thinning(scene: Scene) -> Race:
    labels = topology.components(~scene.prediction)[0] if scene.name == "noise" else scene.objects
    return Race(lambda: topology.skeletonize(labels), lambda: oracle.skeletonize(labels))


@case("scikit-image, object by object", scenes=LABELS, peer_up_to=1024)
def zhang_thinning(scene: Scene) -> Race:
    labels = scene.objects
    return Race(lambda: topology.skeletonize(labels, "zhang"), lambda: oracle.skeletonize(labels, "zhang"))


@case("SciPy", scenes=LABELS)
def distance_transform(scene: Scene) -> Race:
    inside = ~scene.truth
    return Race(lambda: topology.depth(inside), lambda: ndimage.distance_transform_edt(inside))


@case(ORACLE, peer_up_to=1024)
def critical_pixels(scene: Scene) -> Race:
    arguments = scene.prediction, scene.truth, topology.skeletons(scene.truth)
    return Race(lambda: topology.critical_pixels(*arguments), lambda: oracle.critical_pixels(*arguments))


# The peer transforms the whole image once for each object.
@case(ORACLE, scenes=LABELS, peer_up_to=1024, except_on={"grains": 256})
def skeaw_maps(scene: Scene) -> Race:
    return Race(lambda: targets.skeaw_maps(scene.truth), lambda: oracle.skeaw_maps(scene.truth))


@case("ours on one thread, by the wall clock", scenes=("cells",))
def bort_on_two_threads(scene: Scene) -> Race:
    logits, target = tensors(scene, batch=10 if scene.truth.size <= 1024**2 else 2)
    maps = {"skeletons": torch.from_numpy(topology.skeletons(scene.truth)).repeat(len(logits), 1, 1, 1)}
    bort = step(partial(losses.BoRTLoss(), target=target, maps=maps), logits)
    return Race(on_two_threads(bort), bort, clock=time.perf_counter)
