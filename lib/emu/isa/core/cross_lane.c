/* Instructions that move values between lanes, or between registers in ways of their own. */
#include "emu/isa/core/cross_lane.h"

#include "emu/isa/core/decode.h"
#include "emu/isa/core/vector.h"

enum { ROW = 16, NO_LANE = -1 };

enum dpp_control {
    LAST_QUAD_PERMUTATION = 0xff,
    ROW_SHIFT_LEFT = 0x100,
    ROW_SHIFT_RIGHT = 0x110,
    ROW_ROTATE_RIGHT = 0x120,
    WAVE_SHIFT_LEFT = 0x130,
    WAVE_ROTATE_LEFT = 0x134,
    WAVE_SHIFT_RIGHT = 0x138,
    WAVE_ROTATE_RIGHT = 0x13c,
    ROW_MIRROR = 0x140,
    ROW_HALF_MIRROR = 0x141,
    BROADCAST_15 = 0x142,
    BROADCAST_31 = 0x143,
    ROW_BROADCAST = 0x150,
};

ALWAYS_INLINE int quad_source(unsigned selection, int lane)
{
    return (lane & ~3) + (int)(selection >> 2 * (lane & 3) & 3);
}

ALWAYS_INLINE int row_source(unsigned control, int lane)
{
    int count = (int)(control % ROW), row = lane & -ROW, place = lane % ROW;
    switch (control - control % ROW) {
    case ROW_SHIFT_LEFT:
        return place + count < ROW ? lane + count : NO_LANE;
    case ROW_SHIFT_RIGHT:
        return place >= count ? lane - count : NO_LANE;
    case ROW_ROTATE_RIGHT:
        return row + (place + ROW - count) % ROW;
    case ROW_BROADCAST:
        return row + count;
    default:
        return NO_LANE;
    }
}

ALWAYS_INLINE int dpp_source(unsigned control, int lane)
{
    switch (control) {
    case WAVE_SHIFT_LEFT:
        return lane + 1 < ISA_LANES ? lane + 1 : NO_LANE;
    case WAVE_ROTATE_LEFT:
        return (lane + 1) % ISA_LANES;
    case WAVE_SHIFT_RIGHT:
        return lane - 1;
    case WAVE_ROTATE_RIGHT:
        return (lane + ISA_LANES - 1) % ISA_LANES;
    case ROW_MIRROR:
        return lane ^ (ROW - 1);
    case ROW_HALF_MIRROR:
        return lane ^ (ROW / 2 - 1);
    case BROADCAST_15:
        return (lane & -ROW) - 1;
    case BROADCAST_31:
        return (lane & -2 * ROW) - 1;
    default:
        return control <= LAST_QUAD_PERMUTATION ? quad_source(control, lane)
                                                : row_source(control, lane);
    }
}

static uint64_t dpp_enabled_lanes(unsigned enable)
{
    uint64_t banks = 0, rows = 0;
    for (unsigned i = 0; i < 4; i++) {
        banks |= isa_bit(enable, i) ? UINT64_C(0x000f000f000f000f) << 4 * i : 0;
        rows |= isa_bit(enable, 4 + i) ? UINT64_C(0xffff) << ROW * i : 0;
    }
    return banks & rows;
}

ALWAYS_INLINE uint32_t swizzle_source(uint32_t pattern, uint32_t lane)
{
    uint32_t kept = isa_bits(pattern, 4, 0) | 32, set = isa_bits(pattern, 9, 5);
    uint32_t flipped = isa_bits(pattern, 14, 10);
    return isa_bit(pattern, 15) ? (uint32_t)quad_source(pattern, (int)lane)
                                : ((lane & kept) | set) ^ flipped;
}

struct isa_lane_pattern isa_pattern_of(const struct isa_instruction *instruction)
{
    const struct isa_modifiers *modifiers = &instruction->modifiers;
    struct isa_lane_pattern pattern = {.enabled = ISA_ALL_LANES, .takes_zero = true};
    if (instruction->number >= DS) {
        for (uint32_t lane = 0; lane < ISA_LANES; lane++)
            pattern.from[lane] = (uint8_t)swizzle_source((uint32_t)instruction->immediate, lane);
        return pattern;
    }
    for (int lane = 0; lane < ISA_LANES; lane++)
        pattern.from[lane] = (uint8_t)dpp_source(modifiers->dpp_control, lane);
    pattern.enabled = dpp_enabled_lanes(modifiers->dpp_enable);
    pattern.takes_zero = modifiers->dpp_zero;
    return pattern;
}

uint64_t isa_dpp(const struct isa_instruction *instruction, uint64_t exec, const uint32_t *rows,
                 struct isa_rows *moved)
{
    const struct isa_modifiers *modifiers = &instruction->modifiers;
    unsigned control = modifiers->dpp_control;
    bool wide = isa_is_wide(instruction->source[0].type);
    uint64_t supplied = 0;
    for (unsigned lane = 0; lane < ISA_LANES; lane++) {
        int from = dpp_source(control, (int)lane);
        bool valid = from != NO_LANE && isa_bit(exec, (unsigned)from);
        moved->words[lane] = valid ? rows[from] : 0;
        if (wide)
            moved->words[ISA_LANES + lane] = valid ? rows[ISA_LANES + from] : 0;
        supplied |= valid ? lane_mask(lane) : 0;
    }
    return exec & dpp_enabled_lanes(modifiers->dpp_enable) &
           (modifiers->dpp_zero ? ISA_ALL_LANES : supplied);
}

static uint32_t one_lane(struct isa_wave *wave, const struct isa_operand *source, unsigned lane)
{
    return source->kind == ISA_VGPR ? isa_row(wave, source->value)[lane]
                                    : (uint32_t)isa_scalar(wave, source);
}

static unsigned chosen_lane(struct isa_wave *wave, const struct isa_instruction *instruction)
{
    return one_lane(wave, &instruction->source[1], 0) % ISA_LANES;
}

static enum isa_step read_first_lane(struct isa_wave *wave,
                                     const struct isa_instruction *instruction)
{
    uint64_t exec = isa_exec(wave);
    wave->s[instruction->destination % ISA_SGPRS] =
        one_lane(wave, &instruction->source[0], exec ? first_lane(exec) : 0);
    return ISA_NEXT;
}

static enum isa_step read_lane(struct isa_wave *wave, const struct isa_instruction *instruction)
{
    wave->s[instruction->destination % ISA_SGPRS] =
        one_lane(wave, &instruction->source[0], chosen_lane(wave, instruction));
    return ISA_NEXT;
}

static enum isa_step write_lane(struct isa_wave *wave, const struct isa_instruction *instruction)
{
    isa_row(wave, instruction->destination)[chosen_lane(wave, instruction)] =
        one_lane(wave, &instruction->source[0], 0);
    return ISA_NEXT;
}

static enum isa_step swap(struct isa_wave *wave, const struct isa_instruction *instruction)
{
    if (instruction->source[0].kind != ISA_VGPR)
        return isa_refuse(&wave->core->result, "v_swap_b32 with a scalar");
    uint32_t *one = isa_row(wave, instruction->destination);
    uint32_t *other = isa_row(wave, instruction->source[0].value);
    uint32_t kept[ISA_LANES];
    memcpy(kept, one, sizeof kept);
    merge_rows(one, other, 1, isa_exec(wave));
    merge_rows(other, kept, 1, isa_exec(wave));
    return ISA_NEXT;
}

/* Unlike other packed instructions, it takes one half of each source. */
static enum isa_step move_pair(struct isa_wave *wave, const struct isa_instruction *instruction)
{
    struct isa_rows room, result;
    for (unsigned i = 0; i < 2; i++) {
        const uint32_t *rows = source_rows(wave, &instruction->source[i], &room);
        if (isa_bit(instruction->modifiers.takes_high[0], i))
            rows += ISA_LANES;
        memcpy(result.words + i * ISA_LANES, rows, ISA_LANES * sizeof *rows);
    }
    merge_rows(isa_row(wave, instruction->destination), result.words, 2, isa_exec(wave));
    return ISA_NEXT;
}

/* Each active lane reads the lane that it names, or 0 if that one is inactive. */
static enum isa_step pull(struct isa_wave *wave, const struct isa_instruction *instruction,
                          const uint32_t *data, const uint32_t from[ISA_LANES])
{
    uint64_t exec = isa_exec(wave);
    uint32_t offered[ISA_LANES] = {0}, result[ISA_LANES];
    merge_rows(offered, data, 1, exec);
    EACH_LANE(i)
        result[i] = offered[from[i]];
    merge_rows(isa_row(wave, instruction->destination), result, 1, exec);
    return ISA_NEXT;
}

static enum isa_step swizzle(struct isa_wave *wave, const struct isa_instruction *instruction)
{
    uint32_t pattern = (uint32_t)instruction->immediate, from[ISA_LANES];
    if (pattern >= ISA_FIRST_UNKNOWN_SWIZZLE)
        return isa_refuse(&wave->core->result, "ds_swizzle_b32 in rotate or FFT mode");
    EACH_LANE(i)
        from[i] = swizzle_source(pattern, (uint32_t)i);
    return pull(wave, instruction, isa_row(wave, instruction->source[0].value), from);
}

static void addressed_lanes(struct isa_wave *wave, const struct isa_instruction *instruction,
                            uint32_t lanes[ISA_LANES])
{
    const uint32_t *addresses = isa_row(wave, instruction->source[0].value);
    uint32_t offset = (uint32_t)instruction->immediate;
    EACH_LANE(i)
        lanes[i] = (addresses[i] + offset) / 4 % ISA_LANES;
}

static enum isa_step permute_backward(struct isa_wave *wave,
                                      const struct isa_instruction *instruction)
{
    uint32_t from[ISA_LANES];
    addressed_lanes(wave, instruction, from);
    return pull(wave, instruction, isa_row(wave, instruction->source[1].value), from);
}

static enum isa_step permute_forward(struct isa_wave *wave,
                                     const struct isa_instruction *instruction)
{
    uint32_t to[ISA_LANES], result[ISA_LANES] = {0};
    addressed_lanes(wave, instruction, to);
    const uint32_t *data = isa_row(wave, instruction->source[1].value);
    for (uint64_t left = isa_exec(wave); left; left &= left - 1)
        result[to[first_lane(left)]] = data[first_lane(left)];
    merge_rows(isa_row(wave, instruction->destination), result, 1, isa_exec(wave));
    return ISA_NEXT;
}

const struct isa_opcode isa_cross_lane_opcodes[] = {
    {"v_readfirstlane_b32", read_first_lane, .number = VOP1 + 0x02, .sources = {ISA_U32}},
    {"v_swap_b32", swap, .number = VOP1 + 0x51, .sources = {ISA_U32}},
    {"v_readlane_b32", read_lane, .number = VOP3 + 0x289, .sources = {ISA_U32, ISA_U32}},
    {"v_writelane_b32", write_lane, .number = VOP3 + 0x28a, .sources = {ISA_U32, ISA_U32}},
    {"v_pk_mov_b32", move_pair, .number = VOP3P + 0x33, .sources = {ISA_U64, ISA_U64}},
    {"ds_swizzle_b32", swizzle, .number = DS + 0x3d},
    {"ds_permute_b32", permute_forward, .number = DS + 0x3e},
    {"ds_bpermute_b32", permute_backward, .number = DS + 0x3f},
    {0},
};
