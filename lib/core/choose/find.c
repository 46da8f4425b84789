/* Which machine a workload means. */
#include "base/error.h"
#include "core/choose/node.h"
#include "core/runtime/runtime.h"

#include <unistd.h>

static umx_status node_here(struct umx_node *node)
{
    umx_machine machine = UMX_MACHINE_INIT;
    umx_device device = UMX_DEVICE_INIT;
    umx_status status = umx_machine_query(&machine);
    int number = UMX_CURRENT_DEVICE;
    if (!status)
        status = umx_runtime_resolve_device(&number);
    if (!status)
        status = umx_device_query(number, &device);
    if (!status)
        status = umx_node_documented(device, machine.xnack == UMX_XNACK_ON, node);
    if (status)
        return status;
    node->hip_5 = machine.runtime_major == 5;
    node->ignores_prefetch = umx_runtime()->devices[number].ignores_prefetch;
    node->host_bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)getpagesize();
    for (umx_kind kind = 0; kind < UMX_KIND_COUNT; kind++) {
        status = umx_kind_check(kind);
        if (status == UMX_ERR_INVALID)
            return status;
        if (status)
            node->kinds[kind].unavailable = status == UMX_ERR_NOT_ALLOWED
                                                ? "UMX_KINDS does not allow its kind."
                                                : "This runtime does not have its kind.";
    }
    return UMX_OK;
}

umx_status umx_node_of(const umx_workload *workload, struct umx_node *node)
{
    if (workload->target && workload->profile)
        return umx_fail(UMX_ERR_INVALID, "a target and a profile conflict: give one of them");
    umx_status status = workload->profile
                            ? umx_node_surveyed(workload->profile, workload->xnack, node)
                        : workload->target ? umx_node_named(workload->target, workload->xnack, node)
                                           : node_here(node);
    if (!status && workload->device_memory)
        node->device_bytes = workload->device_memory;
    return status;
}
