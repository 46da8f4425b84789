/* Checks a dispatch and turns it into a job. */
#include "emu/isa/engines.h"
#include "emu/isa/entry.h"
#include "emu/isa/job.h"
#include "emu/isa/pool.h"
#include "emu/isa/worker.h"

#include <sched.h>
#include <stdlib.h>

enum {
    MAX_LDS_BYTES = 64 * 1024,
    LDS_GRANULE = 512,
    MAX_PRIVATE_BYTES = 128 * 1024,
    PRIVATE_GRANULE = 16,
    VGPR_GRANULE = 8,
    MAX_THREADS = 256,
    MAX_BATCH = 64,
    BATCHES_PER_THREAD = 16,
};

_Static_assert(sizeof(struct isa_descriptor) == 64, "the descriptor's layout is fixed");

static struct {
    isa_executor *execute;
    isa_starter *start;
    unsigned threads;
} host;

static unsigned default_threads(void)
{
    const char *text = getenv(ISA_THREADS_VARIABLE);
    long asked = text ? strtol(text, NULL, 10) : 0;
    if (asked > 0)
        return asked < MAX_THREADS ? (unsigned)asked : MAX_THREADS;
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}

static void examine_host(void)
{
    host.execute = isa_best_executor(getenv(ISA_SIMD_VARIABLE));
    host.start = isa_starter_for(host.execute);
    host.threads = default_threads();
}

static uint32_t parts(uint64_t whole, uint32_t part)
{
    return (uint32_t)((whole + part - 1) / part);
}

static bool size_workgroups(struct isa_job *job)
{
    const struct isa_dispatch *dispatch = job->dispatch;
    const uint16_t *size = dispatch->workgroup;
    uint64_t items = (uint64_t)size[0] * size[1] * size[2];
    if (items == 0 || items > ISA_MAX_WORKGROUP)
        isa_refuse(job->result, "a workgroup of %u x %u x %u work-items", size[0], size[1],
                   size[2]);
    else if (dispatch->lds_bytes > MAX_LDS_BYTES)
        isa_refuse(job->result, "%u bytes of LDS", dispatch->lds_bytes);
    else if (dispatch->private_bytes > MAX_PRIVATE_BYTES)
        isa_refuse(job->result, "%u bytes of private memory", dispatch->private_bytes);
    job->waves_per_group = parts(items, ISA_LANES);
    job->lds_bytes = parts(dispatch->lds_bytes, LDS_GRANULE) * LDS_GRANULE;
    job->private_bytes = parts(dispatch->private_bytes, PRIVATE_GRANULE) * PRIVATE_GRANULE;
    return job->result->end == ISA_DONE;
}

static bool count_workgroups(struct isa_job *job)
{
    job->groups = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        job->groups_along[axis] = parts(job->dispatch->grid[axis], job->dispatch->workgroup[axis]);
        if (__builtin_mul_overflow(job->groups, job->groups_along[axis], &job->groups) ||
            job->groups > INT64_MAX) {
            isa_refuse(job->result, "a grid of more than 2^63 workgroups");
            return false;
        }
    }
    return true;
}

static bool read_descriptor(struct isa_job *job)
{
    struct isa_worker *worker = isa_worker_take(job->memory);
    if (!worker) {
        isa_refuse(job->result, ISA_NO_MEMORY);
        return false;
    }
    bool read = isa_prepare_entry(job, &worker->core.tlb);
    isa_worker_return(worker);
    return read;
}

static void share_out(struct isa_job *job)
{
    uint64_t threads = job->dispatch->threads ? job->dispatch->threads : host.threads;
    threads = threads < MAX_THREADS ? threads : MAX_THREADS;
    threads = threads < job->groups ? threads : job->groups;
    uint64_t batch = job->groups / (threads * BATCHES_PER_THREAD) + 1;
    job->batch = batch < MAX_BATCH ? batch : MAX_BATCH;
    job->seats = (unsigned)threads - 1;
}

static struct isa_shape shape_of(const struct isa_job *job)
{
    return (struct isa_shape){
        .waves_per_group = job->waves_per_group,
        .vgprs = (isa_bits(job->descriptor.rsrc1, 5, 0) + UINT64_C(1)) * VGPR_GRANULE,
        .lds_bytes = job->lds_bytes,
    };
}

void isa_run(const struct isa_dispatch *dispatch, const struct isa_memory *memory,
             struct isa_result *result)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, examine_host);

    *result = (struct isa_result){.end = ISA_DONE};
    struct isa_job job = {.dispatch = dispatch,
                          .memory = memory,
                          .execute = host.execute,
                          .start = host.start,

                          .stopped = UINT64_MAX,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .result = result};
    if (!size_workgroups(&job) || !count_workgroups(&job) || !job.groups || !read_descriptor(&job))
        return;
    share_out(&job);
    isa_schedule(&job, true);
    isa_pool_withdraw(&job);
    isa_reuse_finish(job.reuse, &result->counts);
    result->counts.shape = shape_of(&job);
    pthread_mutex_destroy(&job.lock);
}
