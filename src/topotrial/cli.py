"""The `topotrial` command. Subcommands import what they need as they run, so `--help` is instant."""

import json
import os
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from topotrial.errors import UserError

app = typer.Typer(
    help="Put topology-aware segmentation losses on trial.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

ALL_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
OWN = "Your own images, in place of a study"

Cores = Annotated[int, Option("--cores", "-c", min=1, help="CPU cores to use.", show_default="all")]
Data = Annotated[str | None, Option(help="The folder of downloads and prepared data.", show_default="data")]
Device = Annotated[Literal["auto", "cuda", "cpu"], Option(help="auto takes a GPU if there is one.")]
Rehearse = Annotated[bool, Option("--rehearse", help="Shrink the study to five steps on one fold.")]
Kind = Literal["auto", "boundaries", "objects"]
Shade = Literal["auto", "black", "white"]
Encoding = Literal["auto", "mask", "ids"]


@app.command(context_settings={"ignore_unknown_options": True})
def run(
    words: Annotated[
        list[str] | None,
        Argument(metavar="[STUDY] [SNAKEMAKE OPTIONS]", help="A study's name or YAML; the demo by default."),
    ] = None,
    cores: Annotated[
        int | None, Option("--cores", "-c", min=1, help="CPU cores to use.", show_default="all")
    ] = None,
    data: Data = None,
    device: Device = "auto",
    rehearse: Rehearse = False,
    profile: Annotated[str | None, Option(help="slurm, cluster-generic, or a profile's folder.")] = None,
    images: Annotated[str | None, Option(help="A folder, file or pattern.", rich_help_panel=OWN)] = None,
    labels: Annotated[str | None, Option(help="Their masks or ids.", rich_help_panel=OWN)] = None,
    kind: Annotated[
        Kind, Option(help="Lines that enclose regions, or things.", rich_help_panel=OWN)
    ] = "auto",
    boundary: Annotated[
        Shade, Option(help="Colour of the boundary or background.", rich_help_panel=OWN)
    ] = "auto",
    encoding: Annotated[Encoding, Option(help="What the labels' values are.", rich_help_panel=OWN)] = "auto",
    stack: Annotated[
        bool, Option("--stack", help="The files are consecutive slices.", rich_help_panel=OWN)
    ] = False,
    groups: Annotated[str | None, Option(help="A CSV of patients or sites.", rich_help_panel=OWN)] = None,
    group_column: Annotated[
        str | None, Option(help="Its column to keep together.", rich_help_panel=OWN)
    ] = None,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Any other dataset setting.", rich_help_panel=OWN),
    ] = None,
) -> None:
    """Train, score and report a study in the current folder. Unknown options go to Snakemake."""
    from topotrial.files import SHIPPED
    from topotrial.study.config import key_values
    from topotrial.study.gpus import visible_gpus

    flags = list(words or [])
    study = flags.pop(0) if flags and not flags[0].startswith("-") else None
    own = _given(images=images, labels=labels, kind=kind, boundary=boundary, encoding=encoding, stack=stack)
    own |= _given(groups=groups, group_column=group_column) | key_values(settings or [], "--set")
    if own:
        from topotrial.steps.first_study import write_first_study

        if study or not (images and labels):
            raise UserError("Give either a study, or both --images and --labels with their options.")
        on_gpu = device == "cuda" or (device == "auto" and (profile or visible_gpus()))
        study = str(write_first_study(own, "cuda" if on_gpu else "cpu"))
    if profile:
        shipped = SHIPPED / "workflow" / "profiles" / profile
        flags += ["--profile", profile if Path(profile).is_dir() or not shipped.is_dir() else str(shipped)]
    if cores or not profile:
        flags += ["--cores", str(cores or ALL_CORES)]
    flags = _with_config(flags, _given(study=study, data=data, device=device, rehearse=rehearse))
    os.execv(
        sys.executable, [sys.executable, "-P", "-m", "snakemake", "-s", str(SHIPPED / "Snakefile"), *flags]
    )


@app.command()
def check(
    study: Annotated[str, Argument(help="A study's name or YAML.")],
    cores: Cores = ALL_CORES,
    data: Data = None,
    device: Device = "auto",
    rehearse: Rehearse = False,
) -> None:
    """Validate a study, audit its labels, try each loss, and estimate time and disk."""
    from topotrial.study.launch import plan_launch

    plan = plan_launch(_given(study=study, data=data, device=device, rehearse=rehearse))

    from topotrial.steps.check import check

    check(plan, cores)


@app.command()
def predict(
    study: Annotated[str, Argument(help="A study that was run in the current folder.")],
    method: Annotated[str, Argument(help="One of its methods.")],
    images: Annotated[Path, Argument(help="A file, a folder or a pattern.")],
    out: Annotated[Path, Option(help="The folder for masks, labels and overlays.")] = Path("predictions"),
    dataset: Annotated[str | None, Option(help="Whose models to use, if the study has several.")] = None,
    key: Annotated[str | None, Option(help="The array to read from HDF5 files.")] = None,
    slices: Annotated[Literal["auto", "first", "last"], Option(help="The HDF5 axis of slices.")] = "auto",
    cores: Cores = ALL_CORES,
    device: Device = "auto",
) -> None:
    """Apply a method's models from all folds together to new images."""
    from topotrial.steps.predict import find_pages, predict_pages

    predict_pages(
        study, method, find_pages(images, key, slices), out, dataset=dataset, device=device, threads=cores
    )


@app.command()
def score(
    predictions: Annotated[Path, Argument(help="Masks or label images: a file, a folder or a pattern.")],
    truth: Annotated[Path, Argument(help="The true ones.")],
    out: Annotated[Path | None, Option(help="A CSV file for the row of each image.")] = None,
    protocol: Annotated[Literal["fair", "paper"], Option(help="Whose boundary scores.")] = "fair",
    kind: Annotated[Kind, Option(help="Lines that enclose regions, or separate things.")] = "auto",
    prediction_boundary: Annotated[Shade, Option(help="Colour of the boundary or background.")] = "auto",
    truth_boundary: Annotated[Shade, Option(help="The same for the truth.")] = "auto",
    prediction_encoding: Annotated[Encoding, Option(help="What the values are.")] = "auto",
    truth_encoding: Annotated[Encoding, Option(help="The same for the truth.")] = "auto",
    prediction_names: Annotated[str | None, Option(help="How files are named, such as '*_pred'.")] = None,
    truth_names: Annotated[str | None, Option(help="The same for the truth.")] = None,
    prediction_key: Annotated[str | None, Option(help="The array to read from HDF5 files.")] = None,
    truth_key: Annotated[str | None, Option(help="The same for the truth.")] = None,
    slices: Annotated[Literal["auto", "first", "last"], Option(help="The HDF5 axis of slices.")] = "auto",
    split_ids: Annotated[bool, Option("--split-ids", help="Each piece of a true id is an object.")] = False,
) -> None:
    """Score masks or label images that any tool made."""
    options = {name: value for name, value in locals().items() if name != "out"}
    from topotrial.report.folder import write_table
    from topotrial.steps.score_files import score_files, set_scores

    if out and (out.is_dir() or out.suffix.lower() != ".csv"):
        raise UserError(f"--out {out}: give a file name that ends in .csv.")
    rows = score_files(**options)
    print(*rows.attrs["notes"], f"Over {len(rows)} image(s):", sep="\n")
    for name, value in set_scores(rows).items():
        print(f"  {name:18}{value:10.4f}")
    if out:
        write_table(out, rows)
        print(f"Wrote {out}")


def _with_config(flags: list[str], config: dict[str, Any]) -> list[str]:
    """Snakemake keeps only the last --config, so ours join the user's. It reads values as YAML."""
    words = [
        word for flag in flags for word in (flag.split("=", 1) if flag.startswith("--config=") else [flag])
    ]
    place = max((at for at, word in enumerate(words) if word in ("--config", "-C")), default=None)
    # The spaces keep Snakemake from stripping the quotes.
    ours = [f"{key}= {json.dumps(str(value), ensure_ascii=False)} " for key, value in config.items()]
    if place is None:
        return [*words, "--config", *ours] if ours else words
    return [*words[: place + 1], *ours, *words[place + 1 :]]


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, False, "auto")}


def main() -> None:
    try:
        app(prog_name="topotrial")
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error}")
