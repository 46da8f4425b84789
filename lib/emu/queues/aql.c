/* The compute engine: AQL packets, run in order, which satisfies every barrier bit. */
#include "emu/device/events.h"
#include "emu/device/settings.h"
#include "emu/host/report.h"
#include "emu/memory/checks.h"
#include "emu/memory/fault.h"
#include "emu/memory/memory.h"
#include "emu/memory/stats.h"
#include "emu/memory/witness.h"
#include "emu/queues/queues.h"
#include "emu/queues/turns.h"

enum { VENDOR, INVALID, DISPATCH, BARRIER_AND, AGENT_DISPATCH, BARRIER_OR };
enum { VENDOR_PM4 = 1, VENDOR_BARRIER_VALUE };
enum { DEPENDENCIES = 5 };

/* In the runtime's amd_queue_t. */
enum { ERROR_SIGNAL_OFFSET = 192 };
#define ERROR_WAVE_TRAPPED INT64_C(0x80000000)
enum { ERROR_DIMENSIONS = 2, ERROR_LDS = 4, ERROR_CODE = 8, ERROR_FORMAT = 32 };
enum { MOST_LDS_BYTES = 64 << 10 };

struct packet {
    _Atomic uint16_t header;
    union {
        uint8_t vendor_format;
        uint16_t dimensions; /**< Of a dispatch, in the two low bits. */
    };
    uint16_t workgroup[2];
    union {
        struct {
            uint16_t workgroup_z, reserved;
            uint32_t grid[3], private_bytes, lds_bytes;
            uint64_t descriptor, arguments;
        } dispatch;
        uint64_t dependencies[DEPENDENCIES];
        struct signal_test barrier_value;
    };
    uint64_t reserved, completion;
};
_Static_assert(sizeof(struct packet) == 64, "an AQL packet has 64 bytes");

static struct packet *packet_at(const struct ring *ring, uint64_t index)
{
    return (struct packet *)(ring->base + index * sizeof(struct packet) % ring->bytes);
}

static unsigned type_of(const struct packet *packet)
{
    return packet->header & 0xff;
}

static bool dependencies_met(const struct packet *packet, bool any_will_do)
{
    unsigned waiting = 0, done = 0;
    for (int i = 0; i < DEPENDENCIES; i++) {
        if (!packet->dependencies[i])
            continue;
        if (events_signal_value(packet->dependencies[i]))
            waiting++;
        else
            done++;
    }
    return !waiting || (any_will_do && done);
}

static void announce(struct ring *ring, uint64_t index)
{
    const struct packet *packet = packet_at(ring, index);
    submission_announce(&ring->submissions, index,
                        type_of(packet) != DISPATCH && packet->completion);
    pace_note_submission();
}

/** Several producers can move a doorbell backwards, so its value is heeded only beside
 *  announcements. The first packet waits for the first ring, by which time its announcement, if
 *  one is coming, has been made. */
static bool was_submitted(const struct ring *ring, uint64_t index)
{
    uint64_t doorbell = *ring->doorbell, announced = ring->submissions.announced;
    if (index >= *ring->write_index)
        return false;
    return index < announced || (doorbell != DOORBELL_UNRUNG && (!announced || index <= doorbell));
}

static bool ready(const struct ring *ring)
{
    if (!was_submitted(ring, *ring->read_index))
        return false;
    const struct packet *packet = packet_at(ring, *ring->read_index);
    unsigned type = type_of(packet);
    if (type == BARRIER_AND || type == BARRIER_OR)
        return dependencies_met(packet, type == BARRIER_OR);
    if (type == VENDOR && packet->vendor_format == VENDOR_BARRIER_VALUE)
        return events_signal_passes(&packet->barrier_value);
    return type != INVALID;
}

static struct isa_dispatch describe(const struct ring *ring, const struct packet *packet)
{
    const uint32_t *grid = packet->dispatch.grid;
    return (struct isa_dispatch){
        .descriptor = packet->dispatch.descriptor,
        .arguments = packet->dispatch.arguments,
        .translate_after = settings()->translate_after,
        .packet = (uint64_t)packet,
        .queue = (uint64_t)ring->read_index - AQL_READ_INDEX_OFFSET,
        .id = *ring->read_index,
        .grid = {grid[0], grid[1], grid[2]},
        .workgroup = {packet->workgroup[0], packet->workgroup[1], packet->dispatch.workgroup_z},
        .lds_bytes = packet->dispatch.lds_bytes,
        .private_bytes = packet->dispatch.private_bytes,
        .xccs = ring->job.gpu->platform->chip.chiplets,
        .gpu = ring->job.gpu->index,
        .target = isa_target_of(ring->job.gpu->target_version),
    };
}

static void raise_error(const struct ring *ring, int64_t error)
{
    uint64_t queue = (uint64_t)ring->read_index - AQL_READ_INDEX_OFFSET;
    events_store_signal(*(uint64_t *)(queue + ERROR_SIGNAL_OFFSET), error);
}

/** Tells the runtime of a packet that the command processor would not take. */
static bool refuses(const struct ring *ring, const struct packet *packet)
{
    bool is_dispatch = type_of(packet) == DISPATCH;
    const struct {
        bool applies;
        int64_t error;
        const char *reason;
    } faults[] = {
        {type_of(packet) > BARRIER_OR, ERROR_FORMAT, "is of no known type"},
        {is_dispatch && !(packet->dimensions & 3), ERROR_DIMENSIONS, "has no dimensions"},
        {is_dispatch && packet->dispatch.lds_bytes > MOST_LDS_BYTES, ERROR_LDS,
         "asks for more than 64 KiB of LDS"},
        {is_dispatch && !packet->dispatch.descriptor, ERROR_CODE, "names no kernel"},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        if (faults[i].applies) {
            report("a queue stops at a packet that %s", faults[i].reason);
            raise_error(ring, faults[i].error);
            return true;
        }
    }
    return false;
}

static void fail(const struct ring *ring, const struct isa_result *result)
{
    const struct job *job = &ring->job;
    if (result->end == ISA_FAULT) {
        fault_raise(job, result->address, result->write);
    } else if (result->end == ISA_TRAP) {
        fault_note_trap(job);
        raise_error(ring, ERROR_WAVE_TRAPPED);
    } else {
        fault_stop_unsupported(job, result->message);
    }
}

static void note_stuck(void *job)
{
    pace_note_stuck(((struct job *)job)->lane);
}

static bool run_kernel(struct ring *ring, const struct packet *packet, struct period *period)
{
    struct job *job = &ring->job;
    struct isa_dispatch dispatch = describe(ring, packet);
    turns_take(job);
    struct isa_memory memory = memory_begin(job, dispatch.descriptor);
    struct isa_result result;
    memory.interrupt = events_signal_from_wave;
    memory.stuck = note_stuck;
    checks_begin(job, &dispatch, &memory);
    witness_begin(job);
    memory.follows_each_page = memory_follows_each_page(job);
    isa_run(&dispatch, &memory, &result);
    pace_note_unstuck(job->lane);
    job->stopped_at = result.end == ISA_DONE ? 0 : result.pc;
    job->stopped_in_write = result.end == ISA_FAULT && result.write;
    if (result.end == ISA_DONE)
        checks_ran(job);
    memory_end(job);
    struct cost cost = cost_of_kernel(&job->gpu->rates, &result.counts, &job->paging);
    witness_end(job, cost);
    checks_end(job, result.end != ISA_DONE);
    turns_give_back(job);
    if (*job->cancelled)
        return false;

    stats_add_kernel(job, &result.counts, cost);
    if (result.end != ISA_DONE) {
        pace_note_stuck(job->lane);
        fail(ring, &result);
        return false;
    }
    *period = pace_spend(job->lane, cost);
    return !*job->cancelled;
}

/** The time at which a barrier ends. It first pays for the pages that the CPU had taken back when
 *  it was submitted, and then for its event, if it has one. */
static uint64_t stamp_barrier(struct ring *ring)
{
    struct gpu *gpu = ring->job.gpu;
    uint64_t returned = submission_await(&ring->submissions, *ring->read_index);
    uint64_t end = pace_spend(ring->job.lane, memory_charge_returns(gpu, returned)).end;
    if (!submission_take_event(&ring->submissions, *ring->read_index))
        return end;
    struct cost cost = cost_of_event(&gpu->rates);
    stats_add_move("(events)", &(struct paging){0}, cost);
    return pace_spend(ring->job.lane, cost).end;
}

/** Barriers have waited in ready(), and the runtime's PM4 commands only flush caches. */
static bool needs_no_work(const struct packet *packet)
{
    unsigned type = type_of(packet);
    if (type == VENDOR)
        return packet->vendor_format == VENDOR_PM4 || packet->vendor_format == VENDOR_BARRIER_VALUE;
    return type == BARRIER_AND || type == BARRIER_OR;
}

static bool run(struct ring *ring)
{
    struct packet *packet = packet_at(ring, *ring->read_index);
    uint64_t completion = packet->completion;
    struct period period = {0};
    if (refuses(ring, packet))
        return false;
    if (type_of(packet) == DISPATCH) {
        if (!run_kernel(ring, packet, &period))
            return false;
    } else if (!needs_no_work(packet)) {
        report_stop("AQL packets of type %u, format %u, are not emulated", type_of(packet),
                    packet->vendor_format);
    } else if (completion) {
        period.start = period.end = stamp_barrier(ring);
    }
    packet->header = INVALID;
    ++*ring->read_index;
    if (completion)
        events_complete_signal(completion, period);
    return true;
}

const struct engine aql_engine = {.ready = ready, .run = run, .announce = announce};
