/* exp2, log2, sine and cosine, for results of at most 32 bits.
 *
 * These are power series in f64, whose errors are far below the last place of an f32. Unlike calls
 * of the C library, they can be vectorised, and they give the same bits on every host. */
#ifndef UMX_EMU_ISA_FUNCTIONS_H
#define UMX_EMU_ISA_FUNCTIONS_H

#include "emu/isa/core/floats.h"

/** Added to a small integer, this puts it in the low bits of an f64. */
#define INTEGER_SHIFT 0x1.8p52

ALWAYS_INLINE double exp2_narrow(double power)
{
    enum { TERMS = 10, BEYOND_F32 = 200 };
    power = pick(wide_if(power > BEYOND_F32), BEYOND_F32,
                 pick(wide_if(power < -BEYOND_F32), -BEYOND_F32, power));
    double shifted = power + INTEGER_SHIFT, rest = (power - (shifted - INTEGER_SHIFT)) * M_LN2;
    double sum = 1;
#pragma GCC unroll 16
    for (int term = TERMS; term > 0; term--)
        sum = 1 + sum * (rest * (1.0 / term));
    return sum * f64_value((f64_bits(shifted) + 1023) << 52);
}

/** @p value must not be denormal as an f64. */
ALWAYS_INLINE double log2_narrow(double value)
{
    enum { LAST_POWER = 15 };
    /* The exponent is chosen so that the mantissa lies between the square roots of 1/2 and 2. */
    uint64_t exponent = (f64_bits(value) + f64_bits(1) - f64_bits(M_SQRT1_2)) >> 52;
    double mantissa = f64_value(f64_bits(value) - ((exponent - 1023) << 52));
    double ratio = (mantissa - 1) / (mantissa + 1), sum = 0;
#pragma GCC unroll 16
    for (int power = LAST_POWER; power > 0; power -= 2)
        sum = 1.0 / power + sum * (ratio * ratio);
    double whole = f64_value(f64_bits(INTEGER_SHIFT) + exponent) - (INTEGER_SHIFT + 1023);
    double special = pick(wide_if(value == 0), -INFINITY, pick(wide_if(value > 0), INFINITY, NAN));
    return pick(wide_if(value > 0) & wide_if(value < INFINITY), whole + 2 * M_LOG2E * ratio * sum,
                special);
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
