/* Allocating and freeing. A block is recorded after it exists and unrecorded before it
 * goes, so an address that another thread gets next never meets the old record. */
#include "base/error.h"
#include "base/util.h"
#include "core/alloc/backing.h"
#include "core/alloc/registry.h"
#include "core/alloc/request.h"
#include "core/alloc/slabs.h"
#include "core/observe/events.h"

#include <stdlib.h>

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

static umx_status get_detailed(struct umx_record *record, umx_kind kind, umx_options options,
                               void **block)
{
    umx_status status = umx_request_check(kind, &options);
    if (status)
        return status;
    struct umx_detail *detail = umx_record_detail(record);
    if (!detail)
        return umx_fail(UMX_ERR_NO_MEMORY, "out of host memory for a record");
    struct umx_request request = {.kind = kind, .bytes = record->bytes};
    UMX_TRY(umx_request_make(request, &options, detail, block));
    status = umx_registry_add((uintptr_t)*block, record);
    if (status)
        umx_backing_put(kind, &detail->backing);
    return status;
}

/* A system block without options is plain: its record needs no detail (record.h). */
static umx_status allocate(void **pointer, size_t bytes, umx_kind kind, const char *tag,
                           const umx_options *options)
{
    static const umx_options defaults = UMX_OPTIONS_INIT;
    struct umx_record record = {.bytes = bytes, .drops = umx_events_drops()};
    umx_status status = umx_kind_check(kind);
    if (!status)
        status = umx_request_check_size(bytes);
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
    umx_options given;
    UMX_TRY(umx_request_take(&given, options));
    bool plain = given.device == UMX_CURRENT_DEVICE && given.numa_node == UMX_ANY_NODE &&
                 !given.alignment && !given.use_flags;
    return allocate(pointer, bytes, kind, given.tag, plain ? NULL : &given);
}

static umx_status put_detailed(void *block, const struct umx_record *record)
{
    const struct umx_detail *detail = record->detail;
    if (detail->adopted)
        return UMX_OK;
    if (detail->slab)
        return umx_slabs_give(block, detail);
    /* malloc may reuse the pages, and the next block would inherit their grain. */
    if (detail->kind == UMX_KIND_SYSTEM && umx_detail_was_given(detail, UMX_ADVISE_COARSE_GRAIN))
        umx_runtime()->backend->advise(block, record->bytes, UMX_ADVISE_FINE_GRAIN, 0);
    if (detail->backing.start)
        return umx_backing_put(detail->kind, &detail->backing);
    free(block);
    return UMX_OK;
}

/* Handles the driver's waiting and dropped events before a block goes. Otherwise they would be
 * counted for the next block at its address. */
static void settle_events(const struct umx_record *record)
{
    const struct umx_detail *detail = record->detail;
    if (detail && !umx_kind_can_move(detail->kind))
        return;
    bool is_pooled = detail && detail->slab;
    if (record->bytes < 64 * UMX_KIB && !is_pooled && (!detail || detail->kind == UMX_KIND_SYSTEM))
        return; /* A small malloc block lies in a heap, and has to be cheap to free. */
    /* Looking for drops takes far longer than all else that a pool does. */
    if (!detail || (is_pooled && detail->travels.guest_count == 0))
        umx_events_drain();
    else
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
