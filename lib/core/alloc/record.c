#include "core/alloc/record.h"

#include "base/error.h"
#include "core/observe/events.h"
#include "core/runtime/runtime.h"

#include <stdlib.h>

static const struct umx_detail plain = {
    .kind = UMX_KIND_SYSTEM,
    .device = UMX_HOST,
    .numa_node = UMX_ANY_NODE,
    .grain_requested = UMX_GRAIN_FINE,
};

umx_status umx_record_set_tag(struct umx_record *record, const char *tag)
{
    size_t length = tag ? strnlen(tag, UMX_TAG_MAX + 1) : 0;
    if (length < sizeof record->tag) {
        memcpy(record->tag, tag ? tag : "", length);
        return UMX_OK;
    }
    if (length > UMX_TAG_MAX)
        return umx_fail(UMX_ERR_INVALID, "the tag '%.32s...' is longer than %d bytes", tag,
                        UMX_TAG_MAX);
    char *copy = strdup(tag);
    if (!copy)
        return umx_fail(UMX_ERR_NO_MEMORY, "out of host memory for a tag");
    memcpy(record->tag, &copy, sizeof copy);
    record->tag[sizeof record->tag - 1] = 1;
    return UMX_OK; /* NOLINT(clang-analyzer-unix.Malloc): the record holds the copy. */
}

struct umx_detail *umx_record_detail(struct umx_record *record)
{
    if (!record->detail && (record->detail = malloc(sizeof *record->detail)))
        *record->detail = plain;
    return record->detail;
}

void umx_record_dispose(struct umx_record *record)
{
    if (record->detail)
        free(record->detail);
    if (record->tag[sizeof record->tag - 1])
        free((char *)umx_record_tag(record));
}

static void describe_grain(const struct umx_detail *detail, const struct umx_runtime *runtime,
                           umx_info *info)
{
    bool has_grain = !runtime || runtime->backend->has_grain;
    info->grain_requested = has_grain ? detail->grain_requested : UMX_GRAIN_UNKNOWN;
    info->grain = detail->grain_reported ? detail->grain : info->grain_requested;
    if (info->grain == UMX_GRAIN_UNKNOWN)
        info->grain_basis = UMX_BASIS_UNKNOWN;
    else
        info->grain_basis =
            detail->grain_reported && runtime ? runtime->basis : UMX_BASIS_DOCUMENTED;
    if (detail->grain_differs)
        info->traps |= UMX_TRAP_GRAIN_DIFFERS;
}

/* What holds for the pages that advice covers at least as far as `least`. A preferred GPU outranks
 * everything that would keep a page on the host. */
static struct umx_circumstances circumstances(const struct umx_detail *detail, bool in_heap,
                                              enum umx_extent least)
{
    bool held = in_heap || detail->prefers_host >= least || detail->accessed_by >= least;
    bool pulled = detail->prefers_gpu > UMX_THROUGHOUT - least;
    return (struct umx_circumstances){held && !pulled, detail->mapped >= least};
}

/* If advice on part of a block makes its pages behave differently, the block has no one answer. */
static struct umx_behaviour behaviour_after_advice(const struct umx_runtime_device *gpu,
                                                   const struct umx_detail *detail, bool in_heap)
{
    struct umx_behaviour all = umx_behaviour_of(gpu->platform, &gpu->device, detail->kind,
                                                circumstances(detail, in_heap, UMX_THROUGHOUT));
    struct umx_behaviour some = umx_behaviour_of(gpu->platform, &gpu->device, detail->kind,
                                                 circumstances(detail, in_heap, UMX_IN_PART));
    return (struct umx_behaviour){all.initial, all.gpu == some.gpu ? all.gpu : UMX_ACCESS_UNKNOWN,
                                  all.cpu == some.cpu ? all.cpu : UMX_ACCESS_UNKNOWN};
}

static void describe_behaviour(const struct umx_detail *detail, const struct umx_runtime *runtime,
                               umx_info *info)
{
    struct umx_behaviour does = {UMX_PLACE_HOST, UMX_ACCESS_UNKNOWN, UMX_ACCESS_LOCAL};
    if (runtime && runtime->machine.devices > 0) {
        const struct umx_runtime_device *gpu =
            &runtime->devices[detail->device < 0 ? 0 : detail->device];
        does = behaviour_after_advice(gpu, detail, info->traps & UMX_TRAP_IN_HEAP);
        if (runtime->machine.xnack_refused && umx_kind_can_move(detail->kind))
            info->traps |= UMX_TRAP_XNACK_REFUSED;
        if (!gpu->device.svm && umx_kinds[detail->kind].family == UMX_FAMILY_MANAGED)
            info->traps |= UMX_TRAP_NO_SVM;
        else if (gpu->ignores_prefetch && umx_kinds[detail->kind].family == UMX_FAMILY_MANAGED)
            info->traps |= UMX_TRAP_PREFETCH_IGNORED;
    }
    info->initial = does.initial;
    info->gpu_access = does.gpu;
    info->cpu_access = does.cpu;
}

static void describe_history(const struct umx_detail *detail, umx_info *info)
{
    info->pages_basis = detail->pages.known ? umx_runtime_basis() : UMX_BASIS_UNKNOWN;
    info->pages_host = detail->pages.host;
    info->pages_device = detail->pages.device;
    info->pages_untouched = detail->pages.untouched;
    info->faults = detail->events[UMX_EVENT_FAULT];
    info->bytes_to_device = detail->events[UMX_EVENT_TO_DEVICE];
    info->bytes_to_host = detail->events[UMX_EVENT_TO_HOST];
}

void umx_record_describe(const struct umx_record *record, uintptr_t base,
                         const struct umx_runtime *runtime, umx_info *info)
{
    const struct umx_detail *detail = record->detail ? record->detail : &plain;
    const struct umx_backing *backing = &detail->backing;
    info->base = (void *)base;
    info->device_pointer =
        (void *)(base - (uintptr_t)backing->start + (uintptr_t)backing->device_start);
    info->bytes = record->bytes;
    info->kind = detail->kind;
    info->device = detail->device;
    info->numa_node = detail->numa_node;
    info->adopted = detail->adopted;
    info->xnack = runtime ? runtime->machine.xnack : UMX_XNACK_UNKNOWN;
    info->traps = detail->kind == UMX_KIND_SYSTEM && umx_in_heap(base) ? UMX_TRAP_IN_HEAP : 0;
    describe_grain(detail, runtime, info);
    describe_behaviour(detail, runtime, info);
    describe_history(detail, info);
    info->events = umx_events_since(record->drops);
    if (info->events == UMX_EVENTS_DROPPED && !umx_kind_can_move(detail->kind))
        info->events = UMX_EVENTS_COMPLETE;
    const char *tag = umx_record_tag(record);
    memcpy(info->tag, tag, strlen(tag) + 1);
}
