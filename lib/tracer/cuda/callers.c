/* A statically linked runtime is a part of the program, so its frames cannot be recognised by their
 * module. But the parameters that CUPTI shows lie in the frame of the called function. Unwinding
 * finds that frame once for each function. Later calls find the return address at the same distance
 * from the parameters. */
#include "tracer/cuda/callers.h"

#include "base/util.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <unwind.h>

enum { BUCKETS = 1024 };

/** The distances are from the parameters to where a return address lies. */
struct layout {
    const struct layout *next;
    const char *name;
    /** The return address into the called function. It tells apart several copies of the runtime in
     *  one process. */
    uintptr_t inside;
    ptrdiff_t to_inside, to_caller;
};

struct walk {
    uintptr_t parameters;
    struct layout found;
    const void *caller;
};

static struct layout store[4096];
static atomic_uint used;
static const struct layout *_Atomic buckets[BUCKETS];

/* On x86-64 a return address lies just below the caller's stack pointer. */
static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *context)
{
    struct walk *walk = context;
    ptrdiff_t distance = (ptrdiff_t)(_Unwind_GetCFA(frame) - sizeof(void *) - walk->parameters);
    if (distance >= 0) {
        walk->found.to_caller = distance;
        walk->caller = (const void *)_Unwind_GetIP(frame);
        return _URC_END_OF_STACK;
    }
    walk->found.inside = _Unwind_GetIP(frame);
    walk->found.to_inside = distance;
    return _URC_NO_REASON;
}

static uintptr_t word_at(const struct cupti_call *cupti, ptrdiff_t distance)
{
    return *(const uintptr_t *)((uintptr_t)cupti->parameters + (uintptr_t)distance);
}

static void keep(const struct layout *_Atomic *bucket, struct layout found)
{
    size_t number = used < UMX_COUNT(store) ? used++ : UMX_COUNT(store);
    if (number >= UMX_COUNT(store))
        return;
    store[number] = found;
    while (!atomic_compare_exchange_weak(bucket, &store[number].next, &store[number]))
        continue;
}

/* A function with no parameters has no such struct, but its status lies in the same frame. */
const void *cuda_caller_of(const struct cupti_call *cupti)
{
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    uintptr_t parameters = (uintptr_t)(cupti->parameters ? cupti->parameters : cupti->status);
    const struct layout *_Atomic *bucket = &buckets[(uintptr_t)cupti->name % BUCKETS];
    if (parameters <= here)
        return NULL;
    for (const struct layout *known = *bucket; known && cupti->parameters; known = known->next)
        if (known->name == cupti->name && parameters + (uintptr_t)known->to_inside > here &&
            word_at(cupti, known->to_inside) == known->inside)
            return (const void *)word_at(cupti, known->to_caller);

    struct walk walk = {.parameters = parameters, .found.name = cupti->name};
    _Unwind_Backtrace(visit, &walk);
    if (walk.caller && cupti->parameters)
        keep(bucket, walk.found);
    return walk.caller;
}
