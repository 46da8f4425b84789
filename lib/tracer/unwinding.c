/* Unwinding takes microseconds, so each stack is cached, with the places where its return addresses
 * lie. A later call from the same address and depth has the same stack if those places still hold
 * the same addresses. They are checked from the innermost frame outwards, so that only frames which
 * exist are read. */
#include "tracer/unwinding.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <unwind.h>

enum { MOST_KEPT = 16384, BUCKETS = 4096, MOST_OWN_FRAMES = 32 };

struct kept {
    const struct kept *next;
    const void *depth;
    struct frames frames;
    const void *const *places[MOST_FRAMES];
};

struct walk {
    struct kept found;
    const void *caller;
    int skipped;
};

static struct kept store[MOST_KEPT];
static atomic_uint kept_count;
static const struct kept *_Atomic buckets[BUCKETS];

/* On x86-64 a return address lies just below the caller's stack pointer. */
static _Unwind_Reason_Code add_frame(struct _Unwind_Context *frame, void *context)
{
    struct walk *walk = context;
    struct frames *frames = &walk->found.frames;
    const void *address = (const void *)_Unwind_GetIP(frame);
    if (!frames->count && address != walk->caller)
        return ++walk->skipped < MOST_OWN_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
    if (!address)
        return _URC_END_OF_STACK;
    walk->found.places[frames->count] = (const void *const *)_Unwind_GetCFA(frame) - 1;
    frames->returns[frames->count++] = address;
    return frames->count < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static bool is_on_the_stack(const struct kept *kept)
{
    int i = 0;
    while (i < kept->frames.count && *kept->places[i] == kept->frames.returns[i])
        i++;
    return i == kept->frames.count;
}

static void keep(const struct kept *_Atomic *bucket, const struct kept *found)
{
    unsigned number = kept_count < MOST_KEPT ? kept_count++ : MOST_KEPT;
    if (number >= MOST_KEPT)
        return;
    store[number] = *found;
    while (!atomic_compare_exchange_weak(bucket, &store[number].next, &store[number]))
        continue;
}

const struct frames *unwinding_from(const void *caller, struct frames *scratch)
{
    const void *depth = __builtin_frame_address(0);
    uint64_t hash = ((uintptr_t)caller ^ (uintptr_t)depth << 7) * UINT64_C(0x9e3779b97f4a7c15);
    const struct kept *_Atomic *bucket = &buckets[(hash >> 40) % BUCKETS];
    for (const struct kept *kept = *bucket; kept; kept = kept->next)
        if (kept->depth == depth && kept->frames.returns[0] == caller && is_on_the_stack(kept))
            return &kept->frames;

    struct walk walk = {.found.depth = depth, .caller = caller};
    _Unwind_Backtrace(add_frame, &walk);
    if (walk.found.frames.count && is_on_the_stack(&walk.found))
        keep(bucket, &walk.found);
    *scratch = walk.found.frames;
    return scratch;
}

uintptr_t unwinding_library(void)
{
    return (uintptr_t)_Unwind_Backtrace;
}
