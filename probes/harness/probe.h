/* What a probe is written against.
 *
 * A probe makes one row at a time, between row_begin() and row_end(). The first thing that goes
 * wrong becomes the row's status, and from then until row_end() every helper does nothing. So a
 * measurement reads as a straight list of steps. */
#ifndef UMX_HARNESS_PROBE_H
#define UMX_HARNESS_PROBE_H

#include "base/json.h"
#include "base/util.h"
#include "core/platform/kinds.h"
#include "emu/emulator.h"
#include "tools/options/limits.h"
#include "tools/results/stability.h"

/** A block counts as too large for the cache when it is over this many times the cache's size. */
enum { CACHES_IN_A_BLOCK = 4 };

/** How much work to do. On the emulator a probe does less work, but runs the same code. */
struct effort {
    struct umx_sampling sampling;
    int warm_ups;
    int passes;                /**< Launches in one sample at the largest size. */
    size_t device_bytes;       /**< The largest block in device memory. */
    size_t host_bytes;         /**< The largest of the other kinds. */
    size_t migrate_bytes;      /**< The largest that is migrated. */
    size_t allocate_bytes;     /**< The largest whose allocation is timed. */
    size_t peer_bytes;         /**< What goes over each link between GPUs. */
    size_t peer_migrate_bytes; /**< What migrates between each pair of GPUs. */
    unsigned peer_updates;     /**< The atomic updates of one GPU on another. */
    unsigned chase_steps;      /**< The fewest that a pointer chase times. */
    unsigned line_bytes;       /**< What one load brings into a cache. */
    size_t latency_bytes;      /**< The largest ring of the latency probe. */
    /** Unless 0, that probe fills the caches by walking whole laps, of rings up to this size. */
    size_t lap_bytes;
    size_t atomic_bytes; /**< The array of the uncontended case. */
    /** A sample of atomics grows between these until it takes `enough_seconds`. */
    unsigned least_updates, most_updates;
    double enough_seconds;
    bool sleeps; /**< While it waits for the GPU, which leaves the core to the emulator. */
};

struct probe {
    struct effort effort;
    bool quick;  /**< One size and the main cases only. */
    bool faults; /**< Make accesses that are documented to fault. */
    bool oversubscribe;
    bool lines;    /**< Speak to the survey (see row.c). */
    int numa_node; /**< For host memory, or UMX_ANY_NODE. */
    umx_machine machine;
    umx_device device;
    size_t cache_bytes; /**< Of the GPU's largest cache. */
    unsigned groups;    /**< Workgroups that the GPU holds at once. */
    const struct umx_emulator *emulator;

    struct umx_row row; /**< Its texts have to last until row_end(). */
    enum umx_row_status status;
    struct umx_text reason;
    bool fatal;      /**< The runtime is of no more use. */
    bool failed;     /**< Some row has. */
    json_t *results; /**< The finished rows. */
    FILE *echo;      /**< Where they are shown as they finish, or NULL. */
};

/** Each probe program defines this. */
extern const struct probe_definition {
    const char *name;
    const char *summary;
    void (*run)(struct probe *probe, umx_kind kind);
    /** Runs first, unless NULL. If it stops the row, that row is the probe's only one. */
    void (*prepare)(struct probe *probe);
} this_probe;

/* ---- Rows (row.c) ---------------------------------------------------------------------------- */

/** Starts a row, in place of any that was not ended. @p kind may be UMX_KIND_COUNT and @p name
 *  NULL, for none. */
void row_begin(struct probe *probe, umx_kind kind, const char *name);

/** Tells the survey what to record should the process die now: the row so far. */
void row_checkpoint(struct probe *probe);

/** Ends the row, and clears its status for the next one. */
void row_end(struct probe *probe);

/** Gives the row a status other than ok, unless it has one. */
void row_stop(struct probe *probe, enum umx_row_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

static inline bool row_ok(const struct probe *probe)
{
    return probe->status == UMX_ROW_OK;
}

/** Turn a runtime's error code, or a libumx status, into the row's status. */
void row_check_gpu(struct probe *probe, int code, const char *doing);
void row_check_umx(struct probe *probe, umx_status status);

/** The same for the kernel that was just launched. It does not wait. */
void row_check_launch(struct probe *probe);

/** Start and end the conversation with the survey. */
void rows_start(struct probe *probe);
void rows_finish(struct probe *probe);

/* ---- Blocks (block.c) ------------------------------------------------------------------------ */

/** An allocation whose first @c bytes hold the pattern that starts at @c first (see stream.h). */
struct block {
    umx_info info;
    size_t bytes;
    uint64_t first;
};

/** Makes a GPU the one that later blocks are allocated on, and that kernels and timers run on. */
void block_select_gpu(struct probe *probe, int device);

/** Allocates through libumx. After a failure the block is empty, and can still be freed. */
struct block block_alloc(struct probe *probe, umx_kind kind, size_t bytes);
void block_free(struct probe *probe, struct block *block);

/** Brings block->info up to date. */
void block_observe(struct probe *probe, struct block *block);

/** Where most of the pages were when last observed. */
umx_place block_place(const struct block *block);

/** Skip the row if that side's access is documented to fault. */
void block_need_gpu(struct probe *probe, const struct block *block);
void block_need_cpu(struct probe *probe, const struct block *block);

/** A pattern that no block has had. As doubles, its words are whole numbers from 2^52. */
uint64_t fresh_pattern(void);

/** The CPU writes a fresh pattern, or checks the present one. */
void block_cpu_write(struct probe *probe, struct block *block);
void block_cpu_read(struct probe *probe, const struct block *block);

/** Launch a kernel that writes or reads the pattern, without waiting for it. */
void block_gpu_write(struct probe *probe, struct block *block, uint64_t first);
void block_gpu_read(struct probe *probe, const struct block *block);

/** Waits for the GPU, and fails the row if a read since the last call met wrong data. */
void block_gpu_verify(struct probe *probe);

/** Fills the block from the CPU, or from the GPU if the CPU cannot reach it. */
void block_fill(struct probe *probe, struct block *block);

/** Shows that kernels load, and that a read notices wrong data. */
void block_self_test(struct probe *probe);

/* ---- Time (timing.c) ------------------------------------------------------------------------- */

/** The samples of one figure. Zero it to start. */
struct timing {
    int count; /**< Warm-ups included. */
    double seconds[MAX_SAMPLES];
    bool unpriced; /**< The emulator's clock says nothing of this work. */
    /** On the emulator, what the GPU did in the latest sample. */
    struct umx_emulator_counts counted;
    double started;     /**< When the CPU began the latest sample. */
    double first_ended; /**< When the first sample or warm-up was added. */
};

/** Whether another sample is due: until the median is steady, or a limit is reached. The first
 *  samples are warm-ups, and are not kept. */
bool timing_wants_more(const struct probe *probe, struct timing *timing);

/** Bracket one sample with GPU events. */
void timing_start(struct probe *probe, struct timing *timing);
void timing_stop(struct probe *probe, struct timing *timing);

/** Bracket one sample of the CPU's own work with its clock. */
void timing_start_cpu(struct timing *timing);
void timing_stop_cpu(struct probe *probe, struct timing *timing);

/** Adds a sample that the probe has worked out itself. */
void timing_add(const struct probe *probe, struct timing *timing, double seconds);

/** How many samples have been kept. */
size_t timing_samples(const struct probe *probe, const struct timing *timing);

/** Adds the median `seconds` to the row, with the number of samples and how well they agree, and
 *  returns the median. It returns 0 if the row has failed, or the emulator has no time for it. */
double timing_report(struct probe *probe, struct timing *timing);

/** The same, with `gb_per_s` for moving @p bytes in each sample. */
double timing_report_rate(struct probe *probe, struct timing *timing, size_t bytes);

/** Adds to the row the rate that has been published for this GPU, if there is one. */
void timing_report_published(struct probe *probe, const char *quantity, size_t bytes);

/** The size of a sweep that follows @p bytes (0 for the first), or 0 after @p largest. */
size_t sweep_next(const struct probe *probe, size_t bytes, size_t largest);

#endif
