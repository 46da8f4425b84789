/* An access to global memory whose lanes may lie anywhere. */
#ifndef UMX_EMU_ISA_QUICK_TOUR_H
#define UMX_EMU_ISA_QUICK_TOUR_H

#include "emu/isa/blocks.h"
#include "emu/isa/core/part.h"

/** A lane's address is @c base plus its words of the two rows. If all lanes have the same high
 * word, that is part of the base, and @c high is NULL. */
struct addresses {
    uint64_t base;
    const uint32_t *low, *high;
};

ALWAYS_INLINE uint64_t address_in(struct addresses at, size_t lane)
{
    return at.base + (at.low[lane] | (at.high ? (uint64_t)at.high[lane] << 32 : 0));
}

/** Tells the observer of the access, makes it and counts it. Some lanes must be active, and no
 *  lane's data may lie in two pages.
 *  @return false for a fault, which the core's result describes. */
bool FOR_THIS_WIDTH(isa_tour_pages)(struct isa_wave *wave, const struct isa_move *move,
                                    const struct addresses *at, uint32_t bytes, bool write);

#endif
