"""Each public dataset, from a stand-in archive on a loopback server to a scored run."""

import pytest

from tests.stand_ins import served_overrides, write_archives
from topotrial.steps.collect import collect
from topotrial.steps.score import score_run
from topotrial.steps.train import train_run


@pytest.mark.parametrize("name", ["snemi3d", "iron", "mass_roads", "glas", "isbi2012"])
def test_from_a_served_archive_to_scores(planned, tmp_path, name):
    write_archives(tmp_path / "served")
    with served_overrides(tmp_path / "served") as overrides:
        plan = planned("skea_topo", datasets=[{"use": name} | overrides[name]])
    train_run(plan, *plan.runs, threads=1)
    score_run(plan, *plan.runs, *plan.scorings)
    (outcome,) = collect(plan, "study")
    assert outcome.status == "finished"
    assert all(
        ("object_dice" if name == "glas" else "vi") in row for row in outcome.scored["scores"].values()
    )
