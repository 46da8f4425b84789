/* The copy engine: SDMA packets. Its indexes count bytes and never wrap.
 *
 * The data of a copy goes through the GPU's translation. Fences, polls, atomics and timestamps
 * name the runtime's signals, which lie at the same address for the CPU. */
#include "emu/device/events.h"
#include "emu/host/report.h"
#include "emu/memory/checks.h"
#include "emu/memory/fault.h"
#include "emu/memory/memory.h"
#include "emu/memory/stats.h"
#include "emu/memory/witness.h"
#include "emu/queues/queues.h"
#include "emu/queues/turns.h"

#include <string.h>
#include <sys/param.h>

/* An opcode in the low byte and a sub-opcode in the next. */
enum {
    NOP = 0x000,
    COPY = 0x001,
    COPY_RECTANGLE = 0x401,
    FENCE = 0x005,
    TRAP = 0x006,
    POLL = 0x008,
    ATOMIC_ADD = 0x00a,
    FILL = 0x00b,
    TIMESTAMP = 0x20d,
};

/** A translation is trusted for so many bytes, after which a change of the mapping is noticed. */
enum { LONGEST_STEP = 256 << 10 };

/** The packets that carry out one of the runtime's copies. */
struct batch {
    struct job *job;
    struct isa_memory memory;
    struct copy_counts counts;
};

struct command {
    uint32_t opcode;
    uint32_t words;
    /** For a packet that moves data. @return false after a fatal fault. */
    bool (*transfer)(struct batch *batch, const uint32_t *packet);
    void (*control)(const uint32_t *packet);
};

static uint32_t bits(uint32_t word, unsigned low, unsigned width)
{
    return word >> low & ((UINT32_C(1) << width) - 1);
}

static uint64_t pair(const uint32_t *words)
{
    return words[0] | (uint64_t)words[1] << 32;
}

/** Finds the bytes at @p address, and lowers @p bytes to those that lie together with them. */
static unsigned char *reach(struct batch *batch, uint64_t address, bool write, uint64_t *bytes,
                            unsigned *source)
{
    struct isa_page page;
    if (!batch->memory.translate(batch->memory.context, address, write, &page)) {
        if (!*batch->job->cancelled)
            fault_raise(batch->job, address, write);
        return NULL;
    }
    uint64_t offset = address % ISA_PAGE_BYTES;
    *bytes = MIN(*bytes, (page.alike_after + UINT64_C(1)) * ISA_PAGE_BYTES - offset);
    *bytes = MIN(*bytes, LONGEST_STEP);
    *source = page.source;
    return page.host + offset;
}

/** Counts bytes that go from one memory_source to another. */
static void count(struct copy_counts *counts, unsigned from, unsigned to, uint64_t bytes)
{
    bool from_gpu = from >= SOURCE_FIRST_GPU, to_gpu = to >= SOURCE_FIRST_GPU;
    if (from_gpu && to_gpu && from != to)
        counts->between[from - SOURCE_FIRST_GPU][to - SOURCE_FIRST_GPU] += bytes;
    else
        counts->bytes[from_gpu ? ISA_DEVICE : ISA_HOST][to_gpu ? ISA_DEVICE : ISA_HOST] += bytes;
}

static bool copy_bytes(struct batch *batch, uint64_t to, uint64_t from, uint64_t bytes)
{
    checks_copy(to, from, bytes);
    for (uint64_t done = 0, step; done < bytes; done += step) {
        unsigned origin, goal;
        step = bytes - done;
        const unsigned char *source = reach(batch, from + done, false, &step, &origin);
        unsigned char *target = source ? reach(batch, to + done, true, &step, &goal) : NULL;
        if (!target)
            return false;
        memmove(target, source, step);
        count(&batch->counts, origin, goal, step);
    }
    return true;
}

static bool copy(struct batch *batch, const uint32_t *packet)
{
    return copy_bytes(batch, pair(&packet[5]), pair(&packet[3]), bits(packet[1], 0, 30) + 1);
}

/** Where a row starts in one side of a rectangular copy, which @p side describes in five words. */
static uint64_t row_address(const uint32_t *side, unsigned element_shift, uint64_t y, uint64_t z)
{
    uint64_t pitch = bits(side[3], 13, 19) + 1;
    uint64_t slice = bits(side[4], 0, 28) + 1;
    uint64_t element = bits(side[2], 0, 14) + (bits(side[2], 16, 14) + y) * pitch +
                       (bits(side[3], 0, 11) + z) * slice;
    return pair(side) + (element << element_shift);
}

static bool copy_rectangle(struct batch *batch, const uint32_t *packet)
{
    unsigned shift = bits(packet[0], 29, 3);
    uint64_t row_bytes = (uint64_t)(bits(packet[11], 0, 14) + 1) << shift;
    for (uint64_t z = 0; z <= bits(packet[12], 0, 11); z++)
        for (uint64_t y = 0; y <= bits(packet[11], 16, 14); y++)
            if (!copy_bytes(batch, row_address(&packet[6], shift, y, z),
                            row_address(&packet[1], shift, y, z), row_bytes))
                return false;
    return true;
}

/** Starts with byte number @p first of @p word. */
static void repeat_word(unsigned char *target, size_t bytes, uint32_t word, size_t first)
{
    size_t done = MIN(bytes, sizeof word);
    for (size_t i = 0; i < done; i++)
        target[i] = (unsigned char)(word >> (first + i) % sizeof word * 8);
    for (size_t step; done < bytes; done += step) {
        step = MIN(done, bytes - done);
        memcpy(target + done, target, step);
    }
}

static bool fill(struct batch *batch, const uint32_t *packet)
{
    const size_t word = sizeof *packet;
    uint64_t bytes = (bits(packet[4], 0, 30) / word + 1) * word;
    checks_copy(pair(&packet[1]), 0, bytes);
    for (uint64_t done = 0, step; done < bytes; done += step) {
        unsigned goal;
        step = bytes - done;
        unsigned char *target = reach(batch, pair(&packet[1]) + done, true, &step, &goal);
        if (!target)
            return false;
        repeat_word(target, step, packet[3], done % word);
        count(&batch->counts, SOURCE_FIRST_GPU + batch->job->gpu->index, goal, step);
    }
    return true;
}

static void fence(const uint32_t *packet)
{
    *(_Atomic uint32_t *)pair(&packet[1]) = packet[3];
}

static void trap(const uint32_t *packet)
{
    events_signal(bits(packet[1], 0, 28));
}

static void add(const uint32_t *packet)
{
    *(_Atomic uint64_t *)pair(&packet[1]) += pair(&packet[3]);
}

static void timestamp(const uint32_t *packet)
{
    *(_Atomic uint64_t *)pair(&packet[1]) = clock_now(&machine()->clock);
}

static const struct command commands[] = {
    {NOP, 1, NULL, NULL},
    {COPY, 7, copy, NULL},
    {COPY_RECTANGLE, 13, copy_rectangle, NULL},
    {FILL, 5, fill, NULL},
    {FENCE, 4, NULL, fence},
    {TRAP, 2, NULL, trap},
    {POLL, 6, NULL, NULL}, /* It has waited in ready(). */
    {ATOMIC_ADD, 8, NULL, add},
    {TIMESTAMP, 3, NULL, timestamp},
};

/** The runtime pads the end of the ring, so no packet wraps. */
static const uint32_t *current_packet(const struct ring *ring)
{
    return (const uint32_t *)(ring->base + *ring->read_index % ring->bytes);
}

static const struct command *current_command(const struct ring *ring)
{
    uint32_t opcode = bits(*current_packet(ring), 0, 16);
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        if (commands[i].opcode == opcode)
            return &commands[i];
    report_stop("SDMA opcode %u.%u is not emulated", bits(opcode, 0, 8), bits(opcode, 8, 8));
}

static bool ready(const struct ring *ring)
{
    uint64_t doorbell = *ring->doorbell;
    if (doorbell == DOORBELL_UNRUNG || doorbell <= *ring->read_index)
        return false;
    const uint32_t *packet = current_packet(ring);
    bool polls_memory = bits(packet[0], 0, 16) == POLL && bits(packet[0], 31, 1);
    return !polls_memory || (*(_Atomic uint32_t *)pair(&packet[1]) & packet[4]) == packet[3];
}

static void consume(struct ring *ring, const struct command *command)
{
    *ring->read_index += command->words * sizeof(uint32_t);
}

/** The runtime cuts a large copy into packets, which pay the engine's latency once. */
static bool run_batch(struct ring *ring)
{
    turns_take(&ring->job);
    struct batch batch = {.job = &ring->job, .memory = memory_begin(&ring->job, 0)};
    bool good = true;
    checks_hold();
    while (good && ready(ring) && current_command(ring)->transfer) {
        const struct command *command = current_command(ring);
        good = command->transfer(&batch, current_packet(ring));
        consume(ring, command);
    }
    memory_end(batch.job);
    checks_release();
    turns_give_back(batch.job);
    struct cost cost = cost_of_copy(&batch.job->gpu->rates, &batch.counts, &batch.job->paging);
    stats_add_copy(batch.job, &batch.counts, cost);
    witness_copy(&batch.counts, cost);
    if (good)
        pace_spend(batch.job->lane, cost);
    return good;
}

static bool run(struct ring *ring)
{
    const struct command *command = current_command(ring);
    if (command->transfer)
        return run_batch(ring);
    if (command->control)
        command->control(current_packet(ring));
    consume(ring, command);
    return true;
}

const struct engine sdma_engine = {.ready = ready, .run = run};
