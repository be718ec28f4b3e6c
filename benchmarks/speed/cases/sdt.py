"""The skeleton-aware distance transform, and the two decoders."""

import numpy as np

from benchmarks.speed.race import Race, case
from benchmarks.speed.scenes import Scene
from tests.oracles import sdt as oracle
from topotrial import targets

LABELS = ("cells", "roads", "grains")


@case("SciPy and scikit-image, object by object", scenes=LABELS, peer_up_to=1024)
def sdt_target(scene: Scene) -> Race:
    return Race(lambda: targets.sdt(scene.objects), lambda: oracle.sdt(scene.objects))


@case("scikit-image's watershed", peer_up_to=2048)
def sdt_decoding(scene: Scene) -> Race:
    """Watersheds may break ties differently, so a few pixels may differ."""
    energy = np.float32(0.5 + scene.margin / 10 if scene.name == "noise" else targets.sdt(scene.objects))
    return Race(
        lambda: targets.decode_sdt(energy),
        lambda: oracle.decode_sdt(energy),
        agree=lambda ours, theirs: np.mean(ours == theirs) > 0.98,
    )


@case("NumPy, disc by disc", scenes=LABELS, peer_up_to=128)
def ss_decoding(scene: Scene) -> Race:
    scales = targets.skeleton_scales(scene.objects)
    return Race(
        lambda: targets.decode_scales(scales > 0, scales), lambda: oracle.decode_scales(scales > 0, scales)
    )
