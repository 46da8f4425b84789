/* The recipes for core/vector_integer.def. */
#include "emu/isa/translate/recipes.h"

/** Truth tables for vpternlogd, made by combining these. */
enum { A = 0xf0, B = 0xcc, C = 0xaa };
enum { CARRY = (A & B) | ((A | B) & ~C), BORROW = (~A & B) | ((~A | B) & C) };

static isa_id logic(struct isa_work *work, int table, isa_id a, isa_id b, isa_id c)
{
    return isa_operate(work->graph, X86(VPTERNLOGD), HAS_IMMEDIATE | REPLACES_FIRST,
                       (unsigned)table & 0xff, (isa_id[4]){a, b, c});
}

static isa_id low_bits(struct isa_work *work, isa_id value, uint32_t limit)
{
    return apply(work, X86(VPANDD), value, word(work, limit - 1));
}

/** The GPU's shifts use only the low bits of their count, unlike the host's. */
static isa_id step(struct isa_work *work, ZydisMnemonic mnemonic, isa_id a, isa_id b)
{
    bool shifts = mnemonic == X86(VPSLLVD) || mnemonic == X86(VPSRLVD) || mnemonic == X86(VPSRAVD);
    unsigned width = isa_is_half(work->instruction->opcode->result) ? 16 : 32;
    return apply(work, mnemonic, a, shifts ? low_bits(work, b, width) : b);
}

static isa_id copy(struct isa_work *work)
{
    return work->a;
}

static isa_id choose(struct isa_work *work)
{
    return isa_choose(work->graph, work->flag, work->b, work->a);
}

/** a and b by the first operation, and then that and c by the second if there is one. */
static isa_id in_order(struct isa_work *work)
{
    isa_id result = step(work, work->recipe->first, work->a, work->b);
    return work->c ? step(work, work->recipe->second, result, work->c) : result;
}

static isa_id reversed(struct isa_work *work)
{
    return step(work, work->recipe->first, work->b, work->a);
}

static isa_id by_table(struct isa_work *work)
{
    return logic(work, (int)work->recipe->number, work->a, work->b ? work->b : work->a,
                 work->c ? work->c : work->a);
}

static isa_id test(struct isa_work *work)
{
    static const unsigned predicates[] = {NEVER,   LESS,    EQUAL,    AT_MOST,
                                          GREATER, UNEQUAL, AT_LEAST, ALWAYS};
    work->flag = compare(work, work->recipe->first, predicates[test_of(work)], work->a, work->b);
    return 0;
}

/** Adds or subtracts, from b if the recipe's number is set. The second operation is the opposite
 *  of the first, since a flag that comes in counts as -1. */
static isa_id carrying(struct isa_work *work)
{
    const struct isa_recipe *recipe = work->recipe;
    isa_id a = recipe->number ? work->b : work->a, b = recipe->number ? work->a : work->b;
    isa_id result = apply(work, recipe->first, a, b);
    bool adds = recipe->first == X86(VPADDD);
    if (!work->flag) {
        work->flag = compare(work, X86(VPCMPUD), adds ? LESS : GREATER, result, a);
        return result;
    }
    isa_id flag =
        isa_operate(work->graph, X86(VPMOVM2D), NO_MASK_OPERAND, 0, (isa_id[4]){work->flag});
    result = apply(work, recipe->second, result, flag);
    work->flag = logic(work, adds ? CARRY : BORROW, a, b, result);
    return result;
}

static isa_id high_product(struct isa_work *work)
{
    struct isa_value a = isa_from_rows(work->graph, work->a, work->a);
    struct isa_value b = isa_from_rows(work->graph, work->b, work->b);
    isa_id first = apply(work, work->recipe->first, a.halves[0], b.halves[0]);
    isa_id second = apply(work, work->recipe->first, a.halves[1], b.halves[1]);
    return isa_from_halves(work->graph, first, second).rows[1];
}

/** The recipe's number says whether the 24 bits have a sign. */
static void cut_to_24_bits(struct isa_work *work)
{
    const struct isa_field field = {0, 24};
    work->a = isa_extract(work->graph, work->a, field, work->recipe->number);
    work->b = isa_extract(work->graph, work->b, field, work->recipe->number);
}

static isa_id product_24(struct isa_work *work)
{
    cut_to_24_bits(work);
    return in_order(work);
}

static isa_id high_product_24(struct isa_work *work)
{
    cut_to_24_bits(work);
    return high_product(work);
}

/** The recipe's number is the truth table of the flag. An index, in which 32 bits are added to an
 *  unsigned product, never carries. */
static isa_id wide_multiply_add(struct isa_work *work)
{
    isa_id product = apply(work, work->recipe->first, work->a, work->b);
    isa_id sum = apply(work, X86(VPADDQ), product, work->c);
    bool is_index = work->recipe->number == CARRY && isa_is_zero_extended(work->graph, work->c);
    work->flag =
        is_index ? pair(work, 0) : logic(work, (int)work->recipe->number, product, work->c, sum);
    return sum;
}

static isa_id wide_shift(struct isa_work *work)
{
    return apply(work, work->recipe->first, work->b,
                 apply(work, X86(VPANDQ), work->a, pair(work, 63)));
}

static isa_id wide_shift_add(struct isa_work *work)
{
    isa_id count = apply(work, X86(VPANDQ), work->b, pair(work, 7));
    return apply(work, X86(VPADDQ), apply(work, X86(VPSLLVQ), work->a, count), work->c);
}

/** The first operation is the minimum, and the second the maximum. */
static isa_id median(struct isa_work *work)
{
    ZydisMnemonic least = work->recipe->first, most = work->recipe->second;
    isa_id upper = apply(work, least, apply(work, most, work->a, work->b), work->c);
    return apply(work, most, apply(work, least, work->a, work->b), upper);
}

static isa_id ones(struct isa_work *work, isa_id count)
{
    return apply(work, X86(VPSUBD), step(work, X86(VPSLLVD), word(work, 1), count), word(work, 1));
}

static isa_id unsigned_field(struct isa_work *work)
{
    isa_id shifted = step(work, X86(VPSRLVD), work->a, work->b);
    return apply(work, X86(VPANDD), shifted, ones(work, work->c));
}

/* Here and in funnel(), a shift by 32 gives 0 on the host. */
static isa_id signed_field(struct isa_work *work)
{
    isa_id above = apply(work, X86(VPSUBD), word(work, 32), low_bits(work, work->c, 32));
    isa_id at_top = apply(work, X86(VPSLLVD), step(work, X86(VPSRAVD), work->a, work->b), above);
    return apply(work, X86(VPSRAVD), at_top, above);
}

static isa_id field_mask(struct isa_work *work)
{
    return step(work, X86(VPSLLVD), ones(work, work->a), work->b);
}

/** c counts in units of 2 to the power of the recipe's number. */
static isa_id funnel(struct isa_work *work)
{
    isa_id bits = apply(work, X86(VPSLLVD), work->c, word(work, work->recipe->number));
    isa_id count = low_bits(work, bits, 32), rest = apply(work, X86(VPSUBD), word(work, 32), count);
    isa_id low = apply(work, X86(VPSRLVD), work->b, count);
    return apply(work, X86(VPORD), low, apply(work, X86(VPSLLVD), work->a, rest));
}

static isa_id leading_zeros(struct isa_work *work)
{
    isa_id is_zero = compare(work, X86(VPCMPD), EQUAL, work->a, word(work, 0));
    isa_id zeros = apply(work, X86(VPLZCNTD), work->a, 0);
    return isa_choose(work->graph, is_zero, word(work, UINT32_MAX), zeros);
}

static isa_id lowest_one(struct isa_work *work)
{
    isa_id bit =
        apply(work, X86(VPANDD), work->a, apply(work, X86(VPSUBD), word(work, 0), work->a));
    isa_id zeros = apply(work, X86(VPLZCNTD), bit, 0);
    return apply(work, X86(VPSUBD), word(work, 31), zeros);
}

/** Neighbouring groups of bits are summed, as in count_ones(). */
static isa_id count_ones(struct isa_work *work, isa_id bits)
{
    static const uint32_t lower_groups[] = {0x55555555, 0x33333333, 0x0f0f0f0f};
    for (unsigned i = 0; i < 3; i++) {
        isa_id mask = word(work, lower_groups[i]);
        isa_id upper = apply(work, X86(VPSRLVD), bits, word(work, 1u << i));
        upper = apply(work, X86(VPANDD), upper, mask);
        bits = apply(work, X86(VPADDD), apply(work, X86(VPANDD), bits, mask), upper);
    }
    isa_id in_top_byte = apply(work, X86(VPMULLD), bits, word(work, 0x01010101));
    return apply(work, X86(VPSRLVD), in_top_byte, word(work, 24));
}

static isa_id add_ones(struct isa_work *work)
{
    return apply(work, X86(VPADDD), count_ones(work, work->a), work->b);
}

/** The recipe's number is the lane for which bit 0 of a stands. With all bits set, as in most
 *  kernels, this gives the lane's own number. */
static isa_id add_ones_below(struct isa_work *work)
{
    isa_id lane = isa_node(work->graph, (struct isa_node){.kind = NODE_LANE_NUMBERS});
    isa_id count = apply(work, X86(VPSUBD), lane, word(work, work->recipe->number));
    count =
        apply(work, X86(VPMINSD), apply(work, X86(VPMAXSD), count, word(work, 0)), word(work, 32));
    if (work->a != word(work, UINT32_MAX)) {
        isa_id others = apply(work, X86(VPSLLVD), word(work, UINT32_MAX), count);
        count = count_ones(work, apply(work, X86(VPANDND), others, work->a));
    }
    return apply(work, X86(VPADDD), count, work->b);
}

#define ROW(row, function, one, other, value)               \
    {                                                       \
        .name = #row, function, X86(one), X86(other), value \
    }
#define ONE(name, make, first) ROW(name, make, first, INVALID, 0)
#define OWN(name, make, number) ROW(name, make, INVALID, INVALID, (number)&0xff)

const struct isa_recipe isa_integer_recipes[] = {
    OWN(v_mov_b32, copy, 0),
    OWN(v_mov_b64, copy, 0),
    OWN(v_cndmask_b32, choose, 0),

    {"v_cmp_%s_i16", test, .first = X86(VPCMPD)},
    {"v_cmp_%s_u16", test, .first = X86(VPCMPUD)},
    {"v_cmp_%s_i32", test, .first = X86(VPCMPD)},
    {"v_cmp_%s_u32", test, .first = X86(VPCMPUD)},
    {"v_cmp_%s_i64", test, .first = X86(VPCMPQ)},
    {"v_cmp_%s_u64", test, .first = X86(VPCMPUQ)},

    ONE(v_add_u32, in_order, VPADDD),
    ONE(v_sub_u32, in_order, VPSUBD),
    ONE(v_subrev_u32, reversed, VPSUBD),
    ONE(v_add_i32, in_order, VPADDD),
    ONE(v_sub_i32, in_order, VPSUBD),
    ROW(v_add_co_u32, carrying, VPADDD, VPSUBD, false),
    ROW(v_sub_co_u32, carrying, VPSUBD, VPADDD, false),
    ROW(v_subrev_co_u32, carrying, VPSUBD, VPADDD, true),
    ROW(v_addc_co_u32, carrying, VPADDD, VPSUBD, false),
    ROW(v_subb_co_u32, carrying, VPSUBD, VPADDD, false),
    ROW(v_subbrev_co_u32, carrying, VPSUBD, VPADDD, true),
    ROW(v_add3_u32, in_order, VPADDD, VPADDD, 0),
    ROW(v_xad_u32, in_order, VPXORD, VPADDD, 0),
    ROW(v_lshl_add_u32, in_order, VPSLLVD, VPADDD, 0),
    ROW(v_add_lshl_u32, in_order, VPADDD, VPSLLVD, 0),
    OWN(v_lshl_add_u64, wide_shift_add, 0),

    ONE(v_mul_lo_u32, in_order, VPMULLD),
    ONE(v_mul_hi_u32, high_product, VPMULUDQ),
    ONE(v_mul_hi_i32, high_product, VPMULDQ),
    ROW(v_mul_u32_u24, product_24, VPMULLD, INVALID, false),
    ROW(v_mul_i32_i24, product_24, VPMULLD, INVALID, true),
    ROW(v_mad_u32_u24, product_24, VPMULLD, VPADDD, false),
    ROW(v_mad_i32_i24, product_24, VPMULLD, VPADDD, true),
    ROW(v_mul_hi_u32_u24, high_product_24, VPMULUDQ, INVALID, false),
    ROW(v_mul_hi_i32_i24, high_product_24, VPMULDQ, INVALID, true),
    ROW(v_mad_u64_u32, wide_multiply_add, VPMULUDQ, INVALID, CARRY),
    ROW(v_mad_i64_i32, wide_multiply_add, VPMULDQ, INVALID, CARRY ^ A ^ B),

    ONE(v_min_i32, in_order, VPMINSD),
    ONE(v_max_i32, in_order, VPMAXSD),
    ONE(v_min_u32, in_order, VPMINUD),
    ONE(v_max_u32, in_order, VPMAXUD),
    ROW(v_min3_i32, in_order, VPMINSD, VPMINSD, 0),
    ROW(v_max3_i32, in_order, VPMAXSD, VPMAXSD, 0),
    ROW(v_min3_u32, in_order, VPMINUD, VPMINUD, 0),
    ROW(v_max3_u32, in_order, VPMAXUD, VPMAXUD, 0),
    ROW(v_med3_i32, median, VPMINSD, VPMAXSD, 0),
    ROW(v_med3_u32, median, VPMINUD, VPMAXUD, 0),

    ONE(v_and_b32, in_order, VPANDD),
    ONE(v_or_b32, in_order, VPORD),
    ONE(v_xor_b32, in_order, VPXORD),
    OWN(v_not_b32, by_table, ~A),
    OWN(v_xnor_b32, by_table, ~(A ^ B)),
    OWN(v_or3_b32, by_table, A | B | C),
    OWN(v_and_or_b32, by_table, (A & B) | C),
    OWN(v_bfi_b32, by_table, (A & B) | (~A & C)),
    ROW(v_lshl_or_b32, in_order, VPSLLVD, VPORD, 0),
    ONE(v_lshlrev_b32, reversed, VPSLLVD),
    ONE(v_lshrrev_b32, reversed, VPSRLVD),
    ONE(v_ashrrev_i32, reversed, VPSRAVD),
    ONE(v_lshlrev_b64, wide_shift, VPSLLVQ),
    ONE(v_lshrrev_b64, wide_shift, VPSRLVQ),
    ONE(v_ashrrev_i64, wide_shift, VPSRAVQ),

    OWN(v_bfe_u32, unsigned_field, 0),
    OWN(v_bfe_i32, signed_field, 0),
    OWN(v_bfm_b32, field_mask, 0),
    OWN(v_alignbit_b32, funnel, 0),
    OWN(v_alignbyte_b32, funnel, 3),
    OWN(v_ffbh_u32, leading_zeros, 0),
    OWN(v_ffbl_b32, lowest_one, 0),
    OWN(v_bcnt_u32_b32, add_ones, 0),
    OWN(v_mbcnt_lo_u32_b32, add_ones_below, 0),
    OWN(v_mbcnt_hi_u32_b32, add_ones_below, 32),

    ONE(v_add_u16, in_order, VPADDD),
    ONE(v_sub_u16, in_order, VPSUBD),
    ONE(v_subrev_u16, reversed, VPSUBD),
    ONE(v_mul_lo_u16, in_order, VPMULLD),
    ROW(v_mad_u16, in_order, VPMULLD, VPADDD, 0),
    ROW(v_mad_i16, in_order, VPMULLD, VPADDD, 0),
    ONE(v_lshlrev_b16, reversed, VPSLLVD),
    ONE(v_lshrrev_b16, reversed, VPSRLVD),
    ONE(v_ashrrev_i16, reversed, VPSRAVD),
    ONE(v_min_u16, in_order, VPMINUD),
    ONE(v_max_u16, in_order, VPMAXUD),
    ONE(v_min_i16, in_order, VPMINSD),
    ONE(v_max_i16, in_order, VPMAXSD),
    {0},
};
