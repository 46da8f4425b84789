#include "core/platform/binding.h"

#include "base/error.h"

#include <errno.h>
#include <numa.h>
#include <numaif.h>
#include <string.h>

umx_status umx_node_check(int node)
{
    if (numa_available() < 0)
        return umx_fail(UMX_ERR_UNSUPPORTED, "this kernel or container offers no NUMA policy");
    if (node < 0 || !numa_bitmask_isbitset(numa_all_nodes_ptr, (unsigned)node))
        return umx_fail(UMX_ERR_INVALID,
                        "NUMA node %d has no memory that this process may use (nodes end at %d)",
                        node, numa_max_node());
    return UMX_OK;
}

static umx_status refused(int node)
{
    return umx_fail(UMX_ERR_RUNTIME, "cannot bind to NUMA node %d: %s", node, strerror(errno));
}

umx_status umx_bind_range(void *start, size_t bytes, int node)
{
    if (node == UMX_ANY_NODE)
        return mbind(start, bytes, MPOL_DEFAULT, NULL, 0, 0) ? refused(node) : UMX_OK;
    struct bitmask *mask = numa_bitmask_setbit(numa_allocate_nodemask(), (unsigned)node);
    long failed = mbind(start, bytes, MPOL_BIND, mask->maskp, mask->size + 1, MPOL_MF_MOVE);
    umx_status status = failed ? refused(node) : UMX_OK;
    numa_bitmask_free(mask);
    return status;
}

umx_status umx_bind_thread(int node, struct umx_policy *saved)
{
    saved->nodes = numa_allocate_nodemask();
    struct bitmask *mask = numa_bitmask_setbit(numa_allocate_nodemask(), (unsigned)node);
    bool failed = get_mempolicy(&saved->mode, saved->nodes->maskp, saved->nodes->size, NULL, 0) ||
                  set_mempolicy(MPOL_BIND, mask->maskp, mask->size + 1);
    umx_status status = failed ? refused(node) : UMX_OK;
    numa_bitmask_free(mask);
    if (failed)
        numa_bitmask_free(saved->nodes);
    return status;
}

void umx_unbind_thread(struct umx_policy *saved)
{
    set_mempolicy(saved->mode, saved->nodes->maskp, saved->nodes->size + 1);
    numa_bitmask_free(saved->nodes);
}
