/* How a vector ALU instruction gets its operands to an operation, and its result to a register. */
#ifndef UMX_EMU_ISA_VECTOR_H
#define UMX_EMU_ISA_VECTOR_H

#include "emu/isa/core/lanes.h"

/** For instructions without modifiers, with them, on both halves, and on pairs. */
isa_handler isa_run_plain, isa_run_modified, isa_run_packed, isa_run_dot;

/** A source's rows after its modifiers and the wave's denormal mode. May use @p room. */
const uint32_t *isa_vector_source(struct isa_wave *wave, const struct isa_operand *source,
                                  struct isa_rows *room);

/** What a packed instruction reads as its source @p index, for the low or the high @p half. */
struct isa_operand isa_half_source(const struct isa_instruction *instruction, unsigned index,
                                   unsigned half);

/** Runs the operation on @p lanes, then scales, clamps and flushes a floating-point result. */
void isa_vector_finish(const struct isa_wave *wave, const struct isa_instruction *instruction,
                       struct isa_lanes *lanes);

/** Moves the first source's @p rows across lanes into @p moved. Returns the lanes to write. */
uint64_t isa_dpp(const struct isa_instruction *instruction, uint64_t exec, const uint32_t *rows,
                 struct isa_rows *moved);

#endif
