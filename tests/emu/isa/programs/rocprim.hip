// Device-wide algorithms against the C++ library's. In the scans, workgroups wait on each other.
#include "harness.h"

#include <rocprim/device/device_radix_sort.hpp>
#include <rocprim/device/device_reduce.hpp>
#include <rocprim/device/device_scan.hpp>

#include <algorithm>
#include <numeric>

// An algorithm is called twice: first it says how much temporary storage it needs.
template <class Algorithm> void with_storage(Algorithm algorithm)
{
    size_t bytes = 0;
    MUST(algorithm(nullptr, bytes));
    OnDevice<u8> storage(bytes);
    MUST(algorithm(storage.data, bytes));
    MUST(hipDeviceSynchronize());
}
#define RUN(algorithm, ...)                                     \
    with_storage([&](void *storage, size_t &bytes) {            \
        return rocprim::algorithm(storage, bytes, __VA_ARGS__); \
    })

template <class T> void sums(size_t count)
{
    auto values = series<T>(count, [](size_t) { return T(i32(random_bits() % 2001) - 1000); });
    OnDevice<T> in(values), out(count), total(1);
    std::partial_sum(values.begin(), values.end(), values.begin());
    RUN(reduce, in.data, total.data, T(0), count, rocprim::plus<T>());
    report("reduce", total.read()[0] == values.back());
    RUN(inclusive_scan, in.data, out.data, count, rocprim::plus<T>());
    report("scan", out.read() == values);
}

template <class Key> void sort(size_t count)
{
    auto keys = series<Key>(count, [](size_t) { return Key(i32(random_bits())); });
    auto order = series<u32>(count, [](size_t i) { return i; });
    OnDevice<Key> keys_in(keys), keys_out(count);
    OnDevice<u32> order_in(order), order_out(count);
    RUN(radix_sort_pairs, keys_in.data, keys_out.data, order_in.data, order_out.data, count);
    std::stable_sort(order.begin(), order.end(), [&](u32 a, u32 b) { return keys[a] < keys[b]; });
    std::sort(keys.begin(), keys.end());
    report("radix sort", keys_out.read() == keys && order_out.read() == order);
}

int main()
{
    for (size_t count : {77, 5003, 1100003}) {
        sums<i32>(count);
        sums<f64>(count);
        sort<f32>(count);
    }
}
