/* One vector memory instruction's access, once its addresses are known.
 *
 * Data passes through a staging area, lane after lane as it would lie in an array. So a wave that
 * walks an array needs one copy, and the register layout concerns no address space. */
#ifndef UMX_EMU_ISA_ACCESS_H
#define UMX_EMU_ISA_ACCESS_H

#include "emu/isa/core/lanes.h"

enum { ISA_MAX_LANE_WORDS = 4 };

enum isa_atomic_op {
    ISA_SWAP,
    ISA_CAS,
    ISA_ADD,
    ISA_SUB,
    ISA_SUB_FROM,
    ISA_MIN,
    ISA_MAX,
    ISA_MIN_SIGNED,
    ISA_MAX_SIGNED,
    ISA_AND,
    ISA_OR,
    ISA_XOR,
    ISA_MASK_OR,
    ISA_INCREMENT,
    ISA_DECREMENT,
    ISA_CAS_FLOAT,
    ISA_ADD_FLOAT,
    ISA_ADD_FLUSHED, /**< f32 without denormals, as in gfx90a's global memory. */
    ISA_ADD_HALVES,
    ISA_ADD_BF16_HALVES,
    ISA_MIN_FLOAT,
    ISA_MAX_FLOAT,
};

static inline bool isa_exceeds_pcie(enum isa_atomic_op op)
{
    return op != ISA_ADD && op != ISA_SWAP && op != ISA_CAS;
}

struct isa_access {
    alignas(64) uint64_t address[ISA_LANES]; /**< For LDS and scratch, only the low word counts. */
    union {
        uint8_t bytes[ISA_LANES * ISA_MAX_LANE_WORDS * 4];
        uint16_t halves[ISA_LANES * ISA_MAX_LANE_WORDS * 2];
        uint32_t words[ISA_LANES * ISA_MAX_LANE_WORDS];
    } data;
    /** The lanes that reach each space. An active lane in none reads 0 and writes nothing. */
    uint64_t global, lds, scratch;
    unsigned bytes; /**< For each lane. */
    /** All 64 lanes are in one space, each just after the last. In global memory, only
     *  address[0] need be set. */
    bool is_run;
    bool is_cut;         /**< A buffer ends after some, but not all, of a lane's words. */
    bool is_system_wide; /**< Set for atomics in global memory: the instruction has that scope. */
};

/** Whether all lanes are active, and the addresses in @p row rise by @p bytes from each to the
 *  next without wrapping. */
ALWAYS_INLINE bool isa_is_run(const struct isa_wave *wave, const uint32_t *row, uint32_t bytes)
{
    if (isa_exec(wave) != ISA_ALL_LANES || row[ISA_LANES - 1] < row[0])
        return false;
    uint32_t stray = 0;
    for (uint32_t lane = 0, expected = row[0]; lane < ISA_LANES; lane++, expected += bytes)
        stray |= row[lane] ^ expected;
    return !stray;
}

/** Where a value of less than a word lies in its register. A load extends its sign, keeps the bits
 *  that are @c used, and shifts them left. A store shifts right. */
struct isa_extension {
    uint32_t used, shift;
};

/** A d16 load clears the other half of its register, since these GPUs have ECC on their registers.
 */
ALWAYS_INLINE struct isa_extension isa_extension_of(uint32_t traits, unsigned bytes)
{
    uint32_t used = traits & SIGNED ? UINT32_MAX : (UINT32_C(1) << 8 * bytes) - 1;
    return (struct isa_extension){traits & KEEPS_HIGH ? used & 0xffff : used,
                                  traits & KEEPS_LOW ? 16 : 0};
}

ALWAYS_INLINE uint32_t isa_extended(uint32_t value, unsigned bytes, struct isa_extension extension)
{
    return ((uint32_t)isa_signed(value, 8 * bytes) & extension.used) << extension.shift;
}

/** These two go between rows and the staging area. With a constant @p count, they become
 *  shuffles. */
ALWAYS_INLINE void split_words(uint32_t *restrict rows, const uint32_t *restrict words,
                               size_t count)
{
    for (size_t lane = 0; lane < ISA_LANES; lane++)
        for (size_t word = 0; word < count; word++)
            rows[word * ISA_LANES + lane] = words[lane * count + word];
}

ALWAYS_INLINE void join_words(uint32_t *restrict words, const uint32_t *restrict rows, size_t count)
{
    for (size_t lane = 0; lane < ISA_LANES; lane++)
        for (size_t word = 0; word < count; word++)
            words[lane * count + word] = rows[word * ISA_LANES + lane];
}

/** Works out the addresses of a flat, global, scratch or buffer instruction. */
void isa_locate(struct isa_wave *wave, const struct isa_instruction *instruction,
                struct isa_access *access);

/** Moves each lane's data between memory and the staging area, and counts it. Past the end of LDS,
 *  reads give 0 and writes are lost; past the end of private memory, both are faults. */
enum isa_step isa_transfer(struct isa_wave *wave, struct isa_access *access, bool write);

/** Puts staged data in the active lanes of the registers from @p vgpr, as @p opcode extends it. */
void isa_unpack(struct isa_wave *wave, const struct isa_opcode *opcode,
                const struct isa_access *access, unsigned vgpr);

/** Stages the part of the registers from @p vgpr that @p opcode stores. */
void isa_pack(struct isa_wave *wave, const struct isa_opcode *opcode, struct isa_access *access,
              uint64_t vgpr);

/** Applies an atomic operation lane by lane, counts it, and stages the old values. @p second is
 *  what a CAS compares with, or what ISA_MASK_OR sets. */
enum isa_step isa_atomic(struct isa_wave *wave, enum isa_atomic_op op, struct isa_access *access,
                         const uint32_t *data, const uint32_t *second);

/** Orders this thread's accesses, for instructions that write back or invalidate a cache.
 *  On gfx90a, only a release to the whole system writes L2 back. */
static inline enum isa_step fence(struct isa_wave *wave, const struct isa_instruction *instruction)
{
    enum { WRITE_BACK_L2 = VMEM + 0x28 };
    unsigned scope = instruction->addressing.scope;
    wave->has_fenced |= scope != ISA_SCOPE_GROUP;
    wave->is_releasing |= instruction->number == WRITE_BACK_L2 &&
                          (scope == ISA_SCOPE_UNKNOWN || scope == ISA_SCOPE_SYSTEM);
    /* A locked operation rather than a fence, which the thread sanitizer does not support. */
    __atomic_fetch_add(&wave->cycles, 0, __ATOMIC_SEQ_CST);
    return ISA_NEXT;
}

#endif
