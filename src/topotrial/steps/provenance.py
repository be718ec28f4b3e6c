"""Which code made a result."""

import subprocess
from importlib import metadata
from platform import python_version
from typing import Any

from topotrial.files import SHIPPED

PACKAGES = ("torch", "segmentation-models-pytorch", "numpy", "scipy", "numba", "scikit-image", "snakemake")


def provenance() -> dict[str, Any]:
    packages = {"python": python_version()} | {name: metadata.version(name) for name in PACKAGES}
    return {"topotrial": metadata.version("topotrial"), "commit": _commit(), "packages": packages}


def _commit() -> str:
    """The checkout's commit, ending in ``-dirty`` if it was edited; empty for an installed wheel."""
    if not (SHIPPED / ".git").exists():
        return ""
    command = ["git", "-C", str(SHIPPED), "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()
    except FileNotFoundError:  # Compute nodes may lack git.
        return ""
