import os
import subprocess
import sys

SOURCE = """from topotrial.topology.compiling import kernel

@kernel
def double(number):
    return 2 * number

@kernel
def answer(number):
    return double(number) + 2

print(answer(20), sum(answer.stats.cache_misses.values()))
"""


def outputs(folder, processes):
    env = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"}
    env["XDG_CACHE_HOME"] = str(folder / "user")
    if not (folder / "kernels.py").exists():
        (folder / "kernels.py").write_text(SOURCE)
    command = [sys.executable, folder / "kernels.py"]
    jobs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) for _ in range(processes)]
    return sorted(job.communicate()[0].strip() for job in jobs)


def test_of_jobs_that_start_together_one_compiles(tmp_path):
    assert outputs(tmp_path, 3) == ["42 0", "42 0", "42 1"]


def test_an_install_that_cannot_hold_the_cache_still_compiles_once(tmp_path):
    (tmp_path / "__pycache__").touch()  # Unlike permissions, this stops root too.
    assert outputs(tmp_path, 1) + outputs(tmp_path, 1) == ["42 1", "42 0"]
