# Train and predict in one job, which is the only kind that holds a GPU.

THREADS = needs.training_threads(PLAN, workflow.global_resources["_cores"].value)


# `gpu` is what a cluster is asked for. `training_slot` limits local trainings to this machine's devices or
# memory; its scope keeps that limit from reaching a cluster.
resource_scopes:
    training_slot="local",


if not PLAN.cluster and "training_slot" not in workflow.global_resources.keys():
    workflow.register_resource("training_slot", needs.training_slots(PLAN))


# Not while planning: a dry run, or the report of runs trained elsewhere, needs no GPU.
onstart:
    if PLAN.launch.device == "cpu" and config.get("device") != "cpu":
        ahead = [job.wildcards.run for job in workflow.dag.needrun_jobs() if job.rule.name == "train"]
        with short_errors():
            needs.refuse_gpu_work_on_cpu([PLAN.runs[name] for name in sorted(ahead)], THREADS)


def training_inputs(wildcards):
    run = PLAN.runs[wildcards.run]
    folders = (PLAN.preparation(run.data), PLAN.fetched(run))
    return [ancient(folder / DONE) for folder in folders if folder]


rule train:
    input:
        training_inputs,
    output:
        RUNS / "{run}" / DONE,
    log:
        LOGS / "train" / "{run}.log",
    priority: 1
    threads: THREADS
    resources:
        **for_clusters(
            mem_mb=lambda wildcards, attempt: needs.training_memory_mb(PLAN, wildcards.run, attempt),
            runtime=lambda wildcards, attempt: needs.training_minutes(PLAN, wildcards.run, THREADS, attempt),
        ),
        gpu=int(PLAN.launch.device == "cuda"),
        training_slot=int(not PLAN.cluster),
    message:
        "Training {wildcards.run}"
    shell:
        "{STEP} train {wildcards.run:q} --threads {threads} " + LOGGED
