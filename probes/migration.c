/* What does moving pages cost? A story is a run of steps on one block, each step a row. Every
 * sample tells the story again on a new block that the CPU has just filled, because a prefetch or
 * an advice sticks to the pages and nothing else resets them. */
#include "harness/gpu.h"
#include "harness/probe.h"

#include <string.h>
#include <unistd.h>

enum { PING_PONG_ROUNDS = 2, MAX_STEPS = 4 };

static void gpu_reads(struct probe *probe, struct block *block)
{
    block_need_gpu(probe, block);
    block_gpu_read(probe, block);
}

static void cpu_reads(struct probe *probe, struct block *block)
{
    block_need_cpu(probe, block);
    block_cpu_read(probe, block);
}

static void ping_pong(struct probe *probe, struct block *block)
{
    for (int round = 0; round < PING_PONG_ROUNDS && row_ok(probe); round++) {
        block_gpu_write(probe, block, fresh_pattern());
        row_check_gpu(probe, gpu_wait(), "a kernel");
        cpu_reads(probe, block);
    }
}

static void prefetch_to_device(struct probe *probe, struct block *block)
{
    row_check_umx(probe, umx_prefetch(block->info.base, block->bytes, UMX_CURRENT_DEVICE));
}

static void prefetch_to_host(struct probe *probe, struct block *block)
{
    row_check_umx(probe, umx_prefetch(block->info.base, block->bytes, UMX_HOST));
}

struct step {
    const char *name;
    void (*act)(struct probe *probe, struct block *block);
    size_t passes; /* Over the block, for its rate. */
    enum { TIMED_ALWAYS, TIMED_IF_MOVED } timed;
};

static const struct story {
    bool swept;    /* Over sizes; otherwise only at the largest. */
    bool any_kind; /* Also for kinds that cannot move, as a control. */
    bool advised;
    umx_advice advice;
    int location;
    struct step steps[MAX_STEPS];
} stories[] = {
    {.swept = true,
     .any_kind = true,
     .steps = {{"gpu-first-touch", gpu_reads, 1, TIMED_ALWAYS},
               {"steady-state", gpu_reads, 1, TIMED_ALWAYS},
               {"cpu-touch-back", cpu_reads, 1, TIMED_IF_MOVED},
               {"ping-pong", ping_pong, 2 * PING_PONG_ROUNDS, TIMED_IF_MOVED}}},
    {.swept = true,
     .steps = {{"prefetch-to-device", prefetch_to_device, 1, TIMED_IF_MOVED},
               {"after-prefetch", gpu_reads, 1, TIMED_ALWAYS},
               {"prefetch-to-host", prefetch_to_host, 1, TIMED_IF_MOVED}}},
    {.advised = true,
     .advice = UMX_ADVISE_PREFERRED_LOCATION,
     .location = UMX_HOST,
     .steps = {{"preferred-host", gpu_reads, 1, TIMED_ALWAYS}}},
    {.advised = true,
     .advice = UMX_ADVISE_PREFERRED_LOCATION,
     .location = UMX_CURRENT_DEVICE,
     .steps = {{"preferred-device", gpu_reads, 1, TIMED_ALWAYS}}},
    {.advised = true,
     .advice = UMX_ADVISE_ACCESSED_BY,
     .location = UMX_CURRENT_DEVICE,
     .steps = {{"accessed-by", gpu_reads, 1, TIMED_ALWAYS}}},
};

enum count { FAULTS, TO_DEVICE, TO_HOST, COUNTS };

/* The block's own events and the process's counters, at one moment. */
struct counts {
    uint64_t of_block[COUNTS], of_process[COUNTS];
    bool has_counters;
};

/* All samples of one step. */
struct tally {
    struct timing timing;
    double of_block[COUNTS][MAX_SAMPLES], of_process[COUNTS][MAX_SAMPLES];
    umx_events events; /* At the last sample that did not have them complete, if there was one. */
    bool lacks_counters;
    umx_place place;
};

static struct counts take_counts(struct probe *probe, struct block *block)
{
    umx_counters counters = UMX_COUNTERS_INIT;
    bool has_counters = umx_counters_query(&counters) == UMX_OK;
    block_observe(probe, block);
    const umx_info *info = &block->info;
    return (struct counts){
        {info->faults, info->bytes_to_device / UMX_PAGE_BYTES,
         info->bytes_to_host / UMX_PAGE_BYTES},
        {counters.faults, counters.pages_to_device, counters.pages_to_host},
        has_counters,
    };
}

static void count_step(struct probe *probe, struct tally *tally, const struct block *block,
                       const struct counts *before, const struct counts *after)
{
    int sample = tally->timing.count - 1 - probe->effort.warm_ups;
    if (sample < 0)
        return;
    if (sample == 0 || block->info.events != UMX_EVENTS_COMPLETE)
        tally->events = block->info.events;
    tally->lacks_counters |= !after->has_counters;
    for (int i = 0; i < COUNTS; i++) {
        tally->of_block[i][sample] = (double)(after->of_block[i] - before->of_block[i]);
        tally->of_process[i][sample] = (double)(after->of_process[i] - before->of_process[i]);
    }
}

static void take_step(struct probe *probe, const struct step *step, struct block *block,
                      struct tally *tally)
{
    struct counts before = take_counts(probe, block);
    timing_start(probe, &tally->timing);
    if (row_ok(probe))
        step->act(probe, block);
    timing_stop(probe, &tally->timing);
    struct counts after = take_counts(probe, block);
    count_step(probe, tally, block, &before, &after);
    tally->place = block_place(block);
    block_gpu_verify(probe);
}

/* Tells the first steps of a story once, and returns how many of them went well. */
static int tell(struct probe *probe, const struct story *story, int steps, umx_kind kind,
                size_t bytes, struct tally *tallies)
{
    struct block block = block_alloc(probe, kind, bytes);
    block_fill(probe, &block);
    if (story->advised && row_ok(probe))
        row_check_umx(probe, umx_advise(block.info.base, 0, story->advice, story->location));
    int done = 0;
    while (done < steps && row_ok(probe)) {
        take_step(probe, &story->steps[done], &block, &tallies[done]);
        if (done == steps - 1 && block.info.cpu_access != UMX_ACCESS_FAULT)
            block_cpu_read(probe, &block);
        done += row_ok(probe);
    }
    block_free(probe, &block);
    return done == steps && !row_ok(probe) ? done - 1 : done;
}

static uint64_t median_count(const struct probe *probe, const struct tally *tally, double *counts)
{
    return (uint64_t)umx_median(counts, timing_samples(probe, &tally->timing));
}

/* Events belong to the block, but a large migration overflows their queue. The counters lose
 * nothing, but also count the runtime's own pages. The fault counter even counts each retry of one
 * fault, so it never stands in for `faults`. @return Whether the pages were counted at all. */
static bool report_counts(struct probe *probe, struct tally *tally, uint64_t *moved)
{
    bool by_events = tally->events == UMX_EVENTS_COMPLETE || tally->lacks_counters;
    if (by_events && tally->events == UMX_EVENTS_UNAVAILABLE)
        return false;
    double(*counts)[MAX_SAMPLES] = by_events ? tally->of_block : tally->of_process;
    uint64_t to_device = median_count(probe, tally, counts[TO_DEVICE]);
    uint64_t to_host = median_count(probe, tally, counts[TO_HOST]);
    *moved = to_device + to_host;
    if (by_events)
        probe->row.faults = umx_known((double)median_count(probe, tally, counts[FAULTS]));
    if (!tally->lacks_counters)
        probe->row.faults_with_retries =
            umx_known((double)median_count(probe, tally, tally->of_process[FAULTS]));
    probe->row.pages_moved = umx_known((double)*moved);
    probe->row.pages_to_device = umx_known((double)to_device);
    probe->row.pages_to_host = umx_known((double)to_host);
    probe->row.counted_by = by_events ? "events" : "counters";
    return true;
}

static void report(struct probe *probe, const struct step *step, size_t bytes, struct tally *tally)
{
    uint64_t moved = 0;
    bool counted = report_counts(probe, tally, &moved);
    probe->row.pages_on = tally->place;
    if (step->timed == TIMED_IF_MOVED && counted && moved == 0)
        probe->row.note = "no rate: no page moved";
    else
        timing_report_rate(probe, &tally->timing, step->passes * bytes);
    if (moved > 0)
        timing_report_published(probe, step->name, bytes);
}

static void begin(struct probe *probe, umx_kind kind, const struct step *step, size_t bytes)
{
    row_begin(probe, kind, step->name);
    probe->row.bytes = (double)bytes;
}

/* Each telling adds a sample to every step, so the step with the most noise sets their number. */
static bool wants_more(const struct probe *probe, struct tally *tallies, int steps)
{
    for (int i = 0; i < steps; i++)
        if (timing_wants_more(probe, &tallies[i].timing))
            return true;
    return false;
}

/* A step that cannot be taken gets its row, and the story is cut there for the later samples.
 * Returns whether any step was taken. */
static bool run_story(struct probe *probe, const struct story *story, umx_kind kind, size_t bytes)
{
    static struct tally tallies[MAX_STEPS];
    memset(tallies, 0, sizeof tallies);
    int steps = 0;
    while (steps < MAX_STEPS && story->steps[steps].name)
        steps++;

    while (steps > 0 && (tallies[0].timing.count == 0 || wants_more(probe, tallies, steps))) {
        begin(probe, kind, &story->steps[0], bytes);
        int done = tell(probe, story, steps, kind, bytes, tallies);
        if (done < steps) {
            probe->row.name = story->steps[done].name;
            row_end(probe);
        }
        steps = done;
    }
    for (int i = 0; i < steps; i++) {
        begin(probe, kind, &story->steps[i], bytes);
        report(probe, &story->steps[i], bytes, &tallies[i]);
        row_end(probe);
    }
    return steps > 0;
}

/* HIP 5.2 refuses a managed block larger than the GPU, and HIP 6 does not. On HIP 5, try it. */
static bool refuses_managed(const struct probe *probe, size_t bytes)
{
    if (probe->machine.runtime_major != 5)
        return false;
    void *pointer;
    umx_status status = umx_alloc(&pointer, bytes, UMX_KIND_MANAGED, this_probe.name);
    umx_free(pointer);
    return status == UMX_ERR_NO_MEMORY;
}

/* The block is a quarter larger than the GPU's memory. That is slow, so it gets one sample. */
static void run_oversubscribed(struct probe *probe, umx_kind kind)
{
    static const struct story story = {
        .steps = {{"oversubscribed-first-pass", gpu_reads, 1, TIMED_ALWAYS},
                  {"oversubscribed", gpu_reads, 1, TIMED_ALWAYS}}};
    size_t bytes = umx_round_up(probe->device.memory_bytes / 4 * 5, SYSTEM_BLOCK_BYTES);
    if (probe->device.shared_memory)
        row_stop(probe, UMX_ROW_UNSUPPORTED, "an APU has no second memory to overflow into");
    if (bytes / (size_t)getpagesize() > (size_t)sysconf(_SC_PHYS_PAGES) / 2)
        row_stop(probe, UMX_ROW_SKIPPED, "it would take over half of the host's memory");
    if (row_ok(probe) && kind == UMX_KIND_MANAGED && refuses_managed(probe, bytes))
        row_stop(probe, UMX_ROW_UNSUPPORTED,
                 "HIP %d.%d refuses a managed block larger than the GPU",
                 probe->machine.runtime_major, probe->machine.runtime_minor);
    if (!row_ok(probe)) {
        begin(probe, kind, &story.steps[1], bytes);
        row_end(probe);
        return;
    }
    struct effort usual = probe->effort;
    probe->effort.sampling.fewest = probe->effort.sampling.most = 1;
    probe->effort.warm_ups = 0;
    run_story(probe, &story, kind, bytes);
    probe->effort = usual;
}

static void run(struct probe *probe, umx_kind kind)
{
    bool moves = umx_kind_can_move(kind);
    size_t largest = moves && !probe->quick ? probe->effort.migrate_bytes : SYSTEM_BLOCK_BYTES;
    size_t smallest = umx_kinds[kind].family == UMX_FAMILY_MANAGED ? 0 : SYSTEM_BLOCK_BYTES;
    for (const struct story *story = stories; story < stories + UMX_COUNT(stories); story++) {
        if ((!moves && !story->any_kind) || (probe->quick && !story->swept))
            continue;
        for (size_t bytes = 0; (bytes = sweep_next(probe, bytes, largest));)
            if ((bytes == largest || (story->swept && bytes >= smallest)) &&
                !run_story(probe, story, kind, bytes))
                break;
    }
    if (probe->oversubscribe && (kind == UMX_KIND_MANAGED || kind == UMX_KIND_SYSTEM))
        run_oversubscribed(probe, kind);
}

const struct probe_definition this_probe = {
    .name = "migration",
    .summary =
        "Counts the faults and pages, and times the moves, of touches, prefetches and advice.",
    .run = run,
};
