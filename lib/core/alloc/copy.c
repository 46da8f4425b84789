/* Copies between memory of any kinds. The records are used only to check the bounds. */
#include "base/error.h"
#include "core/alloc/process.h"
#include "core/alloc/registry.h"
#include "core/runtime/runtime.h"

struct side {
    const char *name;
    uintptr_t address;
    size_t bytes;
    umx_status status;
};

static void check_bounds(uintptr_t base, struct umx_record *record, void *context)
{
    struct side *side = context;
    size_t rest = record->bytes - (side->address - base);
    if (side->bytes > rest)
        side->status =
            umx_fail(UMX_ERR_INVALID,
                     "a copy of %zu bytes runs past the end of its %s '%s', which has %zu left",
                     side->bytes, side->name, umx_record_tag(record), rest);
}

static umx_status check_side(const char *name, const void *address, size_t bytes)
{
    struct side side = {name, (uintptr_t)address, bytes, UMX_OK};
    if (!address)
        return umx_fail(UMX_ERR_INVALID, "the %s of a copy is NULL", name);
    if (bytes > (size_t)PTRDIFF_MAX)
        return umx_fail(UMX_ERR_INVALID, "the size of a copy overflows; was it negative (%td)?",
                        (ptrdiff_t)bytes);
    umx_registry_visit(side.address, check_bounds, &side);
    return side.status;
}

/** @param is_done  Receives whether nothing is left for the runtime to do. */
static umx_status begin(void *to, const void *from, size_t bytes, bool *is_done)
{
    *is_done = true;
    if (bytes == 0)
        return UMX_OK;
    UMX_TRY(check_side("destination", to, bytes));
    UMX_TRY(check_side("source", from, bytes));
    if (to == from)
        return UMX_OK;
    if ((uintptr_t)to - (uintptr_t)from < bytes || (uintptr_t)from - (uintptr_t)to < bytes)
        return umx_fail(UMX_ERR_INVALID, "the %zu bytes at %p and at %p overlap", bytes, to, from);

    const struct umx_runtime *runtime = umx_process_runtime();
    if (runtime->status)
        return umx_fail(runtime->status, "%s", runtime->machine.why_host);
    *is_done = runtime->machine.devices == 0;
    if (*is_done)
        memcpy(to, from, bytes);
    return UMX_OK;
}

umx_status umx_copy(void *to, const void *from, size_t bytes)
{
    bool is_done;
    UMX_TRY(begin(to, from, bytes, &is_done));
    return is_done ? UMX_OK : umx_runtime()->backend->copy(to, from, bytes);
}

umx_status umx_copy_async(void *to, const void *from, size_t bytes, void *stream)
{
    bool is_done;
    UMX_TRY(begin(to, from, bytes, &is_done));
    return is_done ? UMX_OK : umx_runtime()->backend->copy_async(to, from, bytes, stream);
}
