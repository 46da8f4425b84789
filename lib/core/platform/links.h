/* The links between GPUs, from the driver's topology. */
#ifndef UMX_PLATFORM_LINKS_H
#define UMX_PLATFORM_LINKS_H

#include "core/platform/topology.h"

enum umx_link_type { UMX_LINK_NONE, UMX_LINK_PCIE, UMX_LINK_XGMI };

/** The connection from one GPU to another. A field that the driver does not give is 0. */
struct umx_link {
    enum umx_link_type type;
    uint16_t hops; /**< Over xGMI: 1, or more if it is routed through other GPUs. */
    /** The number of parallel xGMI links. For a route, this is at its narrowest hop. */
    uint16_t width;
    uint32_t mb_per_s; /**< The peak of a direct link, each way. */
};

/** The links between all GPUs, indexed by the GPUs' positions in the topology. */
struct umx_links {
    struct umx_link from_to[UMX_MAX_GPUS][UMX_MAX_GPUS];
};

/** Reads the links from sysfs under @p root. The driver says how many hops a route has, but not
 *  which GPUs it passes through. So a route gets the width of the widest possible route with that
 *  many hops. */
void umx_links_read(struct umx_links *links, const struct umx_topology *topology, const char *root);

/** Such as "xgmi x4", "xgmi, 2 hops" or "pcie"; "" for none. Use it within one expression. */
struct umx_link_name {
    char text[32];
} umx_link_name(struct umx_link link);

#endif
