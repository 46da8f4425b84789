/* Floating-point operations on one value, where the GPU differs from C or C has none. */
#ifndef UMX_EMU_ISA_FLOATS_H
#define UMX_EMU_ISA_FLOATS_H

#include "emu/isa/core/integers.h"
#include "emu/isa/two_over_pi.h"

#include <float.h>
#include <math.h>

union f32 {
    float value;
    uint32_t bits;
};

union f64 {
    double value;
    uint64_t bits;
};

ALWAYS_INLINE float f32_value(uint32_t bits)
{
    return (union f32){.bits = bits}.value;
}

ALWAYS_INLINE uint32_t f32_bits(float value)
{
    return (union f32){.value = value}.bits;
}

ALWAYS_INLINE double f64_value(uint64_t bits)
{
    return (union f64){.bits = bits}.value;
}

ALWAYS_INLINE uint64_t f64_bits(double value)
{
    return (union f64){.value = value}.bits;
}

/* These two choose without a branch, which would keep a loop from being vectorised. */
ALWAYS_INLINE uint64_t wide_if(bool condition)
{
    return 0 - (uint64_t)condition;
}

ALWAYS_INLINE double pick(uint64_t mask, double chosen, double otherwise)
{
    return f64_value((f64_bits(chosen) & mask) | (f64_bits(otherwise) & ~mask));
}

/** The biased exponent. */
ALWAYS_INLINE int32_t f64_exponent(double value)
{
    return (int32_t)(f64_bits(value) >> 52 & 0x7ff);
}

/** For a normal result only. */
ALWAYS_INLINE double power_of_two(int32_t exponent)
{
    return f64_value((uint64_t)(exponent + 1023) << 52);
}

/** The low 16 bits as a number. */
ALWAYS_INLINE float f16_value(uint32_t bits)
{
    uint32_t magnitude = bits & 0x7fff;
    uint32_t wide = magnitude >= 0x7c00   ? magnitude << 13 | 0x7f800000
                    : magnitude >= 0x0400 ? (magnitude << 13) + (112u << 23)
                                          : f32_bits((float)(int32_t)magnitude * 0x1p-24f);
    return f32_value(wide | (bits & 0x8000) << 16);
}

/** The distance between f16 values around @p value. */
ALWAYS_INLINE double f16_step(double value)
{
    return power_of_two(MIN(MAX(f64_exponent(value) - 1023, -14), 16) - 10);
}

/** Rounds once, in the current mode. Without SSE4, compilers make rint() round the magnitude. */
ALWAYS_INLINE uint32_t f16_bits(double value)
{
    uint32_t wide = f32_bits((float)(nearbyint(value / f16_step(value)) * f16_step(value)));
    uint32_t magnitude = wide & 0x7fffffff;
    uint32_t narrow = magnitude > 0x7f800000    ? (magnitude >> 13 & 0x7fff) | 0x7e00
                      : magnitude >= 0x47800000 ? 0x7c00
                      : magnitude >= 0x38800000
                          ? (magnitude - (112u << 23)) >> 13
                          : (uint32_t)(int32_t)(f32_value(magnitude) * 0x1p24f);
    return narrow | (wide >> 16 & 0x8000);
}

ALWAYS_INLINE uint32_t f16_bits_toward_zero(double value)
{
    if (isfinite(value) && fabs(value) > 65504)
        value = copysign(65504, value);
    return f16_bits(trunc(value / f16_step(value)) * f16_step(value));
}

ALWAYS_INLINE float flush(float value)
{
    return f32_value(f32_bits(value) & (all_if(f32_bits(value) & 0x7f800000) | 0x80000000));
}

/** v_mad_f32 rounds twice and knows no denormals. */
ALWAYS_INLINE float multiply_add(float a, float b, float c)
{
    return flush(flush(flush(a) * flush(b)) + flush(c));
}

ALWAYS_INLINE double multiply_add_f16(double a, double b, double c)
{
    return f16_value(f16_bits(a * b)) + c;
}

/** Zero times anything is zero. */
ALWAYS_INLINE float multiply_legacy(float a, float b)
{
    return a == 0 || b == 0 ? 0 : a * b;
}

/* A quiet NaN loses to a number, a signalling one wins and is made quiet, and -0 is below +0. */
ALWAYS_INLINE float min_f32(float a, float b)
{
    uint32_t x = f32_bits(a), y = f32_bits(b), quiet = 1u << 22;
    uint32_t signals = (all_if(isunordered(a, a)) & ~x) | (all_if(isunordered(b, b)) & ~y);
    uint32_t least =
        (x & all_if((a <= b) | isunordered(b, b))) | (y & all_if((b <= a) | isunordered(a, a)));
    return f32_value(least | (all_if(signals & quiet) & f32_bits(NAN)));
}

ALWAYS_INLINE float max_f32(float a, float b)
{
    return -min_f32(-a, -b);
}

ALWAYS_INLINE double min_f64(double a, double b)
{
    uint64_t no_a = wide_if(isunordered(a, a)), no_b = wide_if(isunordered(b, b));
    uint64_t signals = ((no_a & ~f64_bits(a)) | (no_b & ~f64_bits(b))) >> 51 & 1;
    return f64_value((f64_bits(a) & (wide_if(a <= b) | no_b)) |
                     (f64_bits(b) & (wide_if(b <= a) | no_a)) | (-signals & f64_bits(NAN)));
}

ALWAYS_INLINE double max_f64(double a, double b)
{
    return -min_f64(-a, -b);
}

ALWAYS_INLINE double median(double a, double b, double c)
{
    return pick(wide_if(isunordered(a, b) | isunordered(c, c)), min_f64(min_f64(a, b), c),
                max_f64(min_f64(a, b), min_f64(max_f64(a, b), c)));
}

/** Converting the result to an integer saturates, and gives 0 for NaN. */
ALWAYS_INLINE double saturate(double value, double low, double high)
{
    return isnan(value) ? 0 : value < low ? low : value > high ? high : value;
}

ALWAYS_INLINE int32_t to_i32(double value)
{
    return (int32_t)saturate(value, INT32_MIN, INT32_MAX);
}

/** The same for an f32, in a form that compilers vectorise. */
ALWAYS_INLINE int32_t f32_to_i32(float value)
{
    float within = f32_value(f32_bits(value) & all_if(fabsf(value) < 0x1p31f));
    return (int32_t)((uint32_t)(int32_t)within | (all_if(value >= 0x1p31f) & INT32_MAX) |
                     (all_if(value <= -0x1p31f) & 0x80000000));
}

ALWAYS_INLINE uint32_t f32_to_u32(float value)
{
    uint32_t upper = all_if(value >= 0x1p31f);
    float lower = value - f32_value(f32_bits(0x1p31f) & upper);
    return ((uint32_t)f32_to_i32(lower) & all_if(value > 0)) | (upper & 0x80000000);
}

/** Maps [@p low, 1] to multiples of 1/@p scale. */
ALWAYS_INLINE int32_t normalise(double value, double low, double scale)
{
    return (int32_t)rint(saturate(value, low, 1) * scale);
}

/** The fractional part, which must not round up to 1: it is at most @p largest. */
ALWAYS_INLINE double fraction(double value, double largest)
{
    double part = value - floor(value);
    return part > largest ? largest : part;
}

/** frexp's two results. Zero, infinity and NaN are their own mantissa, with the exponent 0. */
ALWAYS_INLINE double mantissa_of(double value)
{
    uint64_t bits = f64_bits(value * (fabs(value) < DBL_MIN ? 0x1p64 : 1));
    return pick(wide_if(value != 0) & wide_if(fabs(value) < INFINITY),
                f64_value((bits & ~f64_bits(INFINITY)) | f64_bits(0.5)), value);
}

ALWAYS_INLINE int32_t exponent_of(double value)
{
    int32_t exponent =
        fabs(value) < DBL_MIN ? f64_exponent(value * 0x1p64) - 64 : f64_exponent(value);
    return (exponent - 1022) & (int32_t)(wide_if(value != 0) & wide_if(fabs(value) < INFINITY));
}

/** ldexp for values that began as f32 or f16. */
ALWAYS_INLINE double scale_narrow(double value, int32_t exponent)
{
    return value * power_of_two(MIN(MAX(exponent, -400), 400));
}

static inline double scale_wide(double value, int32_t exponent)
{
    return exponent > -1023 && exponent < 1024 ? value * power_of_two(exponent)
                                               : ldexp(value, exponent);
}

/** v_trig_preop_f64: one 53-bit piece of 2/pi, starting where the digits matter for @p angle. */
static inline double two_over_pi_piece(double angle, uint32_t piece)
{
    int32_t exponent = f64_exponent(angle);
    int32_t skip = (int32_t)(piece % 32) * 53 + MAX(exponent - 1077, 0);
    return ldexp((double)isa_two_over_pi((unsigned)skip), (exponent >= 1968 ? 128 : 0) - 53 - skip);
}

/** All ones if a value is in one of the @p classes of v_cmp_class. @p top has its sign in bit 31,
 *  and bit 0 set if any bit that did not fit is. */
ALWAYS_INLINE uint32_t in_class(uint32_t top, unsigned exponent_bits, uint32_t classes)
{
    uint32_t normal = UINT32_C(1) << (31 - exponent_bits), infinity = 0x80000000 - normal;
    uint32_t magnitude = top & INT32_MAX;
    uint32_t size = (uint32_t)(magnitude != 0) + (magnitude >= normal) + (magnitude >= infinity);
    uint32_t class = top >> 31 ? 5 - size : 6 + size;
    return all_if(classes >> (magnitude > infinity ? (top & normal / 2) != 0 : class) & 1);
}

ALWAYS_INLINE uint32_t top_word(double value)
{
    return (uint32_t)(f64_bits(value) >> 32) | ((uint32_t)f64_bits(value) != 0);
}

ALWAYS_INLINE double dot_f16(uint32_t a, uint32_t b)
{
    return (double)f16_value(a) * f16_value(b) + (double)f16_value(a >> 16) * f16_value(b >> 16);
}

#endif
