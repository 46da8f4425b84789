/* Translated code reads LDS directly where a wave's addresses have a simple shape. The moves of a
 * block find out which shapes each load has, and a guard checks them before each run. */
#ifndef UMX_EMU_ISA_TRANSLATE_LDS_GUARD_H
#define UMX_EMU_ISA_TRANSLATE_LDS_GUARD_H

#include "emu/isa/wave.h"

/** What the active lanes' addresses do, within each part of 16 lanes. */
enum isa_lds_shape {
    ISA_WALKS = 1 << 0,  /**< They walk an array. */
    ISA_SHARES = 1 << 1, /**< They are all the same. */
    ISA_ANY_SHAPE = ISA_WALKS | ISA_SHARES,
};

/** The accesses of a run that have one size, and one register of addresses. */
struct isa_lds_use {
    /** The guard's results: for each part, the host's address of its first lane at offset 0. They
     *  are 16 bytes apart, so that the number of that lane is their offset in bytes. */
    struct {
        alignas(16) uintptr_t start;
    } parts[4];
    /** If the shape does not fit, the rest of the block is blamed, from the use's first access on.
     *  Otherwise the block might be translated again for each access. */
    uint64_t first_pc, last_pc;
    uint32_t row; /**< The offset in the wave of the addresses. */
    uint32_t bytes, accesses;
    uint32_t lowest, highest; /**< Of the offsets that the instructions add. */
    enum isa_lds_shape shape;
    bool must_ascend; /**< Each part's array has to begin after the end of the one before. */
    bool is_last;     /**< Of its run. */
};

/** The shapes that the instruction at @p pc is known not to keep to. Instructions can share this
 *  record, which only makes them slower. */
static inline uint8_t *isa_lds_misfits(struct isa_core *core, uint64_t pc)
{
    return &core->blocks.lds_misfits[pc / 4 % ISA_LDS_SITES];
}

/** Notes the shapes that the load of @p move is about to break. Some lanes must be active. */
void isa_learn_lds_shape(struct isa_wave *wave, const struct isa_move *move, uint32_t bytes);

/** Checks a run's @p uses, finds their parts and counts their accesses.
 *  @return false, having counted nothing, if the run must not start. If a shape did not fit, that
 *  is noted, and the @p entry of the translation is cleared so that a new one will be made. */
bool isa_guard_lds(struct isa_wave *wave, struct isa_lds_use *uses, const struct isa_move **entry);

#endif
