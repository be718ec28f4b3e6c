"""The baseline losses against values from their authors' code, and against independent implementations."""

import json
import warnings
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.nn import functional

from topotrial import losses
from topotrial.errors import UserError
from topotrial.losses.morphology import dilate_square, erode_cross, soft_skeleton

pytestmark = pytest.mark.filterwarnings("ignore:.*finds no centreline")

REFERENCE = Path(__file__).parents[1] / "reference" / "baselines"
INPUTS = dict(np.load(REFERENCE / "inputs.npz"))
EXPECTED = json.loads((REFERENCE / "losses.json").read_bytes())["losses"]

SAME_NAME = (
    "ce bce wce dice lovasz rmi graphcuts margin abw poly1 rrw tversky focal epdw skeleton_recall cbdice"
    " clce scnp"
)
RECIPES = {name: (name, {}) for name in SAME_NAME.split()} | {
    "abw_no_dilation": ("abw", {"abw.dilation": 0}),
    "boundary": ("boundary", {"dice.weight": 0, "boundary.weight": 1}),
    "boundary_gdl": ("boundary", {}),
    "cbdice_term": ("cbdice", {"ce.weight": 0, "dice.weight": 0}),
    "clce_term": ("clce", {"dice.weight": 0}),
    "clce_with_ce": ("clce", {"dice.loss": "CrossEntropyLoss"}),
    "cldice": ("cldice", {"cldice.iterations": 10}),
    "cldice_k3": ("cldice", {}),
    "cldice_term": ("cldice", {"cldice.iterations": 10, "cldice.weight": 1, "dice.weight": 0}),
    "graphcuts_lambda1": ("graphcuts", {"ce.weight": 1}),
    "lovasz_per_image": ("lovasz", {"lovasz.per_image": True}),
    "margin_counts_x1000": ("margin", {}),
    "poly1_eps2": ("poly1", {"poly1.epsilon": 2}),
    "rmi_avg4": ("rmi", {"rmi.pooling": "average", "rmi.stride": 4}),
    "scnp_ce": ("scnp", {"scnp.dice": 0}),
    "skeleton_recall_term": ("skeleton_recall", {"ce.weight": 0, "dice.weight": 0}),
}


@pytest.mark.parametrize(
    ("dtype", "tolerance"), [(torch.float64, 1e-6), (torch.float32, 1e-4)], ids=["64", "32"]
)
@pytest.mark.parametrize("case", "ab")
@pytest.mark.parametrize("key", RECIPES)
def test_value_and_gradient_equal_the_reference(key, case, dtype, tolerance):
    logits = torch.tensor(INPUTS[f"{case}_logits"], dtype=dtype, requires_grad=True)
    target = torch.tensor(INPUTS[f"{case}_target"])
    counts = tuple(1000 * np.bincount(target.ravel())) if key == "margin_counts_x1000" else None
    value = losses.build(*RECIPES[key])(logits, target, class_counts=counts)
    gradient = torch.autograd.grad(value, logits)[0].double()
    found = [value.item(), gradient.norm().item(), (gradient * logits).sum().item()]
    expected = [EXPECTED[key]["cases"][case][name] for name in ("value", "grad_norm", "grad_dot_logits")]
    assert found == pytest.approx(expected, rel=tolerance)


def pooled_cross(image):
    down, across = (
        functional.max_pool2d(-image, size, 1, pad) for size, pad in (((3, 1), (1, 0)), ((1, 3), (0, 1)))
    )
    return -torch.maximum(down, across)


@pytest.mark.parametrize("shape", [(1, 1), (1, 6), (5, 1), (9, 13)])
@pytest.mark.parametrize(
    ("ours", "pooled"),
    [(erode_cross, pooled_cross), (dilate_square, lambda image: functional.max_pool2d(image, 3, 1, 1))],
)
def test_morphology_equals_max_pooling(ours, pooled, shape):
    torch.manual_seed(0)
    image, upstream = torch.rand(2, 1, *shape, requires_grad=True), torch.rand(2, 1, *shape)
    assert torch.equal(ours(image), pooled(image))
    torch.testing.assert_close(*(torch.autograd.grad(f(image), image, upstream) for f in (ours, pooled)))


@pytest.mark.parametrize("operation", [erode_cross, dilate_square])
def test_tied_pixels_share_out_the_gradient_without_losing_or_doubling_it(operation):
    torch.manual_seed(0)
    image = torch.randint(3, (12, 15)).double().requires_grad_()
    upstream = torch.rand(12, 15, dtype=torch.float64)
    result = operation(image)
    (gradient,) = torch.autograd.grad(result, image, upstream)
    for level in range(3):
        assert gradient[image == level].sum().item() == pytest.approx(upstream[result == level].sum().item())


def test_the_soft_skeleton_of_bytes_equals_that_of_floats():
    mask = torch.tensor(INPUTS["a_target"])
    assert torch.equal(soft_skeleton(mask.to(torch.int8), 3)[0].float(), soft_skeleton(mask.float(), 3)[0])


def bar(width, diagonal):
    rows, columns = torch.meshgrid(torch.arange(48), torch.arange(48), indexing="ij")
    offset = rows - (columns if diagonal else 24) + width // 2
    return ((offset >= 0) & (offset < width))[None]


@pytest.mark.parametrize("term", [losses.ClDiceLoss, losses.ClCELoss, losses.CbDiceLoss])
@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize(
    ("width", "warns"), [(1, False), (2, False), (5, False), (8, False), (9, True), (21, True)]
)
def test_too_few_iterations_for_the_widest_structure_warn_once(term, width, diagonal, warns):
    loss, mask = term(iterations=3), bar(width, diagonal)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(2):
            loss(torch.zeros(1, 2, 48, 48), mask)
    assert ["iterations=3" in str(warning.message) for warning in caught] == [True] * warns
    assert soft_skeleton(mask.to(torch.int8), 3)[0][0, 24 if diagonal else slice(None), :].any() != warns


@pytest.mark.parametrize("per_image", [False, True])
def test_lovasz_equals_segmentation_models_pytorch_pixel_by_pixel(per_image):
    from segmentation_models_pytorch.losses import LovaszLoss

    torch.manual_seed(0)
    logits = torch.randn(3, 2, 9, 11, requires_grad=True)
    target, ignore = (torch.rand(3, 9, 11) < 0.3).long(), torch.rand(3, 9, 11) < 0.2
    target[1] = 0
    ours = losses.LovaszLoss(per_image=per_image)(logits, target, ignore=ignore)
    theirs = LovaszLoss("multiclass", per_image=per_image, ignore_index=9)(
        logits, target.masked_fill(ignore, 9)
    )
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(torch.autograd.grad(ours, logits), torch.autograd.grad(theirs, logits))


@pytest.mark.parametrize(
    "name", ["ce", "dice", "tversky", "focal", "poly1", "margin", "lovasz", "graphcuts", "scnp"]
)
def test_ignoring_a_strip_equals_cutting_it_off(name):
    logits, target = torch.tensor(INPUTS["a_logits"]), torch.tensor(INPUTS["a_target"])
    ignore = torch.zeros_like(target)
    ignore[..., 60:] = 1
    loss = losses.build(name)
    torch.testing.assert_close(loss(logits, target, ignore=ignore), loss(logits[..., :60], target[..., :60]))


def test_focal_has_a_finite_gradient_at_certainty_with_a_small_gamma():
    logits = torch.tensor([[[[-200.0, 200.0]]]], requires_grad=True)
    losses.FocalLoss(gamma=0.5)(logits, torch.tensor([[[0, 1]]])).backward()
    assert logits.grad.tolist() == [[[[0, 0]]]]


def test_the_boundary_term_grows_with_progress():
    loss, logits, target = (
        losses.BoundaryLoss(growth=11),
        torch.zeros(1, 2, 1, 3),
        torch.tensor([[[0, 0, 1]]]),
    )
    assert [loss(logits, target, progress=share).item() for share in (None, 0, 0.5, 1)] == [0.5, 0.5, 3, 5.5]


def test_margin_refuses_a_training_set_of_one_class():
    with pytest.raises(UserError, match=r"\(16, 0\).*both classes"):
        losses.MarginLoss()(torch.zeros(1, 2, 4, 4), torch.zeros(1, 4, 4), class_counts=(16, 0))


def test_rmi_refuses_images_smaller_than_its_window():
    with pytest.raises(UserError, match=r"\(6, 40\) are too small"):
        losses.RMILoss()(torch.zeros(1, 2, 6, 40), torch.zeros(1, 6, 40))
