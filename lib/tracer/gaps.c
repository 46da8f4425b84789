/* Hooks of the HIP calls that bring in memory which the tracer does not follow. Each is recorded,
 * so that the summary can say what it left out. */
#include "tracer/abi.h"
#include "tracer/allocations.h"
#include "tracer/call.h"

static void leaves_gap(struct call *call, enum record_gap gap)
{
    call->record.gap = gap;
    call_write(call, RECORD_GAP);
}

#define HIDES(gap, function, parameters, arguments) \
    HIP_HOOK(function, parameters, arguments, NOTHING, leaves_gap(&call, gap))

/* A value that the stream writes may be a signal to the host. A value that it waits for may be
 * written by any other work. */
static void uses_value(struct call *call, bool writes, bool waits)
{
    leaves_gap(call, GAP_STREAM_VALUES);
    if (writes)
        call_write_without_site(call, RECORD_SIGNALLED);
    if (waits)
        call_write_without_site(call, RECORD_VALUE_AWAITED);
}

#define USES_VALUE(function, parameters, arguments, writes, waits)           \
    HIP_HOOK(function, parameters, arguments, call_submit_to(&call, stream), \
             uses_value(&call, writes, waits))

/** @p pointer is evaluated only after a success. */
#define HIDES_AT(gap, function, parameters, arguments, pointer) \
    HIP_HOOK(function, parameters, arguments, NOTHING,          \
             (call.status ? NOTHING : allocations_note_untraced(pointer), leaves_gap(&call, gap)))

/* clang-format off */
HIDES(GAP_ARRAYS, hipMallocArray,
      (void **to, const void *format, size_t width, size_t height, unsigned flags),
      (to, format, width, height, flags))
HIDES(GAP_ARRAYS, hipMalloc3DArray,
      (void **to, const void *format, struct hip_extent extent, unsigned flags),
      (to, format, extent, flags))
HIDES(GAP_ARRAYS, hipMallocMipmappedArray,
      (void **to, const void *format, struct hip_extent extent, unsigned levels, unsigned flags),
      (to, format, extent, levels, flags))
HIDES(GAP_ARRAYS, hipArrayCreate, (void **to, const void *shape), (to, shape))
HIDES(GAP_ARRAYS, hipArray3DCreate, (void **to, const void *shape), (to, shape))
HIDES(GAP_ARRAYS, hipMipmappedArrayCreate, (void **to, void *shape, unsigned levels),
      (to, shape, levels))

HIDES(GAP_VIRTUAL, hipMemCreate, (void **to, size_t bytes, const void *properties, uint64_t flags),
      (to, bytes, properties, flags))

HIDES_AT(GAP_IMPORTED, hipExternalMemoryGetMappedBuffer,
         (void **to, void *memory, const void *part), (to, memory, part), *to)
HIDES_AT(GAP_IMPORTED, hipGraphicsResourceGetMappedPointer,
         (void **to, size_t *bytes, void *resource), (to, bytes, resource), *to)

USES_VALUE(hipStreamWriteValue32, (void *stream, void *to, uint32_t value, unsigned flags),
           (stream, to, value, flags), true, false)
USES_VALUE(hipStreamWriteValue64, (void *stream, void *to, uint64_t value, unsigned flags),
           (stream, to, value, flags), true, false)
USES_VALUE(hipStreamWaitValue32,
           (void *stream, void *at, uint32_t value, unsigned flags, uint32_t mask),
           (stream, at, value, flags, mask), false, true)
USES_VALUE(hipStreamWaitValue64,
           (void *stream, void *at, uint64_t value, unsigned flags, uint64_t mask),
           (stream, at, value, flags, mask), false, true)
USES_VALUE(hipStreamBatchMemOp,
           (void *stream, unsigned count, void *operations, unsigned flags),
           (stream, count, operations, flags), true, true)
/* clang-format on */
