/* Writes x86-64 instructions. The Zydis library encodes them. */
#ifndef UMX_EMU_ISA_TRANSLATE_CODE_H
#define UMX_EMU_ISA_TRANSLATE_CODE_H

#include "emu/isa/wave.h"

#include <Zydis/Encoder.h>

#define X86(name) ZYDIS_MNEMONIC_##name

/** Three registers have one use throughout. They point to the wave, to its core and to the
 *  isa_store. */
#define WAVE ZYDIS_REGISTER_RBX
#define CORE ZYDIS_REGISTER_R14
#define STORE ZYDIS_REGISTER_RBP

struct isa_code {
    unsigned char *at, *end;
    bool failed; /**< An instruction did not fit or does not exist, so the code must not run. */
};

typedef ZydisEncoderOperand isa_argument_list[ZYDIS_ENCODER_MAX_OPERANDS];

/** Writes one instruction. Its @p operands end at the first that is all zeros.
 *  @return false, having changed nothing, if it cannot be written. */
bool isa_try_emit(struct isa_code *code, ZydisMnemonic mnemonic, const isa_argument_list operands,
                  ZydisBroadcastMode broadcast);

void isa_emit(struct isa_code *code, ZydisMnemonic mnemonic, const isa_argument_list operands);

#define EMIT(code, mnemonic, ...) isa_emit(code, mnemonic, (isa_argument_list){__VA_ARGS__})

/** Writes a jump to @p target, which may be NULL for now. @return The end of the jump. */
unsigned char *isa_emit_jump(struct isa_code *code, ZydisMnemonic mnemonic,
                             const unsigned char *target);

/** Makes the jump that ends at @p jump lead to the next instruction that will be written. */
void isa_land_jump(struct isa_code *code, unsigned char *jump);

/** Writes the call of a @p function that returns a bool. The host's zero flag is set for false. */
void isa_emit_test(struct isa_code *code, uintptr_t function);

static inline ZydisEncoderOperand in_register(ZydisRegister name)
{
    return (ZydisEncoderOperand){.type = ZYDIS_OPERAND_TYPE_REGISTER, .reg.value = name};
}

#define REG(name) in_register(ZYDIS_REGISTER_##name)

static inline ZydisEncoderOperand immediate(int64_t value)
{
    return (ZydisEncoderOperand){.type = ZYDIS_OPERAND_TYPE_IMMEDIATE, .imm.s = value};
}

static inline ZydisEncoderOperand in_memory(ZydisRegister base, size_t offset, size_t bytes)
{
    return (ZydisEncoderOperand){
        .type = ZYDIS_OPERAND_TYPE_MEMORY,
        .mem = {.base = base, .displacement = (int64_t)offset, .size = (uint16_t)bytes}};
}

/** A @p member of the @p type to which the register @p base points. */
#define FIELD(base, type, member) \
    in_memory(base, offsetof(struct type, member), sizeof(((struct type *)0)->member))

#define POINTER_FIELD(base, type, member) \
    in_memory(base, offsetof(struct type, member), sizeof(void *))

static inline size_t sgpr_offset(uint64_t sgpr)
{
    return offsetof(struct isa_wave, s) + sgpr * sizeof(uint32_t);
}

static inline ZydisEncoderOperand in_sgpr(uint64_t sgpr, size_t bytes)
{
    return in_memory(WAVE, sgpr_offset(sgpr), bytes);
}

#endif
