/* The moves of the vector ALU. */
#include "emu/isa/core/decode.h"
#include "emu/isa/core/vector_rows.h"
#include "emu/isa/quick/movers.h"
#include "emu/isa/quick/operate.h"

#define COMMON(name) MOVERS(name, name##_is, name##_in_lane)
#include "emu/isa/quick/common.def"
#undef COMMON

/* gfx90a has no 64-bit addition, so nearly every address takes these two instructions. */
ALWAYS_INLINE const struct isa_move *add_in_halves(struct isa_wave *wave,
                                                   const struct isa_move *move, bool is_low_scalar,
                                                   bool is_high_scalar)
{
    if (isa_exec(wave) != ISA_ALL_LANES)
        return is_low_scalar ? v_add_co_u32_on_scalar(wave, move)
                             : v_add_co_u32_on_rows(wave, move);
    struct operands low = operands_of(wave, &move[0], is_low_scalar);
    struct operands high = operands_of(wave, &move[1], is_high_scalar);
    uint64_t flags = 0;
    UNROLLED EACH_PART(first)
    {
        part addend = read_word(&low, 1, 0, first), sum = read_word(&low, 0, 0, first) + addend;
        part carry = (part)(sum < addend);
        store_part(low.destination + first, sum);
        part a = read_word(&high, 0, 0, first), b = read_word(&high, 1, 0, first);
        sum = a + b - carry;
        store_part(high.destination + first, sum);
        flags |= (uint64_t)bits_of_signs((a & b) | ((a | b) & ~sum)) << first;
    }
    isa_set_pair(wave, move->flag_to, flags);
    return go_on(wave, &move[1]);
}

#define ADD_IN_HALVES(name, is_low_scalar, is_high_scalar)                                 \
    static const struct isa_move *name(struct isa_wave *wave, const struct isa_move *move) \
    {                                                                                      \
        return add_in_halves(wave, move, is_low_scalar, is_high_scalar);                   \
    }

ADD_IN_HALVES(add_rows, false, false)
ADD_IN_HALVES(add_high_scalar, false, true)
ADD_IN_HALVES(add_low_scalar, true, false)
ADD_IN_HALVES(add_scalars, true, true)

/* Division. Where no number is very large or very small, its three special instructions come down
 * to a copy, a multiply-add and a choice of sign. */

ALWAYS_INLINE bool has_moderate_sources(struct isa_wave *wave, const struct isa_move *move,
                                        enum isa_type type)
{
    /* The top word of 2^-256, or of 2^-32. Those of all magnitudes up to 2^256, or 2^32, exceed it
     * by less than 2^29. */
    uint32_t least = isa_is_wide(type) ? (1023 - 256) << 20 : (127 - 32) << 23;
    uint64_t extreme = 0;
    UNROLLED EACH_PART(first)
    {
        part distances = {0};
        UNROLLED for (unsigned index = 0; index < 3; index++)
        {
            const uint32_t *rows = word_at(wave, move->rows[index]);
            distances |= load_part(rows + (isa_is_wide(type) ? ISA_LANES : 0) + first) - least;
        }
        extreme |= (uint64_t)bits_of_signs(distances << 1 | distances << 2) << first;
    }
    return !(extreme & isa_exec(wave));
}

ALWAYS_INLINE const struct isa_move *scale(struct isa_wave *wave, const struct isa_move *move,
                                           enum isa_type type, isa_mover *copy)
{
    if (!has_moderate_sources(wave, move, type))
        return isa_move_plainly(wave, move);
    isa_set_pair(wave, move->flag_to, 0);
    return copy(wave, move);
}

static const struct isa_move *scale_f32(struct isa_wave *wave, const struct isa_move *move)
{
    return scale(wave, move, ISA_F32, v_mov_b32_on_rows);
}

static const struct isa_move *scale_f64(struct isa_wave *wave, const struct isa_move *move)
{
    return scale(wave, move, ISA_F64, v_mov_b64_on_rows);
}

static const struct isa_move *last_f32(struct isa_wave *wave, const struct isa_move *move)
{
    return isa_pair(wave, move->flag_from) ? isa_move_plainly(wave, move)
                                           : v_fma_f32_on_rows(wave, move);
}

static const struct isa_move *last_f64(struct isa_wave *wave, const struct isa_move *move)
{
    return isa_pair(wave, move->flag_from) ? isa_move_plainly(wave, move)
                                           : v_fma_f64_on_rows(wave, move);
}

ALWAYS_INLINE const struct isa_move *fix(struct isa_wave *wave, const struct isa_move *move,
                                         enum isa_type type)
{
    const uint32_t sign = UINT32_C(1) << 31;
    if (!has_moderate_sources(wave, move, type))
        return isa_move_plainly(wave, move);
    struct operands operands = operands_of(wave, move, false);
    unsigned top = isa_is_wide(type);
    uint64_t exec = isa_exec(wave);
    UNROLLED EACH_PART(first)
    {
        part low = read_word(&operands, 0, 0, first);
        part signs = read_word(&operands, 1, top, first) ^ read_word(&operands, 2, top, first);
        part high = (read_word(&operands, 0, top, first) & ~sign) | (signs & sign);
        if (isa_is_wide(type))
            store_lanes(operands.destination + first, low, bits_of_part(exec, first));
        store_lanes(operands.destination + top * ISA_LANES + first, high,
                    bits_of_part(exec, first));
    }
    return go_on(wave, move);
}

static const struct isa_move *fix_f32(struct isa_wave *wave, const struct isa_move *move)
{
    return fix(wave, move, ISA_F32);
}

static const struct isa_move *fix_f64(struct isa_wave *wave, const struct isa_move *move)
{
    return fix(wave, move, ISA_F64);
}

/* The tables are read twice more: to number the functions, and to find each opcode's. */

#define LANES(number, name, D, A, B, C, traits, expression) name##_number,
#define ALIAS(number, name, D, A, B, C, traits, function)

enum {
#include "emu/isa/core/vector_float.def"
#include "emu/isa/core/vector_integer.def"
    FUNCTIONS
};

#undef LANES
#undef ALIAS
#undef TESTS

#define LANES(number, name, D, A, B, C, traits, expression) name##_number,
#define ALIAS(number, name, D, A, B, C, traits, function) function##_number,
#define TESTS(cmp, cmpx, function, suffix, A, traits) function##_number, function##_number,

/* In the order of isa_arithmetic_opcodes. */
static const uint16_t functions[] = {
#include "emu/isa/core/vector_float.def"
#include "emu/isa/core/vector_integer.def"
};

#define COMMON(name) [name##_number] = {name##_on_rows, name##_on_scalar, false},

static const struct isa_operation_movers by_function[FUNCTIONS] = {
    [v_div_scale_f32_number] = {.on_rows = scale_f32},
    [v_div_scale_f64_number] = {.on_rows = scale_f64},
    [v_div_fmas_f32_number] = {.on_rows = last_f32},
    [v_div_fmas_f64_number] = {.on_rows = last_f64},
    [v_div_fixup_f32_number] = {.on_rows = fix_f32},
    [v_div_fixup_f64_number] = {.on_rows = fix_f64},
#include "emu/isa/quick/common.def"
};

static struct isa_operation_movers find(const struct isa_instruction *operation)
{
    const struct isa_opcode *opcode = operation->opcode;
    if (opcode->traits & (INT_TESTS | FLOAT_TESTS))
        return FOR_THIS_WIDTH(isa_comparison_movers)(opcode->sources[0],
                                                     (unsigned)operation->number - opcode->number);
    return by_function[functions[opcode - isa_arithmetic_opcodes]];
}

static const struct isa_move *spread_word(struct isa_wave *wave, const struct isa_move *move)
{
    spread(wave, move, move->to, false);
    return go_on(wave, move);
}

static const struct isa_move *spread_pair(struct isa_wave *wave, const struct isa_move *move)
{
    spread(wave, move, move->to, true);
    return go_on(wave, move);
}

ALWAYS_INLINE const struct isa_move *change_sign(struct isa_wave *wave, const struct isa_move *move,
                                                 bool is_wide)
{
    const uint32_t *from = word_at(wave, move->rows[0]);
    uint32_t *to = word_at(wave, move->to);
    uint32_t kept = move->scalars[0][0].constant, flipped = move->scalars[1][0].constant;
    size_t top = is_wide ? ISA_LANES : 0;
    UNROLLED EACH_PART(first)
    {
        if (is_wide)
            store_part(to + first, load_part(from + first));
        store_part(to + top + first, (load_part(from + top + first) & kept) ^ flipped);
    }
    return go_on(wave, move);
}

static const struct isa_move *change_word_sign(struct isa_wave *wave, const struct isa_move *move)
{
    return change_sign(wave, move, false);
}

static const struct isa_move *change_pair_sign(struct isa_wave *wave, const struct isa_move *move)
{
    return change_sign(wave, move, true);
}

const struct isa_arithmetic_movers FOR_THIS_WIDTH(isa_arithmetic_movers) = {
    find,
    {{add_rows, add_high_scalar}, {add_low_scalar, add_scalars}},
    {spread_word, spread_pair},
    {change_word_sign, change_pair_sign}};
