import inspect
import json
import subprocess
import sys
from importlib import import_module, metadata

import pytest

from topotrial.errors import UserError
from topotrial.study.recipes import Term
from topotrial.study.signatures import built_in_terms, resolve

OWN = '''
"""Mine."""
import torch
from helpers.scale import FACTOR

class Mine(torch.nn.Module):
    def __init__(self, mode, power: float = 2, eps=1e-6, sizes: list[int] = (1, 2)):
        """Set up."""
        self.power = FACTOR * power
'''


def own(
    folder, source=OWN, *, scale="from .base import FACTOR", base="FACTOR = 1", file="mine.py", **options
):
    (folder / "helpers").mkdir(parents=True, exist_ok=True)
    for name, text in {file: source, "helpers/scale.py": scale, "helpers/base.py": base}.items():
        (folder / name).write_text(text)
    return resolve(Term(loss=f"{folder / file}:Mine", options={"mode": "a"} | options), "my.yaml")


def test_a_built_in_term_is_identified_by_its_settings_and_version():
    assert resolve(Term(loss="ClDiceLoss", weight=2), "my.yaml") == {
        "class": "ClDiceLoss",
        "weight": 2.0,
        "start": 0.0,
        "labels": "index",
        "options": {"iterations": 3},
        "version": built_in_terms()["ClDiceLoss"].version,
    }


def test_other_spellings_of_the_same_term_are_the_same_json():
    spellings = [Term(loss="FocalLoss", options={"gamma": gamma}) for gamma in (2, 2.0, "2e0")]
    spellings += [Term(loss="FocalLoss"), Term(loss="topotrial.losses.FocalLoss")]
    assert len({json.dumps(resolve(term, "my.yaml")) for term in spellings}) == 1


@pytest.mark.parametrize("name", built_in_terms())
def test_what_is_read_from_the_source_is_what_python_sees(name):
    read = built_in_terms()[name]
    kind = getattr(import_module(read.module), name)
    parameters = inspect.signature(kind.__init__).parameters.values()
    assert read.signature.defaults == {p.name: p.default for p in parameters if p.kind is p.KEYWORD_ONLY}
    assert all(read.signature.annotations.values()), "an option's type cannot be checked"
    assert (read.version, read.signature.takes_others, read.signature.required) == (kind.version, False, ())


@pytest.mark.parametrize(
    ("loss", "options", "message"),
    [
        ("ClDice", {}, "not a built-in loss class. Did you mean 'ClDiceLoss'"),
        ("FocalLoss", {"gama": 1}, "no option 'gama'. Did you mean 'gamma'"),
        ("CrossEntropyLoss", {"gamma": 1}, "It takes none"),
        ("FocalLoss", {"gamma": "high"}, "'gamma' should be a valid number.*'high'"),
        ("FocalLoss", {"gamma": False}, "should be a number, not False"),
        ("FocalLoss", {"gamma": float("nan")}, "should be a finite number"),
        ("ClDiceLoss", {"iterations": 2.5}, "should be a valid integer.*2.5"),
        ("RMILoss", {"pooling": "avg"}, "should be 'max' or 'average', not 'avg'"),
        ("my_loss.MyLoss", {}, "'my_loss', which is not installed.*'my_file.py:MyLoss'"),
        ("torch.nn.L1Loss", {"limit": float("inf")}, "Use finite numbers"),
        ("nowhere.py:MyLoss", {}, "nowhere.py: No such file"),
    ],
)
def test_mistakes_are_named(loss, options, message):
    with pytest.raises(UserError, match=f"^my.yaml: .*{message}"):
        resolve(Term(loss=loss, options=options), "my.yaml")


def test_an_installed_class_is_identified_by_its_distribution():
    assert resolve(Term(loss="torch.nn.L1Loss"), "")["distribution"] == f"torch {metadata.version('torch')}"


def test_a_users_options_are_coerced_and_filled_in(tmp_path):
    options = own(tmp_path, eps="1e-3", sizes=[3])["options"]
    assert json.dumps(options) == '{"power": 2.0, "eps": 0.001, "mode": "a", "sizes": [3]}'


def test_comments_docstrings_and_location_do_not_change_a_users_identity(tmp_path):
    reworded = OWN.replace("Set up.", "Start.").replace('"""Mine."""', "# Ours.\n")
    assert own(tmp_path / "a") == own(tmp_path / "b", reworded, base="FACTOR = (1)  # one", file="other.py")


def test_code_in_the_file_or_its_imports_does(tmp_path):
    edits = [{}, {"source": OWN.replace("*", "/")}, {"scale": "FACTOR = 1"}, {"base": "FACTOR = 2"}]
    assert len({own(tmp_path, **edit)["source"] for edit in edits}) == len(edits)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"source": OWN.replace("class Mine", "class Mines")}, "no class 'Mine'. Did you mean 'Mines'"),
        ({"source": "\nclass Mine(\n"}, "mine.py, line 2: '\\(' was never closed"),
        ({"base": "FACTOR ="}, "base.py, line 1: invalid syntax"),
        ({"source": OWN.replace("mode,", "mode, size,")}, "needs the option 'size'"),
        ({"powr": 3}, "Did you mean 'power'"),
    ],
)
def test_mistakes_in_a_users_file_are_found_without_running_it(tmp_path, arguments, message):
    with pytest.raises(UserError, match=message):
        own(tmp_path, **arguments)


@pytest.mark.parametrize("source", ["from monai.losses import DiceLoss as Mine", "class Mine(Unknown): pass"])
def test_options_that_the_source_does_not_show_are_let_through(tmp_path, source):
    assert own(tmp_path, source, anything=1)["options"] == {"mode": "a", "anything": 1}


def test_resolving_imports_neither_torch_nor_numba():
    script = (
        "import sys; from topotrial.study.signatures import Term, resolve;"
        "[resolve(Term(loss=loss), '') for loss in ('ClDiceLoss', 'torch.nn.L1Loss')];"
        "sys.exit(bool({'torch', 'numba'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
