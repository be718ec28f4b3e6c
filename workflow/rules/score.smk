# Choose thresholds, score, and collect each study's tables. None of it needs a GPU.


def scoring_input(wildcards):
    run = PLAN.runs[wildcards.run]
    return ancient((RUNS / wildcards.run if run.recipe else PLAN.preparation(run.data)) / DONE)


def scored(study):
    return sorted({entry.scores / DONE for entry in PLAN.studies[study].entries})


rule score:
    input:
        scoring_input,
    output:
        RUNS / "{run}" / "{scoring}" / DONE,
    log:
        LOGS / "score" / "{run}" / "{scoring}.log",
    resources:
        **for_clusters(
            mem_mb=lambda wildcards, attempt: 4000 * attempt,
            runtime=lambda wildcards, attempt: 30 * attempt,
        ),
    message:
        "Scoring {wildcards.run}"
    shell:
        "{STEP} score {wildcards.run:q} {wildcards.scoring:q} " + LOGGED


rule collect:
    input:
        lambda wildcards: scored(wildcards.study),
    output:
        RESULTS / "{study}" / DONE,
    log:
        LOGS / "collect" / "{study}.log",
    localrule: True
    message:
        "Collecting the tables of {wildcards.study}"
    shell:
        "{STEP} collect {wildcards.study:q} " + LOGGED
