// Runs one function on the host and on the device, with the same seeded inputs.
#pragma once

#include "harness.h"

template <class T> constexpr bool is_float = std::is_floating_point_v<T> || std::is_same_v<T, f16>;
template <class T> constexpr int fraction_bits = sizeof(T) == 2 ? 10 : sizeof(T) == 4 ? 23 : 52;

// Long runs of equal bits reach carries, ties and limits far more often than even odds do.
inline u64 streaky_bits()
{
    u64 run = ~u64{0} >> random_bits() % 64 << random_bits() % 64;
    u64 choices[] = {random_bits(), random_bits(), random_bits() & run, random_bits() | run,
                     run,           ~run,          random_bits() % 70,  -(random_bits() % 70)};
    return choices[random_bits() % 8];
}

template <class T> T random_value()
{
    if constexpr (is_float<T>) {
        constexpr int width = 8 * sizeof(T), fraction = fraction_bits<T>;
        u64 top = (u64{1} << (width - 1 - fraction)) - 1, near = random_bits() % 8;
        u64 exponents[] = {0,
                           top,
                           near,
                           top - near,
                           top / 2 + near,
                           top / 2 - near,
                           top / 2 + near / 4,
                           random_bits() & top,
                           random_bits() & top};
        u64 digits = random_bits() % 8 ? streaky_bits() >> (64 - fraction) : 0;
        u64 exponent = exponents[random_bits() % 9];
        if (exponent == top && digits) // Only quiet NaNs: languages leave the others open.
            digits |= u64{1} << (fraction - 1);
        return as<T>(random_bits() << (width - 1) | exponent << fraction | digits);
    } else {
        return as<T>(streaky_bits());
    }
}

// The distance in representable values. All NaNs are alike, and so are the zeros if ulps > 0.
template <class T> bool agrees(T one, T other, u64 ulps)
{
    u64 a = as<u64>(one), b = as<u64>(other), sign = u64{1} << (8 * sizeof(T) - 1);
    if constexpr (is_float<T>) {
        if (one != one || other != other)
            return one != one && other != other;
        if (ulps) {
            a = a & sign ? sign - a : a;
            b = b & sign ? sign - b : b;
            return a - b + ulps <= 2 * ulps;
        }
    }
    return a == b;
}

template <class T> struct Inputs {
    T a, b, c;
};

// With the same inputs in all of a wave's lanes, the compiler turns to the scalar unit.
template <bool uniform, class R, class T, class F>
__global__ __launch_bounds__(64) void apply(R *__restrict out, const Inputs<T> *__restrict in, F f)
{
    unsigned i = __builtin_amdgcn_workgroup_id_x();
    if (!uniform)
        i = i * 64 + __builtin_amdgcn_workitem_id_x();
    out[i] = f(in[i].a, in[i].b, in[i].c);
}

template <class T, bool uniform = false, class F> void compare(const char *name, F f, u64 ulps = 0)
{
    using R = decltype(f(T{}, T{}, T{}));
    unsigned waves = uniform ? 512 : setting("ISA_TEST_WAVES", 128);
    auto inputs = series<Inputs<T>>(uniform ? waves : 64 * waves, [](size_t) {
        return Inputs<T>{random_value<T>(), random_value<T>(), random_value<T>()};
    });
    OnDevice<Inputs<T>> in(inputs);
    OnDevice<R> out(inputs.size());
    apply<uniform><<<waves, 64, 64 * sizeof(u32)>>>(out.data, in.data, f);
    std::vector<R> results = out.read();
    unsigned wrong = 0;
    for (size_t i = 0; i < inputs.size(); i++) {
        auto [a, b, c] = inputs[i];
        if (!agrees(results[i], f(a, b, c), ulps) && wrong++ < 3)
            printf("  (%lx, %lx, %lx): device %lx, host %lx\n", as<u64>(a), as<u64>(b), as<u64>(c),
                   as<u64>(results[i]), as<u64>(f(a, b, c)));
    }
    report(name, !wrong);
}

#define FUNCTION(T, ...) [] BOTH(T a, T b, T c) { return __VA_ARGS__; }
#define EXACT(T, ...) compare<T>(#T " " #__VA_ARGS__, FUNCTION(T, __VA_ARGS__))
#define UNIFORM(T, ...) compare<T, true>("uniform " #T " " #__VA_ARGS__, FUNCTION(T, __VA_ARGS__))
#define CLOSE(T, ulps, ...) compare<T>(#T " " #__VA_ARGS__, FUNCTION(T, __VA_ARGS__), ulps)
