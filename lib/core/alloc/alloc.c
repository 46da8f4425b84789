/* Allocating and freeing. A block is recorded after it exists and unrecorded before it
 * goes, so an address that another thread gets next never meets the old record. */
#include "base/error.h"
#include "base/sized.h"
#include "base/util.h"
#include "core/alloc/backing.h"
#include "core/alloc/process.h"
#include "core/alloc/registry.h"
#include "core/observe/events.h"
#include "core/platform/binding.h"

#include <stdlib.h>

/* Leaves room to add an alignment and a page to any size that passes. */
#define MAX_BYTES ((size_t)PTRDIFF_MAX)
#define MAX_ALIGNMENT UMX_GIB

umx_status umx_kind_check(umx_kind kind)
{
    umx_status status = umx_process_admit(kind);
    if (status || kind == UMX_KIND_SYSTEM)
        return status;
    const struct umx_runtime *runtime = umx_process_runtime();
    if (runtime->status)
        return umx_fail(runtime->status, "%s", runtime->machine.why_host);
    return runtime->backend->supports(kind);
}

static umx_status check_size(size_t bytes)
{
    if (bytes > MAX_BYTES)
        return umx_fail(UMX_ERR_OVERFLOW, "the size overflows; was it negative (%td)?",
                        (ptrdiff_t)bytes);
    return UMX_OK;
}

static umx_status check_options(umx_kind kind, umx_options *options)
{
    enum umx_family family = umx_kinds[kind].family;
    if (options->alignment & (options->alignment - 1) || options->alignment > MAX_ALIGNMENT)
        return umx_fail(UMX_ERR_INVALID, "the alignment %zu is not a power of two up to 1 GiB",
                        options->alignment);
    if (options->use_flags && family == UMX_FAMILY_SYSTEM)
        return umx_fail(UMX_ERR_INVALID, "system memory takes no flags");
    if (options->numa_node != UMX_ANY_NODE && family == UMX_FAMILY_DEVICE)
        return umx_fail(UMX_ERR_INVALID, "device memory is on no NUMA node");
    umx_status status =
        options->numa_node == UMX_ANY_NODE ? UMX_OK : umx_node_check(options->numa_node);
    if (status)
        return status;
    if (kind == UMX_KIND_SYSTEM &&
        (options->device == UMX_CURRENT_DEVICE || options->device == UMX_HOST)) {
        options->device = UMX_HOST;
        return UMX_OK;
    }
    return umx_runtime_resolve_device(&options->device);
}

static umx_status get_plain(struct umx_record *record, void **block)
{
    *block = malloc(record->bytes);
    if (!*block)
        return umx_fail(UMX_ERR_NO_MEMORY, "out of host memory");
    umx_status status = umx_registry_add((uintptr_t)*block, record);
    if (status)
        free(*block);
    return status;
}

static void note_grain(struct umx_detail *detail, const struct umx_request *request, void *block)
{
    const struct umx_backend *backend = umx_runtime()->backend;
    detail->grain_requested = backend->requested_grain(request);
    detail->grain = backend->grain(block, request->bytes);
    detail->grain_reported = true;
    detail->grain_differs =
        detail->grain != UMX_GRAIN_UNKNOWN && detail->grain != detail->grain_requested;
}

static umx_status get_detailed(struct umx_record *record, umx_kind kind, umx_options options,
                               void **block)
{
    umx_status status = check_options(kind, &options);
    if (status)
        return status;
    struct umx_detail *detail = umx_record_detail(record);
    if (!detail)
        return umx_fail(UMX_ERR_NO_MEMORY, "out of host memory for a record");
    detail->kind = kind;
    detail->device = options.device;
    detail->numa_node = options.numa_node;

    struct umx_request request = {kind, record->bytes, options.use_flags, options.flags, false};
    status = umx_backing_get(&request, &options, &detail->backing, block);
    if (status)
        return status;
    if (kind != UMX_KIND_SYSTEM)
        note_grain(detail, &request, *block);
    status = umx_registry_add((uintptr_t)*block, record);
    if (status)
        umx_backing_put(kind, &detail->backing);
    return status;
}

/* Without options, a system block is plain. */
static umx_status allocate(void **pointer, size_t bytes, umx_kind kind, const char *tag,
                           const umx_options *options)
{
    static const umx_options defaults = UMX_OPTIONS_INIT;
    struct umx_record record = {.bytes = bytes, .drops = umx_events_drops()};
    umx_status status = umx_kind_check(kind);
    if (!status)
        status = check_size(bytes);
    if (!status)
        status = umx_record_set_tag(&record, tag);
    if (!status && bytes > 0)
        status = kind == UMX_KIND_SYSTEM && !options
                     ? get_plain(&record, pointer)
                     : get_detailed(&record, kind, options ? *options : defaults, pointer);
    if (!status && bytes > 0) {
        umx_record_tell_tracer(*pointer, tag);
        return UMX_OK;
    }

    *pointer = NULL;
    umx_record_dispose(&record);
    if (status)
        umx_set_error(umx_last_runtime_error(), "cannot allocate %zu bytes of %s for '%.64s': %s",
                      bytes, umx_kind_name(kind), tag ? tag : "", umx_last_error());
    return status;
}

umx_status umx_alloc(void **pointer, size_t bytes, umx_kind kind, const char *tag)
{
    if (!pointer)
        return umx_fail(UMX_ERR_INVALID, "umx_alloc needs somewhere to put the pointer");
    return allocate(pointer, bytes, kind, tag, NULL);
}

umx_status umx_alloc_with(void **pointer, size_t bytes, umx_kind kind, const umx_options *options)
{
    if (!pointer)
        return umx_fail(UMX_ERR_INVALID, "umx_alloc_with needs somewhere to put the pointer");
    *pointer = NULL;
    umx_options given = UMX_OPTIONS_INIT;
    umx_status status = umx_take_struct(&given, options, UMX_SIZED_OPTIONS);
    if (status)
        return status;
    given.use_flags |= given.flags != 0;
    bool plain = given.device == UMX_CURRENT_DEVICE && given.numa_node == UMX_ANY_NODE &&
                 !given.alignment && !given.use_flags;
    return allocate(pointer, bytes, kind, given.tag, plain ? NULL : &given);
}

static umx_status put_detailed(void *block, const struct umx_record *record)
{
    const struct umx_detail *detail = record->detail;
    if (detail->adopted)
        return UMX_OK;
    /* malloc may reuse the pages, and the next block would inherit their grain. */
    if (detail->kind == UMX_KIND_SYSTEM && detail->advised_coarse)
        umx_runtime()->backend->advise(block, record->bytes, UMX_ADVISE_FINE_GRAIN, 0);
    if (detail->backing.start)
        return umx_backing_put(detail->kind, &detail->backing);
    free(block);
    return UMX_OK;
}

/* Events that are still waiting, or were dropped, must not count against the next block. */
static void settle_events(const struct umx_record *record)
{
    if (record->bytes < 64 * UMX_KIB &&
        !(record->detail && record->detail->kind != UMX_KIND_SYSTEM))
        return; /* A small malloc block lies in a heap, and has to be cheap to free. */
    if (!record->detail)
        umx_events_drain();
    else if (umx_kind_can_move(record->detail->kind))
        umx_events_verify();
}

umx_status umx_free(void *pointer)
{
    if (!pointer)
        return UMX_OK;
    struct umx_record record;
    umx_status status = umx_registry_take((uintptr_t)pointer, &record);
    if (status)
        return status;

    settle_events(&record);
    if (!record.detail) {
        free(pointer);
    } else if (put_detailed(pointer, &record)) {
        umx_set_error(umx_last_runtime_error(), "cannot free '%.64s': %s", umx_record_tag(&record),
                      umx_last_error());
        if (umx_registry_add((uintptr_t)pointer, &record))
            umx_record_dispose(&record);
        return UMX_ERR_RUNTIME;
    }
    umx_record_dispose(&record);
    return UMX_OK;
}
