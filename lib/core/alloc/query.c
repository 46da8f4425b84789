/* Questions about the records, which start the runtime. */
#include "base/error.h"
#include "base/sized.h"
#include "core/alloc/dump.h"
#include "core/alloc/list.h"
#include "core/alloc/process.h"
#include "core/alloc/watch.h"
#include "core/observe/counters.h"
#include "core/observe/events.h"
#include "core/runtime/runtime.h"

umx_status umx_query(const void *address, umx_info *info)
{
    umx_info ours = UMX_INFO_INIT;
    umx_status status = umx_check_struct(info, UMX_SIZED_INFO);
    if (!status)
        status = umx_watch_describe(address, umx_process_runtime(), &ours);
    if (!status)
        umx_copy_struct(info, &ours);
    return status;
}

umx_status umx_observe(const void *address, umx_info *info)
{
    umx_status status = umx_query(address, info);
    if (status)
        return status;
    umx_watch_grain(info, umx_runtime());
    umx_events_verify();
    umx_watch_pages(info, umx_runtime());
    return umx_query(address, info);
}

umx_status umx_portion_query(const void *address, int device, umx_portion *portion)
{
    const struct umx_runtime *runtime = umx_process_runtime();
    umx_portion ours = UMX_PORTION_INIT;
    UMX_TRY(umx_check_struct(portion, UMX_SIZED_PORTION));
    UMX_TRY(umx_runtime_resolve_device(&device));
    UMX_TRY(umx_watch_portion(address, runtime, device, &ours));
    umx_copy_struct(portion, &ours);
    return UMX_OK;
}

umx_status umx_device_counters_query(int device, umx_counters *counters)
{
    UMX_TRY(umx_check_struct(counters, UMX_SIZED_COUNTERS));
    UMX_TRY(umx_runtime_resolve_device(&device));
    umx_counters ours = UMX_COUNTERS_INIT;
    if (!umx_counters_add(&ours, "", (uint32_t)umx_runtime()->devices[device].device.driver_id))
        return umx_fail(UMX_ERR_UNSUPPORTED,
                        "/sys/class/kfd has no counters for this process on GPU %d", device);
    umx_copy_struct(counters, &ours);
    return UMX_OK;
}

/* For memory that the driver has never seen, the runtime answers "fine-grained" even if the GPU
 * cannot reach it. So this check comes first. Here, SAFE means only that the GPU can reach the
 * address. */
static umx_atomics reach(const void *address, int device, const char **why)
{
    umx_info info = UMX_INFO_INIT;
    umx_portion portion = UMX_PORTION_INIT;
    bool recorded = !umx_query(address, &info) && !umx_portion_query(address, device, &portion);
    if (recorded && info.device_pointer != info.base) {
        *why = "the GPU has this block at another address, its device_pointer";
        return UMX_ATOMICS_UNREACHABLE;
    }
    enum umx_family family =
        recorded ? umx_kinds[info.kind].family : umx_runtime()->backend->identify(address).family;
    if (umx_runtime()->devices[device].device.pageable_access || family != UMX_FAMILY_SYSTEM)
        return UMX_ATOMICS_SAFE;
    if (!recorded || portion.access == UMX_ACCESS_FAULT) {
        *why = "the GPU cannot reach plain system memory here (on AMD, XNACK is off)";
        return UMX_ATOMICS_UNREACHABLE;
    }
    *why = "the GPU can reach only the advised part of this block";
    return portion.access == UMX_ACCESS_UNKNOWN ? UMX_ATOMICS_UNKNOWN : UMX_ATOMICS_SAFE;
}

umx_status umx_fp_atomics(const void *address, int device, umx_atomics *verdict, const char **why)
{
    if (!address || !verdict)
        return umx_fail(UMX_ERR_INVALID, "umx_fp_atomics was given NULL");
    *verdict = UMX_ATOMICS_UNKNOWN;
    umx_status status = umx_runtime_resolve_device(&device);
    if (status)
        return status;

    const struct umx_runtime *runtime = umx_runtime();
    const struct umx_runtime_device *gpu = &runtime->devices[device];
    const char *reason = "";
    *verdict = reach(address, device, &reason);
    if (*verdict == UMX_ATOMICS_SAFE)
        *verdict = umx_fp_atomics_rule(gpu->platform, runtime->backend->grain(address, 1), &reason);
    if (why)
        *why = reason;
    return UMX_OK;
}

umx_status umx_list(bool (*visit)(const umx_info *info, void *context), void *context)
{
    if (!visit)
        return umx_fail(UMX_ERR_INVALID, "umx_list needs a function to call");
    return umx_list_with(umx_process_runtime(), visit, context);
}

umx_status umx_dump_json(FILE *stream)
{
    if (!stream)
        return umx_fail(UMX_ERR_INVALID, "umx_dump_json needs a stream");
    return umx_dump_with(umx_process_runtime(), stream);
}
