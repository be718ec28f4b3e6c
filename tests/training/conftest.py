import pytest
import torch
import yaml

from topotrial.data.prepared import Prepared
from topotrial.steps.inputs import split_of
from topotrial.steps.prepare import prepare_data
from topotrial.study.launch import plan_launch
from topotrial.training.devices import Device
from topotrial.training.trainer import Trainer

CUDA = [pytest.mark.cuda, pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")]


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=CUDA)])
def device(request):
    return request.param


@pytest.fixture
def planned(tmp_path, monkeypatch):
    """Plans a study of one method on a few small generated images, and prepares them."""
    monkeypatch.chdir(tmp_path)

    def make(method="ce", dataset="grains", training=(), device="cpu", **settings):
        study = {
            "methods": [method],
            "datasets": [{"use": dataset, "generate": {"count": 8, "size": 64}}],
            "folds": 1,
            "network": {"width": 4, "depth": 2},
            "training": {"steps": 10, "batch": 2, "crop": 32, "precision": "float32"} | dict(training),
        }
        (tmp_path / "study.yaml").write_text(yaml.safe_dump(study | settings))
        plan = plan_launch({"study": "study.yaml", "device": device, "data": "data"})
        prepare_data(plan, *plan.datasets)
        return plan

    return make


@pytest.fixture
def trainer(planned):
    def make(*arguments, **settings):
        plan = planned(*arguments, **settings)
        (run,) = plan.runs.values()
        data = Prepared(plan.prepared(run.data))
        device = Device.open(plan.launch.device, run.training.precision, 1)
        return Trainer(run, data, split_of(plan, run, data), device)

    return make
