# snakemake --profile workflow/profiles/cluster-generic --config study=papers
# Needs the `cluster` extra. The three commands are SLURM's; replace them for another scheduler.
executor: cluster-generic
jobs: 64
local-cores: 2
# Memory and time grow with each try, and training resumes from its checkpoint.
retries: 2
latency-wait: 60
default-resources:
  gpu: 0
set-resources:
  train:
    gpu: 1
cluster-generic-submit-cmd: >-
  sbatch --parsable --job-name={rule} --output=results/logs/cluster-%j.log --ntasks=1
  --cpus-per-task={threads} --gpus={resources.gpu} --mem={resources.mem_mb} --time={resources.runtime}
# Without this, a job that the scheduler kills would be waited for forever. It is given the job's id.
cluster-generic-status-cmd: >-
  sh -c 'case $(squeue --noheader --states=all --format=%T --jobs="$0" 2>&1) in
  COMPLETED|*"Invalid job id"*) echo success;;
  FAILED|CANCELLED|TIMEOUT|OUT_OF_MEMORY|NODE_FAIL|PREEMPTED|BOOT_FAIL|DEADLINE) echo failed;;
  *) echo running;; esac'
cluster-generic-cancel-cmd: scancel
