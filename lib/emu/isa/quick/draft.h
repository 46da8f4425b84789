/* A block that is being made, and the making of one move for it. */
#ifndef UMX_EMU_ISA_QUICK_DRAFT_H
#define UMX_EMU_ISA_QUICK_DRAFT_H

#include "emu/isa/quick/movers.h"
#include "emu/isa/wave.h"

struct isa_plan {
    struct isa_core *core;
    const struct isa_row_movers *movers;
    struct isa_move *first, *next;  /**< Its moves so far lie between these. */
    struct isa_instruction *copies; /**< Room for the next instruction that a move will need. */
    uint32_t mode;
    uint8_t instructions;
    uint32_t vector_cycles;
    bool has_waited; /**< No load has been made since the block's last wait. */
};

static inline uint32_t row_offset(uint64_t vgpr)
{
    return (uint32_t)(offsetof(struct isa_wave, v) + vgpr * ISA_LANES * sizeof(uint32_t));
}

static inline struct isa_word constant_word(uint64_t value)
{
    return (struct isa_word){offsetof(struct isa_wave, zero), (uint32_t)value};
}

static inline struct isa_word register_word(uint64_t sgpr)
{
    return (struct isa_word){
        .at = (uint32_t)(offsetof(struct isa_wave, s) + sgpr * sizeof(uint32_t))};
}

static inline struct isa_operand constant(int64_t value)
{
    return (struct isa_operand){.value = (uint64_t)value, .kind = ISA_CONSTANT};
}

static inline void set_source(struct isa_move *move, unsigned index, struct isa_operand operand)
{
    if (operand.kind == ISA_VGPR) {
        move->rows[index] = row_offset(operand.value);
        return;
    }
    for (unsigned word = 0; word < 2; word++)
        move->scalars[index][word] = operand.kind == ISA_SGPR
                                         ? register_word(operand.value + word)
                                         : constant_word(operand.value >> 32 * word);
}

/** A move with the instruction's own sources. */
static inline struct isa_move move_for(const struct isa_instruction *instruction, isa_mover *run)
{
    struct isa_move move = {.run = run, .instruction = instruction, .to = instruction->destination};
    for (unsigned index = 0; index < 3; index++)
        set_source(&move, index, instruction->source[index]);
    return move;
}

static inline void add(struct isa_plan *plan, struct isa_move move)
{
    move.instructions = plan->instructions;
    move.vector_cycles = plan->vector_cycles;
    *plan->next++ = move;
}

static inline struct isa_instruction *copy_of(struct isa_plan *plan,
                                              const struct isa_instruction *whole)
{
    struct isa_instruction *copy = plan->copies++;
    *copy = *whole;
    return copy;
}

/** No move takes SCC, VCCZ or EXECZ as a source. */
static inline bool isa_reads_status(const struct isa_instruction *instruction)
{
    const struct isa_operand *sources = instruction->source;
    return sources[0].kind == ISA_STATUS || sources[1].kind == ISA_STATUS ||
           sources[2].kind == ISA_STATUS;
}

/** If @p whole is a packed instruction, gives the two operations that make its result. */
bool isa_split_packed(const struct isa_plan *plan, const struct isa_instruction *whole,
                      struct isa_instruction halves[2]);

/** A plain load from LDS, or store to it, makes one access or two. Other instructions make none. */
struct isa_lds_accesses {
    unsigned count;
    bool write;
} isa_lds_accesses_of(const struct isa_instruction *instruction);

/** Each adds the moves for an instruction of its sort, or adds nothing and returns false. */
bool isa_plan_arithmetic(struct isa_plan *plan, const struct isa_instruction *instruction);
bool isa_plan_cross_lane(struct isa_plan *plan, const struct isa_instruction *instruction);
bool isa_plan_global(struct isa_plan *plan, const struct isa_instruction *instruction);
bool isa_plan_lds(struct isa_plan *plan, const struct isa_instruction *instruction);

#endif
