/* The back end of a machine with no GPU: malloc, and nothing else. */
#include "base/error.h"
#include "core/runtime/runtime.h"

static bool host_is_loaded(void)
{
    return false;
}

static umx_status host_start(umx_machine *machine)
{
    (void)machine;
    return umx_fail(UMX_ERR_NO_DEVICE, "UMX_BACKEND is host");
}

static umx_status host_supports(umx_kind kind)
{
    if (kind == UMX_KIND_SYSTEM)
        return UMX_OK;
    return umx_fail(UMX_ERR_NO_DEVICE, "%s memory needs a GPU, and none is usable: %s",
                    umx_kind_name(kind), umx_runtime()->machine.why_host);
}

static umx_grain host_requested_grain(const struct umx_request *request)
{
    return umx_kinds[request->kind].grain;
}

static umx_grain host_grain(const void *address, size_t bytes)
{
    (void)address;
    (void)bytes;
    return UMX_GRAIN_UNKNOWN;
}

static struct umx_pointer host_identify(const void *address)
{
    return (struct umx_pointer){UMX_FAMILY_SYSTEM, UMX_HOST, (void *)address, SIZE_MAX};
}

const struct umx_backend umx_backend_host = {
    .name = "host",
    .has_grain = true,
    .is_loaded = host_is_loaded,
    .start = host_start,
    .supports = host_supports,
    .requested_grain = host_requested_grain,
    .grain = host_grain,
    .identify = host_identify,
};
