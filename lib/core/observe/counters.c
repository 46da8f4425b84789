#include "core/observe/counters.h"

#include "base/error.h"
#include "base/sized.h"
#include "core/platform/sysfs.h"
#include "core/platform/topology.h"

#include <stdlib.h>
#include <unistd.h>

bool umx_counter_add(uint64_t *sum, const char *root, uint32_t gpu_id, enum umx_event_type type)
{
    static const char *const names[UMX_EVENT_TYPES] = {
        [UMX_EVENT_FAULT] = "faults",
        [UMX_EVENT_TO_DEVICE] = "page_in",
        [UMX_EVENT_TO_HOST] = "page_out",
    };
    struct umx_sysfs_file file;
    if (!umx_sysfs_read(&file, root, "/sys/class/kfd/kfd/proc/%ld/counters_%u/%s", (long)getpid(),
                        gpu_id, names[type]))
        return false;
    *sum += strtoull(file.text, NULL, 10);
    return true;
}

bool umx_counters_add(umx_counters *sum, const char *root, uint32_t gpu_id)
{
    return umx_counter_add(&sum->faults, root, gpu_id, UMX_EVENT_FAULT) &&
           umx_counter_add(&sum->pages_to_device, root, gpu_id, UMX_EVENT_TO_DEVICE) &&
           umx_counter_add(&sum->pages_to_host, root, gpu_id, UMX_EVENT_TO_HOST);
}

umx_status umx_counters_query(umx_counters *counters)
{
    umx_status status = umx_check_struct(counters, UMX_SIZED_COUNTERS);
    if (status)
        return status;
    const struct umx_topology *topology = umx_topology();
    umx_counters sum = UMX_COUNTERS_INIT;
    bool found = false;
    for (int i = 0; i < topology->count; i++)
        found |= umx_counters_add(&sum, "", topology->gpus[i].gpu_id);
    if (!found)
        return umx_fail(UMX_ERR_UNSUPPORTED, "/sys/class/kfd has no counters for this process");
    umx_copy_struct(counters, &sum);
    return UMX_OK;
}
