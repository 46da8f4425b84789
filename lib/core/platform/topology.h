/* The AMD GPUs that the amdkfd driver lists in sysfs. It needs no runtime. */
#ifndef UMX_PLATFORM_TOPOLOGY_H
#define UMX_PLATFORM_TOPOLOGY_H

#include <umx.h>

enum { UMX_MAX_GPUS = 128 }; /**< Later ones are left out. Each partition counts as one. */

#define UMX_KFD_NODE "/sys/class/kfd/kfd/topology/nodes/%d"
enum { UMX_KFD_LINK_XGMI = 11 }; /**< A link's type, from the kernel's kfd_crat.h. */

struct umx_gpu {
    int node;           /**< The number of its folder in the driver's topology. */
    uint32_t gpu_id;    /**< The driver's id for the GPU. */
    char processor[16]; /**< Such as "gfx90a". */
    char pci[32];
    uint32_t gfx_version; /**< Major x 10000 + minor x 100 + stepping. */
    int compute_units;
    uint64_t memory_bytes;
    uint64_t hive;      /**< The group of GPUs that xGMI joins, or 0 for none. */
    int numa_node;      /**< Or UMX_ANY_NODE. */
    bool coherent_link; /**< xGMI to the CPU, not PCIe. */
    bool svm;
    bool sramecc;
};

struct umx_topology {
    int count;
    struct umx_gpu gpus[UMX_MAX_GPUS]; /**< In the order that ROCR_VISIBLE_DEVICES counts. */
};

/** Reads the GPUs from sysfs under @p root (see sysfs.h). Without a driver, the list is empty. GPUs
 *  that the device cgroup denies are left out, as the runtime leaves them out. */
void umx_topology_read(struct umx_topology *topology, const char *root);

/** The NUMA node of the PCI device at an address in either letter case, or UMX_ANY_NODE. */
int umx_pci_numa_node(const char *root, const char *pci);

/** This machine's GPUs, read at the first call. */
const struct umx_topology *umx_topology(void);

/** The GPU at a PCI address, or else a partition of the same device, or NULL. */
const struct umx_gpu *umx_topology_find(const struct umx_topology *topology, const char *pci);

/** Whether two GPUs are in one hive, or are partitions of one device. */
bool umx_gpus_share_hive(const struct umx_gpu *a, const struct umx_gpu *b);

#endif
