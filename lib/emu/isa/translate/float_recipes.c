/* The recipes for core/vector_float.def. */
#include "emu/isa/core/functions.h"
#include "emu/isa/translate/recipes.h"

/** Immediates of vrangeps, vrndscaleps, vgetmantps, vfpclassps and vcmpps. */
enum { LEAST = 4, MOST = 5 };
enum { TO_NEAREST = 8, DOWN, UP, TOWARD_ZERO };
enum { FROM_A_HALF = 2, ZERO_OR_NOT_FINITE = 0x9f };
enum { SAME = 0x00, UNORDERED = 0x03, APART = 0x0c, BELOW = 0x11, NOT_BELOW = 0x1d, ABOVE = 0x1e };

static bool is_wide(const struct isa_work *work)
{
    return isa_is_wide(work->instruction->opcode->sources[0]);
}

/** A constant of the first source's type. */
static isa_id number(struct isa_work *work, double value)
{
    return is_wide(work) ? pair(work, f64_bits(value)) : word(work, f32_bits((float)value));
}

/** An operation on the first source's type. */
#define TYPED(work, name) (is_wide(work) ? X86(name##PD) : X86(name##PS))

static isa_id with_immediate(struct isa_work *work, ZydisMnemonic mnemonic, unsigned value,
                             isa_id a, isa_id b)
{
    return isa_operate(work->graph, mnemonic, HAS_IMMEDIATE, value, (isa_id[4]){a, b});
}

static isa_id choose(struct isa_work *work, isa_id mask, isa_id chosen, isa_id otherwise)
{
    return isa_operate(work->graph, TYPED(work, VBLENDM), 0, 0,
                       (isa_id[4]){otherwise, chosen, 0, mask});
}

/** The f32 forms of the GPU's approximate functions know no denormals. */
static isa_id flush_narrow(struct isa_work *work, isa_id value)
{
    return is_wide(work) ? value : isa_flush(work->graph, value);
}

static isa_id in_order(struct isa_work *work)
{
    return apply(work, work->recipe->first, work->a, work->b);
}

static isa_id reversed(struct isa_work *work)
{
    return apply(work, work->recipe->first, work->b, work->a);
}

static isa_id multiply_and_add(struct isa_work *work, isa_id a, isa_id b, isa_id c)
{
    return isa_operate(work->graph, TYPED(work, VFMADD213), REPLACES_FIRST, 0,
                       (isa_id[4]){a, b, c});
}

/* Most often the result takes the place of c, whose register can then be used again. */
static isa_id fused(struct isa_work *work)
{
    return isa_operate(work->graph, TYPED(work, VFMADD231), REPLACES_FIRST, 0,
                       (isa_id[4]){work->c, work->b, work->a});
}

/* The product of two f16 is exact in f32. If the sum is not, its last bit is made 1, which keeps a
 * later rounding to f16 from taking it for a tie. What the sum has lost comes from Knuth's two-sum.
 */
static isa_id fused_f16(struct isa_work *work)
{
    isa_id product = apply(work, X86(VMULPS), work->a, work->b);
    isa_id sum = apply(work, X86(VADDPS), product, work->c);
    isa_id of_c = apply(work, X86(VSUBPS), sum, product);
    isa_id lost_c = apply(work, X86(VSUBPS), work->c, of_c);
    isa_id lost = apply(work, X86(VSUBPS), product, apply(work, X86(VSUBPS), sum, of_c));
    lost = apply(work, X86(VADDPS), lost, lost_c);
    isa_id borrow = apply(work, X86(VPSRLVD), apply(work, X86(VPXORD), lost, sum), word(work, 31));
    isa_id odd = apply(work, X86(VPORD), apply(work, X86(VPSUBD), sum, borrow), word(work, 1));
    return choose(work, compare(work, X86(VCMPPS), APART, lost, number(work, 0)), odd, sum);
}

static isa_id unchanged(struct isa_work *work)
{
    return work->a;
}

static isa_id unfused(struct isa_work *work)
{
    isa_id a = isa_flush(work->graph, work->a), b = isa_flush(work->graph, work->b);
    isa_id product = isa_flush(work->graph, apply(work, X86(VMULPS), a, b));
    return isa_flush(work->graph,
                     apply(work, X86(VADDPS), product, isa_flush(work->graph, work->c)));
}

static isa_id extreme(struct isa_work *work)
{
    unsigned which = work->recipe->number;
    isa_id result = with_immediate(work, TYPED(work, VRANGE), which, work->a, work->b);
    return work->c ? with_immediate(work, TYPED(work, VRANGE), which, result, work->c) : result;
}

static isa_id whole(struct isa_work *work)
{
    return with_immediate(work, TYPED(work, VRNDSCALE), work->recipe->number, work->a, 0);
}

/* The host's minimum gives its second input if that is NaN. */
static isa_id fractional_part(struct isa_work *work)
{
    isa_id part = apply(work, TYPED(work, VSUB), work->a, whole(work));
    return apply(work, TYPED(work, VMIN), number(work, is_wide(work) ? 1 - 0x1p-53 : 1 - 0x1p-24),
                 part);
}

static isa_id scale(struct isa_work *work)
{
    return apply(work, TYPED(work, VSCALEF), work->a, apply(work, work->recipe->first, work->b, 0));
}

static isa_id has_no_exponent(struct isa_work *work)
{
    return compare(work, TYPED(work, VFPCLASS), ZERO_OR_NOT_FINITE, work->a, 0);
}

static isa_id mantissa(struct isa_work *work)
{
    isa_id usual = with_immediate(work, TYPED(work, VGETMANT), FROM_A_HALF, work->a, 0);
    return choose(work, has_no_exponent(work), work->a, usual);
}

static isa_id exponent(struct isa_work *work)
{
    isa_id below = apply(work, TYPED(work, VGETEXP), work->a, 0);
    isa_id usual = apply(work, TYPED(work, VADD), below, number(work, 1));
    return apply(work, work->recipe->first,
                 choose(work, has_no_exponent(work), number(work, 0), usual), 0);
}

static isa_id reciprocal(struct isa_work *work)
{
    isa_id a = flush_narrow(work, work->a);
    return flush_narrow(work, apply(work, TYPED(work, VDIV), number(work, 1), a));
}

static isa_id root(struct isa_work *work)
{
    return apply(work, TYPED(work, VSQRT), flush_narrow(work, work->a), 0);
}

static isa_id reciprocal_root(struct isa_work *work)
{
    return apply(work, X86(VDIVPD), number(work, 1), root(work));
}

static isa_id sum_of_terms(struct isa_work *work, const float *terms, size_t count, isa_id x)
{
    isa_id sum = number(work, terms[0]);
    for (size_t i = 1; i < count; i++)
        sum = multiply_and_add(work, sum, x, number(work, terms[i]));
    return sum;
}

static isa_id power_of_2(struct isa_work *work)
{
    isa_id power = apply(work, X86(VMINPS), number(work, BEYOND_F32), work->a);
    power = apply(work, X86(VMAXPS), number(work, -BEYOND_F32), power);
    isa_id nearest = with_immediate(work, X86(VRNDSCALEPS), TO_NEAREST, power, 0);
    isa_id rest = apply(work, X86(VSUBPS), power, nearest);
    isa_id sum = sum_of_terms(work, TERMS(exp2_terms), rest);
    sum = multiply_and_add(work, sum, rest, number(work, 1));
    return isa_flush(work->graph, apply(work, X86(VSCALEFPS), sum, nearest));
}

static isa_id usual_logarithm(struct isa_work *work, isa_id value)
{
    isa_id above = apply(work, X86(VPSUBD), value, number(work, M_SQRT1_2));
    isa_id power = apply(work, X86(VPSRAVD), above, word(work, 23));
    isa_id x = apply(work, X86(VPSUBD), value, apply(work, X86(VPSLLVD), power, word(work, 23)));
    x = apply(work, X86(VSUBPS), x, number(work, 1));
    isa_id rest = apply(work, X86(VMULPS), x, sum_of_terms(work, TERMS(log2_terms), x));
    rest = multiply_and_add(work, x, number(work, LOG2_E), rest);
    return apply(work, X86(VADDPS), apply(work, X86(VCVTDQ2PS), power, 0), rest);
}

static isa_id logarithm(struct isa_work *work)
{
    isa_id value = isa_flush(work->graph, work->a), zero = number(work, 0);
    isa_id infinity = number(work, INFINITY), result = usual_logarithm(work, value);
    result = choose(work, compare(work, X86(VCMPPS), BELOW, value, infinity), result, infinity);
    result =
        choose(work, compare(work, X86(VCMPPS), ABOVE, value, zero), result, number(work, NAN));
    return choose(work, compare(work, X86(VCMPPS), SAME, value, zero), number(work, -INFINITY),
                  result);
}

/* Division, as core/division.h explains it. b is the denominator and c the numerator. Unless one of
 * them is very large or very small, nothing is scaled. A numerator may also be 0. */

static isa_id numerator_is_zero(struct isa_work *work)
{
    return compare(work, TYPED(work, VCMP), SAME, work->c, number(work, 0));
}

/* The bits of the magnitudes from 2^-32 to 2^32, or from 2^-256 to 2^256, exceed those of the
 * least by so little that the two bits below the sign are clear in the difference. */
static isa_id has_extreme_operand(struct isa_work *work)
{
    ZydisMnemonic subtract = is_wide(work) ? X86(VPSUBQ) : X86(VPSUBD);
    isa_id least = number(work, is_wide(work) ? 0x1p-256 : 0x1p-32);
    isa_id numerator = choose(work, numerator_is_zero(work), least, work->c);
    isa_id below = apply(work, subtract, work->b, least);
    isa_id both = apply(work, X86(VPORD), below, apply(work, subtract, numerator, least));
    isa_id bits = is_wide(work) ? pair(work, UINT64_C(3) << 61) : word(work, 3u << 29);
    return isa_operate(work->graph, is_wide(work) ? X86(VPTESTMQ) : X86(VPTESTMD), IS_MASK, 0,
                       (isa_id[4]){both, bits});
}

static isa_id scale_nothing(struct isa_work *work)
{
    work->flag = number(work, 0);
    return choose(work, numerator_is_zero(work), number(work, NAN), work->a);
}

static isa_id was_scaled(struct isa_work *work)
{
    return work->flag;
}

static isa_id sign_quotient(struct isa_work *work)
{
    isa_id is_nan = compare(work, TYPED(work, VCMP), UNORDERED, work->a, work->a);
    isa_id sign = number(work, -0.0), size = choose(work, is_nan, number(work, INFINITY), work->a);
    size = choose(work, numerator_is_zero(work), number(work, 0), size);
    isa_id signs = apply(work, X86(VPXORD), work->b, work->c);
    signs = apply(work, TYPED(work, VAND), apply(work, X86(VPXORD), signs, size), sign);
    return apply(work, X86(VPXORD), size, signs);
}

static isa_id test(struct isa_work *work)
{
    static const unsigned predicates[] = {0x0b, 0x11, 0x00, 0x12, 0x1e, 0x0c, 0x1d, 0x07,
                                          0x03, 0x19, 0x08, 0x1a, 0x16, 0x04, 0x15, 0x0f};
    work->flag = compare(work, TYPED(work, VCMP), predicates[test_of(work)], work->a, work->b);
    return 0;
}

/** The number of a value's class, as in_class() finds it from the same @p top. */
static isa_id class_of(struct isa_work *work, isa_id top, unsigned exponent_bits)
{
    struct isa_graph *graph = work->graph;
    uint32_t normal = UINT32_C(1) << (31 - exponent_bits), infinity = 0x80000000 - normal;
    isa_id magnitude = apply(work, X86(VPANDD), top, word(work, INT32_MAX));
    isa_id size = apply(work, X86(VPMINUD), magnitude, word(work, 1));
    isa_id is_normal = compare(work, X86(VPCMPUD), AT_LEAST, magnitude, word(work, normal));
    size = isa_choose(graph, is_normal, word(work, 2), size);
    isa_id is_infinite = compare(work, X86(VPCMPUD), EQUAL, magnitude, word(work, infinity));
    size = isa_choose(graph, is_infinite, word(work, 3), size);
    isa_id negative = apply(work, X86(VPSUBD), word(work, 5), size);
    isa_id positive = apply(work, X86(VPADDD), size, word(work, 6));
    isa_id class = isa_choose(graph, isa_signs(graph, top), negative, positive);
    isa_id quiet =
        isa_extract(graph, top, (struct isa_field){(uint8_t)(30 - exponent_bits), 1}, false);
    isa_id is_nan = compare(work, X86(VPCMPUD), GREATER, magnitude, word(work, infinity));
    return isa_choose(graph, is_nan, quiet, class);
}

static isa_id test_class_f32(struct isa_work *work)
{
    isa_id bit = apply(work, X86(VPSRLVD), work->b, class_of(work, work->a, 8));
    work->flag = apply(work, X86(VPSLLVD), bit, word(work, 31));
    return 0;
}

static isa_id test_class_f64(struct isa_work *work)
{
    isa_id high = apply(work, X86(VPSRLVQ), work->a, pair(work, 32));
    isa_id top = apply(work, X86(VPORD), high, apply(work, X86(VPMINUD), work->a, word(work, 1)));
    isa_id bit = apply(work, X86(VPSRLVD), work->b, class_of(work, top, 11));
    work->flag = apply(work, X86(VPSLLVQ), bit, pair(work, 63));
    return 0;
}

static isa_id widened(struct isa_work *work, isa_id half)
{
    isa_id packed = isa_operate(work->graph, X86(VPMOVQD), NARROW_RESULT, 0, (isa_id[4]){half});
    return isa_operate(work->graph, X86(VCVTPS2PD), NARROW_INPUT, 0, (isa_id[4]){packed});
}

static isa_id narrowed(struct isa_work *work, isa_id half)
{
    isa_id packed = isa_operate(work->graph, X86(VCVTPD2PS), NARROW_RESULT, 0, (isa_id[4]){half});
    return isa_operate(work->graph, X86(VPMOVZXDQ), NARROW_INPUT, 0, (isa_id[4]){packed});
}

static isa_id widen(struct isa_work *work)
{
    return widened(work, work->a);
}

static isa_id narrow(struct isa_work *work)
{
    return narrowed(work, work->a);
}

/* It is computed in f64, so that it is rounded only once. */
static isa_id reciprocal_root_f32(struct isa_work *work)
{
    isa_id value = isa_flush(work->graph, work->a), results[2];
    struct isa_value sources = isa_from_rows(work->graph, value, value);
    for (unsigned half = 0; half < 2; half++) {
        isa_id wide_root = apply(work, X86(VSQRTPD), widened(work, sources.halves[half]), 0);
        results[half] =
            narrowed(work, apply(work, X86(VDIVPD), pair(work, f64_bits(1)), wide_root));
    }
    return isa_from_halves(work->graph, results[0], results[1]).rows[0];
}

static isa_id from_byte(struct isa_work *work)
{
    struct isa_field field = {(uint8_t)(8 * work->recipe->number), 8};
    return apply(work, X86(VCVTDQ2PS), isa_extract(work->graph, work->a, field, false), 0);
}

/** The first source, with 0 in place of NaN. */
static isa_id without_nan(struct isa_work *work)
{
    isa_id is_nan = compare(work, TYPED(work, VCMP), UNORDERED, work->a, work->a);
    return choose(work, is_nan, number(work, 0), work->a);
}

/* The host gives the lowest integer for whatever does not fit. */
static isa_id i32_from_f32(struct isa_work *work)
{
    isa_id is_large = compare(work, X86(VCMPPS), NOT_BELOW, work->a, number(work, 0x1p31));
    isa_id usual = apply(work, X86(VCVTTPS2DQ), without_nan(work), 0);
    return choose(work, is_large, word(work, INT32_MAX), usual);
}

/* Here it gives the highest. Its maximum gives the second input for NaN. */
static isa_id u32_from_f32(struct isa_work *work)
{
    return apply(work, X86(VCVTTPS2UDQ), apply(work, X86(VMAXPS), work->a, number(work, 0)), 0);
}

static isa_id integer_from_f64(struct isa_work *work)
{
    bool is_signed = work->instruction->opcode->result == ISA_I32;
    isa_id value = without_nan(work);
    value = apply(work, X86(VMAXPD), value, number(work, is_signed ? INT32_MIN : 0));
    value = apply(work, X86(VMINPD), value, number(work, is_signed ? INT32_MAX : UINT32_MAX));
    return apply(work, X86(VCVTTPD2QQ), value, 0);
}

#define ONE(row, function, mnemonic)                   \
    {                                                  \
        .name = #row, function, .first = X86(mnemonic) \
    }
#define OWN(row, function, value)                 \
    {                                             \
        .name = #row, function, .number = (value) \
    }
#define UNLESS(row, function, lanes)               \
    {                                              \
        .name = #row, function, .unusual = (lanes) \
    }

const struct isa_recipe isa_float_recipes[] = {
    {"v_cmp_%s_f16", .make = test},
    {"v_cmp_%s_f32", .make = test},
    {"v_cmp_%s_f64", .make = test},
    OWN(v_cmp_class_f32, test_class_f32, 0),
    OWN(v_cmp_class_f64, test_class_f64, 0),

    /* With twice the bits of f16 and two more, f32 gives these the same result as one rounding. */
    ONE(v_add_f16, in_order, VADDPS),
    ONE(v_sub_f16, in_order, VSUBPS),
    ONE(v_subrev_f16, reversed, VSUBPS),
    ONE(v_mul_f16, in_order, VMULPS),
    OWN(v_fma_f16, fused_f16, 0),
    OWN(v_fma_mixlo_f16, fused, 0),
    OWN(v_min_f16, extreme, LEAST),
    OWN(v_max_f16, extreme, MOST),
    OWN(v_rcp_f16, reciprocal, 0),
    OWN(v_sqrt_f16, root, 0),

    ONE(v_add_f32, in_order, VADDPS),
    ONE(v_sub_f32, in_order, VSUBPS),
    ONE(v_subrev_f32, reversed, VSUBPS),
    ONE(v_mul_f32, in_order, VMULPS),
    OWN(v_fma_f32, fused, 0),
    OWN(v_mad_f32, unfused, 0),
    OWN(v_min_f32, extreme, LEAST),
    OWN(v_max_f32, extreme, MOST),
    OWN(v_min3_f32, extreme, LEAST),
    OWN(v_max3_f32, extreme, MOST),
    OWN(v_trunc_f32, whole, TOWARD_ZERO),
    OWN(v_ceil_f32, whole, UP),
    OWN(v_floor_f32, whole, DOWN),
    OWN(v_rndne_f32, whole, TO_NEAREST),
    OWN(v_fract_f32, fractional_part, DOWN),
    ONE(v_ldexp_f32, scale, VCVTDQ2PS),
    OWN(v_frexp_mant_f32, mantissa, 0),
    ONE(v_frexp_exp_i32_f32, exponent, VCVTTPS2DQ),
    OWN(v_rcp_f32, reciprocal, 0),
    OWN(v_sqrt_f32, root, 0),
    OWN(v_rsq_f32, reciprocal_root_f32, 0),
    OWN(v_exp_f32, power_of_2, 0),
    OWN(v_log_f32, logarithm, 0),
    UNLESS(v_div_scale_f32, scale_nothing, has_extreme_operand),
    UNLESS(v_div_fmas_f32, fused, was_scaled),
    UNLESS(v_div_fixup_f32, sign_quotient, has_extreme_operand),

    ONE(v_add_f64, in_order, VADDPD),
    ONE(v_mul_f64, in_order, VMULPD),
    OWN(v_fma_f64, fused, 0),
    OWN(v_min_f64, extreme, LEAST),
    OWN(v_max_f64, extreme, MOST),
    OWN(v_trunc_f64, whole, TOWARD_ZERO),
    OWN(v_ceil_f64, whole, UP),
    OWN(v_floor_f64, whole, DOWN),
    OWN(v_rndne_f64, whole, TO_NEAREST),
    OWN(v_fract_f64, fractional_part, DOWN),
    ONE(v_ldexp_f64, scale, VCVTQQ2PD),
    OWN(v_frexp_mant_f64, mantissa, 0),
    ONE(v_frexp_exp_i32_f64, exponent, VCVTTPD2QQ),
    OWN(v_rcp_f64, reciprocal, 0),
    OWN(v_sqrt_f64, root, 0),
    OWN(v_rsq_f64, reciprocal_root, 0),
    UNLESS(v_div_scale_f64, scale_nothing, has_extreme_operand),
    UNLESS(v_div_fmas_f64, fused, was_scaled),
    UNLESS(v_div_fixup_f64, sign_quotient, has_extreme_operand),

    OWN(v_cvt_f16_f32, unchanged, 0),
    OWN(v_cvt_f32_f16, unchanged, 0),
    OWN(v_cvt_f32_f64, narrow, 0),
    OWN(v_cvt_f64_f32, widen, 0),
    ONE(v_cvt_f64_i32, in_order, VCVTQQ2PD),
    ONE(v_cvt_f64_u32, in_order, VCVTQQ2PD),
    ONE(v_cvt_f32_i32, in_order, VCVTDQ2PS),
    ONE(v_cvt_f32_u32, in_order, VCVTUDQ2PS),
    OWN(v_cvt_f32_ubyte0, from_byte, 0),
    OWN(v_cvt_f32_ubyte1, from_byte, 1),
    OWN(v_cvt_f32_ubyte2, from_byte, 2),
    OWN(v_cvt_f32_ubyte3, from_byte, 3),
    OWN(v_cvt_i32_f32, i32_from_f32, 0),
    OWN(v_cvt_u32_f32, u32_from_f32, 0),
    OWN(v_cvt_i32_f64, integer_from_f64, 0),
    OWN(v_cvt_u32_f64, integer_from_f64, 0),
    {0},
};
