/* Which workgroups a thread runs, and when.
 *
 * A thread runs one workgroup at a time, which keeps its registers in the host's caches. But a
 * kernel may count on as many being resident as fit on the GPU, so when all that the thread holds
 * are waiting, it takes as many again and runs them in turns. */
#include "emu/isa/pool.h"
#include "emu/isa/worker.h"

#include <fenv.h>
#include <sched.h>
#include <sys/param.h>

enum {
    PATIENCE = 1 << 18,      /* Instructions per wave before any loop is taken for a wait. */
    WORTH_SHARING = 1 << 13, /* Instructions, which take longer than waking a thread. */
    WAITS_PER_YIELD = 16,
    WAITS_WHEN_STUCK = 256,
};

struct schedule {
    struct isa_job *job;
    struct isa_worker *worker;
    struct isa_group *resident;
    uint64_t resident_count;
    uint64_t next, end;  /* The workgroups claimed and not yet started. */
    uint64_t changed_at; /* The instruction count when a workgroup last started or ended. */
    unsigned waits;      /* Since a workgroup last ended. */
};

static uint64_t executed(const struct schedule *schedule)
{
    return schedule->worker->core.result.counts.instructions;
}

/* Of several failures the lowest workgroup's is reported, as it would be by a single thread. */
static void report_stop(struct isa_job *job, uint64_t group, const struct isa_result *why)
{
    pthread_mutex_lock(&job->lock);
    if (group < job->stopped) {
        struct isa_counts counts = job->result->counts;
        *job->result = *why;
        job->result->counts = counts;
        job->stopped = group;
    }
    pthread_mutex_unlock(&job->lock);
}

/* Once the GPU is full, a thread still starts what it has claimed: others may be waiting for it. */
static bool claim(struct schedule *schedule)
{
    struct isa_job *job = schedule->job;
    if (schedule->next == schedule->end && schedule->end < job->groups) {
        if (schedule->resident &&
            job->extra_waves >= isa_targets[job->dispatch->target].resident_waves)
            return false;
        schedule->next = atomic_fetch_add(&job->unclaimed, job->batch);
        schedule->end = schedule->next + job->batch;
    }
    return schedule->next < job->groups && schedule->next < job->stopped;
}

static bool admit(struct schedule *schedule)
{
    struct isa_job *job = schedule->job;
    if (!claim(schedule))
        return false;
    struct isa_core *core = &schedule->worker->core;
    struct isa_group *group = isa_worker_take_group(schedule->worker, job);
    if (!group) {
        isa_refuse(&core->result, ISA_NO_MEMORY);
        report_stop(job, schedule->next, &core->result);
        return false;
    }
    isa_group_start(group, job, schedule->next++, core);
    group->next = schedule->resident;
    schedule->resident = group;
    if (schedule->resident_count++)
        job->extra_waves += job->waves_per_group;
    schedule->changed_at = executed(schedule);
    return true;
}

static void retire(struct schedule *schedule, struct isa_group **link)
{
    struct isa_group *group = *link;
    *link = group->next;
    isa_worker_return_group(schedule->worker, group);
    if (--schedule->resident_count)
        schedule->job->extra_waves -= schedule->job->waves_per_group;
    schedule->waits = 0;
    schedule->changed_at = executed(schedule);
}

/* Returns whether the resident workgroups seem unable to finish by themselves. */
static bool run_round(struct schedule *schedule)
{
    struct isa_job *job = schedule->job;
    bool waiting = true;
    for (struct isa_group **link = &schedule->resident; *link;) {
        struct isa_group *group = *link;
        enum isa_step step = group->index < job->stopped ? isa_group_run(group, job) : ISA_ENDED;
        if (step == ISA_STOPPED)
            report_stop(job, group->index, &schedule->worker->core.result);
        waiting &= step == ISA_WAITING;
        if (step == ISA_STOPPED || step == ISA_ENDED)
            retire(schedule, link);
        else
            link = &group->next;
    }
    uint64_t waves = schedule->resident_count * job->waves_per_group;
    return waiting || executed(schedule) - schedule->changed_at > waves * PATIENCE;
}

static void relieve(struct schedule *schedule)
{
    if (schedule->job->stopped != UINT64_MAX) {
        while (schedule->resident)
            retire(schedule, &schedule->resident);
        schedule->next = schedule->end = UINT64_MAX;
        return;
    }
    uint64_t wanted = 2 * schedule->resident_count;
    while (schedule->resident_count < wanted && admit(schedule))
        continue;
    schedule->changed_at = executed(schedule);
    if (++schedule->waits % WAITS_PER_YIELD == 0)
        sched_yield();
    const struct isa_memory *memory = schedule->job->memory;
    if (schedule->waits == WAITS_WHEN_STUCK && memory->stuck)
        memory->stuck(memory->context);
}

static void add_counts(struct isa_job *job, const struct isa_core *core)
{
    const struct isa_counts *counts = &core->result.counts;
    enum { FIELDS = sizeof *counts / sizeof(uint64_t) };
    uint64_t total[FIELDS], part[FIELDS];
    memcpy(part, counts, sizeof part);
    pthread_mutex_lock(&job->lock);
    memcpy(total, &job->result->counts, sizeof total);
    for (unsigned i = 0; i < FIELDS; i++)
        total[i] += part[i];
    memcpy(&job->result->counts, total, sizeof total);
    job->reuse = isa_reuse_merge(job->reuse, core->tlb.reuse);
    pthread_mutex_unlock(&job->lock);
}

/** Judges the workgroups that nobody has claimed by those that this thread, alone, has started. */
static bool is_worth_sharing(const struct schedule *schedule)
{
    uint64_t groups = schedule->job->groups, unclaimed = groups - MIN(schedule->end, groups);
    return (double)executed(schedule) * (double)unclaimed >= WORTH_SHARING * (double)schedule->next;
}

static void run_all(struct schedule *schedule, bool must_offer)
{
    while (schedule->resident || admit(schedule)) {
        if (run_round(schedule))
            relieve(schedule);
        if (must_offer && is_worth_sharing(schedule)) {
            isa_pool_offer(schedule->job);
            must_offer = false;
        }
    }
}

void isa_schedule(struct isa_job *job, bool leads)
{
    struct schedule schedule = {.job = job, .worker = isa_worker_take(job->memory)};
    if (!schedule.worker) {
        if (leads)
            isa_refuse(job->result, ISA_NO_MEMORY);
        return;
    }
    schedule.worker->core.tlb.reuse = isa_reuse_take();
    /* The program may round differently, flush denormals or trap on overflow. */
    fenv_t environment;
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    run_all(&schedule, leads && job->seats);
    fesetenv(&environment);
    add_counts(job, &schedule.worker->core);
    isa_worker_return(schedule.worker);
}
