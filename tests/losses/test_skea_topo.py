"""Skeaw and BoRT, against the authors' code and their definitions."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch

from topotrial import losses, targets, topology
from topotrial.errors import UserError

REFERENCE = Path(__file__).parents[1] / "reference"
LOSSES = {
    "skeaw": lambda: losses.build("skeaw"),
    "skeaw_dilation0": lambda: losses.SkeawLoss(d_iter=0),
    "skeaw_dilation1": lambda: losses.SkeawLoss(d_iter=1),
    "skeaw_uniform_boundary": lambda: losses.SkeawLoss(uniform_boundary=True),
    "skea_topo": lambda: losses.build("skea_topo"),
    "bort_term": losses.BoRTLoss,
    "bort_term_without_ff": lambda: losses.BoRTLoss(ff=False),
    "bort_term_without_tt": lambda: losses.BoRTLoss(tt=False),
    "bort_term_without_tt_ff": lambda: losses.BoRTLoss(tt=False, ff=False),
    "bort_term_roads": lambda: losses.BoRTLoss(ff=False, tfn_weight="balanced"),
}


def inputs(case="a"):
    arrays = np.load(REFERENCE / "baselines/inputs.npz")
    return torch.tensor(arrays[f"{case}_logits"]).double(), torch.tensor(arrays[f"{case}_target"]).bool()


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float64, 1e-6), (torch.float32, 1e-4)])
@pytest.mark.parametrize("case", "ab")
@pytest.mark.parametrize("name", LOSSES)
def test_reference(name, case, dtype, tolerance):
    expected = json.loads((REFERENCE / "skea-topo/values.json").read_text())["losses"][name][case]
    logits, target = inputs(case)
    logits = logits.to(dtype).requires_grad_()
    value = LOSSES[name]()(logits, target)
    value.backward()
    assert value.item() == pytest.approx(expected["value"], rel=tolerance)
    assert logits.grad.norm().item() == pytest.approx(expected["grad_norm"], rel=tolerance)


@pytest.mark.parametrize("tfp_weight", [0.5, "balanced"])
@pytest.mark.parametrize("critical", ["skeleton", "warp"])
def test_bort_is_the_weighted_mean_of_its_six_costs(critical, tfp_weight):
    logits, target = inputs()
    total = weights = 0
    for p, y in zip(logits.softmax(1)[:, 1].numpy(), target.numpy(), strict=True):
        hard = p > 0.5
        if critical == "warp":
            topological = topology.warp_critical_pixels(hard, y)
        else:
            topological = np.logical_or(*topology.critical_pixels(hard, y))
        fn, fp = y & ~hard, hard & ~y
        for pixels, cost, weight in [
            (hard & y, 1 - p, 1),
            (~hard & ~y, p, 1),
            (fn & topological, 1 - p, 3),
            (fp & topological, p, (~y).sum() / y.sum() if tfp_weight == "balanced" else tfp_weight),
            (fn & ~topological, p, 1),
            (fp & ~topological, 1 - p, 1),
        ]:
            total, weights = total + weight * cost[pixels].sum(), weights + weight * pixels.sum()
    loss = losses.BoRTLoss(critical=critical, tfn_weight=3, tfp_weight=tfp_weight)
    assert loss(logits, target).item() == pytest.approx(total / weights)


def test_skeaw_with_the_printed_object_map():
    logits, target = inputs()
    p, y = logits.softmax(1)[0, 1].numpy(), target[0].numpy()
    (boundary, objects), (c0, c1) = targets.skeaw_maps(y, object_map="eq4"), targets.class_weights(y)
    w1, w0 = (4 * boundary + c1) * y, (4 * objects + c0) * ~y
    expected = -(w1 * np.log(p) + w0 * np.log(1 - p)).sum() / (w0 + w1).sum()
    loss = losses.SkeawLoss(d_iter=0, w=4, object_map="eq4")
    assert loss(logits[:1], target[:1]).item() == pytest.approx(expected)


def test_bort_alone_closes_a_gap():
    ring = torch.zeros(1, 24, 24, dtype=torch.bool)
    ring[:, 4:20, 4:20] = True
    ring[:, 6:18, 6:18] = False
    logits = torch.where(ring, 2.0, -2.0)[:, None]
    logits[..., 4:6, 10:15] = -0.85
    optimizer = torch.optim.Rprop([logits.requires_grad_()], lr=0.3)
    for _ in range(5):
        optimizer.zero_grad()
        losses.BoRTLoss()(logits, ring).backward()
        optimizer.step()
    assert torch.equal(logits[:, 0] > 0, ring)


def test_bort_starts_at_two_fifths_of_training():
    skea_topo = losses.build("skea_topo")
    assert list(skea_topo.parts(*inputs(), progress=0.39)) == ["skeaw"]
    assert list(skea_topo.parts(*inputs(), progress=0.4)) == ["skeaw", "bort"]


def test_bort_with_nothing_to_count_is_zero():
    _, target = inputs()
    assert losses.BoRTLoss(tt=False)(target[:, None].float() - 0.5, target).item() == 0


def test_each_skeaw_option_has_its_own_map():
    options = [{}, {"d_iter": 1}, {"w": 5.0}, {"uniform_boundary": True}, {"object_map": "eq4"}]
    assert len({name for option in options for name in losses.SkeawLoss(**option).label_maps}) == len(options)


@pytest.mark.parametrize(
    ("term", "option", "value"),
    [
        (losses.SkeawLoss, "d_iter", -1),
        (losses.SkeawLoss, "w", -1.0),
        (losses.BoRTLoss, "tfn_weight", "auto"),
        (losses.BoRTLoss, "tfp_weight", -2.0),
        (losses.BoRTLoss, "critical", "warped"),
    ],
)
def test_bad_options_are_named(term, option, value):
    with pytest.raises(UserError, match=option):
        term(**{option: value})
