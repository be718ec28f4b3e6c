"""Finished runs are reused until a term's ``version`` changes, so its results must not change without it.

After adding a term or raising a version, write the pins again: ``python -m tests.losses.test_pins``.
"""

import inspect
import typing
from pathlib import Path

import numpy as np
import pytest
import torch

from topotrial import losses
from topotrial.files import read_json, write_json
from topotrial.study.signatures import built_in_terms

pytestmark = pytest.mark.filterwarnings("ignore:.*finds no centreline")

PINS = Path(__file__).with_name("pins.json")
INPUTS = dict(np.load(Path(__file__).parents[1] / "reference" / "baselines" / "inputs.npz"))


def inputs(name):
    logits, mask = torch.tensor(INPUTS["a_logits"]).double(), torch.tensor(INPUTS["a_target"])
    ramp = torch.linspace(0, 1, mask.shape[-1], dtype=torch.float64)
    if name == "EnergyClassLoss":
        return torch.cat([logits.roll(shift, 3) for shift in range(6)], 1)[:, :11], (mask * ramp * 10).long()
    if name == "EnergyRegressionLoss":
        return logits[:, :1], torch.where(mask > 0, -1, ramp)
    return logits, mask * ramp if name == "SkeletonScaleLoss" else mask


def variants(kind):
    """The default options, then every other value of each switch and choice."""
    yield {}
    for name, parameter in inspect.signature(kind).parameters.items():
        hints = (parameter.annotation, *typing.get_args(parameter.annotation))
        choices = [
            value for hint in hints if typing.get_origin(hint) is typing.Literal for value in hint.__args__
        ]
        for value in (False, True) if parameter.annotation is bool else choices:
            if value != parameter.default:
                yield {name: value}


def measure(name):
    """For each variant, the value and a projection of the gradient, without and with ignored pixels."""
    kind, (logits, target) = getattr(losses, name), inputs(name)
    probe = torch.arange(logits.requires_grad_().numel(), dtype=torch.float64).sin()
    ignore = torch.zeros_like(target, dtype=torch.bool)
    ignore[0, 40:] = True
    results = {}
    for options in variants(kind):
        values = [kind(**options)(logits, target, ignore=mask) for mask in (None, ignore)]
        slopes = [torch.autograd.grad(value, logits)[0].flatten() @ probe for value in values]
        results[str(options)] = [float(f"{number.item():.9g}") for number in values + slopes]
    return {"version": kind.version, "results": results}


def changed(now, pinned):
    shared = now["results"].keys() & pinned["results"].keys()
    return [
        key
        for key in shared
        if now["results"][key] != pytest.approx(pinned["results"][key], rel=1e-5, abs=1e-8)
    ]


@pytest.mark.parametrize("name", built_in_terms())
def test_results_change_only_with_the_version(name):
    now, pinned = measure(name), read_json(PINS).get(name, {})
    assert pinned.get("version") == now["version"], "Run: python -m tests.losses.test_pins"
    assert not changed(now, pinned), f"The results changed: raise {name}.version, and write the pins again."


if __name__ == "__main__":
    before, after = read_json(PINS), {name: measure(name) for name in sorted(built_in_terms())}
    for name in before.keys() & after.keys():
        if before[name]["version"] == after[name]["version"] and changed(after[name], before[name]):
            raise SystemExit(f"The results of {name} changed. Raise its version first.")
    write_json(PINS, after)
