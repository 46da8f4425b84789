/* One thread's translations, and the memory that their code uses. */
#ifndef UMX_EMU_ISA_TRANSLATE_STORE_H
#define UMX_EMU_ISA_TRANSLATE_STORE_H

#include "emu/isa/translate/graph.h"
#include "emu/isa/translate/lds_guard.h"

enum { ISA_TRANSLATION_SLOTS = 1 << 14, ISA_CONSTANTS = 1 << 17, ISA_KEPT_WORDS = 1 << 18 };
enum { ISA_LDS_USES = 1 << 14 };

/** The most instructions in a translation, and the most words of GPU code. */
enum { ISA_LONGEST_TRANSLATION = 240, ISA_MOST_WORDS = 2 * ISA_LONGEST_TRANSLATION };

/** A place where a block may start. It keeps its slot, since other translations point to it. */
struct isa_translation {
    uint64_t stamp;             /**< It may run while this equals the core's. */
    const unsigned char *chain; /**< Where another translation enters it. */
    uint64_t pc;                /**< 0 in a free slot. */
    uint32_t mode;
    enum isa_target target;
    const struct isa_move *entry; /**< NULL until it has been translated. */
    const uint32_t *words;        /**< A copy of the code from which it was made. */
    size_t bytes;
};

struct isa_store {
    /** Room for the values of a run for which the host has no register, and for its scalars. */
    alignas(64) unsigned char spilled[ISA_NODES][64];
    uint64_t saved[ISA_NODES];
    uint32_t lane_numbers[ISA_LANES];

    struct isa_graph graph;
    unsigned char *code_start;
    struct isa_code code;
    unsigned slots_used, moves_used, instructions_used, constants_used, words_used, lds_uses_used;
    uint64_t constants[ISA_CONSTANTS];
    struct isa_translation slots[ISA_TRANSLATION_SLOTS];
    struct isa_move moves[ISA_MOVES];
    struct isa_instruction instructions[ISA_DECODED];
    struct isa_lds_use lds_uses[ISA_LDS_USES];
    uint32_t words[ISA_KEPT_WORDS];
};

/** The store of the wave's core, with room for one more translation. If there was none, all
 *  translations and blocks are forgotten. @return NULL if Linux gives no memory for code. */
struct isa_store *isa_store_with_room(struct isa_core *core);

/** The slot for the block at @p pc, in the wave's mode. A free one is taken if it has none. */
struct isa_translation *isa_store_slot(struct isa_store *store, const struct isa_wave *wave,
                                       uint64_t pc);

/** Keeps the @p bytes of code from which @p translation was made, and lets it run. */
void isa_store_keep(struct isa_store *store, struct isa_core *core,
                    struct isa_translation *translation, size_t bytes);

/** @return The offset in the store at which the code will find @p bits. */
size_t isa_store_constant(struct isa_store *store, uint64_t bits);

static inline size_t isa_offset_in(const struct isa_store *store, const void *member)
{
    return (size_t)((const char *)member - (const char *)store);
}

/** A @p member of 64 bits, as the code reaches it. */
static inline ZydisEncoderOperand isa_in_store(const struct isa_store *store, const void *member)
{
    return in_memory(STORE, isa_offset_in(store, member), sizeof(uint64_t));
}

#endif
