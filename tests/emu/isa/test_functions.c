/* The interpreter's own forms of functions and conversions, against the C library. */
#include "emu/isa/core/functions.h"
#include "emu/isa/machine.h"
#include "support/suite.h"

enum { SAMPLES = 200000 };

static const float edges[] = {
    0,       -0.0f,   1,        -1,        0.25f,   0.5f,     0.75f,   2,
    127,     128,     -126,     -150,      0x1p31f, -0x1p31f, 0x1p32f, 0x1.fffffep31f,
    FLT_MAX, FLT_MIN, INFINITY, -INFINITY, NAN};

/** First the edges, and then any bits and moderate numbers in turn. */
static float sample(unsigned number, uint64_t *seed)
{
    uint32_t bits = (uint32_t)machine_random(seed);
    if (number < sizeof edges / sizeof *edges)
        return edges[number];
    return f32_value(number % 2 ? bits : (bits & 0x87ffffff) + 0x3c000000);
}

static void check_close(const char *name, float argument, double found, double expected)
{
    bool same = (float)found == (float)expected || (isnan(found) && isnan(expected));
    if (!same && !(fabs(found - expected) <= 1e-11 * fabs(expected) + 1e-15))
        ck_abort_msg("%s(%a) is %a, not %a", name, argument, found, expected);
}

static void check_within_a_unit(const char *name, float argument, float found, double expected)
{
    double unit = isfinite(expected) ? fmax(exp2(logb(expected)) * FLT_EPSILON, FLT_TRUE_MIN) : 0;
    if (!(fabs(found - expected) < unit))
        check_close(name, argument, found, expected);
}

START_TEST(functions_are_as_exact_as_the_gpus)
{
    uint64_t seed = 1;
    for (unsigned i = 0; i < SAMPLES; i++) {
        float x = sample(i, &seed);
        double angle = 2 * M_PI * remainder(x, 1);
        check_within_a_unit("exp2", x, exp2_f32(x), exp2((double)x));
        check_within_a_unit("log2", x, log2_f32(flush(x)), log2((double)flush(x)));
        check_close("sine", x, sine_of_turns(x), sin(angle));
        check_close("cosine", x, cosine_of_turns(x), cos(angle));
    }
}
END_TEST

START_TEST(conversions_saturate_and_bits_are_counted)
{
    uint64_t seed = 2;
    for (unsigned i = 0; i < SAMPLES; i++) {
        float x = sample(i, &seed);
        uint32_t lane = i % ISA_LANES, bits = f32_bits(x);
        uint64_t below = (UINT64_C(1) << lane) - 1;
        if (f32_to_i32(x) != to_i32(x) || f32_to_u32(x) != (uint32_t)saturate(x, 0, UINT32_MAX) ||
            count_ones_below(bits, 0, lane) != count_lanes(bits & below) ||
            count_ones_below(bits, 32, lane) != count_lanes(bits & below >> 32))
            ck_abort_msg("wrong for %a in lane %u", x, lane);
    }
}
END_TEST

Suite *test_suite(void)
{
    return suite_of("functions",
                    (const TTest *[]){functions_are_as_exact_as_the_gpus,
                                      conversions_saturate_and_bits_are_counted, NULL});
}
