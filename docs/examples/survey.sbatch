#!/bin/bash
# Surveys every GPU of a job, one rank to each, and merges the results into one page.
#
#   Frontier:  sbatch --account=ABC123 --nodes=4 survey.sbatch
#   LUMI:      sbatch --account=project_465000000 --partition=standard-g --nodes=4 survey.sbatch
#
# Load ROCm's module and put umx on PATH first; the job inherits both. Words after the script's
# name go to `umx survey`. On other machines, set the two per-node counts to the GPUs in a node.
#
#SBATCH --job-name=umx-survey
#SBATCH --output=umx-survey-%j.log
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=8
#SBATCH --gpus-per-node=8
#SBATCH --exclusive
#SBATCH --time=60
set -u

out=umx-survey-$SLURM_JOB_ID

# Every rank sees all the GPUs and cores of its node. It takes the GPU of its local rank, and
# --bind moves it to that GPU's cores. A rank that fails or ends early must not stop the others.
srun --cpu-bind=none --kill-on-bad-exit=0 --wait=0 \
    umx survey --bind --quiet -o "$out/%h-%r.json" "$@"
surveyed=$?

# The job fails if a rank did, or if the report finds a problem.
umx report "$out" -o "$out.html" && exit $surveyed
