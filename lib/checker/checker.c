/* The table of functions that libumx-check.so exports, and the checker's start and its handling of
 * fork(). */
#include "checker/calls.h"
#include "checker/copies.h"
#include "checker/faults.h"
#include "checker/guards.h"
#include "checker/jobs.h"
#include "checker/map_visits.h"
#include "checker/mirrors.h"
#include "checker/queries.h"
#include "checker/sharing.h"
#include "checker/traps.h"

#include <pthread.h>
#include <stdlib.h>

/* ROCr cuts smaller blocks from chunks of this size, one after another. */
enum { CHUNK_BYTES = 2 << 20, LEAST_SLACK = 1024 };

static void hold(void)
{
    state_lock();
    guards_hold();
    state_unlock();
}

static void release(void)
{
    state_lock();
    guards_release();
    state_unlock();
}

static void before_fork(void)
{
    state_lock();
    guards_hold();
}

static void in_parent(void)
{
    guards_release();
    state_unlock();
}

static void in_child(void)
{
    state.checks = 0;
    state_unlock();
}

static void meet_tracer(const struct checker_tracer *tracer)
{
    const char *checks = getenv(CHECKER_VARIABLE);
    traps_choose(faults_handle);
    pthread_atfork(before_fork, in_parent, in_child);
    state.tracer = tracer;
    state.checks = checks ? (unsigned)strtoul(checks, NULL, 10) & CHECK_ALL : CHECK_ALL;
}

static void meet_emulator(const struct checker_emulator *emulator)
{
    state.emulator = emulator;
}

static size_t padded(size_t bytes)
{
    size_t slack = umx_round_up(bytes, UMX_PAGE_BYTES) - bytes;
    bool has_neighbour = umx_round_up(bytes, UMX_PAGE_BYTES) % CHUNK_BYTES;
    return state.checks & CHECK_BOUNDS && slack < LEAST_SLACK && has_neighbour
               ? bytes + UMX_PAGE_BYTES
               : bytes;
}

static bool denies(const struct record *query)
{
    if (!state_keeps_uses())
        return false;
    state_lock();
    bool is_denied = queries_are_denied(query);
    state_unlock();
    return is_denied;
}

static struct checker_job *job_begin(const struct checker_dispatch *dispatch)
{
    if (!state.checks)
        return NULL;
    state_lock();
    struct checker_job *job = jobs_begin(dispatch);
    state_unlock();
    return job;
}

static struct checker_visit *job_page(struct checker_job *job, const struct checker_page *page)
{
    state_lock();
    struct checker_visit *visit = visits_open(job, page);
    state_unlock();
    return visit;
}

static void job_ran(struct checker_job *job)
{
    state_lock();
    if (mirrors_exist())
        visits_look(job, map_visits_ran);
    state_unlock();
}

static void job_end(struct checker_job *job, bool has_failed)
{
    state_lock();
    jobs_end(job, has_failed);
    state_unlock();
}

static void migrated(uint64_t address, uint64_t bytes)
{
    state_lock();
    sharing_note_arrival(extent_of(address, bytes));
    mirrors_note_migration(extent_of(address, bytes));
    state_unlock();
}

static void engine_copies(uint64_t to, uint64_t from, uint64_t bytes)
{
    state_lock();
    copies_by_engine(to, from, bytes);
    state_unlock();
}

const struct checker umx_checker = {
    .meet_tracer = meet_tracer,
    .enter = calls_enter,
    .leave = calls_leave,
    .proceed = calls_proceed,
    .claim = calls_claim,
    .record = calls_record,
    .denies = denies,
    .padded = padded,
    .meet_emulator = meet_emulator,
    .hold = hold,
    .release = release,
    .wants_time_to_wait = calls_want_time_to_wait,
    .job_begin = job_begin,
    .job_page = job_page,
    .observe = visits_observe,
    .expect = visits_expect,
    .migrated = migrated,
    .job_ran = job_ran,
    .job_end = job_end,
    .engine_copies = engine_copies,
};
