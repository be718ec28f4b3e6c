"""Find this machine's GPUs and lend them to jobs, without starting CUDA."""

import getpass
import itertools
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from topotrial.files import digest


def visible_gpus() -> list[str]:
    """The devices in ``CUDA_VISIBLE_DEVICES`` or, if that is not set, all that the driver lists."""
    if (listed := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        names = (name.strip() for name in listed.split(","))
        # CUDA stops at the first entry that is no device, such as -1.
        return list(
            itertools.takewhile(lambda name: name.isdigit() or name.startswith(("GPU-", "MIG-")), names)
        )
    if shutil.which("nvidia-smi") is None:
        return []
    query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    listing = subprocess.run(query, capture_output=True, text=True, check=False)
    return listing.stdout.split() if listing.returncode == 0 else []


@contextmanager
def lease(gpus: Sequence[str], jobs_per_gpu: int) -> Iterator[str]:
    """Wait for a free slot on one of ``gpus``, and make that device the only one that CUDA will see.

    A slot is a lock on a file, so it is shared with the user's other workflows on this machine, and the
    system frees it however the job ends.
    """
    folder = Path(tempfile.gettempdir()) / f"topotrial-gpus-{getpass.getuser()}"
    # Two SLURM allocations on one node may each call their own device 0.
    allocation = os.environ.get("SLURM_JOB_ID")
    while True:
        for slot, gpu in itertools.product(range(jobs_per_gpu), gpus):
            lock = FileLock(folder / digest([allocation, gpu, slot]))
            try:
                lock.acquire(blocking=False)
            except Timeout:
                continue
            try:
                os.environ["CUDA_VISIBLE_DEVICES"] = gpu
                yield gpu
            finally:
                lock.release()
            return
        time.sleep(0.5)
