// What the test programs share. Each check prints "ok NAME" or "WRONG NAME" and some details.
#pragma once

#include <hip/hip_runtime.h>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <random>
#include <type_traits>
#include <vector>

using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = uint64_t;
using i8 = int8_t;
using i16 = int16_t;
using i32 = int32_t;
using i64 = int64_t;
using f16 = _Float16;
using f32 = float;
using f64 = double;

#define BOTH __host__ __device__
#define MUST(call) must(call, #call)

// Every status type used here has 0 for success.
inline void must(int status, const char *call)
{
    if (status) {
        printf("WRONG %s gave %d\n", call, status);
        exit(1);
    }
}

inline void report(const char *name, bool right)
{
    printf("%s %s\n", right ? "ok" : "WRONG", name);
}

template <class To, class From> BOTH To as(From from)
{
    To to{};
    __builtin_memcpy(&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
    return to;
}

template <class T> class OnDevice
{
  public:
    explicit OnDevice(const std::vector<T> &values) : count(values.size())
    {
        MUST(hipMalloc(&data, count * sizeof(T)));
        MUST(hipMemcpy(data, values.data(), count * sizeof(T), hipMemcpyHostToDevice));
    }
    explicit OnDevice(size_t count) : OnDevice(std::vector<T>(count))
    {
    }
    OnDevice(const OnDevice &) = delete;
    ~OnDevice()
    {
        MUST(hipFree(data));
    }
    std::vector<T> read() const
    {
        std::vector<T> values(count);
        MUST(hipGetLastError());
        MUST(hipMemcpy(values.data(), data, count * sizeof(T), hipMemcpyDeviceToHost));
        return values;
    }

    T *data;
    const size_t count;
};

inline u64 setting(const char *variable, u64 otherwise)
{
    return getenv(variable) ? strtoull(getenv(variable), nullptr, 0) : otherwise;
}

inline u64 random_bits()
{
    static std::mt19937_64 engine(setting("ISA_TEST_SEED", 1));
    return engine();
}

template <class T, class Make> std::vector<T> series(size_t count, Make make)
{
    std::vector<T> values(count);
    for (size_t i = 0; i < count; i++)
        values[i] = make(i);
    return values;
}
