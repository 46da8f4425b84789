/* This process's place in a parallel job, from its launcher's environment. */
#ifndef UMX_BASE_JOB_H
#define UMX_BASE_JOB_H

/** A field is -1, or NULL, if the launcher does not give its value. */
struct umx_job {
    int rank;
    int local_rank; /**< Among the ranks on this host. */
    int ranks;
    const char *id;
};

/** Reads the variables of Slurm, Flux, PALS, Open MPI and MPICH. If one launcher runs inside
 *  another's job, as mpirun does inside sbatch, the inner launcher's values are used. */
struct umx_job umx_job_read(void);

#endif
