#include "emu/isa/translate/code.h"

static bool encode(struct isa_code *code, ZydisEncoderRequest *request)
{
    ZyanUSize bytes = (ZyanUSize)(code->end - code->at);
    request->machine_mode = ZYDIS_MACHINE_MODE_LONG_64;
    while (request->operand_count < ZYDIS_ENCODER_MAX_OPERANDS &&
           request->operands[request->operand_count].type != ZYDIS_OPERAND_TYPE_UNUSED)
        request->operand_count++;
    if (ZYAN_FAILED(ZydisEncoderEncodeInstruction(request, code->at, &bytes)))
        return false;
    code->at += bytes;
    return true;
}

bool isa_try_emit(struct isa_code *code, ZydisMnemonic mnemonic, const isa_argument_list operands,
                  ZydisBroadcastMode broadcast)
{
    ZydisEncoderRequest request = {.mnemonic = mnemonic, .evex.broadcast = broadcast};
    memcpy(request.operands, operands, sizeof request.operands);
    return encode(code, &request);
}

void isa_emit(struct isa_code *code, ZydisMnemonic mnemonic, const isa_argument_list operands)
{
    code->failed |= !isa_try_emit(code, mnemonic, operands, ZYDIS_BROADCAST_MODE_INVALID);
}

static void aim(const struct isa_code *code, unsigned char *jump, const unsigned char *target)
{
    int32_t distance = (int32_t)(target - jump);
    if (!code->failed)
        memcpy(jump - sizeof distance, &distance, sizeof distance);
}

unsigned char *isa_emit_jump(struct isa_code *code, ZydisMnemonic mnemonic,
                             const unsigned char *target)
{
    ZydisEncoderRequest request = {.mnemonic = mnemonic,
                                   .branch_type = ZYDIS_BRANCH_TYPE_NEAR,
                                   .branch_width = ZYDIS_BRANCH_WIDTH_32,
                                   .operands = {immediate(0)}};
    code->failed |= !encode(code, &request);
    if (target)
        aim(code, code->at, target);
    return code->at;
}

void isa_land_jump(struct isa_code *code, unsigned char *jump)
{
    aim(code, jump, code->at);
}

void isa_emit_test(struct isa_code *code, uintptr_t function)
{
    EMIT(code, X86(MOV), REG(RAX), immediate((int64_t)function));
    EMIT(code, X86(CALL), REG(RAX));
    EMIT(code, X86(TEST), REG(AL), REG(AL));
}
