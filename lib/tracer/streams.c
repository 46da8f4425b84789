/* Asking HIP about a stream would change what hipGetLastError() returns, so the tracer keeps its
 * own hash table. A stream lies in one of the SLOTS_TRIED slots from its hash on. */
#include "tracer/streams.h"

#include "tracer/abi.h"
#include "tracer/hook.h"

#include <stdatomic.h>

enum { SLOTS = 1 << 14, SLOTS_TRIED = 32 };

/* The thread that creates a stream fills in its slot before the program has the handle. */
static struct slot {
    void *_Atomic handle;
    struct record_gpu gpu;
    bool is_non_blocking;
} slots[SLOTS + SLOTS_TRIED];

/* Unlike hipGetDevice(), hipGetStreamDeviceId() does not change the last error. It gives -1 in a
 * thread that has not called HIP yet, and such a thread starts on the first GPU. */
struct record_gpu streams_current_gpu(void)
{
    static struct hook device_of = {.name = "hipGetStreamDeviceId"};
    int (*ask)(void *) = (int (*)(void *))hook_next(&device_of);
    int device = ask ? ask(NULL) : 0;
    return (struct record_gpu){.is_known = ask, .number = device > 0 ? (uint16_t)device : 0};
}

static struct slot *first_slot(const void *handle)
{
    return &slots[((uintptr_t)handle * UINT64_C(0x9e3779b97f4a7c15) >> 32) % SLOTS];
}

static struct slot *find(const void *handle)
{
    struct slot *first = first_slot(handle);
    for (struct slot *slot = first; handle && slot < first + SLOTS_TRIED; slot++)
        if (slot->handle == handle)
            return slot;
    return NULL;
}

static struct slot *claim(void *handle)
{
    struct slot *first = first_slot(handle);
    for (struct slot *slot = first; slot < first + SLOTS_TRIED; slot++) {
        void *empty = NULL;
        if (atomic_compare_exchange_strong(&slot->handle, &empty, handle))
            return slot;
    }
    return NULL;
}

void streams_add(void *handle, bool is_non_blocking)
{
    streams_add_on(handle, is_non_blocking, streams_current_gpu());
}

/* The handle can still be in the table, since hipDeviceReset() destroys streams too. */
void streams_add_on(void *handle, bool is_non_blocking, struct record_gpu gpu)
{
    streams_remove(handle);
    struct slot *slot = claim(handle);
    if (!slot)
        return;
    slot->gpu = gpu;
    slot->is_non_blocking = is_non_blocking;
}

bool streams_remove(void *handle)
{
    struct slot *slot = find(handle);
    if (slot)
        slot->handle = NULL;
    return slot;
}

void streams_describe(struct record *record, void *handle, bool per_thread)
{
    uintptr_t number = (uintptr_t)handle;
    if (!number || number == HIP_STREAM_LEGACY || number == HIP_STREAM_PER_THREAD) {
        bool is_own = per_thread || number == HIP_STREAM_PER_THREAD;
        record->stream =
            (struct record_stream){.kind = is_own ? STREAM_PER_THREAD : STREAM_DEFAULT};
        return;
    }
    const struct slot *slot = find(handle);
    record->stream = (struct record_stream){
        .kind = STREAM_CREATED, .is_non_blocking = slot && slot->is_non_blocking, .handle = number};
    record->gpu = slot ? slot->gpu : (struct record_gpu){.is_known = false};
}
