/* The three instructions around the Newton iteration with which compilers divide.
 *
 * div_scale brings the numerator and denominator to where the iteration meets no denormal or
 * overflow, and flags a quotient that this changes. div_fmas undoes the change in the last step,
 * and div_fixup supplies the special cases. Together they round correctly. */
#ifndef UMX_EMU_ISA_DIVISION_H
#define UMX_EMU_ISA_DIVISION_H

#include "emu/isa/core/floats.h"

struct division_limits {
    double smallest; /**< Normal number. */
    double scale;
    double tiny;       /**< Below this, a numerator's remainder would lose bits. */
    double huge;       /**< From this ratio of binades on, a quotient nears overflow. */
    int32_t vanishing; /**< Below this difference in exponents, it rounds to 0. */
};

static const struct division_limits f32_limits = {FLT_MIN, 0x1p64, 0x1p-103, 0x1p96, -150};
static const struct division_limits f64_limits = {DBL_MIN, 0x1p128, 0x1p-969, 0x1p768, -1075};

/** The power of two that a magnitude's exponent field stands for, as though it were normal. */
ALWAYS_INLINE double f64_binade(double magnitude)
{
    double power = f64_value(f64_bits(magnitude) & f64_bits(INFINITY));
    return pick(wide_if(power == 0), DBL_MIN / 2, power);
}

/** @p value is the denominator or the numerator. */
ALWAYS_INLINE double divide_scale(double value, double denominator, double numerator,
                                  struct division_limits limits, uint32_t *flag)
{
    double top = fabs(numerator), bottom = fabs(denominator);
    uint64_t huge = wide_if(f64_binade(top) >= f64_binade(bottom) * limits.huge);
    uint64_t small = wide_if(top / bottom < limits.smallest);
    uint64_t zero = wide_if(top == 0) | wide_if(bottom == 0);
    uint64_t is_denominator = wide_if(value == denominator);
    double up = limits.scale, down = 1 / limits.scale;
    /* Each case overrides those before it. */
    double factor = pick(wide_if(top < limits.tiny), up, 1);
    factor = pick(small, pick(is_denominator, 1, up), factor);
    factor =
        pick(wide_if(bottom > 1 / limits.smallest), pick(small & ~is_denominator, 1, down), factor);
    factor = pick(wide_if(bottom < limits.smallest), up, factor);
    factor = pick(huge, pick(is_denominator, up, 1), factor);
    *flag = (uint32_t)((huge | small) & ~zero);
    return pick(zero, NAN, value * factor);
}

/* A denormal result must be rounded only once. So in a wider type, a bit below the rounded sum
 * stands for the rest. */
ALWAYS_INLINE float divide_last_f32(float a, float b, float quotient, bool scaled)
{
    float sum = fmaf(a, b, quotient), rest = fmaf(a, b, quotient - sum);
    double nudge = rest == 0 ? 0 : copysign(sum * 0x1p-40, rest);
    return !scaled ? sum : fabsf(quotient) >= 1 ? sum * 0x1p64f : (float)((sum + nudge) * 0x1p-64);
}

ALWAYS_INLINE double divide_last_f64(double a, double b, double quotient, bool scaled)
{
    double sum = fma(a, b, quotient);
    if (!scaled)
        return sum;
    if (fabs(quotient) >= 1)
        return sum * 0x1p128;
    double rest = fma(a, b, quotient - sum);
    long double nudge = rest == 0 ? 0 : copysignl(sum * 0x1p-60L, rest);
    return (double)((sum + nudge) * 0x1p-128L);
}

ALWAYS_INLINE double divide_fix(double quotient, double denominator, double numerator,
                                struct division_limits limits)
{
    bool special =
        !isfinite(numerator) || !isfinite(denominator) || numerator == 0 || denominator == 0;
    bool vanishes = f64_exponent(numerator) - f64_exponent(denominator) < limits.vanishing;
    double magnitude = vanishes ? 0 : isnan(quotient) ? INFINITY : quotient;
    double exact = numerator / denominator;
    return special ? exact : copysign(magnitude, exact);
}

#endif
