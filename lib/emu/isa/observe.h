/* Tells an observer of a wave's accesses to global memory, page by page. */
#ifndef UMX_EMU_ISA_OBSERVE_H
#define UMX_EMU_ISA_OBSERVE_H

#include "emu/isa/wave.h"
#include "journal/checker.h"

struct isa_lane_addresses {
    const uint64_t *address;
    uint64_t lanes;
    bool is_run; /**< All 64 lanes follow the first, which alone has its address. */
};

/** Call it before the access, and only if the memory has an @c observe. It stops silently at an
 *  address that is refused, which the access itself then meets. */
void isa_observe(struct isa_wave *wave, const struct isa_instruction *instruction,
                 enum checker_way way, const struct isa_lane_addresses *at);

#endif
