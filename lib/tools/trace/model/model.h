/* What `umx trace` knows of the traced processes. It is updated with each record.
 *
 * A "block" is the memory from one call of an allocator. An "allocation" is an entry of the trace's
 * allocations[], and can stand for many blocks.
 *
 * The model's size depends on the live blocks, the call sites and the kernels, and not on the
 * number of calls. Freed blocks are summed into their allocation, and repeats of a hazard are only
 * counted. */
#ifndef UMX_TRACE_MODEL_MODEL_H
#define UMX_TRACE_MODEL_MODEL_H

#include "core/platform/behaviour.h"
#include "journal/checker.h"
#include "tools/trace/model/trees.h"

#include <jansson.h>
#include <sys/queue.h>

enum {
    LISTED_PER_SITE = 16, /**< The blocks of a call site after this many share one allocation. */
    FREED_KEPT = 16384,   /**< How many freed blocks are remembered, to explain stale pointers. */
    /** Round trips of a page, each with a fault or an eviction, that count as thrashing. */
    THRASHING_TRIPS = 4,
    /** Launches that must use a managed page on the host before that is reported. */
    OVER_LINK_LAUNCHES = 5,
    /** Pages that must be used in that way. A single page is probably a flag or a counter, which
     *  belongs on the host. */
    OVER_LINK_PAGES = 2,
    LAUNCHES_KEPT = 64, /**< For each kernel, how many of the latest launches keep their sites. */
    /** How many __managed__ variables are checked for their grain at each launch. */
    VARIABLES_KEPT = 16,
    MOST_GPUS = 64,            /**< Any further GPUs count as unknown. */
    LEAST_STAGED_BYTES = 1024, /**< A smaller copy usually holds a flag or a sum. */
    /** A fault up to this far past a block counts as an overrun of that block. */
    OVERRUN_BYTES = 2 << 20,
};

/** A call's name, a kernel's symbol, or the frames of a call site as RECORD_STACK has them. */
struct name {
    struct map_entry entry;
    size_t bytes;
    char *text;
    const char *clause; /**< For an OpenMP variable: its spelling in the map, such as "a[0:n]". */
    /** The interface of a call. For a label, API_OPENMP means that it is a variable's name. */
    enum record_api api;
    bool is_runtime;  /**< It is a site or a kernel inside ROCm or the emulator. */
    bool is_site;     /**< It is a site that the document names. */
    bool is_gpu_code; /**< A site in a kernel. */
    json_t *json;     /**< NULL until it has been resolved or demangled. */
};

/** The modelled time of some kernels or transfers. */
struct spent {
    uint64_t count, unpriced, bytes, nanoseconds;
};

/** A bit for each GPU, by its number. */
typedef uint64_t gpu_bits;

/** The bit for one GPU, or 0 if the GPU is unknown. */
static inline gpu_bits gpu_bit(struct record_gpu gpu)
{
    return gpu.is_known ? UINT64_C(1) << gpu.number % MOST_GPUS : 0;
}

/** A call, and the GPU that was current in it. */
struct gpu_call {
    struct name *call, *site;
    struct record_gpu gpu;
};

/** One of the GPUs that a process can see. */
struct gpu {
    uint32_t id; /**< The driver's id, or 0 if the driver does not list the GPU. */
    struct record_device device;
    uint64_t launches, blocks;
    /** The GPUs whose memory it may use now, and at any time so far. */
    gpu_bits peers, peers_ever;
    bool may_use_pools; /**< It has been given access to a memory pool of another GPU. */
    /** The first calls that made the runtime map this GPU's memory for every GPU. Enabling peer
     *  access maps all of it, and a peer copy maps some. */
    struct gpu_call first_enabled, first_peer_copy;
};

struct launch {
    struct name *call, *site, *range;
    struct record_stream stream;
    gpu_bits peers; /**< The peers of its GPU at the time of the launch. */
};

/** What a kernel has done on one GPU. */
struct kernel_share {
    uint64_t launches, runs;
    struct spent spent;
    struct launch *latest; /**< A ring of the last LAUNCHES_KEPT launches, or NULL. */
};

struct kernel {
    struct map_entry entry;
    struct name *symbol;
    uint64_t code; /**< The hash of its code object, or 0. */
    uint64_t launches, runs;
    struct spent spent;
    /** The GPU on which it last ran. Without the emulator, the GPU of its last launch. */
    struct record_gpu gpu;
    struct kernel_share *shares; /**< See model_share(). */
    size_t share_count;
};

/** The copies between one block and host memory, in one direction. */
struct copies {
    uint64_t count, bytes;
    /** The bytes of the copies whose host end was neither pinned nor registered. */
    uint64_t pageable_bytes;
    uint64_t whole; /**< The copies that covered at least half of the block. */
};

/** How the CPU and the GPU took turns on one block. */
struct use {
    uint64_t launches;
    uint64_t turns; /**< The first launch, and each launch that came after a copy. */
    /** The turns in which the block was copied from the host, and to it. */
    uint64_t copies_in, copies_out;
    uint64_t arrivals; /**< The most times that one page has moved to the GPU. */
    /** Bytes that moved to the GPU again after the CPU had taken them back. */
    uint64_t came_again;
    uint64_t waits; /**< Launches before which the program had waited for the GPU. */
    /** The gaps between launches that the emulator watched, and those in which the CPU used the
     *  block. */
    uint64_t watched, cpu_turns;
    uint64_t cpu_bytes;    /**< The bytes that the CPU touched in those gaps. */
    uint64_t most_touched; /**< The most bytes that one kernel touched. */
    /** The most slices that one kernel touched, and the slices that any kernel touched. */
    unsigned most_slices, slices;
    /** The bytes that all kernels, fills and copies within the GPU have read and written. */
    uint64_t read, written;
    struct copies in, out;
    gpu_bits gpus;   /**< The GPUs whose kernels have used the block. */
    umx_grain grain; /**< The block's grain at its launches. */
    bool returned;   /**< Some page has moved back to the host, other than by an eviction. */
    /** What kernels did to the block. */
    bool was_read, was_written, int_atomics, fp_atomics, wide_atomics;
    struct kernel *swapper; /**< A kernel that ran a compare-and-swap on the block, or NULL. */
};

/** What a block is to OpenMP. */
enum role {
    ROLE_NONE,
    ROLE_COPY, /**< The GPU's copy of mapped data. */
    /** Host memory that is known only from a map, such as a variable on the stack. */
    ROLE_VARIABLE,
};

/** An entry of allocations[]. It stands for one block, or for all of a call site's blocks after the
 *  first LISTED_PER_SITE. */
struct allocation {
    struct map_entry entry;
    uint64_t number; /**< Its `id`, once the document is being made. */
    struct name *call, *site;
    char *variable;
    struct name *label; /**< The program's name for all of its blocks, if it has one. */
    umx_kind kind;
    umx_grain grain;
    enum role role;
    bool is_fixed, is_borrowed, is_exported;
    /** Whether OpenMP's kernels use it, and whether other kernels do. */
    bool has_regions, has_other_kernels;
    struct record_gpu gpu; /**< The GPU that holds its first block. */
    gpu_bits holders;      /**< The GPUs whose memory has held any of its blocks or pages. */
    /** The GPUs that used any of its blocks, and those that used the block with the most users. */
    gpu_bits users, widest_use;
    uint64_t count, live, address, bytes;
    /** The process's @c lifetimes when its first block was allocated, and when its last was
     *  freed. */
    uint64_t born, died;
    uint64_t faults, to_device, to_host, evicted, copied_in, copied_out;
    uint64_t between_gpus; /**< Of the bytes that went to the host, those that another GPU took. */
    /** For a registration or an OpenMP copy: the call and site that allocated the host's memory. */
    struct name *origin_call, *origin_site;
    struct use use; /**< The use of its busiest block. */
    /** A bit for each `enum advice` that it was given: [0] for a GPU, and [1] for the host. */
    unsigned advice[2];
    bool was_prefetched; /**< It was prefetched to a GPU. */
};

/** Blocks are kept in layers, which are searched in this order. A registration can overlap any
 *  other block, so it comes first. */
enum layer { LAYER_REGISTERED, LAYER_HIP, LAYER_SYSTEM, LAYER_FREED, LAYERS };

/** A block is divided into SLICES equal slices, with a bit for each. The bits show whether
 *  different kernels work on the same parts. */
enum { SLICES = 256, SLICES_IN_WORD = 64 };
struct slices {
    uint64_t words[SLICES / SLICES_IN_WORD];
    unsigned count;
};

/** Sets the bits of the slices that @p part overlaps.
 *  @param bytes The block's size.
 *  @param part Offsets from the block's start. */
void slices_add(struct slices *slices, uint64_t bytes, struct range part);

struct block {
    /** The block's addresses. Once it is freed, only the part that has not been reused. */
    struct range at;
    uint64_t base, bytes, device_base;
    enum layer layer;
    enum role role;
    umx_kind kind;
    umx_grain grain;            /**< The grain with which it was allocated. */
    bool is_fixed, is_captured; /**< As in a record_allocate. */
    bool is_unowned; /**< It cannot be a leak: the program need not free it, or has tried to. */
    bool is_alias;   /**< The GPU's own address range for a registration. */
    enum block_source source;
    /** @c holder is as in a record_allocate, and @c home is from record_home_of_block(). */
    struct record_gpu holder, home;
    bool is_open; /**< The program has opened it to other GPUs through ROCr. */
    struct gpu_call first_peer_copy;
    struct name *call, *site, *label;
    /** For ROLE_COPY: what allocated the host's memory, if that is known. */
    struct gpu_call origin;
    uint64_t mirrors; /**< As in a record_allocate. */
    /** Set if OpenMP has mapped the block, or used it directly. Otherwise NULL. */
    struct array_block *in_array;
    /** NULL for system memory that no kernel, advice or migration has involved. */
    struct allocation *allocation;

    struct kernel *kernel; /**< The latest kernel that used the block or was given it. */
    uint64_t launch;       /**< That launch's number in the process. */
    uint64_t touched;      /**< The bytes that this launch touched. */
    struct slices slices_now, slices_ever; /**< Touched by that launch, and by any. */
    uint64_t given_at;              /**< The address in the block that this launch was given. */
    uint64_t waits;                 /**< The process's @c waits at that launch. */
    bool was_watched, cpu_had_turn; /**< These are about the gap before that launch. */
    /** @c use has the current grain, since no advice has come after it was noted. */
    bool grain_is_noted;
    uint64_t born;
    uint64_t unlisted_in, unlisted_out; /**< Bytes copied before it had an allocation. */
    uint64_t pages_over_link;
    bool copied_in, copied_out; /**< It was copied from the host, and to it, since that launch. */
    bool prefetched, was_copied, was_registered;
    struct use use;
    /** Only without the emulator: a kernel, a copy or a fill may have written it. */
    bool may_be_set;
    /** Only without the emulator: the latest work that used it, or NULL. See suspects.c. */
    struct suspect *suspects;

    uint64_t releasing; /**< The operation that is freeing it, or 0. */
    bool freed_in_stream, given_base;
    struct name *freed_by, *freed_at;
    struct kernel *given_freed; /**< A kernel that was given the block after it was freed. */
    /** The part of a freed block that the runtime may have reused for itself. */
    struct range doubtful;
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
    int64_t rank;
    int32_t pid;
    bool introduced, forked, has_runtime, exited;
    bool replaced; /**< A later process has the same pid, for example after exec(). */
    unsigned apis; /**< A bit for each record_api whose runtime has started. */
    struct record_runtime runtime;
    const struct umx_platform *platform;
    size_t gpu_count;
    struct gpu *gpus; /**< An array of MOST_GPUS, or NULL. */

    void *blocks[LAYERS];
    TAILQ_HEAD(, block) freed;
    size_t freed_count;
    /** A block that stands for all the system memory that is in no recorded block. */
    struct block elsewhere;
    uint64_t variables[VARIABLES_KEPT]; /**< The addresses of the first __managed__ variables. */
    size_t variable_count;
    void *pages;
    struct chunk *recent_pages;
    struct map allocations, site_counts, calls, kernels, hazards;

    struct spent transfers[TRANSFER_KINDS];
    unsigned gaps; /**< A bit for each record_gap. */
    umx_events events;
    uint64_t launches, opaque_launches, failed_launches;
    /** Counts the calls that waited for the GPU, after which the CPU may use the kernels' data. */
    uint64_t waits;
    uint64_t lifetimes;   /**< Counts the allocations and frees of blocks so far. */
    int32_t launch_error; /**< The error code of the first launch that failed. */
    bool lacks_code;      /**< HIP had no code for this GPU for some kernel. */
    /** A call other than a launch found no code for this GPU, such as the load of a module. */
    bool missed_code;
    bool halted;       /**< A kernel has stopped its queue, as by a trap. */
    bool faulted;      /**< The GPU has faulted. HIP 7 lets the process go on after that. */
    int32_t gpu_error; /**< The first error code by which HIP said that a kernel had failed. */
    struct kernel *latest, *running;
    bool was_refused; /**< The emulator has reported a fault, and the driver has not yet. */
    struct record_refused refused;
    struct record_gpu refused_on;
    /** The address of the CPU's latest fault. It is 0 if the GPU has faulted since. */
    uint64_t crash_address;
    struct name *crash_site;
    struct offload *offload; /**< NULL unless the process uses OpenMP offload. */
    struct order *order;     /**< NULL with the emulator, since the checker keeps its own order. */
};

struct model {
    bool witnessed;      /**< The emulator reports what kernels touch. */
    unsigned checks;     /**< As in journal/checker.h. */
    const char *journal; /**< The journal's path. The code objects are saved beside it. */
    struct map names, by_pid;
    struct process *first, *last;
};

/** Gives the name for a hash, or NULL for the hash 0. The name's text is "" until its record
 *  arrives. */
struct name *model_name(struct model *model, uint64_t hash);

/** Whether @p call, which can be NULL, is an OpenMP directive and not a routine. */
bool model_is_directive(const struct name *call);

/** Gives the process's kernel with this id, and adds it if it is new. NULL for the id 0. */
struct kernel *model_kernel(struct model *model, struct process *process, uint64_t hash);

/** Gives what a kernel has done on @p gpu. An unknown GPU counts as GPU 0. */
struct kernel_share *model_share(struct kernel *kernel, struct record_gpu gpu);

/** The kernel's latest launch that has run, or is running; or NULL if that is not known. */
const struct launch *model_launch(struct kernel *kernel);

/** The name with this text, which is added if it is new. */
struct name *model_name_of(struct model *model, const void *text, size_t bytes);

/** The site of the instruction at @p offset in a kernel's code object, or NULL if that is
 *  unknown. */
struct name *model_line(struct model *model, const struct kernel *kernel, uint32_t offset);

/** The process that a record is from, which is added if it is new. */
struct process *model_process(struct model *model, const struct record *record);

/** Gives @p gpu if the process sees several GPUs, and otherwise an unknown GPU. So a trace with
 *  only one GPU never mentions or compares GPUs. */
struct record_gpu process_among_several(const struct process *process, struct record_gpu gpu);

/** Like process_among_several(), for the GPU that a record names by its number or its driver id. */
struct record_gpu process_gpu_of(const struct process *process, const struct record *record);

/** Whether the CPU and the GPU have one memory, and are equally near to all of it. */
bool process_has_one_memory(const struct process *process);

/** Whether atomicAdd on FP values is a hardware atomic without any compiler flag, and is safe on
 *  both fine-grained and coarse-grained memory. */
bool process_adds_in_hardware(const struct process *process);

/** Whether a kernel has failed, after which HIP refuses every call. */
bool process_has_lost_gpu(const struct process *process);

#endif
