#include "tracer/labels.h"

#include "base/util.h"
#include "journal/label.h"
#include "tracer/hook.h"

#include <stdatomic.h>

enum { MOST_DEPTH = 8, LONGEST_NAME = 200 };

/** Ranges deeper than MOST_DEPTH are only counted. They take the name of the deepest range that is
 *  kept. */
static _Thread_local struct {
    unsigned depth;
    uint64_t names[MOST_DEPTH];
} ranges __attribute__((tls_model("initial-exec")));

uint64_t labels_range(void)
{
    return ranges.depth ? ranges.names[(ranges.depth < MOST_DEPTH ? ranges.depth : MOST_DEPTH) - 1]
                        : 0;
}

/* Writes a name to the journal, unless it was written recently. Names that share a slot are merely
 * written more often. */
static uint64_t note_name(const char *name)
{
    static _Atomic uint64_t told[1024];
    size_t length = name ? strnlen(name, LONGEST_NAME) : 0;
    if (!length || !hook_attach_if_hip())
        return labels_range();
    uint64_t hash = record_hash_bytes(name, length);
    if (atomic_exchange(&told[(hash >> 1) % UMX_COUNT(told)], hash) != hash)
        journal_write(&(struct record){.type = RECORD_CALL, .call = hash}, name, length);
    return hash;
}

static void push(const char *name)
{
    if (ranges.depth < MOST_DEPTH)
        ranges.names[ranges.depth] = note_name(name);
    ranges.depth++;
}

static void pop(void)
{
    ranges.depth -= ranges.depth > 0;
}

void umx_trace_label(const void *block, const char *label)
{
    if (*label && hook_is_active())
        journal_write(&(struct record){.type = RECORD_LABEL, .label.address = (uintptr_t)block},
                      label, strnlen(label, LONGEST_NAME));
}

EXPORTED int roctxRangePushA(const char *name);
EXPORTED int roctxRangePop(void);

int roctxRangePushA(const char *name)
{
    static any_function *_Atomic next;
    push(name);
    return loader_next(&next, __func__) ? ((int (*)(const char *))next)(name) : 0;
}

int roctxRangePop(void)
{
    static any_function *_Atomic next;
    pop();
    return loader_next(&next, __func__) ? ((int (*)(void))next)() : 0;
}

/* Kokkos looks these up in the library that KOKKOS_TOOLS_LIBS names. */

struct kokkos_space {
    char name[64];
};

EXPORTED void kokkosp_request_tool_settings(uint32_t count, bool *requires_global_fencing);
EXPORTED void kokkosp_allocate_data(struct kokkos_space space, const char *label, const void *block,
                                    uint64_t bytes);
EXPORTED void kokkosp_push_profile_region(const char *name);
EXPORTED void kokkosp_pop_profile_region(void);
EXPORTED void kokkosp_begin_parallel_for(const char *name, uint32_t device, uint64_t *id);
EXPORTED void kokkosp_end_parallel_for(uint64_t id);

/* Without this, Kokkos would wait for the GPU around each kernel, which hides races. */
void kokkosp_request_tool_settings(uint32_t count, bool *requires_global_fencing)
{
    if (count)
        *requires_global_fencing = false;
}

void kokkosp_allocate_data(struct kokkos_space space, const char *label, const void *block,
                           uint64_t bytes)
{
    (void)space, (void)bytes;
    if (label)
        umx_trace_label(block, label);
}

void kokkosp_push_profile_region(const char *name)
{
    push(name);
}

void kokkosp_pop_profile_region(void)
{
    pop();
}

void kokkosp_begin_parallel_for(const char *name, uint32_t device, uint64_t *id)
{
    (void)device;
    *id = 0;
    push(name);
}

void kokkosp_end_parallel_for(uint64_t id)
{
    (void)id;
    pop();
}

#define SAME_AS(other) __attribute__((alias(#other)))
EXPORTED void kokkosp_begin_parallel_reduce(const char *name, uint32_t device, uint64_t *id)
    SAME_AS(kokkosp_begin_parallel_for);
EXPORTED void kokkosp_begin_parallel_scan(const char *name, uint32_t device, uint64_t *id)
    SAME_AS(kokkosp_begin_parallel_for);
EXPORTED void kokkosp_end_parallel_reduce(uint64_t id) SAME_AS(kokkosp_end_parallel_for);
EXPORTED void kokkosp_end_parallel_scan(uint64_t id) SAME_AS(kokkosp_end_parallel_for);
