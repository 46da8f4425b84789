#include "base/job.h"

#include <limits.h>
#include <stdlib.h>

/* A launcher such as mpirun can run inside a Slurm job, and its ranks then inherit Slurm's
 * variables too. So the inner launchers come first in these lists. */
static const char *const rank_names[] = {
    "OMPI_COMM_WORLD_RANK", "PALS_RANKID", "PMI_RANK", "FLUX_TASK_RANK", "PMIX_RANK",
    "SLURM_PROCID",         NULL};
static const char *const local_rank_names[] = {
    "OMPI_COMM_WORLD_LOCAL_RANK", "PALS_LOCAL_RANKID", "MPI_LOCALRANKID",
    "FLUX_TASK_LOCAL_ID",         "SLURM_LOCALID",     NULL};
static const char *const size_names[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "FLUX_JOB_SIZE",
                                         "SLURM_STEP_NUM_TASKS", NULL};
static const char *const id_names[] = {"FLUX_JOB_ID", "SLURM_JOB_ID", "PBS_JOBID", NULL};

static const char *first_text(const char *const *names)
{
    for (; *names; names++) {
        const char *text = getenv(*names);
        if (text && *text)
            return text;
    }
    return NULL;
}

static int first_number(const char *const *names)
{
    const char *text = first_text(names);
    if (!text)
        return -1;
    char *end;
    long number = strtol(text, &end, 10);
    return !*end && number >= 0 && number <= INT_MAX ? (int)number : -1;
}

struct umx_job umx_job_read(void)
{
    return (struct umx_job){first_number(rank_names), first_number(local_rank_names),
                            first_number(size_names), first_text(id_names)};
}
