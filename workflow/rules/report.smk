# Render the PDFs, also after a failure, and say where they are.

import subprocess


rule report:
    input:
        RESULTS / "{study}" / DONE,
    output:
        REPORTS / "{study}.pdf",
    log:
        LOGS / "report" / "{study}.log",
    localrule: True
    message:
        "Rendering {output}"
    shell:
        "{STEP} report {wildcards.study:q} " + LOGGED


# Every PDF again from the tables in results/, training nothing.
rule reports:
    log:
        LOGS / "reports.log",
    localrule: True
    shell:
        "{STEP} reports " + LOGGED


def studies_were_asked_for():
    return "reports" not in workflow.dag_settings.targets


onsuccess:
    for name, study in PLAN.studies.items():
        if studies_were_asked_for() and pdf_of(RESULTS / name).exists():
            print(f"\nThe report is {pdf_of(RESULTS / name)} and its tables are in {RESULTS / name}/")
            print(study.next, end="\n" if study.next else "", flush=True)


onerror:
    if studies_were_asked_for():
        subprocess.run([*shlex.split(STEP), "salvage"], check=False)
