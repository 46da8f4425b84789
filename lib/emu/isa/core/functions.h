/* exp2, log2, sine and cosine, for results of at most 32 bits.
 *
 * Unlike calls of the C library, these can be vectorised, and they give the same bits on every
 * host. exp2 and log2 are polynomials in f32 that are out by less than one unit in the last place,
 * which is what AMD documents for the GPU. Sine and cosine are power series in f64. */
#ifndef UMX_EMU_ISA_FUNCTIONS_H
#define UMX_EMU_ISA_FUNCTIONS_H

#include "emu/isa/core/floats.h"

/* The polynomials agree with their functions at the Chebyshev points. The highest power is first.
 */

/** (2^x - 1) / x, for x between -1/2 and 1/2. */
static const float exp2_terms[] = {0x1.44138ap-13f, 0x1.5f0890p-10f, 0x1.3b2a54p-7f,
                                   0x1.c6af6cp-5f,  0x1.ebfbe0p-3f,  0x1.62e430p-1f};

/** log2(1 + x) / x - LOG2_E, for 1 + x between the square roots of 1/2 and 2. */
static const float log2_terms[] = {0x1.900022p-4f, -0x1.5579e8p-3f, 0x1.5d018cp-3f, -0x1.6efd84p-3f,
                                   0x1.a48380p-3f, -0x1.ec7732p-3f, 0x1.277c3ep-2f, -0x1.715480p-2f,
                                   0x1.ec7094p-2f, -0x1.715476p-1f, 0x1.4ae0c0p-26f};

#define LOG2_E 0x1.715476p+0f
#define TERMS(terms) (terms), sizeof(terms) / sizeof *(terms)

/** No power of two beyond this is an f32. */
enum { BEYOND_F32 = 200 };

ALWAYS_INLINE float polynomial(const float *terms, size_t count, float x)
{
    float sum = terms[0];
#pragma GCC unroll 16
    for (size_t i = 1; i < count; i++)
        sum = fmaf(sum, x, terms[i]);
    return sum;
}

ALWAYS_INLINE float pick_f32(bool condition, float chosen, float otherwise)
{
    return f32_value((f32_bits(chosen) & all_if(condition)) |
                     (f32_bits(otherwise) & ~all_if(condition)));
}

ALWAYS_INLINE float exp2_f32(float power)
{
    const float to_low_bits = 0x1.8p23f; /* Adding it rounds a number to an integer. */
    power =
        pick_f32(power > BEYOND_F32, BEYOND_F32, pick_f32(power < -BEYOND_F32, -BEYOND_F32, power));
    float shifted = power + to_low_bits, rest = power - (shifted - to_low_bits);
    uint32_t two_biases = f32_bits(shifted) - f32_bits(to_low_bits) + 2 * 127;
    return fmaf(polynomial(TERMS(exp2_terms), rest), rest, 1) * f32_value(two_biases / 2 << 23) *
           f32_value((two_biases - two_biases / 2) << 23);
}

/** @p value must not be denormal. */
ALWAYS_INLINE float log2_f32(float value)
{
    int32_t exponent = (int32_t)(f32_bits(value) - f32_bits((float)M_SQRT1_2)) >> 23;
    float x = f32_value(f32_bits(value) - ((uint32_t)exponent << 23)) - 1;
    float usual = (float)exponent + fmaf(x, LOG2_E, x * polynomial(TERMS(log2_terms), x));
    float special = pick_f32(value == 0, -INFINITY, pick_f32(value > 0, INFINITY, NAN));
    return pick_f32((value > 0) & (value < INFINITY), usual, special);
}

/** For at most a quarter of a turn either way. */
ALWAYS_INLINE double sine_near_zero(double turns)
{
    enum { LAST_POWER = 17 };
    double angle = 2 * M_PI * turns, sum = 1;
#pragma GCC unroll 16
    for (int power = LAST_POWER; power > 1; power -= 2)
        sum = 1 - sum * (angle * angle * (1.0 / (power * (power - 1))));
    return angle * sum;
}

/** The hardware takes angles in turns. Reducing them first makes quarter turns exact. */
ALWAYS_INLINE double sine_of_turns(double turns)
{
    double reduced = pick(wide_if(turns == 0), turns, turns - rint(turns));
    return sine_near_zero(
        pick(wide_if(fabs(reduced) > 0.25), copysign(0.5, reduced) - reduced, reduced));
}

ALWAYS_INLINE double cosine_of_turns(double turns)
{
    return sine_near_zero(0.25 - fabs(turns - rint(turns)));
}

#endif
