# Put topology-aware losses on trial: `snakemake --cores 2`, or with `--config study=NAME_OR_YAML`.

from snakemake.utils import min_version

min_version("9.20")


include: "workflow/rules/plan.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/score.smk"
include: "workflow/rules/report.smk"


# All jobs are listed, or a finished report would hide an unfinished one.
rule all:
    default_target: True
    input:
        [PLAN.preparation(data) / DONE for data in PLAN.datasets],
        [RUNS / name / DONE for name, run in PLAN.runs.items() if run.recipe],
        [marker for study in PLAN.studies for marker in scored(study)],
        [RESULTS / study / DONE for study in PLAN.studies],
        [pdf_of(RESULTS / study) for study in PLAN.studies],
    localrule: True
    message:
        "Everything is done"
