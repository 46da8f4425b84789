// Calls that may or may not wait for earlier work. With no arguments, each is followed by a read of
// a kernel's result, which is a race unless the call waits. Otherwise the arguments name the calls
// that are thought not to wait, and the program holds that against the runtime.
#include "common.h"

#include <unistd.h>

#include <algorithm>
#include <functional>
#include <thread>

enum { SMALL = 4096, LARGE = 4 << 20 };

__global__ void gate(volatile int *is_open)
{
    while (!*is_open)
        continue;
}

struct Call {
    const char *name;
    hipStream_t behind;
    std::function<hipError_t()> make;
};

static void read_after(const Call &call)
{
    int *result = allocate(PINNED, 64, call.name);
    STORE(result, 64, call.behind);
    OK(call.make());
    cpu_load(result, 64);
    release(PINNED, result);
}

// A call that waits although it should not never returns.
static void hold_up(const Call &call, bool should_wait)
{
    int *flag = allocate(PINNED, 1, call.name);
    volatile int *is_open = flag;
    *is_open = 0;
    gate<<<1, 1, 0, call.behind>>>(is_open);
    std::thread opener([&] {
        usleep(should_wait ? 10000 : 0);
        *is_open = should_wait;
    });
    OK(call.make());
    if (should_wait && !*is_open)
        printf("%s does not wait\n", call.name);
    opener.join();
    *is_open = 1;
    release(PINNED, flag);
}

int main(int argc, char **argv)
{
    int *device = allocate(DEVICE, LARGE / 2, ""), *pinned = allocate(PINNED, LARGE / 2, "");
    int *managed = allocate(MANAGED, SMALL, ""), *pageable = (int *)calloc(LARGE, 1);
    const hipMemcpyKind any = hipMemcpyDefault;
    hipStream_t s;
    OK(hipStreamCreate(&s));
    OK(hipMemset(device, 0, LARGE));
    OK(hipMemcpy(device, pageable, LARGE, any));
#define CALL(name, behind, call)            \
    {                                       \
#name, behind, [&] { return call; } \
    }
    const Call calls[] = {
        CALL(fill_device, 0, hipMemset(device, 0, SMALL)),
        CALL(fill_inside_device, 0, hipMemset(device + 16, 0, SMALL)),
        CALL(fill_managed, 0, hipMemset(managed, 0, SMALL)),
        CALL(fill_pinned_async, s, hipMemsetAsync(pinned, 0, SMALL, s)),
        CALL(copy_within_device, 0, hipMemcpy(device, device + SMALL, SMALL, any)),
        CALL(copy_from_managed, 0, hipMemcpy(device, managed, SMALL, any)),
        CALL(copy_from_pinned, 0, hipMemcpy(device, pinned, SMALL, any)),
        CALL(copy_nothing, 0, hipMemcpy(pageable, device, 0, any)),
        CALL(small_from_pageable_async, s, hipMemcpyAsync(device, pageable, SMALL, any, s)),
        CALL(large_from_pageable_async, s, hipMemcpyAsync(device, pageable, LARGE, any, s)),
        CALL(to_pageable_async, s, hipMemcpyAsync(pageable, device, SMALL, any, s)),
        CALL(from_pinned_async, s, hipMemcpyAsync(device, pinned, SMALL, any, s)),
        CALL(to_managed_async, s, hipMemcpyAsync(managed, device, SMALL, any, s)),
        CALL(within_pinned_async, s, hipMemcpyAsync(pinned, pinned + SMALL, SMALL, any, s)),
        CALL(await_default, s, hipStreamSynchronize(0)),
        CALL(await_blocking, 0, hipStreamSynchronize(s)),
        CALL(free_nothing, 0, hipFree(nullptr)),
    };
    for (const Call &call : calls) {
        SYNC();
        if (argc == 1)
            read_after(call);
        else
            hold_up(call, std::none_of(argv + 1, argv + argc,
                                       [&](const char *name) { return !strcmp(name, call.name); }));
    }
}
