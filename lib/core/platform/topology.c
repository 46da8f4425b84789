#include "core/platform/topology.h"

#include "core/platform/sysfs.h"

#include <ctype.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* From the kernel's kfd_sysfs.h. */
enum { CAPABILITY_SRAM_ECC = 0x04000000, CAPABILITY_SVM = 0x08000000 };

/* Nodes are numbered from 0, but a run of them can be unreadable. */
enum { MAX_NODES = 2 * UMX_MAX_GPUS };

static bool is_cpu_node(const char *root, int node)
{
    struct umx_sysfs_file file;
    return umx_sysfs_read(&file, root, UMX_KFD_NODE "/properties", node) &&
           umx_sysfs_property(&file, "cpu_cores_count") > 0;
}

static void read_host_link(struct umx_gpu *gpu, const char *root, int node)
{
    struct umx_sysfs_file file;
    for (int link = 0; link < MAX_NODES; link++) {
        if (!umx_sysfs_read(&file, root, UMX_KFD_NODE "/io_links/%d/properties", node, link))
            continue;
        int peer = (int)umx_sysfs_property(&file, "node_to");
        if (is_cpu_node(root, peer)) {
            gpu->coherent_link = umx_sysfs_property(&file, "type") == UMX_KFD_LINK_XGMI;
            gpu->numa_node = peer;
            return;
        }
    }
}

int umx_pci_numa_node(const char *root, const char *pci)
{
    char name[32] = "";
    for (size_t i = 0; pci[i] && i < sizeof name - 1; i++)
        name[i] = (char)tolower((unsigned char)pci[i]);
    struct umx_sysfs_file file;
    if (!umx_sysfs_read(&file, root, "/sys/bus/pci/devices/%s/numa_node", name) ||
        file.text[0] == '-')
        return UMX_ANY_NODE;
    return (int)strtol(file.text, NULL, 10);
}

static void describe(struct umx_gpu *gpu, const struct umx_sysfs_file *properties)
{
    unsigned version = (unsigned)umx_sysfs_property(properties, "gfx_target_version");
    gpu->gfx_version = version;
    snprintf(gpu->processor, sizeof gpu->processor, "gfx%u%u%x", version / 10000,
             version / 100 % 100, version % 100);

    unsigned location = (unsigned)umx_sysfs_property(properties, "location_id");
    snprintf(gpu->pci, sizeof gpu->pci, "%04x:%02x:%02x.%x",
             (unsigned)umx_sysfs_property(properties, "domain"), location >> 8 & 255,
             location >> 3 & 31, location & 7);

    uint64_t per_unit = umx_sysfs_property(properties, "simd_per_cu");
    if (per_unit)
        gpu->compute_units = (int)(umx_sysfs_property(properties, "simd_count") / per_unit);
    gpu->hive = umx_sysfs_property(properties, "hive_id");
    uint64_t capability = umx_sysfs_property(properties, "capability");
    gpu->svm = capability & CAPABILITY_SVM;
    gpu->sramecc = capability & CAPABILITY_SRAM_ECC;
}

static bool read_gpu(struct umx_gpu *gpu, const char *root, int node)
{
    struct umx_sysfs_file file;
    umx_sysfs_read(&file, root, UMX_KFD_NODE "/gpu_id", node);
    *gpu = (struct umx_gpu){
        .gpu_id = (uint32_t)strtoul(file.text, NULL, 10), .node = node, .numa_node = UMX_ANY_NODE};
    if (!gpu->gpu_id || !umx_sysfs_read(&file, root, UMX_KFD_NODE "/properties", node))
        return false;
    describe(gpu, &file);
    umx_sysfs_read(&file, root, UMX_KFD_NODE "/mem_banks/0/properties", node);
    gpu->memory_bytes = umx_sysfs_property(&file, "size_in_bytes");
    read_host_link(gpu, root, node);
    /* The link gave the number of a KFD node, which may differ from Linux's NUMA node. So the PCI
     * device's NUMA node is preferred, if it has one. */
    int exact = umx_pci_numa_node(root, gpu->pci);
    if (exact != UMX_ANY_NODE)
        gpu->numa_node = exact;
    return true;
}

void umx_topology_read(struct umx_topology *topology, const char *root)
{
    topology->count = 0;
    for (int node = 0; node < MAX_NODES && topology->count < UMX_MAX_GPUS; node++)
        topology->count += read_gpu(&topology->gpus[topology->count], root, node);
}

static struct umx_topology here;

static void read_here(void)
{
    umx_topology_read(&here, "");
}

const struct umx_topology *umx_topology(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_here);
    return &here;
}

/* Partitions differ only in the function number, which follows the dot. */
static bool is_same_device(const struct umx_gpu *gpu, const char *pci)
{
    return strncasecmp(gpu->pci, pci, strcspn(gpu->pci, ".")) == 0;
}

bool umx_gpus_share_hive(const struct umx_gpu *a, const struct umx_gpu *b)
{
    return is_same_device(a, b->pci) || (a->hive && a->hive == b->hive);
}

const struct umx_gpu *umx_topology_find(const struct umx_topology *topology, const char *pci)
{
    const struct umx_gpu *sibling = NULL;
    for (const struct umx_gpu *gpu = topology->gpus; gpu < topology->gpus + topology->count;
         gpu++) {
        if (strcasecmp(gpu->pci, pci) == 0)
            return gpu;
        if (!sibling && is_same_device(gpu, pci))
            sibling = gpu;
    }
    return sibling;
}
