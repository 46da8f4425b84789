/* The machines that the emulator can be. */
#ifndef UMX_EMU_DEVICE_PLATFORMS_H
#define UMX_EMU_DEVICE_PLATFORMS_H

#include "emu/timing/rates.h"

#include <stdint.h>

struct platform {
    const char *name;
    const char *product;
    unsigned device_id;
    uint64_t memory_bytes;
    uint64_t hive_id; /**< Without a hive, ROCr offers no fine-grained device pool. */
    /** Infinity Fabric to the CPU. Over PCIe, the only integer atomics that reach fine-grained
     *  host memory are add, swap and CAS. */
    bool coherent_link;
    unsigned link_mb_per_s;
    const struct rates *rates;
};

/** The default comes first, and an entry without a name last. */
extern const struct platform platforms[];

#endif
