/* The calls of a pool: they check what they are given, and record its blocks like any others. */
#include "base/error.h"
#include "base/sized.h"
#include "core/alloc/registry.h"
#include "core/alloc/request.h"
#include "core/alloc/slabs.h"
#include "core/observe/events.h"

static umx_status open_pool(umx_pool **pool, umx_kind kind, const umx_options *given)
{
    umx_options options = UMX_OPTIONS_INIT;
    if (given)
        UMX_TRY(umx_request_take(&options, given));
    UMX_TRY(umx_kind_check(kind));
    UMX_TRY(umx_request_check(kind, &options));
    if (options.tag && strnlen(options.tag, UMX_TAG_MAX + 1) > UMX_TAG_MAX)
        return umx_fail(UMX_ERR_INVALID, "its tag is longer than %d bytes", UMX_TAG_MAX);
    return umx_slabs_open(kind, &options, pool);
}

umx_status umx_pool_create(umx_pool **pool, umx_kind kind, const umx_options *options)
{
    if (!pool)
        return umx_fail(UMX_ERR_INVALID, "umx_pool_create needs somewhere to put the pool");
    *pool = NULL;
    umx_status status = open_pool(pool, kind, options);
    if (status)
        umx_set_error(umx_last_runtime_error(), "cannot make a pool of %s: %s", umx_kind_name(kind),
                      umx_last_error());
    return status;
}

static umx_status take_block(umx_pool *pool, struct umx_record *record, const char *tag,
                             void **block)
{
    UMX_TRY(umx_request_check_size(record->bytes));
    UMX_TRY(umx_record_set_tag(record, tag));
    if (!umx_record_detail(record))
        return umx_fail(UMX_ERR_NO_MEMORY, "out of host memory for a record");
    UMX_TRY(umx_slabs_take(pool, record->bytes, record->detail, block));
    record->drops = umx_events_drops();
    umx_status status = umx_registry_add((uintptr_t)*block, record);
    if (status)
        umx_slabs_give(*block, record->detail);
    return status;
}

umx_status umx_pool_alloc(umx_pool *pool, void **pointer, size_t bytes, const char *tag)
{
    if (pointer)
        *pointer = NULL;
    if (!pool || !pointer)
        return umx_fail(UMX_ERR_INVALID,
                        "umx_pool_alloc needs a pool, and somewhere to put the pointer");
    if (bytes == 0)
        return UMX_OK;
    if (!tag || !*tag)
        tag = umx_slabs_tag(pool);

    struct umx_record record = {.bytes = bytes};
    void *block;
    umx_status status = take_block(pool, &record, tag, &block);
    if (status) {
        umx_record_dispose(&record);
        umx_set_error(umx_last_runtime_error(),
                      "cannot allocate %zu bytes from a pool of %s for '%.64s': %s", bytes,
                      umx_kind_name(umx_slabs_describe(pool).kind), tag, umx_last_error());
        return status;
    }
    /* In a trace, each block has its own slab. Always name it, or it would keep the tag of the
     * block that had it before. */
    umx_record_tell_tracer(record.detail->backing.start, *tag ? tag : "pool");
    *pointer = block;
    return UMX_OK;
}

umx_status umx_pool_trim(umx_pool *pool, size_t keep)
{
    if (!pool)
        return umx_fail(UMX_ERR_INVALID, "umx_pool_trim needs a pool");
    return umx_slabs_trim(pool, keep);
}

umx_status umx_pool_destroy(umx_pool *pool)
{
    return pool ? umx_slabs_close(pool) : UMX_OK;
}

umx_status umx_pool_query(umx_pool *pool, umx_pool_info *info)
{
    if (!pool)
        return umx_fail(UMX_ERR_INVALID, "umx_pool_query needs a pool");
    UMX_TRY(umx_check_struct(info, UMX_SIZED_POOL_INFO));
    umx_pool_info ours = umx_slabs_describe(pool);
    umx_copy_struct(info, &ours);
    return UMX_OK;
}
