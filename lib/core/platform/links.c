#include "core/platform/links.h"

#include "core/platform/sysfs.h"

#include <string.h>
#include <sys/param.h>

/* The weight that the driver gives one xGMI hop. Links between partitions have other weights. */
enum { HOP_WEIGHT = 15 };

/* min_bandwidth is that of one link, and max_bandwidth that of all parallel links together. Both
 * are 0 for a route through other GPUs. */
static struct umx_link link_of(const struct umx_sysfs_file *file)
{
    uint64_t weight = umx_sysfs_property(file, "weight");
    uint64_t one = umx_sysfs_property(file, "min_bandwidth");
    uint64_t all = umx_sysfs_property(file, "max_bandwidth");
    if (umx_sysfs_property(file, "type") != UMX_KFD_LINK_XGMI)
        return (struct umx_link){.type = UMX_LINK_PCIE};
    struct umx_link link = {.type = UMX_LINK_XGMI};
    if (weight % HOP_WEIGHT == 0 && weight / HOP_WEIGHT < UMX_MAX_GPUS)
        link.hops = (uint16_t)(weight / HOP_WEIGHT);
    if (link.hops == 1 && one > 0 && all <= UINT32_MAX) {
        link.width = (uint16_t)MIN(all / one, UINT16_MAX);
        link.mb_per_s = (uint32_t)all;
    }
    return link;
}

/* A link to a GPU that the device cgroup denies is unreadable, so gaps do not end the list. */
static void read_folder(struct umx_link *to, const struct umx_topology *topology, const char *root,
                        int node, const char *folder)
{
    struct umx_sysfs_file file;
    for (int number = 0; number < 2 * UMX_MAX_GPUS; number++) {
        if (!umx_sysfs_read(&file, root, UMX_KFD_NODE "/%s/%d/properties", node, folder, number))
            continue;
        uint64_t peer = umx_sysfs_property(&file, "node_to");
        for (int i = 0; i < topology->count; i++)
            if ((uint64_t)topology->gpus[i].node == peer && topology->gpus[i].node != node &&
                !to[i].type)
                to[i] = link_of(&file);
    }
}

/* After each round, `widest` holds the widest route to each GPU with that many hops. */
static void find_route_widths(struct umx_links *links, int count, int from)
{
    uint16_t widest[UMX_MAX_GPUS] = {0};
    widest[from] = UINT16_MAX;
    for (int hops = 1; hops < count; hops++) {
        uint16_t next[UMX_MAX_GPUS] = {0};
        for (int via = 0; via < count; via++)
            for (int to = 0; widest[via] && to < count; to++)
                if (links->from_to[via][to].hops == 1)
                    next[to] = MAX(next[to], MIN(widest[via], links->from_to[via][to].width));
        memcpy(widest, next, sizeof widest);
        for (int to = 0; hops > 1 && to < count; to++)
            if (links->from_to[from][to].hops == hops)
                links->from_to[from][to].width = widest[to];
    }
}

void umx_links_read(struct umx_links *links, const struct umx_topology *topology, const char *root)
{
    memset(links, 0, sizeof *links);
    for (int from = 0; topology->count > 1 && from < topology->count; from++) {
        read_folder(links->from_to[from], topology, root, topology->gpus[from].node, "io_links");
        read_folder(links->from_to[from], topology, root, topology->gpus[from].node, "p2p_links");
    }
    for (int from = 0; from < topology->count; from++)
        find_route_widths(links, topology->count, from);
}

struct umx_link_name umx_link_name(struct umx_link link)
{
    static const char *const types[] = {
        [UMX_LINK_NONE] = "", [UMX_LINK_PCIE] = "pcie", [UMX_LINK_XGMI] = "xgmi"};
    struct umx_link_name name;
    if (link.hops > 1)
        snprintf(name.text, sizeof name.text, "xgmi, %d hops", link.hops);
    else if (link.width > 0)
        snprintf(name.text, sizeof name.text, "xgmi x%d", link.width);
    else
        snprintf(name.text, sizeof name.text, "%s", types[link.type]);
    return name;
}
