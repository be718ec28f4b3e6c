import shutil
import subprocess

import pytest

from tests.report.synthetic import dataset, method, write_study
from topotrial.report.render import render


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler")
def test_the_validation_curve_is_labelled_with_the_score_that_training_recorded(tmp_path):
    write_study(tmp_path / "tables", [method("ce"), method("dice")], [dataset("cells", primary="ari")])
    render(tmp_path / "tables", tmp_path / "report.pdf")
    training, thresholds = (
        subprocess.check_output(["pdftotext", tmp_path / f"report/figure-{name}.pdf", "-"], text=True)
        for name in ("training", "thresholds")
    )
    assert ("VI" in training, "ARI" in training) == (True, False)
    assert "ARI" in thresholds
