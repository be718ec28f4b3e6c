"""A loss from a user's file, or from an installed package."""

import pickle
import subprocess
import sys
import textwrap

import pytest
import torch
from torch.nn import functional

from topotrial import losses
from topotrial.errors import UserError
from topotrial.files import SHIPPED

LOGITS = torch.randn(2, 2, 8, 8, generator=torch.Generator().manual_seed(0)).requires_grad_()
MASK = torch.eye(8, dtype=torch.bool).expand(2, 8, 8)
MEAN = "def forward(self, logits, target): return logits.mean()"


@pytest.fixture(autouse=True)
def _restore_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


def build(folder, body=MEAN, *, header="", settings="", loss="my loss.py:Mine", recipe=""):
    folder.mkdir(exist_ok=True)
    body = textwrap.indent(textwrap.dedent(body), "    ")
    (folder / "my loss.py").write_text(f"import torch\n{header}\nclass Mine(torch.nn.Module):\n{body}\n")
    (folder / "mine.yaml").write_text(f"terms:\n  train: {{loss: '{loss}', {settings}}}\n{recipe}")
    return losses.build(folder / "mine.yaml")


RECORDER = """
    def forward(self, logits, target):
        self.seen = logits, target
        return logits.mean()
"""


def test_the_example_computes_its_formula_and_is_not_a_built_in_method():
    loss = losses.build(str(SHIPPED / "losses" / "example" / "my_loss.yaml"))
    assert loss.parts(torch.zeros(2, 2, 8, 8), MASK)["missed"] == 0.5 * 0.5**2
    assert "my_loss" not in losses.names()


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("index", MASK.long()),
        ("channel", MASK[:, None].float()),
        ("one_hot", torch.stack((~MASK, MASK), 1).float()),
    ],
)
def test_it_gets_two_float_channels_and_the_layout_it_asks_for(tmp_path, labels, expected):
    loss = build(tmp_path, RECORDER, settings=f"labels: {labels}")
    loss(torch.ones(2, 1, 8, 8, dtype=torch.float16), 255 * MASK.byte())
    logits, target = loss.terms["train"].seen
    torch.testing.assert_close(logits, torch.tensor([-0.5, 0.5])[:, None, None].expand(2, 2, 8, 8))
    torch.testing.assert_close(target, expected)


def test_ignored_pixels_look_perfectly_predicted(tmp_path):
    loss = build(tmp_path, RECORDER)
    loss(LOGITS, MASK, ignore=torch.ones_like(MASK))
    assert functional.cross_entropy(*loss.terms["train"].seen) < 1e-9


def test_it_gets_the_optional_arguments_that_it_names(tmp_path):
    body = """
        local_maps = True
        label_maps = {"inverse": lambda mask: ~mask}
        def forward(self, logits, target, progress, maps, *, ignore=None, class_counts=None, other=7):
            self.seen = progress, maps["inverse"], ignore, other
            return logits.mean() * class_counts[1]
    """
    loss = build(tmp_path, body)
    assert loss(LOGITS, MASK, ignore=MASK.byte(), progress=0.5, class_counts=(3, 0)) == 0
    torch.testing.assert_close(loss.terms["train"].seen, (0.5, ~MASK, MASK, 7))
    assert loss.local_maps == {"inverse"}
    assert build(tmp_path, body.replace("~mask", "mask")).map_versions != loss.map_versions


def test_other_targets_pass_through_unchanged(tmp_path):
    loss = build(tmp_path, RECORDER, recipe="target: {kind: sdt}")
    logits, energy = torch.zeros(2, 11, 8, 8), torch.rand(2, 8, 8)
    loss(logits, energy)
    assert loss.terms["train"].seen[0] is logits
    assert loss.terms["train"].seen[1] is energy
    with pytest.raises(UserError, match="cannot leave out ignored pixels"):
        loss(logits, energy, ignore=MASK)


def test_its_parameters_belong_to_the_objective(tmp_path):
    body = """
        def __init__(self, scale=1.0):
            super().__init__()
            self.scale = torch.nn.Parameter(torch.tensor(scale))
        def forward(self, logits, target): return self.scale * logits.mean()
    """
    (scale,) = build(tmp_path, body, settings="options: {scale: 1e-3}").parameters()
    assert scale.item() == pytest.approx(0.001)


@pytest.mark.parametrize(
    ("header", "first_line"),
    [("import factors", ""), ("from . import factors", ""), ("", "import factors; ")],
    ids=["plain", "relative", "late"],
)
def test_it_imports_its_own_siblings(tmp_path, header, first_line):
    body = f"def forward(self, logits, target): {first_line}return factors.FACTOR * logits.mean()"
    for factor in (2, 3):
        folder = tmp_path / str(factor)
        folder.mkdir()
        (folder / "factors.py").write_text(f"FACTOR = {factor}")
        assert build(folder, body, header=header)(LOGITS, MASK) == factor * LOGITS.mean()


def test_a_pickle_loads_in_a_process_that_has_not_imported_the_file(tmp_path):
    script = (
        "import pickle, sys, torch; loss = pickle.load(sys.stdin.buffer);"
        "print(loss(torch.ones(1, 2, 1, 1), torch.ones(1, 1, 1)))"
    )
    run = subprocess.run(
        [sys.executable, "-c", script], input=pickle.dumps(build(tmp_path)), capture_output=True
    )
    assert run.stdout.strip() == b"tensor(1.)", run.stderr


def test_installed_classes_work_by_import_path(tmp_path):
    from segmentation_models_pytorch.losses import DiceLoss

    dice = build(
        tmp_path, loss="segmentation_models_pytorch.losses.DiceLoss", settings="options: {mode: multiclass}"
    )
    assert dice(LOGITS, MASK) == DiceLoss("multiclass")(LOGITS, MASK.long())
    assert build(tmp_path, loss="torch.nn.CrossEntropyLoss")(LOGITS, MASK) == functional.cross_entropy(
        LOGITS, MASK.long()
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"header": "import not_here"}, "at my loss.py, line 2: ModuleNotFoundError: .*'not_here'"),
        ({"header": "def Other(): pass", "loss": "my loss.py:Other"}, "no class 'Other'"),
        ({"header": "class Plain: pass", "loss": "my loss.py:Plain"}, "subclass of torch.nn.Module"),
        ({"body": "def __init__(self): 1 / 0"}, r"Mine\(\) failed at my loss.py, line 4: ZeroDivisionError"),
        ({"body": "def __init__(self): pass\n" + MEAN}, r"super\(\).__init__\(\)"),
        ({"body": "pass"}, r"needs forward\(self, logits, target\)"),
        ({"body": "def forward(self, logits, target, epoch): pass"}, "other arguments must have defaults"),
        ({"body": "def forward(self, logits, target): return logits"}, r"returned shape \(2, 2, 8, 8\)"),
        ({"body": "def forward(self, logits, target): return 0.5"}, "returned a float"),
        ({"body": "def forward(self, x, y): return (x > 0).float().mean()"}, "has no gradient"),
        ({"body": "label_maps = {'a/b': abs}\n" + MEAN}, "label_maps has the entry 'a/b'"),
        ({"body": "label_maps = {'sum': sum}\n" + MEAN}, r"'sum' has shape \(2, 8\)"),
        (
            {
                "body": "label_maps = {'balance': abs}\n" + MEAN,
                "recipe": "  bce: {loss: BalancedCrossEntropyLoss}",
            },
            "another term has a map named 'balance'",
        ),
        ({"loss": "torch.nn.CrossEntropy"}, "Did you mean 'CrossEntropyLoss'"),
        ({"loss": "torch.losses.Dice"}, "importing torch.losses failed: ModuleNotFoundError"),
        ({"loss": "torch.nn.L1Loss", "settings": "options: {p: 1}"}, r"L1Loss\(p=1\) failed: TypeError"),
    ],
)
def test_mistakes_get_one_line(tmp_path, arguments, message):
    with pytest.raises(UserError, match=message) as caught:
        build(tmp_path, **arguments)(LOGITS, MASK)
    assert "\n" not in str(caught.value)


def test_a_constant_zero_is_a_batch_with_nothing_to_teach(tmp_path):
    value = build(tmp_path, "def forward(self, logits, target): return torch.zeros(1)")(LOGITS, MASK)
    assert not torch.autograd.grad(value, LOGITS)[0].any()


def test_an_error_inside_it_keeps_its_traceback_and_names_the_term(tmp_path):
    with pytest.raises(RuntimeError, match=r"Term 'train' of mine was given .* \(2, 8, 8\)"):
        build(tmp_path, "def forward(self, logits, target): return logits.view_as(target)")(LOGITS, MASK)
