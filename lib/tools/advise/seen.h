/* What the entries of a trace's `allocations` have shown of one call site. */
#ifndef UMX_ADVISE_SEEN_H
#define UMX_ADVISE_SEEN_H

#include "base/shape.h"
#include "gpus/catalogue.h"
#include "tools/advise/users.h"

/** The parts of a workload that a trace can show, and that a user can state in its place. */
enum umx_stated {
    UMX_STATED_BYTES = 1 << 0,
    UMX_STATED_STEPS = 1 << 1,
    UMX_STATED_CPU = 1 << 2,
    UMX_STATED_GPU = 1 << 3,
    UMX_STATED_PASSES = 1 << 4,
    UMX_STATED_FRACTION = 1 << 5,
    UMX_STATED_ATOMICS = 1 << 6,
};

struct umx_entry_copies {
    bool known;
    double count, bytes, pageable_bytes, whole;
};

struct umx_entry_use {
    bool known;
    double launches, steps, most_steps, passes, fraction, step_fraction, cpu_fraction;
    struct umx_number waits, bytes_read, bytes_written;
    const char *cpu, *gpu, *atomics, *method;
    const json_t *gpus;
    struct umx_entry_copies copies_in, copies_out;
};

/** An entry of `allocations`. It borrows from the JSON. */
struct umx_entry {
    const char *kind, *grain, *variable;
    double id, pid, bytes, count, born, died, faults;
    double bytes_to_device, bytes_evicted, bytes_copied_in, bytes_copied_out;
    struct umx_entry_use use;
    struct umx_users users;
    unsigned cuda;     /**< umx_cuda_trait bits. */
    bool is_of_kokkos; /**< Kokkos made it for itself. umx_kokkos_discount() sets this. */
    struct umx_entry_site {
        bool known;
        const char *text;
    } site;
};

extern const struct umx_shape umx_entry_keys[];

/** Checks the words in entries whose types have been checked.
 *  @retval UMX_ERR_INVALID  The message names the file at @p path, and the key. */
umx_status umx_entries_check(const json_t *allocations, const char *path);

struct umx_entry umx_entry_read(const json_t *object);

/** Its kind, with the grain that kernels found. */
umx_kind umx_entry_kind(const struct umx_entry *entry);

/** What holds for all the entries of one trace. */
struct umx_trace_facts {
    size_t number;         /**< Of its file. */
    bool witnessed;        /**< It tells what kernels touched, and not only what they were given. */
    double kernel_seconds; /**< Of all its kernels, on the emulator. */
    bool pageable;         /**< By its totals, most copies are of malloc memory. */
    bool one_memory;       /**< It is of an APU, where a program can use device memory in place. */
    bool malloc_faults;    /**< The GPU has faulted on malloc memory. */
    const json_t *calls;
    json_t *findings; /**< Its keys are an allocation's id, a space and a finding's id. */
};

/** The sum of `modelled_seconds` in the array at @p key of a trace. */
double umx_trace_seconds(const json_t *trace, const char *key);

/** The GPU that a trace was made on, or NULL if the catalogue lacks it. */
const struct umx_platform *umx_trace_platform(const json_t *trace);

/** The caller releases @c findings. */
struct umx_trace_facts umx_trace_facts_of(const json_t *trace, size_t number);

/** Whether only copies can have made the GPU fault on this entry. */
bool umx_entry_is_only_copied(const struct umx_entry *entry, const struct umx_trace_facts *facts);

/** What a site's blocks add up to in one process. */
struct umx_share {
    double work; /**< Bytes times launches. */
    double blocks;
    double reborn; /**< The blocks that were allocated after an earlier one was freed. */
    double bytes;  /**< Of those. */
};

/** A site's blocks between them: the largest, the busiest, and every need. Zero it to start. */
struct umx_seen {
    umx_kind kind;
    umx_workload work;
    unsigned known; /**< umx_stated bits. */
    double blocks, launches, all_passes;
    double most_steps;           /**< The most steps that the program's waits allow. */
    double unwatched_steps;      /**< That there may be, where the emulator saw only some. */
    double kernel_seconds;       /**< Of all the kernels in its trace. */
    double read, written, swept; /**< Bytes that kernels moved, and those blocks' bytes a launch. */
    double evictions;            /**< Bytes evicted, for each byte that a kernel touched. */

    /* Of the block with the most work. */
    double lead_work, lead_bytes;
    umx_copies in, out;
    bool pageable;              /**< Most of the bytes copied are from or to malloc memory. */
    bool is_filled, is_fetched; /**< Copies or fills cover about all of it, in and out. */
    bool malloc_faults;         /**< As in its trace's facts. */
    bool copies_are_rough; /**< They are worked out from totals, which is all an old trace has. */

    struct umx_share most; /**< Each the most in any process. */
    struct umx_share here; /**< In the latest process, which the next three describe. */
    size_t file;
    double pid, first_death;

    struct umx_users users;
    unsigned cuda; /**< umx_cuda_trait bits. */
    bool used, copied, prefetched, is_of_kokkos;
    bool suspected; /**< Its FP atomics are known only from a finding. */
};

void umx_seen_add(struct umx_seen *seen, const struct umx_entry *entry,
                  const struct umx_trace_facts *facts);

/** How many blocks like the largest and busiest one the site's blocks in one process amount to. */
double umx_seen_weight(const struct umx_seen *seen);

#endif
