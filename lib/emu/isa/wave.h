/* The state of a wave, and of the host thread that runs it. */
#ifndef UMX_EMU_ISA_WAVE_H
#define UMX_EMU_ISA_WAVE_H

#include "emu/isa/blocks.h"
#include "emu/isa/instruction.h"
#include "emu/isa/target.h"
#include "emu/isa/tlb.h"

#include <stdalign.h>
#include <string.h>

enum {
    ISA_LANES = 64,
    ISA_SGPRS = 128,
    ISA_FIRST_ACC = 256, /**< The accumulator registers follow the vector registers. */
    ISA_VGPRS = 512,
    ISA_OVERHANG = 16, /**< Spare registers, so that no encodable range leaves its file. */
    ISA_SPARE_VGPR = ISA_VGPRS + ISA_OVERHANG - 1, /**< Room within one instruction. */
    ISA_DECODED = 1 << 16,
    ISA_LDS_MARGIN =
        128, /**< Bytes on each side of LDS that translated code may read and ignore. */
    ISA_LOADS_KEPT = 64,
    ISA_CYCLES_PER_INSTRUCTION = 4,
};

enum { ISA_VCC = 106, ISA_M0 = 124, ISA_EXEC = 126 };
enum { ISA_VCCZ = 251, ISA_EXECZ = 252, ISA_SCC = 253 };

/** Parts of the MODE register. */
enum {
    ISA_MODE_FLOAT = 0xff,
    ISA_MODE_IEEE_DEFAULTS = 0xf0, /**< Round to nearest and keep denormals. */
    ISA_MODE_INDEXING = 1 << 27,
};

#define ISA_ALL_LANES UINT64_MAX

/** The waves of a workgroup, as they take one turn each. */
struct isa_turns {
    struct isa_wave *first, *end;
    struct isa_wave *wave; /**< A translation may go on to the next wave by itself. */
    uint64_t budget;
    uint64_t pc;    /**< Where the latest turn began. */
    uint64_t limit; /**< The count of instructions from which a jump ends it. */
    /** Below this count of instructions, a translation may also open a barrier and give the waves
     *  another round of turns. Whoever runs the workgroup sets this and the next. */
    uint64_t rounds_limit;
    bool has_rivals; /**< Other workgroups may run between its rounds, so each begins a stretch. */
};

/** What the waves on one host thread share. */
struct isa_core {
    struct isa_tlb tlb;
    struct isa_result result;
    struct isa_turns turns;
    uint64_t stamp;      /**< Raised to forget all decoded instructions. */
    uint64_t decoded_in; /**< The driver's epoch. */
    uint64_t stretch;    /**< The current one's number, which is never 0. */
    unsigned stretch_sectors;
    uint32_t group; /**< The workgroup whose turn it is. */
    const struct isa_dispatch *dispatch;
    /** What isa_used_words() has found for the latest loads. */
    struct isa_used_words {
        uint64_t pc, stamp;
        unsigned registers; /**< Tells apart the parts of a load that is made word by word. */
        unsigned words;
    } used_words[ISA_LOADS_KEPT];
    struct isa_blocks blocks;
    /** The plain loop places these by their addresses. For blocks they follow each other. */
    struct isa_instruction decoded[ISA_DECODED];
};

struct isa_wave {
    struct isa_core *core;
    uint64_t pc; /**< While an instruction runs, already that of the next. */
    uint64_t cycles;
    uint64_t poll_pc; /**< The first coherent read of this turn, and what it saw. */
    uint64_t poll_seen;
    uint64_t clock_pc;         /**< Where it last read a clock, or 0 if it has used memory since. */
    uint64_t clock_since;      /**< When it first did so there. */
    uint64_t awaited_arrivals; /**< At a grid barrier; otherwise 0. */
    uint64_t whole_exec;       /**< EXEC, while the moves of a DPP operation narrow it. */
    unsigned char *lds;
    unsigned char *scratch; /**< A row of 64 words for each private word, as on the hardware. */
    uint32_t lds_bytes;
    uint32_t private_bytes;
    uint32_t mode;
    uint32_t zero;   /**< Always 0, for the operands of moves that are constants. */
    uint32_t number; /**< Within its workgroup. */
    enum isa_step state;
    unsigned awaited[2]; /**< A bit for each isa_reach of its loads, then stores, under way. */
    bool scc;
    bool has_fenced;
    bool is_releasing; /**< It has written L2 back for the host, and stored nothing since. */
    alignas(64) uint32_t s[ISA_SGPRS + ISA_OVERHANG];
    /** Room for each source of a move that is a scalar, or has its sign changed. */
    alignas(64) uint32_t spare_rows[3][2 * ISA_LANES];
    /** A row of 64 lanes for each register, so a 64-bit value's high words follow its low ones. */
    alignas(64) uint32_t v[(ISA_VGPRS + ISA_OVERHANG) * ISA_LANES];
};

/** Gives a turn to each of @p count waves of one core that has neither ended nor come to a barrier.
 *  A turn lasts until the wave cannot go on, or until its first jump after @p budget instructions.
 *  @return The lowest of the waves' states, or ISA_STOPPED as soon as one has stopped. */
typedef enum isa_step isa_executor(struct isa_wave *waves, unsigned count, unsigned budget);
isa_executor isa_execute, isa_execute_avx2, isa_execute_avx512;

/** These two record in @p result why the dispatch ends, and return ISA_STOPPED. */
enum isa_step isa_fault(struct isa_result *result, uint64_t address, bool write);
__attribute__((format(printf, 2, 3))) enum isa_step isa_refuse(struct isa_result *result,
                                                               const char *format, ...);

static inline const struct isa_features *isa_features_of(const struct isa_wave *wave)
{
    return &isa_targets[wave->core->dispatch->target];
}

static inline void isa_begin_stretch(struct isa_core *core)
{
    core->stretch++;
    core->stretch_sectors = 0;
}

static inline uint32_t *isa_row(struct isa_wave *wave, uint64_t vgpr)
{
    return &wave->v[vgpr * ISA_LANES];
}

static inline uint64_t isa_pair(const struct isa_wave *wave, uint64_t sgpr)
{
    uint64_t value;
    memcpy(&value, &wave->s[sgpr], sizeof value);
    return value;
}

static inline void isa_set_pair(struct isa_wave *wave, uint64_t sgpr, uint64_t value)
{
    memcpy(&wave->s[sgpr], &value, sizeof value);
}

static inline uint64_t isa_exec(const struct isa_wave *wave)
{
    return isa_pair(wave, ISA_EXEC);
}

/** The value of any operand but a vector register. */
static inline uint64_t isa_scalar(const struct isa_wave *wave, const struct isa_operand *operand)
{
    if (operand->kind == ISA_SGPR) {
        /* Two loads, since the host stalls on one that spans two recent stores. */
        const volatile uint32_t *words = &wave->s[operand->value];
        return isa_is_wide(operand->type) ? words[0] | (uint64_t)words[1] << 32 : words[0];
    }
    if (operand->kind != ISA_STATUS)
        return operand->value;
    if (operand->value == ISA_SCC)
        return wave->scc;
    return !isa_pair(wave, operand->value == ISA_VCCZ ? ISA_VCC : ISA_EXEC);
}

/** Notes what a coherent read saw. A wave that reads the same again is waiting for someone. */
static inline enum isa_step isa_poll(struct isa_wave *wave, uint64_t address, uint32_t value)
{
    if (wave->poll_pc && wave->poll_pc != wave->pc)
        return ISA_NEXT;
    uint64_t seen = address ^ (uint64_t)value << 32;
    bool same = wave->poll_pc && wave->poll_seen == seen;
    wave->poll_pc = wave->pc;
    wave->poll_seen = seen;
    return same ? ISA_WAITING : ISA_NEXT;
}

#endif
