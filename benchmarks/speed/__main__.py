"""Time our kernels and losses beside their peers, on one thread, and check that the results agree."""

import argparse
import importlib
import importlib.util
import pkgutil
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import cv2
import torch

from benchmarks.speed import cases, scenes
from benchmarks.speed.race import Case, best_time, peak_bytes
from topotrial.errors import UserError, suggest

ROW = "{:<29} {:<12} {:>9} {:>9} {:>9} {:>8} {:>9} {:>8}  {:<7} {}"
HEADER = ("case", "scene", "size", "ours ms", "ns/pixel", "peak MB", "peer ms", "ratio", "results", "peer")


def find_cases(only: list[str]) -> Iterator[Case]:
    """The cases with these names, or in the modules with these names; all of them by default."""
    topics = [module.name for module in pkgutil.iter_modules(cases.__path__)]
    if only and set(only) <= set(topics):
        topics = list(dict.fromkeys(only))
    found = [
        (topic, case)
        for topic in topics
        for case in vars(importlib.import_module(f"{cases.__name__}.{topic}")).values()
        if isinstance(case, Case)
    ]
    known = {*topics, *(case.name for _, case in found)}
    for name in only:
        if name not in known:
            raise UserError(f"{name!r} is neither a case nor a topic. {suggest(name, known)}")
    return (case for topic, case in found if not only or topic in only or case.name in only)


def run(case: Case, scene: scenes.Scene, budget: float) -> bool:
    """Print one row, and return False if the results differ."""
    race = case.set_up(scene)
    race.ours()  # Kernels compile or load on their first call.
    seconds, result = best_time(race.ours, race.clock, budget)
    height, width = scene.truth.shape
    row = [case.name, scene.name, f"{height}×{width}", f"{seconds * 1e3:.2f}"]
    row += [f"{seconds * 1e9 / scene.truth.size:.1f}", f"{peak_bytes(race.ours) / 1e6:.1f}"]
    if not case.suits_peer(scene):
        print(ROW.format(*row, "", "", "", "not run at this size"), flush=True)
        return True
    peer_seconds, peer_result = best_time(race.peer, race.clock, budget)
    agree = race.agree(result, peer_result)
    row += [f"{peer_seconds * 1e3:.2f}", f"{peer_seconds / seconds:.1f}×", "agree" if agree else "DIFFER"]
    print(ROW.format(*row, case.peer), flush=True)
    return agree


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", default=[], metavar="NAME", help="cases, or topics (the files in cases/)")
    add("--sizes", nargs="+", type=int, default=[512], metavar="SIDE", help="128 to 4096 (default: 512)")
    add("--scenes", nargs="+", choices=scenes.GENERATED, default=scenes.GENERATED, help="(default: all)")
    add("--labels", type=Path, metavar="FOLDER", help="use its first three masks or images of ids")
    add("--seconds", type=float, default=0.3, help="repeat each call for this long (default: 0.3)")
    options = parser.parse_args(arguments)
    if min(options.sizes) < 16:
        parser.error(f"--sizes has {min(options.sizes)}. Use sides of at least 16.")
    try:
        chosen = find_cases(options.only)
        real = scenes.read(options.labels) if options.labels else []
    except UserError as error:
        parser.error(str(error))

    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    generated = cache(scenes.generated)
    print(f"{'Real' if real else 'Generated'} labels, generated predictions. Best time of repeated calls.")
    print(ROW.format(*HEADER))
    agreed = True
    for case in chosen:
        if case.needs and not importlib.util.find_spec(case.needs):
            print(f"{case.name:<29} skipped: {case.needs} is not installed (pip install -e '.[peers]')")
            continue
        names = [name for name in options.scenes if name in case.scenes]
        for scene in real or (generated(name, size) for name in names for size in options.sizes):
            agreed &= run(case, scene, options.seconds)
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main())
