/* What `umx trace` knows of the traced processes, kept up record by record.
 *
 * Its size follows the live blocks, the call sites and the kernels, and not the number of calls:
 * freed blocks are summed into their allocation, and repeats of a hazard are counted. */
#ifndef UMX_TRACE_MODEL_MODEL_H
#define UMX_TRACE_MODEL_MODEL_H

#include "core/platform/behaviour.h"
#include "journal/checker.h"
#include "tools/trace/model/trees.h"

#include <jansson.h>
#include <sys/queue.h>

enum {
    LISTED_PER_SITE = 16,   /**< Later blocks of a call site share one allocation. */
    FREED_KEPT = 16384,     /**< Freed blocks that a stale pointer can still be traced to. */
    THRASHING_TRIPS = 4,    /**< There and back, with a fault or an eviction on at least one way. */
    OVER_LINK_LAUNCHES = 5, /**< Kernels that use a managed page in place. */
    OVER_LINK_PAGES = 2,    /**< One such page is a flag or a counter, which belongs on the host. */
    LAUNCHES_KEPT = 64,     /**< Of one kernel, whose sites are known while they are queued. */
    VARIABLES_KEPT = 16,    /**< __managed__ variables whose grain each launch looks at. */
    OVERRUN_BYTES = 2 << 20, /**< A fault this far past a block is put down to that block. */
};

/** A call's name, a kernel's symbol, or the frames of a call site as RECORD_STACK has them. */
struct name {
    struct map_entry entry;
    size_t bytes;
    char *text;
    bool is_runtime;  /**< A site or kernel of ROCm's or the emulator's own. */
    bool is_site;     /**< And one that the document names. */
    bool is_gpu_code; /**< A site in a kernel. */
    json_t *json;     /**< Once it has been resolved or demangled. */
};

/** The modelled time of some kernels or transfers. */
struct spent {
    uint64_t count, unpriced, bytes, nanoseconds;
};

struct kernel {
    struct map_entry entry;
    struct name *symbol;
    uint64_t code; /**< The hash of its code object, or 0. */
    uint64_t launches, runs;
    struct spent spent;
    /** The latest launches, by their number. */
    struct launch {
        struct name *call, *site, *range;
        struct record_stream stream;
    } * latest_launches;
};

/** The copies between one block and host memory, in one direction. */
struct copies {
    uint64_t count, bytes;
    uint64_t pageable_bytes; /**< Those whose other end was neither pinned nor registered. */
    uint64_t whole;          /**< The copies that covered at least half of the block. */
};

/** How the CPU and the GPU took turns on one block. */
struct use {
    uint64_t launches;
    uint64_t turns;                 /**< Launches that came first, or after a copy. */
    uint64_t copies_in, copies_out; /**< Turns in which it was copied from or to the host. */
    uint64_t arrivals;              /**< The most times that one page has moved to the GPU. */
    uint64_t came_again;            /**< Bytes that moved there after the CPU had taken them. */
    uint64_t waits;               /**< Launches before which the program had waited for the GPU. */
    uint64_t watched, cpu_turns;  /**< Gaps between launches, and those in which the CPU used it. */
    uint64_t cpu_bytes;           /**< What it touched in those. */
    uint64_t most_touched;        /**< Bytes, by one kernel. */
    unsigned most_slices, slices; /**< That one kernel touched, and that any did. */
    uint64_t read, written;       /**< Bytes, by all kernels, fills and copies within the GPU. */
    struct copies in, out;
    umx_grain grain; /**< At its launches. */
    bool returned;   /**< Some page has moved back to the host, and was not evicted. */
    bool was_read, was_written, int_atomics, fp_atomics, wide_atomics; /**< By kernels. */
    struct kernel *swapper; /**< One that ran a compare-and-swap on it. */
};

/** An entry of allocations[]: one block, or the rest of a call site's. */
struct allocation {
    struct map_entry entry;
    uint64_t number; /**< Its `id`, once the document is being made. */
    struct name *call, *site;
    char *variable;
    struct name *label; /**< The program's name for all of its blocks, if it has one. */
    umx_kind kind;
    umx_grain grain;
    bool is_fixed;
    uint64_t count, live, address, bytes;
    uint64_t born,
        died; /**< The process's @c lifetimes, at its first block's start and last end. */
    uint64_t faults, to_device, to_host, evicted, copied_in, copied_out;
    struct name *origin_call, *origin_site; /**< What allocated the memory that it registers. */
    struct use use;                         /**< Of its busiest block. */
};

/** A registration can lie over any other block, and so is looked for first. */
enum layer { LAYER_REGISTERED, LAYER_HIP, LAYER_SYSTEM, LAYER_FREED, LAYERS };

/** A bit for each equal part of a block, which shows whether kernels work on the same parts. */
enum { SLICES = 256, SLICES_IN_WORD = 64 };
struct slices {
    uint64_t words[SLICES / SLICES_IN_WORD];
    unsigned count;
};

struct block {
    struct range at; /**< Once it is freed, the part that has not been given out again. */
    uint64_t base, bytes, device_base;
    enum layer layer;
    umx_kind kind;
    umx_grain grain;            /**< As it was allocated. */
    bool is_fixed, is_captured; /**< As in a record_allocate. */
    bool is_unowned;            /**< The program does not have to free it, or has tried to. */
    bool is_alias;              /**< The GPU's own address range for a registration. */
    struct name *call, *site, *label;
    struct allocation *allocation; /**< NULL for system memory that no GPU has come near. */

    struct kernel *kernel;                 /**< The latest that used it or was given it. */
    uint64_t launch;                       /**< That launch's number in the process. */
    uint64_t touched;                      /**< By that launch. */
    struct slices slices_now, slices_ever; /**< Touched by that launch, and by any. */
    uint64_t given_at;                     /**< The address that it was given by. */
    uint64_t waits;                        /**< The process's, at that launch. */
    bool was_watched, cpu_had_turn;        /**< Before that launch. */
    bool grain_is_noted;                   /**< In @c use, and no advice has come since. */
    uint64_t born;
    uint64_t unlisted_in, unlisted_out; /**< Bytes copied before it had an allocation. */
    uint64_t pages_over_link;
    bool copied_in, copied_out; /**< From and to the host, since that launch. */
    bool prefetched, was_copied, was_registered;
    struct use use;
    bool may_be_set;          /**< Without the emulator: some work has been given it. */
    struct suspect *suspects; /**< And the latest of that work, or NULL. */

    uint64_t releasing; /**< The operation that is freeing it, or 0. */
    bool freed_in_stream, given_base;
    struct name *freed_by, *freed_at;
    struct kernel *given_freed; /**< A kernel that was given it after that. */
    struct range doubtful;      /**< Where the runtime may have put something of its own since. */
    TAILQ_ENTRY(block) age;
};

/** The calls of one function from one site. */
struct calls {
    struct map_entry entry;
    struct name *call, *site;
    uint64_t count, bytes, failed;
};

struct process {
    struct process *next;
    int32_t pid;
    int64_t rank;
    bool introduced, forked, has_runtime, exited;
    bool replaced; /**< A later process has its number, as after exec(). */
    struct record_runtime runtime;
    const struct umx_platform *platform;
    umx_events events;

    void *blocks[LAYERS];
    TAILQ_HEAD(, block) freed;
    size_t freed_count;
    struct block elsewhere;             /**< System memory in no recorded block. */
    uint64_t variables[VARIABLES_KEPT]; /**< The addresses of the first __managed__ ones. */
    size_t variable_count;
    void *pages;
    struct chunk *recent_pages;
    struct map allocations, site_counts, calls, kernels, hazards;

    struct spent transfers[TRANSFER_KINDS];
    unsigned gaps; /**< A bit for each record_gap. */
    uint64_t launches, opaque_launches, failed_launches;
    uint64_t waits;       /**< Calls after which the CPU may use what kernels have used. */
    uint64_t lifetimes;   /**< The starts and ends of blocks so far. */
    int32_t launch_error; /**< The error code of the first launch that failed. */
    bool lacks_code;      /**< HIP had no code for this GPU for some kernel. */
    bool missed_code;     /**< HIP said that outside a launch, as when a module was loaded. */
    bool halted;          /**< A kernel has stopped its queue, as by a trap. */
    bool faulted;         /**< The GPU has faulted. HIP 7 lets the process go on after that. */
    int32_t gpu_error;    /**< The first error code by which HIP said that a kernel had failed. */
    struct kernel *latest, *running;
    bool was_refused; /**< The emulator has reported a fault, and the driver has not yet. */
    struct record_refused refused;
    uint64_t crash_address; /**< Of the CPU's latest fault, unless the GPU has had one since. */
    struct name *crash_site;
    struct order *order; /**< Without the emulator, whose checker has its own. Or NULL. */
};

struct model {
    bool witnessed;      /**< The emulator reports what kernels touch. */
    unsigned checks;     /**< As in journal/checker.h. */
    const char *journal; /**< Its path, beside which the code objects are saved. */
    struct map names, by_pid;
    struct process *first, *last;
};

/** The name of a hash, or NULL for 0. Its text can come later, and is "" until then. */
struct name *model_name(struct model *model, uint64_t hash);

struct kernel *model_kernel(struct model *model, struct process *process, uint64_t hash);

/** The name with this text, which is added if it is new. */
struct name *model_name_of(struct model *model, const void *text, size_t bytes);

/** The site of the instruction at @p offset in a kernel's code object, or NULL if that is unknown.
 */
struct name *model_line(struct model *model, const struct kernel *kernel, uint32_t offset);

/** The process that a record is from, which is added if it is new. */
struct process *model_process(struct model *model, const struct record *record);

/** Whether a kernel has failed, after which HIP refuses every call. */
bool process_has_lost_gpu(const struct process *process);

#endif
