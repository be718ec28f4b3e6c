# Whatever needs the internet runs on the submitting machine, because compute nodes often have none.


rule prepare:
    output:
        PLAN.preparation("{data}") / DONE,
    log:
        LOGS / "prepare" / "{data}.log",
    localrule: True
    message:
        "Preparing {wildcards.data}"
    shell:
        "{STEP} prepare {wildcards.data:q} 2>&1 | tee -a {log:q}"


rule network:
    output:
        PLAN.data_folder / "networks" / "{network}" / DONE,
    log:
        LOGS / "network" / "{network}.log",
    localrule: True
    message:
        "Getting the network {wildcards.network}"
    shell:
        "{STEP} network {wildcards.network:q} " + LOGGED
