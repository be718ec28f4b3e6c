# snakemake --profile workflow/profiles/slurm --config study=papers
# Needs the `cluster` extra. Copy this folder and add your site's settings where shown.
executor: slurm
jobs: 64
local-cores: 2
# Memory and time grow with each try, and training resumes from its checkpoint.
retries: 2
latency-wait: 60
slurm-requeue: true
set-resources:
  train:
    gpu: 1
    # slurm_partition: gpu
    # gpu_model: a100
    # Where GPUs are requested as generic resources, set `gpu: 0` and:
    # gres: "'gpu:1'"
# default-resources:
#   slurm_account: my-account
