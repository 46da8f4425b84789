/* How long does one load take, when the data in use has a given size? One thread follows a ring of
 * pointers through device memory. The time of a step rises each time the ring outgrows a cache. */
#include "latency.h"

#include "harness/gpu.h"
#include "harness/probe.h"

enum { SMALLEST_BYTES = 4096 };

/* A sample is two walks. The second is longer by the timed steps, so the difference of their times
 * leaves out the launch and the filling of the caches. */
struct walk {
    struct ring ring;
    bool warms;
    unsigned lead_steps, timed_steps;
};

static bool is_past_the_caches(const struct probe *probe, size_t bytes)
{
    return bytes >= CACHES_IN_A_BLOCK * probe->cache_bytes;
}

static unsigned at_least(unsigned steps, unsigned least)
{
    return (unsigned)umx_round_up(steps > least ? steps : least, STEPS_IN_A_GROUP);
}

/* A large ring takes long to warm, so its timed part grows too. */
static struct walk warmed_walk(const struct probe *probe, struct ring ring)
{
    unsigned steps = at_least(ring.nodes / 64, probe->effort.chase_steps);
    return (struct walk){ring, .warms = true, probe->effort.chase_steps, steps};
}

/* A ring that no cache can hold needs no lap, since a line is gone before it is used again. */
static struct walk lapped_walk(const struct probe *probe, struct ring ring, size_t bytes)
{
    unsigned steps = probe->effort.chase_steps;
    if (is_past_the_caches(probe, bytes) && ring.nodes > 3 * steps)
        ring.nodes = 3 * steps;
    else
        steps = at_least(ring.nodes, steps);
    return (struct walk){ring, .warms = false, 2 * steps, steps};
}

static struct walk walk_through(const struct probe *probe, const struct block *block)
{
    unsigned slots = (unsigned)(block->bytes / probe->effort.line_bytes);
    struct ring ring = {block->info.device_pointer, slots, probe->effort.line_bytes, slots};
    return probe->effort.lap_bytes ? lapped_walk(probe, ring, block->bytes)
                                   : warmed_walk(probe, ring);
}

static double time_walk(struct probe *probe, const struct walk *walk, unsigned steps,
                        bool *unpriced)
{
    struct timing timing = {0};
    uintptr_t end = 0;
    timing_start(probe, &timing);
    if (row_ok(probe)) {
        ring_walk(walk->ring, walk->warms, steps);
        row_check_launch(probe);
    }
    timing_stop(probe, &timing);
    if (row_ok(probe))
        row_check_gpu(probe, ring_walk_end(&end), "reading a kernel's result");
    if (row_ok(probe) && end != (uintptr_t)RING_NODE(walk->ring, steps % walk->ring.nodes))
        row_stop(probe, UMX_ROW_FAILED, "the pointer chase ended at the wrong node");
    *unpriced |= timing.unpriced;
    return timing.seconds[0];
}

static void measure(struct probe *probe, umx_kind kind, size_t bytes)
{
    struct block block = block_alloc(probe, kind, bytes);
    struct walk walk = walk_through(probe, &block);
    if (row_ok(probe)) {
        ring_build(walk.ring);
        row_check_launch(probe);
    }
    struct timing timing = {0};
    while (timing_wants_more(probe, &timing)) {
        double lead = time_walk(probe, &walk, walk.lead_steps, &timing.unpriced);
        double all = time_walk(probe, &walk, walk.lead_steps + walk.timed_steps, &timing.unpriced);
        timing_add(probe, &timing, (all - lead) / walk.timed_steps);
    }
    probe->row.latency_ns = timing_report(probe, &timing) * 1e9;
    block_free(probe, &block);
}

/* Each power of two, and where there is time for it, the size halfway to the next. */
static size_t next_size(const struct probe *probe, size_t bytes)
{
    if (probe->effort.lap_bytes)
        return 2 * bytes;
    bool is_power_of_two = (bytes & (bytes - 1)) == 0;
    return is_power_of_two ? bytes / 2 * 3 : bytes / 3 * 4;
}

static bool takes_too_long(const struct probe *probe, size_t bytes)
{
    return probe->effort.lap_bytes && bytes > probe->effort.lap_bytes &&
           !is_past_the_caches(probe, bytes);
}

/* The caches are the same for every kind that they hold, so one kind shows them. */
static void run(struct probe *probe, umx_kind kind)
{
    size_t largest = probe->quick ? SMALLEST_BYTES : probe->effort.latency_bytes;
    bool ok = kind == UMX_KIND_DEVICE;
    for (size_t bytes = SMALLEST_BYTES; ok && bytes <= largest; bytes = next_size(probe, bytes)) {
        if (takes_too_long(probe, bytes))
            continue;
        row_begin(probe, kind, "chase");
        probe->row.bytes = (double)bytes;
        measure(probe, kind, bytes);
        ok = row_ok(probe);
        row_end(probe);
    }
}

const struct probe_definition this_probe = {
    .name = "latency",
    .summary = "Times one load from device memory over sizes, which shows each level of cache.",
    .run = run,
};
