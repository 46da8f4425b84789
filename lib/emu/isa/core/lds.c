/* The instructions that address LDS directly. */
#include "emu/isa/core/access.h"
#include "emu/isa/core/decode.h"

static void locate(struct isa_wave *wave, const struct isa_instruction *instruction,
                   uint32_t offset, struct isa_access *access)
{
    const uint32_t *addresses = isa_row(wave, instruction->source[0].value);
    EACH_LANE(i)
        access->address[i] = addresses[i] + offset;
    access->lds = isa_exec(wave);
    access->global = access->scratch = 0;
    access->bytes = instruction->opcode->bytes;
    access->is_run = isa_is_run(wave, addresses, access->bytes);
}

static enum isa_step load(struct isa_wave *wave, const struct isa_instruction *instruction)
{
    struct isa_access access;
    locate(wave, instruction, (uint32_t)instruction->immediate, &access);
    isa_transfer(wave, &access, false);
    isa_unpack(wave, instruction->opcode, &access, instruction->destination);
    return ISA_NEXT;
}

/* Both addresses are taken first, since the first result may replace their register. */
static enum isa_step load_two(struct isa_wave *wave, const struct isa_instruction *instruction)
{
    struct isa_access accesses[2];
    for (unsigned i = 0; i < 2; i++)
        locate(wave, instruction, isa_paired_offset(instruction, i), &accesses[i]);
    for (unsigned i = 0; i < 2; i++) {
        isa_transfer(wave, &accesses[i], false);
        isa_unpack(wave, instruction->opcode, &accesses[i],
                   instruction->destination + i * accesses[i].bytes / 4);
    }
    return ISA_NEXT;
}

static enum isa_step store_at(struct isa_wave *wave, const struct isa_instruction *instruction,
                              uint32_t offset, const struct isa_operand *data)
{
    struct isa_access access;
    locate(wave, instruction, offset, &access);
    isa_pack(wave, instruction->opcode, &access, data->value);
    return isa_transfer(wave, &access, true);
}

static enum isa_step store(struct isa_wave *wave, const struct isa_instruction *instruction)
{
    return store_at(wave, instruction, (uint32_t)instruction->immediate, &instruction->source[1]);
}

static enum isa_step store_two(struct isa_wave *wave, const struct isa_instruction *instruction)
{
    store_at(wave, instruction, isa_paired_offset(instruction, 0), &instruction->source[1]);
    return store_at(wave, instruction, isa_paired_offset(instruction, 1), &instruction->source[2]);
}

/* Unlike cmpswap in global memory, cmpst takes the value to compare with first. */
static enum isa_step atomic(struct isa_wave *wave, const struct isa_instruction *instruction)
{
    const struct isa_opcode *opcode = instruction->opcode;
    bool compares = opcode->atomic == ISA_CAS || opcode->atomic == ISA_CAS_FLOAT;
    struct isa_access access;
    locate(wave, instruction, (uint32_t)instruction->immediate, &access);
    isa_atomic(wave, opcode->atomic, &access,
               isa_row(wave, instruction->source[1 + compares].value),
               isa_row(wave, instruction->source[2 - compares].value));
    if (opcode->traits & RETURNS)
        isa_unpack(wave, opcode, &access, instruction->destination);
    return ISA_NEXT;
}

const struct isa_opcode isa_lds_opcodes[] = {
    {"ds_add_u32", atomic, .number = DS + 0x00, .bytes = 4, .atomic = ISA_ADD},
    {"ds_sub_u32", atomic, .number = DS + 0x01, .bytes = 4, .atomic = ISA_SUB},
    {"ds_rsub_u32", atomic, .number = DS + 0x02, .bytes = 4, .atomic = ISA_SUB_FROM},
    {"ds_inc_u32", atomic, .number = DS + 0x03, .bytes = 4, .atomic = ISA_INCREMENT},
    {"ds_dec_u32", atomic, .number = DS + 0x04, .bytes = 4, .atomic = ISA_DECREMENT},
    {"ds_min_i32", atomic, .number = DS + 0x05, .bytes = 4, .atomic = ISA_MIN_SIGNED},
    {"ds_max_i32", atomic, .number = DS + 0x06, .bytes = 4, .atomic = ISA_MAX_SIGNED},
    {"ds_min_u32", atomic, .number = DS + 0x07, .bytes = 4, .atomic = ISA_MIN},
    {"ds_max_u32", atomic, .number = DS + 0x08, .bytes = 4, .atomic = ISA_MAX},
    {"ds_and_b32", atomic, .number = DS + 0x09, .bytes = 4, .atomic = ISA_AND},
    {"ds_or_b32", atomic, .number = DS + 0x0a, .bytes = 4, .atomic = ISA_OR},
    {"ds_xor_b32", atomic, .number = DS + 0x0b, .bytes = 4, .atomic = ISA_XOR},
    {"ds_mskor_b32", atomic, .number = DS + 0x0c, .bytes = 4, .atomic = ISA_MASK_OR},
    {"ds_write_b32", store, .number = DS + 0x0d, .bytes = 4},
    {"ds_write2_b32", store_two, .number = DS + 0x0e, .bytes = 4},
    {"ds_write2st64_b32", store_two, .number = DS + 0x0f, .bytes = 4, .traits = STRIDE_64},
    {"ds_cmpst_b32", atomic, .number = DS + 0x10, .bytes = 4, .atomic = ISA_CAS},
    {"ds_cmpst_f32", atomic, .number = DS + 0x11, .bytes = 4, .atomic = ISA_CAS_FLOAT},
    {"ds_min_f32", atomic, .number = DS + 0x12, .bytes = 4, .atomic = ISA_MIN_FLOAT},
    {"ds_max_f32", atomic, .number = DS + 0x13, .bytes = 4, .atomic = ISA_MAX_FLOAT},
    {"ds_add_f32", atomic, .number = DS + 0x15, .bytes = 4, .atomic = ISA_ADD_FLOAT},
    {"ds_pk_add_f16", atomic, .number = DS + 0x17, .bytes = 4, .traits = GFX942_ONLY,
     .atomic = ISA_ADD_HALVES},
    {"ds_pk_add_bf16", atomic, .number = DS + 0x18, .bytes = 4, .traits = GFX942_ONLY,
     .atomic = ISA_ADD_BF16_HALVES},
    {"ds_write_b8", store, .number = DS + 0x1e, .bytes = 1},
    {"ds_write_b16", store, .number = DS + 0x1f, .bytes = 2},
    {"ds_add_rtn_u32", atomic, .number = DS + 0x20, .bytes = 4, .traits = RETURNS,
     .atomic = ISA_ADD},
    {"ds_sub_rtn_u32", atomic, .number = DS + 0x21, .bytes = 4, .traits = RETURNS,
     .atomic = ISA_SUB},
    {"ds_rsub_rtn_u32", atomic, .number = DS + 0x22, .bytes = 4, .traits = RETURNS,
     .atomic = ISA_SUB_FROM},
    {"ds_inc_rtn_u32", atomic, .number = DS + 0x23, .bytes = 4, .traits = RETURNS,
     .atomic = ISA_INCREMENT},
    {"ds_dec_rtn_u32", atomic, .number = DS + 0x24, .bytes = 4, .traits = RETURNS,
     .atomic = ISA_DECREMENT},
    {"ds_min_rtn_i32", atomic, .number = DS + 0x25, .bytes = 4, .traits = RETURNS,
     .atomic = ISA_MIN_SIGNED},
    {"ds_max_rtn_i32", atomic, .number = DS + 0x26, .bytes = 4, .traits = RETURNS,
     .atomic = ISA_MAX_SIGNED},
    {"ds_min_rtn_u32", atomic, .number = DS + 0x27, .bytes = 4, .traits = RETURNS,
     .atomic = ISA_MIN},
    {"ds_max_rtn_u32", atomic, .number = DS + 0x28, .bytes = 4, .traits = RETURNS,
     .atomic = ISA_MAX},
    {"ds_and_rtn_b32", atomic, .number = DS + 0x29, .bytes = 4, .traits = RETURNS,
     .atomic = ISA_AND},
    {"ds_or_rtn_b32", atomic, .number = DS + 0x2a, .bytes = 4, .traits = RETURNS, .atomic = ISA_OR},
    {"ds_xor_rtn_b32", atomic, .number = DS + 0x2b, .bytes = 4, .traits = RETURNS,
     .atomic = ISA_XOR},
    {"ds_mskor_rtn_b32", atomic, .number = DS + 0x2c, .bytes = 4, .traits = RETURNS,
     .atomic = ISA_MASK_OR},
    {"ds_wrxchg_rtn_b32", atomic, .number = DS + 0x2d, .bytes = 4, .traits = RETURNS,
     .atomic = ISA_SWAP},
    {"ds_cmpst_rtn_b32", atomic, .number = DS + 0x30, .bytes = 4, .traits = RETURNS,
     .atomic = ISA_CAS},
    {"ds_cmpst_rtn_f32", atomic, .number = DS + 0x31, .bytes = 4, .traits = RETURNS,
     .atomic = ISA_CAS_FLOAT},
    {"ds_min_rtn_f32", atomic, .number = DS + 0x32, .bytes = 4, .traits = RETURNS,
     .atomic = ISA_MIN_FLOAT},
    {"ds_max_rtn_f32", atomic, .number = DS + 0x33, .bytes = 4, .traits = RETURNS,
     .atomic = ISA_MAX_FLOAT},
    {"ds_add_rtn_f32", atomic, .number = DS + 0x35, .bytes = 4, .traits = RETURNS,
     .atomic = ISA_ADD_FLOAT},
    {"ds_read_b32", load, .number = DS + 0x36, .bytes = 4},
    {"ds_read2_b32", load_two, .number = DS + 0x37, .bytes = 4},
    {"ds_read2st64_b32", load_two, .number = DS + 0x38, .bytes = 4, .traits = STRIDE_64},
    {"ds_read_i8", load, .number = DS + 0x39, .bytes = 1, .traits = SIGNED},
    {"ds_read_u8", load, .number = DS + 0x3a, .bytes = 1},
    {"ds_read_i16", load, .number = DS + 0x3b, .bytes = 2, .traits = SIGNED},
    {"ds_read_u16", load, .number = DS + 0x3c, .bytes = 2},
    {"ds_add_u64", atomic, .number = DS + 0x40, .bytes = 8, .atomic = ISA_ADD},
    {"ds_sub_u64", atomic, .number = DS + 0x41, .bytes = 8, .atomic = ISA_SUB},
    {"ds_rsub_u64", atomic, .number = DS + 0x42, .bytes = 8, .atomic = ISA_SUB_FROM},
    {"ds_inc_u64", atomic, .number = DS + 0x43, .bytes = 8, .atomic = ISA_INCREMENT},
    {"ds_dec_u64", atomic, .number = DS + 0x44, .bytes = 8, .atomic = ISA_DECREMENT},
    {"ds_min_i64", atomic, .number = DS + 0x45, .bytes = 8, .atomic = ISA_MIN_SIGNED},
    {"ds_max_i64", atomic, .number = DS + 0x46, .bytes = 8, .atomic = ISA_MAX_SIGNED},
    {"ds_min_u64", atomic, .number = DS + 0x47, .bytes = 8, .atomic = ISA_MIN},
    {"ds_max_u64", atomic, .number = DS + 0x48, .bytes = 8, .atomic = ISA_MAX},
    {"ds_and_b64", atomic, .number = DS + 0x49, .bytes = 8, .atomic = ISA_AND},
    {"ds_or_b64", atomic, .number = DS + 0x4a, .bytes = 8, .atomic = ISA_OR},
    {"ds_xor_b64", atomic, .number = DS + 0x4b, .bytes = 8, .atomic = ISA_XOR},
    {"ds_mskor_b64", atomic, .number = DS + 0x4c, .bytes = 8, .atomic = ISA_MASK_OR},
    {"ds_write_b64", store, .number = DS + 0x4d, .bytes = 8},
    {"ds_write2_b64", store_two, .number = DS + 0x4e, .bytes = 8},
    {"ds_write2st64_b64", store_two, .number = DS + 0x4f, .bytes = 8, .traits = STRIDE_64},
    {"ds_cmpst_b64", atomic, .number = DS + 0x50, .bytes = 8, .atomic = ISA_CAS},
    {"ds_cmpst_f64", atomic, .number = DS + 0x51, .bytes = 8, .atomic = ISA_CAS_FLOAT},
    {"ds_min_f64", atomic, .number = DS + 0x52, .bytes = 8, .atomic = ISA_MIN_FLOAT},
    {"ds_max_f64", atomic, .number = DS + 0x53, .bytes = 8, .atomic = ISA_MAX_FLOAT},
    {"ds_write_b8_d16_hi", store, .number = DS + 0x54, .bytes = 1, .traits = KEEPS_LOW},
    {"ds_write_b16_d16_hi", store, .number = DS + 0x55, .bytes = 2, .traits = KEEPS_LOW},
    {"ds_read_u8_d16", load, .number = DS + 0x56, .bytes = 1, .traits = KEEPS_HIGH},
    {"ds_read_u8_d16_hi", load, .number = DS + 0x57, .bytes = 1, .traits = KEEPS_LOW},
    {"ds_read_i8_d16", load, .number = DS + 0x58, .bytes = 1, .traits = SIGNED | KEEPS_HIGH},
    {"ds_read_i8_d16_hi", load, .number = DS + 0x59, .bytes = 1, .traits = SIGNED | KEEPS_LOW},
    {"ds_read_u16_d16", load, .number = DS + 0x5a, .bytes = 2, .traits = KEEPS_HIGH},
    {"ds_read_u16_d16_hi", load, .number = DS + 0x5b, .bytes = 2, .traits = KEEPS_LOW},
    {"ds_add_f64", atomic, .number = DS + 0x5c, .bytes = 8, .atomic = ISA_ADD_FLOAT},
    {"ds_add_rtn_u64", atomic, .number = DS + 0x60, .bytes = 8, .traits = RETURNS,
     .atomic = ISA_ADD},
    {"ds_sub_rtn_u64", atomic, .number = DS + 0x61, .bytes = 8, .traits = RETURNS,
     .atomic = ISA_SUB},
    {"ds_rsub_rtn_u64", atomic, .number = DS + 0x62, .bytes = 8, .traits = RETURNS,
     .atomic = ISA_SUB_FROM},
    {"ds_inc_rtn_u64", atomic, .number = DS + 0x63, .bytes = 8, .traits = RETURNS,
     .atomic = ISA_INCREMENT},
    {"ds_dec_rtn_u64", atomic, .number = DS + 0x64, .bytes = 8, .traits = RETURNS,
     .atomic = ISA_DECREMENT},
    {"ds_min_rtn_i64", atomic, .number = DS + 0x65, .bytes = 8, .traits = RETURNS,
     .atomic = ISA_MIN_SIGNED},
    {"ds_max_rtn_i64", atomic, .number = DS + 0x66, .bytes = 8, .traits = RETURNS,
     .atomic = ISA_MAX_SIGNED},
    {"ds_min_rtn_u64", atomic, .number = DS + 0x67, .bytes = 8, .traits = RETURNS,
     .atomic = ISA_MIN},
    {"ds_max_rtn_u64", atomic, .number = DS + 0x68, .bytes = 8, .traits = RETURNS,
     .atomic = ISA_MAX},
    {"ds_and_rtn_b64", atomic, .number = DS + 0x69, .bytes = 8, .traits = RETURNS,
     .atomic = ISA_AND},
    {"ds_or_rtn_b64", atomic, .number = DS + 0x6a, .bytes = 8, .traits = RETURNS, .atomic = ISA_OR},
    {"ds_xor_rtn_b64", atomic, .number = DS + 0x6b, .bytes = 8, .traits = RETURNS,
     .atomic = ISA_XOR},
    {"ds_mskor_rtn_b64", atomic, .number = DS + 0x6c, .bytes = 8, .traits = RETURNS,
     .atomic = ISA_MASK_OR},
    {"ds_wrxchg_rtn_b64", atomic, .number = DS + 0x6d, .bytes = 8, .traits = RETURNS,
     .atomic = ISA_SWAP},
    {"ds_cmpst_rtn_b64", atomic, .number = DS + 0x70, .bytes = 8, .traits = RETURNS,
     .atomic = ISA_CAS},
    {"ds_cmpst_rtn_f64", atomic, .number = DS + 0x71, .bytes = 8, .traits = RETURNS,
     .atomic = ISA_CAS_FLOAT},
    {"ds_min_rtn_f64", atomic, .number = DS + 0x72, .bytes = 8, .traits = RETURNS,
     .atomic = ISA_MIN_FLOAT},
    {"ds_max_rtn_f64", atomic, .number = DS + 0x73, .bytes = 8, .traits = RETURNS,
     .atomic = ISA_MAX_FLOAT},
    {"ds_read_b64", load, .number = DS + 0x76, .bytes = 8},
    {"ds_read2_b64", load_two, .number = DS + 0x77, .bytes = 8},
    {"ds_read2st64_b64", load_two, .number = DS + 0x78, .bytes = 8, .traits = STRIDE_64},
    {"ds_add_rtn_f64", atomic, .number = DS + 0x7c, .bytes = 8, .traits = RETURNS,
     .atomic = ISA_ADD_FLOAT},
    {"ds_pk_add_rtn_f16", atomic, .number = DS + 0xb7, .bytes = 4, .traits = RETURNS | GFX942_ONLY,
     .atomic = ISA_ADD_HALVES},
    {"ds_pk_add_rtn_bf16", atomic, .number = DS + 0xb8, .bytes = 4, .traits = RETURNS | GFX942_ONLY,
     .atomic = ISA_ADD_BF16_HALVES},
    {"ds_write_b96", store, .number = DS + 0xde, .bytes = 12},
    {"ds_write_b128", store, .number = DS + 0xdf, .bytes = 16},
    {"ds_read_b96", load, .number = DS + 0xfe, .bytes = 12},
    {"ds_read_b128", load, .number = DS + 0xff, .bytes = 16},
    {0},
};
