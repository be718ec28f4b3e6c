"""What every recipe that learns a mask must do. A new file in losses/ is tested with no edit here."""

import pickle

import pytest
import torch

from topotrial import losses
from topotrial.errors import UserError
from topotrial.files import SHIPPED
from topotrial.study.config import read_yaml
from topotrial.study.recipes import read_recipe, recipe_files
from topotrial.study.signatures import built_in_terms

pytestmark = pytest.mark.filterwarnings("ignore:.*finds no centreline")

RECIPES = {name: recipe_files()[name] for name in losses.names()}
RECIPES["example"] = SHIPPED / "losses" / "example" / "my_loss.yaml"
TERMS = {
    f"{name}.{key}": (name, key, term.loss.rpartition(":")[2])
    for name, path in RECIPES.items()
    for key, term in read_recipe(path).terms.items()
}

# Where a loss's own definition breaks a clause, it is exempt by name, and the test checks that it still is.
RAISES_NO_GAP = {"CbDiceLoss": "Pixels with p ≤ ½ get no gradient."}
ALLOWS_A_FALSE_RING = {"boundary": "On an empty mask φ is 0, and generalised Dice is 1."}
POOLS_THE_BATCH = {
    **dict.fromkeys(
        ["CbDiceLoss", "ClDiceLoss", "DiceLoss", "MissedBoundary", "SkeletonRecallLoss", "TverskyLoss"],
        "It is a ratio of sums over the batch.",
    ),
    **dict.fromkeys(
        ["ABWLoss", "BalancedCrossEntropyLoss", "SkeawLoss", "WeightedCrossEntropyLoss"],
        "It is divided by the batch's sum of weights.",
    ),
    "GraphCutsLoss": "It is a mean over the batch's edges.",
    "LovaszLoss": "It sorts the whole batch.",
    "RMILoss": "Its pixel term is divided by the batch's pixels plus 1.",
}

CUDA = pytest.param(
    "cuda",
    marks=[pytest.mark.cuda, pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")],
)
GAP = (..., slice(6, 9), slice(13, 18))


@pytest.fixture(scope="module", params=RECIPES)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def loss(name):
    return losses.build(RECIPES[name])


@pytest.fixture(params=TERMS)
def term(request):
    """The class name of one term of a recipe, and a function that evaluates that term alone."""
    name, key, kind = TERMS[request.param]
    others = {f"{other}.weight": 0 for recipe, other, _ in TERMS.values() if recipe == name and other != key}
    return kind, losses.build(RECIPES[name], others)


def ring():
    mask = torch.zeros(1, 32, 32, dtype=torch.bool)
    mask[:, 6:26, 6:26] = True
    mask[:, 9:23, 9:23] = False
    return mask


def line():
    mask = torch.zeros(1, 32, 32, dtype=torch.bool)
    mask[:, 6:9] = True
    return mask


def grids():
    """Three different 37×53 masks, and noisy logits that get part of each wrong."""
    rows, columns = torch.meshgrid(torch.arange(37), torch.arange(53), indexing="ij")
    masks = torch.stack(
        [(rows % step < width) | (columns % (step + 4) < 2) for step, width in ((9, 1), (12, 3), (17, 2))]
    )
    noise = torch.randn(3, 2, 37, 53, generator=torch.Generator().manual_seed(0))
    return predicting(masks, 2) + noise, masks


def predicting(mask, margin=4.0):
    half = (mask.float() - 0.5) * margin
    return torch.stack((-half, half), 1)


def with_gap(mask):
    logits = predicting(mask)
    logits[:, 1][GAP] = torch.tensor(0.3).logit() / 2
    logits[:, 0][GAP] = -logits[:, 1][GAP]
    return logits


def evaluate(loss, logits, target, **arguments):
    logits = logits.detach().requires_grad_()
    value = loss(logits, target, **arguments)
    assert value.shape == ()
    return value.detach(), torch.autograd.grad(value, logits)[0]


def assert_same(first, second, **tolerances):
    torch.testing.assert_close(first, second, **({"rtol": 1e-4, "atol": 1e-7} | tolerances))


def test_blank_and_extreme_inputs_give_finite_values_and_gradients(loss):
    empty = torch.zeros(1, 13, 19, dtype=torch.bool)
    dot = empty.clone()
    dot[0, 5, 7] = True
    masks = {"empty": empty, "full": ~empty, "dot": dot, "hole": ~dot}
    for truth, target in masks.items():
        for predicted, mask in masks.items():
            for margin in (0, 8, 150, 1e4):
                value, gradient = evaluate(loss, predicting(mask, margin), target)
                assert value.isfinite(), (truth, predicted, margin)
                assert gradient.isfinite().all(), (truth, predicted, margin)


@pytest.mark.parametrize("shape", [ring, line])
def test_a_gap_costs_more_than_no_gap(loss, shape):
    assert loss(with_gap(shape()), shape()) > loss(predicting(shape()), shape())


def test_each_term_alone_raises_a_gap(term):
    kind, loss = term
    logits = with_gap(ring()).requires_grad_()
    optimizer = torch.optim.Adam([logits], lr=0.05)
    for _ in range(3):
        optimizer.zero_grad()
        loss(logits, ring()).backward()
        optimizer.step()
    assert logits.isfinite().all()
    assert (logits.softmax(1)[:, 1][GAP].mean().item() > 0.3001) != (kind in RAISES_NO_GAP)


def test_a_confident_false_ring_on_an_empty_mask_is_penalised(name, loss):
    empty = torch.zeros_like(ring())
    penalty = loss(predicting(ring(), 10), empty) - loss(predicting(empty, 10), empty)
    assert (penalty.item() > 1e-5) != (name in ALLOWS_A_FALSE_RING)


def test_an_error_in_the_last_rows_and_columns_counts(loss):
    target = torch.zeros(1, 37, 53, dtype=torch.bool)
    target[:, -5:-2] = True
    broken = target.clone()
    broken[..., -4:] = False
    assert loss(predicting(broken), target) > loss(predicting(target), target)


def test_a_batch_is_the_mean_of_its_images_unless_the_term_pools_it(term):
    kind, loss = term
    logits, masks = grids()
    logits, counts = logits.double(), (5000, 1000)
    together = loss(logits, masks, class_counts=counts).item()
    singly = [loss(logits[[i]], masks[[i]], class_counts=counts).item() for i in range(3)]
    assert loss(logits.flip(0), masks.flip(0), class_counts=counts).item() == pytest.approx(
        together, rel=1e-9
    )
    assert (together == pytest.approx(sum(singly) / 3, rel=1e-7)) != (kind in POOLS_THE_BATCH)


@pytest.mark.parametrize("channels", [1, 2])
def test_ignored_pixels_change_nothing_and_get_no_gradient(loss, channels):
    logits, masks = grids()
    logits = logits[:, -channels:]
    ignore = torch.zeros_like(masks)
    ignore[0, :, 26:] = ignore[2] = True
    hidden = ignore[:, None].expand_as(logits)
    value, gradient = evaluate(loss, logits, masks, ignore=ignore)
    assert not gradient[hidden].any()
    assert gradient[~hidden].any()
    for other in (-5 * logits, torch.nan):
        assert_same(
            evaluate(loss, torch.where(hidden, other, logits), masks, ignore=ignore), (value, gradient)
        )


def test_a_wholly_ignored_batch_is_finite_and_has_no_gradient(loss):
    logits, masks = grids()
    value, gradient = evaluate(loss, logits, masks, ignore=torch.ones_like(masks))
    assert value.isfinite()
    assert not gradient.any()


def test_ignoring_nothing_changes_nothing(loss):
    logits, masks = grids()
    assert_same(evaluate(loss, logits, masks, ignore=torch.zeros_like(masks)), evaluate(loss, logits, masks))


def test_one_channel_equals_two(loss):
    def split(logits, target):
        return loss(torch.cat((-logits / 2, logits / 2), 1), target)

    margin = 2 * with_gap(line())[:, 1:]
    value, gradient = evaluate(loss, margin, line())
    assert_same((value, gradient), evaluate(split, margin, line()))
    assert gradient[GAP].sum() < 0


def test_all_encodings_of_a_mask_agree(loss):
    logits, masks = grids()
    expected = loss(logits, masks)
    for target in (masks.long(), masks.float(), 255 * masks.byte(), 255.0 * masks, masks[:, None]):
        assert loss(logits, target) == expected


def test_memory_layout_does_not_matter_and_inputs_are_left_alone(loss):
    logits, masks = grids()
    strided = logits.to(memory_format=torch.channels_last), masks.mT.contiguous().mT
    assert_same(evaluate(loss, *strided), evaluate(loss, logits, masks))
    assert_same((*strided, logits, masks), grids() * 2)


def test_maps_that_are_brought_along_equal_those_made_on_the_spot(loss):
    logits, masks = grids()
    maps = {
        name: torch.stack([torch.from_numpy(make(mask)) for mask in masks.numpy()])
        for name, make in loss.label_maps.items()
    }
    assert all(stack.dtype in (torch.bool, torch.float32) for stack in maps.values())
    assert loss.local_maps <= loss.map_versions.keys() == maps.keys()
    assert loss(logits, masks, maps=maps) == loss(logits, masks)


@pytest.mark.parametrize(
    ("logits", "target", "message"),
    [
        (torch.zeros(1, 3, 16, 16), torch.zeros(1, 16, 16), r"shape \(1, 3, 16, 16\)"),
        (torch.zeros(1, 16, 16), torch.zeros(1, 16, 16), r"shape \(1, 16, 16\)"),
        (torch.zeros(1, 2, 4, 16, 16), torch.zeros(1, 4, 16, 16), r"shape \(1, 2, 4, 16, 16\)"),
        (torch.zeros(1, 2, 16, 16), torch.zeros(1, 16, 17), r"target has shape \(1, 16, 17\)"),
        (torch.zeros(1, 2, 16, 16), torch.zeros(1, 2, 16, 16), r"target has shape \(1, 2, 16, 16\)"),
        (torch.zeros(1, 2, 16, 16), torch.arange(256).view(1, 16, 16) % 3, "values 0, 1, 2: multi-class"),
    ],
    ids=["three classes", "no channels", "volume", "other size", "one-hot", "multi-class"],
)
def test_bad_input_is_named(loss, logits, target, message):
    with pytest.raises(UserError, match=message):
        loss(logits, target)


@pytest.mark.parametrize("device", ["cpu", CUDA])
@pytest.mark.parametrize("half", [torch.float16, torch.bfloat16], ids=str)
def test_autocast_costs_no_precision(loss, device, half):
    logits, masks = (tensor.to(device) for tensor in grids())
    with torch.autocast(device, half if device == "cpu" else torch.float16):
        value, gradient = evaluate(loss, logits.to(half), masks)
    assert_same(value, loss(logits.to(half).float(), masks))
    assert gradient.dtype == half
    assert gradient.isfinite().all()


@pytest.mark.parametrize("device", [CUDA])
def test_a_gpu_agrees_with_the_cpu(loss, device):
    logits, masks = grids()
    ignore = torch.zeros_like(masks)
    ignore[0, :, 26:] = True
    expected = evaluate(loss, logits.double(), masks, ignore=ignore, class_counts=(5000, 1000))
    moved = logits.double().to(device), masks.to(device)
    found = evaluate(loss, *moved, ignore=ignore.to(device), class_counts=(5000, 1000))
    assert found[0].device.type == device
    assert_same(found, expected, check_device=False)


def test_it_survives_pickling(loss):
    assert pickle.loads(pickle.dumps(loss))(*grids()) == loss(*grids())


def test_every_value_of_the_grid_builds_and_runs(name, loss):
    for key, values in loss.recipe.grid.items():
        for value in values:
            assert losses.build(RECIPES[name], {key: value})(*grids()).isfinite()


@pytest.mark.parametrize("name", recipe_files())
def test_a_shipped_recipe_describes_itself_and_cites_known_papers(name):
    written = read_yaml(recipe_files()[name])
    assert all(written.get(key) for key in ("title", "summary", "departs"))
    assert set(written.get("cite", [])) <= read_yaml(SHIPPED / "benchmarks" / "references.yaml").keys()


def test_every_built_in_term_is_exported():
    assert built_in_terms().keys() <= set(losses.__all__)
