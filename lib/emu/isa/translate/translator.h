/* A block that is being translated, and what the parts of the translator ask of each other.
 *
 * Vector instructions are not written one by one. They gather in a *run*, whose values stay in the
 * host's registers and which is written when something needs its results. Scalar instructions are
 * written at once, and so overtake the run. An instruction that the translator does not know gets
 * its moves from quick/, and the code calls them. */
#ifndef UMX_EMU_ISA_TRANSLATE_TRANSLATOR_H
#define UMX_EMU_ISA_TRANSLATE_TRANSLATOR_H

#include "emu/isa/quick/plan.h"
#include "emu/isa/translate/ahead.h"
#include "emu/isa/translate/loop.h"

/** A pair of scalar registers that no instruction reads. */
enum { ISA_GUARD_FLAG = ISA_SGPRS + ISA_OVERHANG - 2 };

/** The vector instructions that have not been written yet. Their nodes are in the store's graph. */
struct isa_run {
    unsigned instructions, flag_count, saved;
    struct isa_lds_use *lds_uses; /**< Its first, if a guard stands before it. */
    isa_id empty_mask;            /**< A node that is known to have no active lane set. */
    struct isa_run_row {
        isa_id before, now, store;
    } rows[ISA_VGPRS + ISA_OVERHANG];
    struct isa_run_flag {
        unsigned sgpr;
        isa_id now, store;
    } flags[ISA_MOST_FLAGS];
};

/** What the block has last done to a scalar register. */
struct isa_sgpr {
    bool is_constant;
    bool was_written_alone; /**< The host would stall on reading it as half of a pair. */
    uint32_t value;
};

struct isa_translator {
    struct isa_store *store;
    struct isa_code *code;
    const struct isa_wave *wave;
    struct isa_translation *translation;
    struct isa_plan plan;         /**< Its moves are those that have not been called yet. */
    const unsigned char *way_out; /**< Code that returns the move in rax. */
    struct isa_ahead ahead;       /**< It starts with the instruction that is being translated. */
    struct isa_run run;
    struct isa_sgpr sgprs[ISA_SGPRS + ISA_OVERHANG];
};

/* exits.c */

/** Writes the call of the moves that have been planned, if any. Do that before any other code. */
void isa_call_moves(struct isa_translator *translator);

/** Writes the code that sets the wave's pc. It changes rax. */
void isa_write_pc(struct isa_translator *translator, uint64_t pc);

/** Writes the code that leaves the block after @p last, for the instruction at @p pc. If
 *  @p may_chain, it goes on to that one's translation where it can. */
void isa_write_exit(struct isa_translator *translator, const struct isa_instruction *last,
                    uint64_t pc, bool may_chain);

/** These two follow the code that has stopped the wave. The first begins the next wave's turn if
 *  that starts where this one's did, as most do. The second opens the barrier before @p pc if all
 *  waves have come to it, and begins the first wave's turn. */
void isa_write_next_turn(struct isa_translator *translator);
void isa_write_next_round(struct isa_translator *translator, uint64_t pc);

/* control.c */

/** Call this between runs, after a test. Unless the jump @p if_usual is taken, the code lets the
 *  plain loop's handler do @p instruction, and leaves the block. */
void isa_write_detour(struct isa_translator *translator, const struct isa_instruction *instruction,
                      ZydisMnemonic if_usual);

/** Writes and counts a branch, a wait, a barrier or the kernel's end.
 *  @return false if @p instruction is none of these. */
bool isa_translate_control(struct isa_translator *translator,
                           const struct isa_instruction *instruction);

/* run.c */

/** Writes the run, if there is one, and starts the next. */
void isa_end_run(struct isa_translator *translator);

/** Call these before the code reads or changes @p count scalar registers outside the run. */
void isa_before_reading(struct isa_translator *translator, uint64_t sgpr, unsigned count);
void isa_before_writing(struct isa_translator *translator, uint64_t sgpr, unsigned count);

/** Calls those two for an instruction of the scalar ALU. */
void isa_before_scalar(struct isa_translator *translator,
                       const struct isa_instruction *instruction);

bool isa_is_run_full(const struct isa_translator *translator);

/** Ends the run unless it can take @p instruction, which is a vector operation. */
void isa_make_way_in_run(struct isa_translator *translator,
                         const struct isa_instruction *instruction);

/** The value of a register or a constant, without modifiers. One of 32 bits has only one row. */
struct isa_value isa_run_source(struct isa_translator *translator, struct isa_operand source);
isa_id isa_run_row(struct isa_translator *translator, uint64_t vgpr);
isa_id isa_run_flag(struct isa_translator *translator, uint64_t sgpr);

void isa_run_set_row(struct isa_translator *translator, unsigned vgpr, isa_id value);
void isa_run_set_flag(struct isa_translator *translator, unsigned sgpr, isa_id mask);

/* vector.c, scalar.c and lds.c. Each of these three gives false, having done nothing, for an
 * instruction that it does not know. */

bool isa_translate_vector(struct isa_translator *translator,
                          const struct isa_instruction *instruction);
bool isa_translate_scalar(struct isa_translator *translator,
                          const struct isa_instruction *instruction);
bool isa_translate_lds(struct isa_translator *translator,
                       const struct isa_instruction *instruction);

/** @p operand, or a constant in its place if the block has set its scalar registers to one. */
struct isa_operand isa_resolve(const struct isa_translator *translator, struct isa_operand operand);

/** Loads a pair of scalar registers into @p to, which must not be rdx. It may change rdx. */
void isa_load_pair(struct isa_translator *translator, ZydisRegister to, uint64_t sgpr);

/** The name of the first row in @p table that has the same functions as @p opcode. */
static inline const char *isa_original_name(const struct isa_opcode *table,
                                            const struct isa_opcode *opcode)
{
    while (table->name && (table->run != opcode->run || table->lanes != opcode->lanes))
        table++;
    return table->name ? table->name : "";
}

#endif
