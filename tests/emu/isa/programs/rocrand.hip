// The library's generators against the same engines run on the host.
#include "harness.h"

#define FQUALIFIERS __forceinline__ BOTH
#include <rocrand/rocrand.h>
#include <rocrand/rocrand_kernel.h>

constexpr u64 SEED = 1234;
constexpr size_t ENGINES = 256 * 512; // The library takes one number from each in turn.
constexpr size_t COUNT = 2 * ENGINES;

template <class T, class Generate> std::vector<T> draw(rocrand_rng_type type, Generate generate)
{
    rocrand_generator generator;
    OnDevice<T> numbers(COUNT);
    MUST(rocrand_create_generator(&generator, type));
    if (type != ROCRAND_RNG_QUASI_SOBOL32)
        MUST(rocrand_set_seed(generator, SEED));
    MUST(generate(generator, numbers.data, COUNT));
    std::vector<T> values = numbers.read();
    MUST(rocrand_destroy_generator(generator));
    return values;
}

template <class State> void interleaved(const char *name, rocrand_rng_type type)
{
    std::vector<u32> numbers = draw<u32>(type, rocrand_generate);
    bool right = true;
    for (size_t engine = 0; engine < ENGINES; engine += 37) {
        State state;
        rocrand_init(SEED, engine, 0, &state);
        for (size_t i = engine; i < COUNT; i += ENGINES)
            right &= numbers[i] == rocrand(&state);
    }
    report(name, right);
}

template <class T> void moments(const char *name, std::vector<T> values, f64 mean, f64 variance)
{
    f64 sum = 0, squares = 0;
    for (f64 value : values) {
        sum += value - mean;
        squares += (value - mean) * (value - mean);
    }
    report(name, std::fabs(sum) < 5 * std::sqrt(variance * COUNT) &&
                     std::fabs(squares / COUNT / variance - 1) < 0.02);
}

static void philox()
{
    const rocrand_rng_type type = ROCRAND_RNG_PSEUDO_PHILOX4_32_10;
    rocrand_state_philox4x32_10 state;
    rocrand_init(SEED, 0, 0, &state);
    report("philox", draw<u32>(type, rocrand_generate) ==
                         series<u32>(COUNT, [&](size_t) { return rocrand(&state); }));

    auto normal =
        draw<f64>(type, [](auto... to) { return rocrand_generate_normal_double(to..., 0, 1); });
    rocrand_init(SEED, 0, 0, &state);
    bool close = true;
    for (size_t i = 0; i < COUNT; i += 2) {
        double2 pair = rocrand_normal_double2(&state);
        close &= std::fabs(normal[i] - pair.x) + std::fabs(normal[i + 1] - pair.y) < 1e-13;
    }
    report("philox, normal f64", close);
    moments("philox, normal f32",
            draw<f32>(type, [](auto... to) { return rocrand_generate_normal(to..., 3, 2); }), 3, 4);
    moments("philox, Poisson",
            draw<u32>(type, [](auto... to) { return rocrand_generate_poisson(to..., 20); }), 20,
            20);
}

static void sobol()
{
    rocrand_state_sobol32 state;
    // The first dimension's direction vectors are the powers of two, from the highest.
    auto directions = series<u32>(32, [](size_t bit) { return 1u << (31 - bit); });
    rocrand_init(directions.data(), 0, &state);
    report("sobol32", draw<u32>(ROCRAND_RNG_QUASI_SOBOL32, rocrand_generate) ==
                          series<u32>(COUNT, [&](size_t) { return rocrand(&state); }));
}

int main()
{
    philox();
    sobol();
    interleaved<rocrand_state_xorwow>("xorwow", ROCRAND_RNG_PSEUDO_XORWOW);
    interleaved<rocrand_state_mrg32k3a>("mrg32k3a", ROCRAND_RNG_PSEUDO_MRG32K3A);
    moments("mtgp32", draw<f32>(ROCRAND_RNG_PSEUDO_MTGP32, rocrand_generate_uniform), 0.5,
            1.0 / 12);
}
