"""The scores of both protocols, and the object scores."""

from benchmarks.speed.race import Race, case
from benchmarks.speed.scenes import Scene
from tests.oracles import scores as oracle
from topotrial import metrics, topology

ORACLE = "SciPy, scikit-image and scikit-learn"


def _agree(ours: dict[str, float], theirs: dict[str, float]) -> bool:
    """Where a part of VI is exactly 0, scikit-image leaves a rounding error."""
    return all(abs(ours[name] - value) < 1e-9 for name, value in theirs.items())


@case(ORACLE, peer_up_to=512)
def paper_scores(scene: Scene) -> Race:
    masks = scene.prediction, scene.truth
    return Race(lambda: metrics.boundary_scores(*masks, "paper"), lambda: oracle.paper_scores(*masks), _agree)


@case(f"{ORACLE}, without Betti matching", peer_up_to=512)
def fair_scores(scene: Scene) -> Race:
    masks = scene.prediction, scene.truth
    return Race(lambda: metrics.boundary_scores(*masks), lambda: oracle.fair_scores(*masks), _agree)


# The peer measures each object without a partner against all others.
@case("SciPy", peer_up_to=512, except_on={"grains": 128, "noise": 128})
def object_scores(scene: Scene) -> Race:
    labels = topology.components(~scene.prediction)[0]
    return Race(
        lambda: metrics.object_scores([labels], [scene.objects]),
        lambda: oracle.object_scores(labels, scene.objects),
    )
