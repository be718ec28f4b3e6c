# Train and predict in one job, which is the only kind that holds a GPU.

THREADS = needs.training_threads(PLAN, workflow.global_resources["_cores"].value)


# `gpu` is what a cluster is asked for. `gpu_slot` limits local trainings to this machine's devices; its
# scope keeps that limit from reaching a cluster.
resource_scopes:
    gpu_slot="local",


if PLAN.gpus and "gpu_slot" not in workflow.global_resources.keys():
    workflow.register_resource("gpu_slot", needs.gpu_slots(PLAN))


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
        gpu_slot=int(bool(PLAN.gpus)),
    message:
        "Training {wildcards.run}"
    shell:
        "{STEP} train {wildcards.run:q} --threads {threads} " + LOGGED
