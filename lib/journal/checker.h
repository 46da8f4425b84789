/* The interface of libumx-check.so, the checker. `umx trace --emulate` preloads it together with
 * the tracer and the emulator. Neither of them links it: `umx_checker` is a weak symbol, whose
 * address is NULL if the checker is not loaded.
 *
 * Every function here is thread-safe. The checker never takes a lock of the emulator while it holds
 * its own lock. So the emulator may call it with any lock held. */
#ifndef UMX_JOURNAL_CHECKER_H
#define UMX_JOURNAL_CHECKER_H

#include "journal/records.h"

#include <stddef.h>

/** The environment variable that holds the checks to make: a decimal sum of `enum check` bits. */
#define CHECKER_VARIABLE "UMX_TRACE_CHECKS"

enum check {
    CHECK_RACES = 1 << 0,
    CHECK_BOUNDS = 1 << 1,
    CHECK_UNSET = 1 << 2,
    CHECK_TRAFFIC = 1 << 3, /**< False sharing and redundant copies. */
    CHECK_ALL = (1 << 4) - 1,
};

/** The tracer's functions that the checker calls. */
struct checker_tracer {
    void (*write)(struct record *record, const void *payload, size_t bytes);
    /** Gives the site of the call whose return address is @p caller. */
    uint64_t (*site_of_call)(const void *caller);
    /** Gives the site of an instruction that faulted. It is for use in a signal handler. */
    uint64_t (*site_of_fault)(const void *instruction, bool with_callers);
    /** Gives the hash of the calling thread's innermost roctx or Kokkos range, or 0. */
    uint64_t (*range)(void);
};

/** The emulator's functions that the checker calls. */
struct checker_emulator {
    /** Waits until each queue has run all the work that needs no modelled time to pass. A queue
     *  whose kernel has been waiting for a long time is not waited for.
     *  @return whether some work still waits for modelled time to pass. */
    bool (*settle)(void);
    /** Lets modelled time pass, so that the waiting work runs. */
    void (*drain)(void);
    /** Gives the modelled time of a copy whose ends are pinned or device memory. It is 0 if the
     *  model has no time for the copy. */
    uint64_t (*copy_ns)(uint64_t bytes, bool to_device, bool from_device);
    /** Tells whether the pageable memory at @p address has migrated to a GPU. A read by the CPU
     *  would then bring it back.
     *  @param is_fresh Look for the CPU's latest touches first, which is slow. */
    bool (*is_on_gpu)(uint64_t address, bool is_fresh);
};

/** A kernel that is about to run. */
struct checker_dispatch {
    uint64_t queue, packet; /**< The runtime's hsa_queue_t, and the packet's index in it. */
    uint64_t kernel;        /**< The kernel's id, or 0. */
    uint64_t code, code_end;
    bool is_runtimes; /**< The runtime launched it, to do a copy or a fill. */
};

/** A page that a kernel is about to use. */
struct checker_page {
    uint64_t address;
    const unsigned char *bytes; /**< Where the emulator can read the page's contents. */
    bool is_buffer;             /**< It is in a driver buffer, and not in ordinary memory. */
    bool is_writable;
    bool is_coarse;
    bool is_remote;    /**< It is not in the memory of the kernel's own GPU. */
    bool is_over_pcie; /**< It is in host memory, on the other side of PCIe. */
};

enum checker_way {
    CHECKER_LOAD,
    CHECKER_ATOMIC_LOAD, /**< An atomic or a volatile load. */
    CHECKER_STORE,
    CHECKER_EXCHANGE,
    CHECKER_UPDATE, /**< Any other atomic operation. */
};

/** The scope of an atomic instruction: with whose updates it asks to be atomic. */
enum checker_scope {
    CHECKER_SCOPE_UNSAID, /**< The instruction does not say, as on gfx90a. */
    CHECKER_SCOPE_DEVICE,
    CHECKER_SCOPE_SYSTEM,
};

/** What one instruction of a wave is about to do in one page. */
struct checker_access {
    enum checker_way way;
    uint64_t instruction;
    unsigned lane_bytes;
    /** The address of each lane that has a bit in @c lanes. If this is NULL, the lanes access one
     *  contiguous range, which @c offset and @c bytes give. */
    const uint64_t *addresses;
    uint64_t lanes;
    unsigned offset, bytes;
    bool is_uniform; /**< All lanes of the wave use the same address. */
    /** The wave has just written back its cache, so that the host sees its stores. */
    bool is_release;
    bool has_fenced;          /**< The wave has run a fence at some earlier time. */
    enum checker_scope scope; /**< Only for an exchange or an update. */
    bool exceeds_pcie;        /**< It is an update other than an integer add or compare-and-swap. */
    /** Gives a bit for each 32-bit word of a lane's load that the kernel later computes with. */
    unsigned (*used_words)(const struct checker_access *access);
    void *context;
};

struct checker_job;
struct checker_visit;

struct checker {
    /* For the tracer */

    /** Gives the checker the tracer's functions. Call it once, when the process is known to use
     *  HIP. */
    void (*meet_tracer)(const struct checker_tracer *tracer);
    /** Call these two before and after each traced HIP call.
     *  @param uses_memory The runtime may touch the program's memory during the call. */
    void (*enter)(bool uses_memory);
    void (*leave)(void);
    /** The current call starts its next piece of work. An OpenMP directive has several pieces. */
    void (*proceed)(void);
    /** The current call has reserved these packets of a queue for its piece of work. */
    void (*claim)(uint64_t queue, uint64_t first, uint64_t count);
    /** Takes each record before it is written to the journal. The record's thread must be set. */
    void (*record)(const struct record *record, const void *payload, size_t bytes);
    /** Tells whether a query that found its work done should answer "not ready" instead. */
    bool (*denies)(const struct record *query);
    /** Gives the size to ask of ROCr for a block of @p bytes, so that an overrun does not land in
     *  another block. */
    size_t (*padded)(size_t bytes);

    /* For the emulator */

    /** Gives the checker the emulator's functions. Call it once, before any function below. */
    void (*meet_emulator)(const struct checker_emulator *emulator);
    /** Between hold() and release(), no page is protected against the CPU. The calls can nest. */
    void (*hold)(void);
    void (*release)(void);
    /** Tells whether modelled time should stand still, although the host has made no call for a
     *  while. */
    bool (*wants_time_to_wait)(void);

    /** Call it before a kernel runs.
     *  @return NULL if the kernel is not to be checked. Otherwise the caller must call job_end()
     *  later. */
    struct checker_job *(*job_begin)(const struct checker_dispatch *dispatch);
    /** Call it before the kernel first uses a page. Pass the result to observe() for each access.
     *  @return NULL if the accesses to this page need not be observed. */
    struct checker_visit *(*job_page)(struct checker_job *job, const struct checker_page *page);
    void (*observe)(struct checker_visit *visit, const struct checker_access *access);
    /** A hint that observe() will soon be told of an access at @p offset in the visit's page. */
    void (*expect)(const struct checker_visit *visit, unsigned offset, bool write);
    /** A kernel's fault has brought these pages to the GPU. */
    void (*migrated)(uint64_t address, uint64_t bytes);
    /** The kernel has run. After this call, a read of its pages would count as a touch by the
     *  CPU. */
    void (*job_ran)(struct checker_job *job);
    void (*job_end)(struct checker_job *job, bool has_failed);
    /** A copy engine is about to write these bytes. @p from is 0 for a fill. */
    void (*engine_copies)(uint64_t to, uint64_t from, uint64_t bytes);
};

extern const struct checker umx_checker __attribute__((weak, visibility("default")));

#endif
