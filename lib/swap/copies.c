/* Hooks of HIP's copies and fills. The direction that a program names can be wrong for a replaced
 * block, so HIP is left to work it out. */
#include "swap/blocks.h"
#include "swap/hip.h"
#include "swap/kinds.h"
#include "swap/launches.h"
#include "swap/twins.h"
#include "tracer/abi.h"

#include <string.h>

EXPORTED int hipMemcpy(void *to, const void *from, size_t bytes, int way);
EXPORTED int hipMemcpyAsync(void *to, const void *from, size_t bytes, int way, void *stream);

#define PER_THREAD ((void *)HIP_STREAM_PER_THREAD)

static bool dropped(void *to, const void *from, size_t bytes, void *stream)
{
    return twins_copy((struct twin_copy){to, from, bytes, 1, bytes, bytes, stream});
}

static bool is_on_device(struct block block)
{
    return block.start && block.kind == UMX_KIND_DEVICE;
}

/* HIP leaves a copy to the CPU once neither end is device memory. */
static bool falls_to_cpu(struct block to, struct block from, int way)
{
    bool other_end_is_device = way == HIP_DEVICE_TO_DEVICE && !(to.start && from.start);
    return !is_on_device(to) && !is_on_device(from) && (to.was_device || from.was_device) &&
           !other_end_is_device;
}

/* After any copy that the program waits for, the CPU may touch the blocks. @return Whether a
 * replaced block is the source or the target. */
static bool note_copy(const void *to, const void *from, size_t bytes, int way)
{
    struct block target = blocks_holding(to), source = blocks_holding(from);
    launches_note_cpu_turn();
    if (!target.start && !source.start)
        return false;
    if (falls_to_cpu(target, source, way))
        swap_plan->outcome.cpu_bytes += bytes;
    return true;
}

/* HIP refuses to fill memory that it has no record of, so the CPU does. */
static bool cpu_has_to_fill(const void *to)
{
    struct block block = blocks_holding(to);
    return block.start && kinds_is_pageable(block.kind);
}

/* @return A hipError_t. */
static int fill(char *to, const void *value, size_t value_bytes, size_t count, void *stream)
{
    struct block block = blocks_holding(to);
    if (count > (size_t)(block.start + block.bytes - to) / value_bytes)
        return HIP_INVALID_VALUE;
    if (launches_is_capturing(stream)) {
        swap_fail(SWAP_FILLED_IN_GRAPH, 0);
        return 0;
    }
    NEXT(hipDeviceSynchronize)();
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * value_bytes, value, value_bytes);
    swap_plan->outcome.cpu_bytes += count * value_bytes;
    return 0;
}

/* clang-format off */
#define COPIES(function, on_stream, parameters, arguments)                                         \
    HIP_HOOK(function, parameters, arguments,                                                      \
             if (dropped(to, from, bytes, on_stream)) return 0;                                    \
             if (note_copy(to, from, bytes, way)) way = HIP_EITHER_WAY)
#define COPIES_ROWS(function, on_stream, parameters, arguments)                                    \
    HIP_HOOK(function, parameters, arguments,                                                      \
             struct twin_copy copy = {to, from, width, rows, to_pitch, from_pitch, on_stream};     \
             if (twins_copy(copy)) return 0;                                                       \
             if (note_copy(to, from, width * rows, way)) way = HIP_EITHER_WAY)
#define COPIES_ONE_WAY(function, way)                                                              \
    HIP_HOOK(function, (void *to, void *from, size_t bytes), (to, from, bytes),                    \
             if (dropped(to, from, bytes, NULL)) return 0;                                         \
             if (note_copy(to, from, bytes, way))                                                  \
                 return NEXT(hipMemcpy)(to, from, bytes, HIP_EITHER_WAY))                          \
    HIP_HOOK(function##Async, (void *to, void *from, size_t bytes, void *stream),                  \
             (to, from, bytes, stream),                                                            \
             if (dropped(to, from, bytes, stream)) return 0;                                       \
             if (note_copy(to, from, bytes, way))                                                  \
                 return NEXT(hipMemcpyAsync)(to, from, bytes, HIP_EITHER_WAY, stream))
#define FILLS(function, type, value_bytes)                                                         \
    HIP_HOOK(function, (void *to, type value, size_t count), (to, value, count),                   \
             if (cpu_has_to_fill(to)) return fill(to, &value, value_bytes, count, NULL))           \
    HIP_HOOK(function##Async, (void *to, type value, size_t count, void *stream),                  \
             (to, value, count, stream),                                                           \
             if (cpu_has_to_fill(to)) return fill(to, &value, value_bytes, count, stream))

COPIES(hipMemcpy, NULL, (void *to, const void *from, size_t bytes, int way), (to, from, bytes, way))
COPIES(hipMemcpy_spt, PER_THREAD, (void *to, const void *from, size_t bytes, int way),
       (to, from, bytes, way))
COPIES(hipMemcpyAsync, stream, (void *to, const void *from, size_t bytes, int way, void *stream),
       (to, from, bytes, way, stream))
COPIES(hipMemcpyAsync_spt, stream ? stream : PER_THREAD,
       (void *to, const void *from, size_t bytes, int way, void *stream),
       (to, from, bytes, way, stream))
COPIES(hipMemcpyWithStream, stream,
       (void *to, const void *from, size_t bytes, int way, void *stream),
       (to, from, bytes, way, stream))
COPIES_ROWS(hipMemcpy2D, NULL,
       (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t rows,
        int way),
       (to, to_pitch, from, from_pitch, width, rows, way))
COPIES_ROWS(hipMemcpy2DAsync, stream,
       (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t rows,
        int way, void *stream),
       (to, to_pitch, from, from_pitch, width, rows, way, stream))

/* Each of these also defines the call with Async after its name. */
COPIES_ONE_WAY(hipMemcpyHtoD, HIP_HOST_TO_DEVICE)
COPIES_ONE_WAY(hipMemcpyDtoH, HIP_DEVICE_TO_HOST)
COPIES_ONE_WAY(hipMemcpyDtoD, HIP_DEVICE_TO_DEVICE)
FILLS(hipMemset, int, 1)
FILLS(hipMemsetD8, unsigned char, 1)
FILLS(hipMemsetD16, unsigned short, 2)
FILLS(hipMemsetD32, int, 4)
/* clang-format on */
