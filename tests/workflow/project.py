"""A user's folder with a tiny study in it, and the commands they would run there."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import imageio.v3 as iio
import numpy as np
import yaml

from topotrial.data.generate import generate
from topotrial.files import SHIPPED
from topotrial.report.folder import read_table
from topotrial.study.datasets import Generated

TINY = {
    "datasets": [{"name": "cells", "kind": "boundaries", "images": "images", "labels": "labels"}],
    "folds": 1,
    "network": {"width": 4, "depth": 2},
    "training": {"steps": 12, "batch": 2, "crop": 32, "learning_rate": 0.02},
}
LOSS = """import os
import time

import torch


class Mine(torch.nn.Module):
    def forward(self, logits, target):
        {body}
"""


@dataclass
class Project:
    path: Path

    @classmethod
    def create(cls, path):
        for folder in ("images", "labels"):
            (path / folder).mkdir(parents=True)
        for item, image, objects in generate(Generated(pattern="grains", count=8, size=64)):
            iio.imwrite(path / "images" / f"{item.name}.png", image.squeeze())
            iio.imwrite(path / "labels" / f"{item.name}.png", (objects == 0).astype(np.uint8) * 255)
        return cls(path)

    def write_study(self, name="trial", **settings):
        (self.path / f"{name}.yaml").write_text(yaml.safe_dump(TINY | settings))

    def write_loss(self, name, body="return torch.nn.functional.cross_entropy(logits, target)"):
        (self.path / f"{name}.py").write_text(LOSS.format(body=body))
        (self.path / f"{name}.yaml").write_text(f"terms:\n  mine: {{loss: '{name}.py:Mine'}}\n")

    def python(self, *arguments, succeeds=True, env=None):
        """Everything that the command printed."""
        done = subprocess.run(
            [sys.executable, "-m", *map(str, arguments)],
            cwd=self.path,
            env=os.environ | {"CUDA_VISIBLE_DEVICES": "", "TOPOTRIAL_DATA": ""} | (env or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=900,
        )
        assert (done.returncode == 0) == succeeds, done.stdout
        return done.stdout

    def snakemake(self, *flags, study="trial.yaml", config=(), snakefile=SHIPPED / "Snakefile", **options):
        cores = () if {"--profile", "--cores"} & set(flags) else ("--cores", 2)
        return self.python(
            "snakemake", *cores, "-s", snakefile, *flags, "--config", f"study={study}", *config, **options
        )

    def topotrial(self, *arguments, **options):
        return self.python("topotrial", *arguments, **options)

    def planned(self, **options):
        """The methods that a dry run would train, and the numbers of its jobs by rule."""
        output = self.snakemake("--dry-run", **options)
        jobs = {rule: int(count) for rule, count in re.findall(r"^(\w+) +(\d+)$", output, re.MULTILINE)}
        return sorted(re.findall(r"Training cells-(.+)-f\d+-s\d+-", output)), jobs

    def table(self, name, study="trial"):
        return read_table(self.path / "results" / study / f"{name}.csv")
