// Floating-point arithmetic, conversions and the device's maths library, against the host's.
#include "compare.h"

using f16x2 = f16 __attribute__((ext_vector_type(2)));
using f32x2 = f32 __attribute__((ext_vector_type(2)));

template <class T> BOTH T in_range(T value, f64 low, f64 high)
{
    return value > low && value < high ? value : T(1);
}

// NaNs may differ in their payload, which a comparison of packed bits would see.
template <class V> BOTH auto bits(V pair)
{
    pair.x = pair.x != pair.x ? 7 : pair.x;
    pair.y = pair.y != pair.y ? 7 : pair.y;
    return as<std::conditional_t<sizeof pair == 4, u32, u64>>(pair);
}

template <class T> void operators()
{
    EXACT(T, T(a + b));
    EXACT(T, T(a - b));
    EXACT(T, T(a * -b));
    EXACT(T, T(a * 4));
    EXACT(T, (a < b) + 2 * (a <= c) + 4 * (b == c) + 8 * (a != c) + 16 * !(a > b) + 32 * !(b >= c));
    EXACT(T, a > b ? c : T(-a));
    EXACT(T, f16(a));
    EXACT(T, f32(a));
    EXACT(T, f64(a));
    EXACT(T, i16(in_range(a, -0x1p15, 0x1p15)));
    EXACT(T, i32(in_range(a, -0x1p31, 0x1p31)));
    EXACT(T, u32(in_range(a, 0, 0x1p32)));
    EXACT(T, i64(in_range(a, -0x1p63, 0x1p63)));
    EXACT(T, u64(in_range(a, 0, 0x1p64)));
    EXACT(u64, T(u8(a >> 8)));
    EXACT(u64, T(i16(a)));
    EXACT(u64, T(u16(a)));
    EXACT(u64, T(i32(a)));
    EXACT(u64, T(u32(a)));
}

// Adding 0 drops the sign of a zero where the two libraries disagree on it.
template <class T> void exact_functions()
{
    EXACT(T, a / b);
    EXACT(T, 1 / a);
    EXACT(T, std::fma(a, b, -c));
    EXACT(T, std::floor(a));
    EXACT(T, std::ceil(a));
    EXACT(T, std::trunc(a));
    EXACT(T, std::rint(a));
    EXACT(T, std::round(a) + 0);
    EXACT(T, std::fmod(a, b));
    EXACT(T, std::remainder(a, b) + 0);
    EXACT(T, std::copysign(a, b));
    EXACT(T, std::ldexp(a, as<i32>(b) % 2500));
    EXACT(T, std::logb(a));
    EXACT(T, std::fmin(a, std::fmax(b, c)) + 0);
    EXACT(T, std::fmin(std::fmax(a * b, T(0)), T(1)) + 0);
    EXACT(T, std::isnan(a) + 2 * std::isinf(b) + 4 * std::isfinite(c) + 8 * std::signbit(a));
    EXACT(u64, T(a));
    EXACT(i64, T(a));
}

// The bounds are OpenCL's, which the library is written to meet, plus one for the host.
template <class T> void maths_library()
{
    CLOSE(T, 1, std::sqrt(a));
    CLOSE(T, 5, std::cbrt(a));
    CLOSE(T, 4, std::exp(a));
    CLOSE(T, 4, std::exp2(a));
    CLOSE(T, 4, std::expm1(a));
    CLOSE(T, 4, std::log(a));
    CLOSE(T, 4, std::log10(a));
    CLOSE(T, 3, std::log1p(a));
    CLOSE(T, 17, std::pow(a, b));
    CLOSE(T, 5, std::sin(a));
    CLOSE(T, 5, std::cos(a));
    CLOSE(T, 6, std::tan(a));
    CLOSE(T, 5, std::asin(a));
    CLOSE(T, 5, std::acos(a));
    CLOSE(T, 7, std::atan2(a, b));
    CLOSE(T, 5, std::sinh(a));
    CLOSE(T, 6, std::tanh(a));
    CLOSE(T, 5, std::asinh(a));
    CLOSE(T, 5, std::hypot(a, b));
    CLOSE(T, 17, std::erf(a));
    CLOSE(T, 17, std::tgamma(in_range(a, 0, 30)));
}

static void halves_and_pairs()
{
    CLOSE(f16, 1, f16(a / b));
    EXACT(f16, __builtin_fmaf(a, b, c));
    EXACT(f16, f16(__builtin_floorf(a)));
    EXACT(f16, f16(__builtin_fminf(a, b) + 0));
    EXACT(u32, bits(as<f16x2>(a) + as<f16x2>(b).yx));
    EXACT(u32, bits(as<f16x2>(a).xx * -as<f16x2>(b)));
    EXACT(u32, bits(as<f16x2>(a) * 2));
    EXACT(u64, bits(as<f32x2>(a) + as<f32x2>(b).yx));
    EXACT(u64, bits(as<f32x2>(a).yy * -as<f32x2>(b)));
    EXACT(u64, bits(as<f32x2>(a) * 4 + 1));
}

int main()
{
    operators<f16>();
    operators<f32>();
    operators<f64>();
    exact_functions<f32>();
    exact_functions<f64>();
    maths_library<f32>();
    maths_library<f64>();
    halves_and_pairs();
}
