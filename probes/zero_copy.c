/* How fast can each side use a kind where it lies, and when would a copy have been faster?
 *
 * These are steady-state rates. The GPU fills a block first, so memory that migrates has done so,
 * and `pages_on` tells where it was. */
#include "zero_copy.h"

#include "harness/built.h"
#include "harness/gpu.h"
#include "harness/probe.h"

#include <math.h>

/* A measurement fills in the current row. Its `seconds` are those of one pass. */
typedef void measurement(struct probe *probe, umx_kind kind, size_t bytes);

static bool is_device(umx_kind kind)
{
    return umx_kinds[kind].family == UMX_FAMILY_DEVICE;
}

static size_t largest_size(const struct probe *probe, umx_kind kind)
{
    return is_device(kind) ? probe->effort.device_bytes : probe->effort.host_bytes;
}

/* A sample includes the delay before its first kernel starts, which matters less with several
 * kernels. A small block gets only one, since a second would find the block in the cache. */
static size_t passes_over(const struct probe *probe, size_t bytes)
{
    return bytes > CACHES_IN_A_BLOCK * probe->cache_bytes ? (size_t)probe->effort.passes : 1;
}

static struct block block_for_gpu(struct probe *probe, umx_kind kind, size_t bytes)
{
    struct block block = block_alloc(probe, kind, bytes);
    block_need_gpu(probe, &block);
    block_gpu_write(probe, &block, fresh_pattern());
    return block;
}

static void note_place(struct probe *probe, struct block *block)
{
    block_observe(probe, block);
    probe->row.pages_on = row_ok(probe) ? block_place(block) : UMX_PLACE_UNKNOWN;
}

static void report_passes(struct probe *probe, struct timing *timing, size_t bytes, size_t passes)
{
    for (size_t i = 0; i < timing_samples(probe, timing); i++)
        timing->seconds[i] /= (double)passes;
    timing_report_rate(probe, timing, bytes);
}

/* An APU reads memory that it maps on demand more slowly than pinned memory. */
static const char *published_as(const struct probe *probe, const struct block *block,
                                const char *over_link)
{
    if (block_place(block) != UMX_PLACE_HOST)
        return "hbm";
    bool on_demand = umx_kind_can_move(block->info.kind) && block->info.xnack == UMX_XNACK_ON;
    return probe->device.shared_memory && on_demand ? "paged-stream" : over_link;
}

static void finish_stream(struct probe *probe, struct timing *timing, struct block *block,
                          const char *over_link)
{
    note_place(probe, block);
    report_passes(probe, timing, block->bytes, passes_over(probe, block->bytes));
    timing_report_published(probe, published_as(probe, block, over_link), block->bytes);
    block_free(probe, block);
}

static void gpu_read(struct probe *probe, umx_kind kind, size_t bytes)
{
    struct block block = block_for_gpu(probe, kind, bytes);
    struct timing timing = {0};
    while (timing_wants_more(probe, &timing)) {
        timing_start(probe, &timing);
        for (size_t pass = 0; pass < passes_over(probe, bytes); pass++)
            block_gpu_read(probe, &block);
        timing_stop(probe, &timing);
        block_gpu_verify(probe);
    }
    finish_stream(probe, &timing, &block, "zero-copy-read");
}

static void gpu_write(struct probe *probe, umx_kind kind, size_t bytes)
{
    struct block block = block_for_gpu(probe, kind, bytes);
    struct timing timing = {0};
    while (timing_wants_more(probe, &timing)) {
        timing_start(probe, &timing);
        for (size_t pass = 0; pass < passes_over(probe, bytes); pass++)
            block_gpu_write(probe, &block, fresh_pattern());
        timing_stop(probe, &timing);
        block_gpu_read(probe, &block);
        block_gpu_verify(probe);
    }
    finish_stream(probe, &timing, &block, "zero-copy-write");
}

static void note_triad_code(struct probe *probe, const struct timing *timing, size_t bytes)
{
    const struct built_kernel *kernel =
        built_find(built_zero_copy, "triad_kernel", probe->device.target);
    if (kernel && row_ok(probe))
        probe->row.code_bytes = kernel->code_bytes;
    double elements = (double)(bytes * passes_over(probe, bytes)) / sizeof(double);
    if (probe->emulator && row_ok(probe))
        probe->row.instructions_per_element = (double)timing->counted.lane_instructions / elements;
}

/* Patterns are doubles 2^52 + n. With a scale of 2^k - 1 the result is 2^k times their weighted
 * mean, which is exactly a pattern again. k alternates, so a sample cannot pass on old results. */
static void triad(struct probe *probe, umx_kind kind, size_t bytes)
{
    struct block a = block_for_gpu(probe, kind, bytes), b = block_for_gpu(probe, kind, bytes);
    struct block c = block_for_gpu(probe, kind, bytes);
    struct timing timing = {0};
    if (row_ok(probe)) /* The first launch from a file also loads its kernels. */
        triad_launch(NULL, NULL, NULL, 0, 0, probe->groups);
    while (timing_wants_more(probe, &timing)) {
        unsigned k = 1 + (unsigned)timing.count % 2;
        timing_start(probe, &timing);
        for (size_t pass = 0; pass < passes_over(probe, bytes) && row_ok(probe); pass++) {
            triad_launch(a.info.device_pointer, b.info.device_pointer, c.info.device_pointer,
                         (1u << k) - 1, bytes, probe->groups);
            row_check_launch(probe);
        }
        timing_stop(probe, &timing);
        a.first = ((uint64_t)k << 52) + c.first - ((c.first - b.first) >> k);
        block_gpu_read(probe, &a);
        block_gpu_verify(probe);
    }
    note_place(probe, &a);
    note_triad_code(probe, &timing, bytes);
    report_passes(probe, &timing, 3 * bytes, passes_over(probe, bytes));
    block_free(probe, &a);
    block_free(probe, &b);
    block_free(probe, &c);
}

static void check_chase(struct probe *probe, const struct block *block)
{
    unsigned node = 0;
    for (unsigned step = 0; step < probe->effort.chase_steps; step++)
        node = CHASE_NEXT(node);
    uintptr_t end = 0;
    if (row_ok(probe))
        row_check_gpu(probe, chase_end(&end), "reading a kernel's result");
    if (end != (uintptr_t)block->info.device_pointer + (uintptr_t)node * CHASE_STRIDE)
        row_stop(probe, UMX_ROW_FAILED, "the pointer chase ended at the wrong node");
}

/* The chain is at the start of the block. Reading the rest pushes it out of the GPU's caches. */
static void latency(struct probe *probe, umx_kind kind, size_t bytes)
{
    struct block block = block_for_gpu(probe, kind, bytes), rest = block;
    rest.info.device_pointer = (void *)((uintptr_t)block.info.device_pointer + CHASE_BYTES);
    rest.bytes -= CHASE_BYTES;
    rest.first += CHASE_BYTES / sizeof(uint64_t);
    if (row_ok(probe))
        chase_build(block.info.device_pointer);
    struct timing timing = {0};
    while (timing_wants_more(probe, &timing)) {
        block_gpu_read(probe, &rest);
        timing_start(probe, &timing);
        chase_launch(block.info.device_pointer, probe->effort.chase_steps);
        row_check_launch(probe);
        timing_stop(probe, &timing);
        check_chase(probe, &block);
        block_gpu_verify(probe);
    }
    note_place(probe, &block);
    double seconds = timing_report(probe, &timing);
    if (seconds > 0)
        probe->row.latency_ns = seconds / probe->effort.chase_steps * 1e9;
    block_free(probe, &block);
}

static void on_cpu(struct probe *probe, umx_kind kind, size_t bytes, bool time_the_write)
{
    struct block block = block_alloc(probe, kind, bytes);
    block_need_cpu(probe, &block);
    block_cpu_write(probe, &block);
    struct timing timing = {0};
    while (timing_wants_more(probe, &timing)) {
        timing_start_cpu(&timing);
        if (time_the_write)
            block_cpu_write(probe, &block);
        else
            block_cpu_read(probe, &block);
        timing_stop_cpu(probe, &timing);
    }
    if (time_the_write)
        block_cpu_read(probe, &block);
    note_place(probe, &block);
    timing_report_rate(probe, &timing, bytes);
    block_free(probe, &block);
}

static void cpu_read(struct probe *probe, umx_kind kind, size_t bytes)
{
    on_cpu(probe, kind, bytes, false);
}

static void cpu_write(struct probe *probe, umx_kind kind, size_t bytes)
{
    on_cpu(probe, kind, bytes, true);
}

/* The host block is used for nothing else, since a copy from malloc memory can change its grain.
 * A copy can also migrate it, so the CPU touches it in every sample. Pinned memory is left alone,
 * since a copy that follows the CPU's writes is a few percent slower. */
static void copy(struct probe *probe, umx_kind kind, size_t bytes, bool to_device)
{
    struct block host = block_alloc(probe, kind, bytes);
    struct block device = block_alloc(probe, UMX_KIND_DEVICE, bytes);
    struct block *from = to_device ? &host : &device, *to = to_device ? &device : &host;
    size_t passes = kind == UMX_KIND_SYSTEM ? 1 : passes_over(probe, bytes);
    struct timing timing = {0};
    while (timing_wants_more(probe, &timing)) {
        if (timing.count == 0 || (to_device && umx_kind_can_move(kind)))
            block_cpu_write(probe, &host);
        /* With XNACK on, HIP 6 maps registered pages only at their first fault. An APU maps all
         * pages so, and only once. */
        if (timing.count == 0 &&
            (kind == UMX_KIND_REGISTERED || host.info.gpu_access == UMX_ACCESS_LOCAL))
            block_gpu_read(probe, &host);
        block_gpu_write(probe, &device, fresh_pattern());
        timing_start(probe, &timing);
        for (size_t pass = 0; pass < passes && row_ok(probe); pass++)
            row_check_gpu(probe, gpu_copy(to->info.base, from->info.base, bytes, to_device),
                          "a copy");
        timing_stop(probe, &timing);
        to->first = from->first;
        (to_device ? block_gpu_read : block_cpu_read)(probe, to);
        block_gpu_verify(probe);
    }
    report_passes(probe, &timing, bytes, passes);
    if (kind != UMX_KIND_SYSTEM)
        timing_report_published(probe, to_device ? "pinned-copy-in" : "pinned-copy-out", bytes);
    block_free(probe, &host);
    block_free(probe, &device);
}

static void copy_in(struct probe *probe, umx_kind kind, size_t bytes)
{
    copy(probe, kind, bytes, true);
}

static void copy_out(struct probe *probe, umx_kind kind, size_t bytes)
{
    copy(probe, kind, bytes, false);
}

/* Runs a measurement that gets no row in the survey. If it fails, so does the current row. */
static struct umx_row aside(struct probe *probe, measurement *measure, umx_kind kind, size_t bytes)
{
    struct umx_row current = probe->row;
    measure(probe, kind, bytes);
    struct umx_row measured = probe->row;
    probe->row = current;
    return measured;
}

/* n reads in place cost n * in_place. One pinned copy and n reads of it cost copy + n * local. */
static void break_even(struct probe *probe, umx_kind kind, size_t bytes)
{
    static struct umx_row copied, local;
    if (copied.seconds == 0 || local.seconds == 0) {
        copied = aside(probe, copy_in, UMX_KIND_PINNED, bytes);
        local = aside(probe, gpu_read, UMX_KIND_DEVICE, bytes);
    }
    struct umx_row in_place = aside(probe, gpu_read, kind, bytes);
    if (!row_ok(probe) || in_place.seconds == 0 || copied.seconds == 0 || local.seconds == 0)
        return;
    probe->row.in_place_seconds = in_place.seconds;
    probe->row.copy_seconds = copied.seconds;
    probe->row.local_seconds = local.seconds;
    struct umx_number worst = in_place.uncertainty;
    worst.value = fmax(worst.value, fmax(copied.uncertainty.value, local.uncertainty.value));
    umx_row_set_uncertainty(&probe->row, worst);
    /* A read in place that is almost as fast as a local one means that the pages have migrated, or
     * that the CPU and the GPU have one memory. */
    if (in_place.seconds > 1.25 * local.seconds)
        probe->row.reuses = floor(copied.seconds / (in_place.seconds - local.seconds)) + 1;
    else
        probe->row.note = "a copy never wins: reads in place are as fast";
}

#define COPIED                                                           \
    (UMX_KIND_BIT(UMX_KIND_SYSTEM) | UMX_KIND_BIT(UMX_KIND_REGISTERED) | \
     UMX_KIND_BIT(UMX_KIND_PINNED))

static const struct test_case {
    const char *name;
    measurement *measure;
    bool swept, quick;
    enum { ALL_KINDS, HOST_KINDS, COPIED_KINDS } kinds;
} cases[] = {
    {"read", gpu_read, true, true, ALL_KINDS},
    {"write", gpu_write, true, true, ALL_KINDS},
    {"triad", triad, false, true, ALL_KINDS},
    {"latency", latency, false, false, ALL_KINDS},
    {"cpu-read", cpu_read, false, false, ALL_KINDS},
    {"cpu-write", cpu_write, false, false, ALL_KINDS},
    {"copy-to-device", copy_in, true, false, COPIED_KINDS},
    {"copy-to-host", copy_out, true, false, COPIED_KINDS},
    {"break-even", break_even, false, false, HOST_KINDS},
};

static bool applies(const struct probe *probe, const struct test_case *test, umx_kind kind)
{
    if (probe->quick && !test->quick)
        return false;
    if (test->kinds == COPIED_KINDS)
        return COPIED & UMX_KIND_BIT(kind);
    return test->kinds == ALL_KINDS || !is_device(kind);
}

static bool run_case(struct probe *probe, const struct test_case *test, umx_kind kind, size_t bytes)
{
    row_begin(probe, kind, test->name);
    probe->row.bytes = (double)bytes;
    test->measure(probe, kind, bytes);
    bool ok = row_ok(probe);
    row_end(probe);
    return ok;
}

static void run(struct probe *probe, umx_kind kind)
{
    for (const struct test_case *test = cases; test < cases + UMX_COUNT(cases); test++) {
        /* One CPU thread can take a minute to read gigabytes of device memory. */
        bool by_cpu = test->measure == cpu_read || test->measure == cpu_write;
        size_t largest =
            by_cpu && is_device(kind) ? 4 * SYSTEM_BLOCK_BYTES : largest_size(probe, kind);
        bool going = applies(probe, test, kind);
        for (size_t bytes = 0; going && (bytes = sweep_next(probe, bytes, largest));)
            if (test->swept || bytes == largest)
                going = run_case(probe, test, kind, bytes);
    }
}

const struct probe_definition this_probe = {
    .name = "zero-copy",
    .summary = "Measures bandwidth and latency to each kind in place, beside explicit copies.",
    .run = run,
};
