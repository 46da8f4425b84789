/* Follows the host's arrays in an OpenMP program: what their maps copy, what kernels do with them,
 * and when the CPU uses them. Under zero-copy it records what the maps would have copied. So the
 * adviser can predict the other modes from any run.
 *
 * A "gap" is the time between two kernels that use a block. A "turn" is the CPU's use of the block
 * in a gap. */
#ifndef UMX_TRACE_MODEL_ARRAYS_H
#define UMX_TRACE_MODEL_ARRAYS_H

#include "tools/trace/model/model.h"

/** What one fault of a GPU maps or moves. */
#define GRANULE_BYTES (UINT64_C(2) << 20)

/** Where an array lies, which decides what a GPU fault does with it. */
enum place {
    PLACE_MAPPING, /**< Pages of its own, which can migrate. */
    PLACE_HEAP,    /**< The brk heap. A larger block would be a mapping. */
    PLACE_FIXED,   /**< The stack or static data. */
    PLACE_PINNED,
    PLACES,
};

struct tally {
    uint64_t count, bytes;
};

/** An array's copies in one direction. @c needless and @c doubtful are parts of @c all. */
struct map_copies {
    struct tally all, needless, doubtful;
};

/** The CPU's turns with an array, each counted for the kernel that comes next. */
struct cpu_turns {
    struct tally sure;    /**< Certain turns, with the bytes that the CPU touched. */
    struct tally unsized; /**< Certain turns, with an upper limit for the bytes. */
    /** Turns that may not have happened, with an upper limit for the bytes. */
    struct tally possible;
};

/** What one kernel does with one array. */
struct array_use {
    struct map_entry entry;
    struct region_kernel *kernel;
    uint64_t launches, touched, read, written;
    /** The launches that reached a granule of the array for the first time, and the array's bytes
     *  in those granules. */
    uint64_t firsts, first_bytes;
    /** The launches that reached a granule which no kernel had reached through any array, and the
     *  number of such granules. */
    uint64_t faults, granules;
    struct cpu_turns turns;
    /** The latest run that @c launches, @c firsts and @c faults have each counted. */
    uint64_t run, first_run, fault_run;
};

/** An array is one variable, or all the blocks of one size from one call site. */
struct array {
    struct map_entry entry;
    struct name *variable;
    struct name *site; /**< The site of its first map, or else of its allocation. */
    /** The site of the first map that came after an earlier map had ended. */
    struct name *remap_site;
    enum place place;
    uint64_t bytes;
    uint64_t live, most_live; /**< Numbers of blocks. */
    uint64_t maps;
    struct tally first_uses; /**< The blocks that kernels used, and the bytes that they reached. */
    struct tally results;    /**< The same for the blocks that kernels wrote. */
    bool is_unmapped;        /**< A kernel has used some of it with no map. */
    struct map_copies in, out;
    struct map uses;
    bool has_fp_atomics, has_several_gpus;
};

/** The kernel of a target region. */
struct region_kernel {
    struct map_entry entry;
    const struct kernel *kernel;
    uint64_t number;                /**< Its index in the process's list of kernels. */
    uint64_t paging_ns, compute_ns; /**< Parts of its modelled time, as in a record_ran. */
    bool used_host;                 /**< It has used an array in host memory directly. */
};

/** What happens to a block between two kernels that use it. */
struct gap {
    struct tally in, out, repeated;
    uint64_t cpu_bytes;   /**< The bytes that the CPU was seen to touch. */
    uint64_t maybe_bytes; /**< Touched bytes that may have belonged to a neighbouring array. */
    bool is_remapped, is_watched;
    bool was_on_gpu; /**< Its pages had migrated, so the checker has not compared them. */
};

/** The state of one live block of an array. */
struct array_block {
    struct array *array;
    uint64_t mapped;      /**< The bytes that are mapped now. */
    uint64_t ever_mapped; /**< The sum of the sizes of all its maps. */
    uint64_t exit_launch; /**< The number of the latest launch before one of its maps ended. */
    uint64_t run;         /**< The number of the latest kernel run that used it, or 0. */
    gpu_bits gpus;        /**< The GPUs that it was mapped for, or whose kernels used it. */
    bool is_exposed;      /**< Its copy can be used in ways that are not seen. */
    bool is_dirty;        /**< The GPU may have results that the host needs. */
    bool was_written;     /**< Some kernel has written it. */
    struct gap open;      /**< The gap since @c run. */
    struct tally late; /**< Copies out that may have been recorded before their kernel has run. */
    uint64_t late_launch; /**< The launch number of that kernel. */
    /** The gap before @c run. It is judged later, because the CPU's touches in it are recorded
     *  later. */
    struct gap ended;
    struct array_use *next; /**< The use that ended that gap. */
    bool ended_dirty, ended_first;
    struct slices reached;
    unsigned char granules[]; /**< For each granule, whether a kernel has reached it. */
};

/** A process's use of OpenMP offload. */
struct offload {
    struct map arrays, kernels;
    struct map granules; /**< The granules that any kernel has reached. */
    uint64_t launches, runs, kernel_count;
    uint64_t mapped, most_mapped; /**< In bytes. */
    struct tally declared;        /**< The copies of `declare target` variables. */
    struct tally others; /**< The other copies that no map makes. They happen in every mode. */
    bool has_copies, has_zero_copy;
    bool is_witnessed;
    bool is_checked;
    bool tells_repeats; /**< The checker reports maps that copy data which the GPU already had. */
};

/* array_gaps.c */

/** Counts a copy to the host that was recorded after the process's launch number @p launch. */
void array_copy_out(struct array_block *block, uint64_t bytes, uint64_t launch);

/** Ends the block's open gap, because the kernel run with the number @p run uses the block. */
void array_begin_use(const struct offload *offload, struct array_block *block,
                     struct array_use *use, uint64_t run);

/** Call it when a block is freed. It adds the block's remaining counts to its array, and frees the
 *  block's state if it has any. */
void array_end_block(struct process *process, struct block *block);

static inline void tally_add(struct tally *tally, struct tally more)
{
    tally->count += more.count;
    tally->bytes += more.bytes;
}

#endif
