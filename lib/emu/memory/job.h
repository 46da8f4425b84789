/* The work that uses a GPU's address space, and what it finds at an address. */
#ifndef UMX_EMU_MEMORY_JOB_H
#define UMX_EMU_MEMORY_JOB_H

#include "emu/device/machine.h"
#include "emu/host/intervals.h"

#include <stdatomic.h>

/** Addresses that a GPU reaches in one way. */
struct mapping {
    struct interval at;
    unsigned char *host;      /**< Where @c at starts in this process. */
    uint64_t offset;          /**< Of @c at in a render file, if it is storage. Otherwise 0. */
    enum isa_place place;     /**< ISA_DEVICE only for that GPU's own memory. */
    const struct gpu *holder; /**< Whose memory it is, or NULL for the host's. */
    const struct gpu *home;   /**< For the host's memory: the APU that it is part of, or NULL. */
    bool writable;
    bool fine;      /**< The grain. */
    bool is_buffer; /**< And not shared virtual memory. */
};

/** Whether the atomics of @p gpu go through PCIe to reach @p mapping. Atomics on coarse-grained
 *  memory stay in the GPU's cache. */
static inline bool mapping_is_over_pcie(const struct mapping *mapping, const struct gpu *gpu)
{
    return !mapping->holder && mapping->fine && !gpu->coherent_link;
}

/** Stands for a prefetch among the users of memory. No job has this bit. */
#define JOB_PREFETCH_BIT (UINT64_C(1) << 63)

/** One kernel, or one batch of copies, while it runs. */
struct job {
    struct gpu *gpu;
    uint64_t queue_bit;           /**< Distinct among the jobs that run at one time. */
    const atomic_bool *cancelled; /**< Once true, and the epoch raised, translations fail. */
    struct lane *lane;            /**< Its queue's, which only the queues look into. */
    uint64_t kernel;              /**< Its descriptor, or 0 for copies. */
    uint64_t serial;
    bool uses_svm;
    uint64_t scanned_to; /**< The spans below this address have been scanned for it. */
    struct paging paging;
    struct witness *witness;     /**< While a kernel is traced. */
    struct checker_job *checked; /**< While it is checked. */
    uint64_t stopped_at;         /**< The instruction at which it has failed, or 0. */
    bool stopped_in_write;
};

#endif
