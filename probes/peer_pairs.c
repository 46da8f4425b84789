/* Which GPUs the peer probe pairs, and what joins them. */
#include "core/platform/links.h"
#include "harness/gpu.h"
#include "peer.h"
#include "tools/results/pairs.h"

#include <ctype.h>
#include <string.h>

/* The GPUs that take part, by device number. */
static struct member {
    int index; /* Its number in `umx info`. The visible-device variables do not change it. */
    bool takes_part, in_topology;
    char pci[32];
} members[GPU_MOST_DEVICES];

static struct umx_links links;

static struct umx_link link_between(int gpu, int peer)
{
    if (!members[gpu].in_topology || !members[peer].in_topology)
        return (struct umx_link){0};
    return links.from_to[members[gpu].index][members[peer].index];
}

void pair_row_begin(struct probe *probe, struct pair pair, umx_kind kind, const char *name)
{
    static struct umx_link_name link;
    link = umx_link_name(link_between(pair.gpu, pair.peer));
    row_begin(probe, kind, name);
    probe->row.gpu = umx_known(members[pair.gpu].index);
    probe->row.peer = umx_known(members[pair.peer].index);
    probe->row.gpu_pci = members[pair.gpu].pci;
    probe->row.peer_pci = members[pair.peer].pci;
    probe->row.link = link.text;
    row_checkpoint(probe);
}

void pair_connect(struct probe *probe, struct pair pair, bool needed)
{
    bool possible = false;
    block_select_gpu(probe, pair.gpu);
    int error = row_ok(probe) ? gpu_reach_peer(pair.peer, &possible) : 0;
    if (!possible && needed)
        row_stop(probe, UMX_ROW_UNSUPPORTED, "the runtime gives no peer access%s%s",
                 error ? ": " : "", error ? gpu_error_name(error) : "");
}

void pairs_visit(struct probe *probe, umx_kind kind, pair_visitor *visit)
{
    for (int gpu = 0; gpu < GPU_MOST_DEVICES; gpu++) {
        for (int peer = 0; peer < GPU_MOST_DEVICES && !probe->fatal; peer++) {
            if (gpu == peer || !members[gpu].takes_part || !members[peer].takes_part)
                continue;
            struct umx_link link = link_between(gpu, peer);
            visit(probe, (struct pair){gpu, peer, link.width, link.type == UMX_LINK_XGMI}, kind);
        }
    }
}

static struct member member_of(int number, const umx_device *device)
{
    const struct umx_topology *topology = umx_topology();
    const struct umx_gpu *gpu = device->driver_id ? umx_topology_find(topology, device->pci) : NULL;
    struct member member = {.index = gpu ? (int)(gpu - topology->gpus) : number,
                            .takes_part = true,
                            .in_topology = gpu};
    for (size_t i = 0; i < sizeof member.pci; i++)
        member.pci[i] = (char)tolower((unsigned char)device->pci[i]);
    return member;
}

/* A GPU of another model, such as an integrated one, may have no code in this build. The self-test
 * also loads the kernels on each GPU, which would otherwise be timed. */
void pairs_prepare(struct probe *probe)
{
    int count = 0;
    for (int number = 0; number < probe->machine.devices && number < GPU_MOST_DEVICES; number++) {
        umx_device device = UMX_DEVICE_INIT;
        if (umx_device_query(number, &device) || strcmp(device.target, probe->device.target) != 0)
            continue;
        members[number] = member_of(number, &device);
        count++;
        block_select_gpu(probe, number);
        if (row_ok(probe))
            block_self_test(probe);
    }
    if (count < 2)
        row_stop(probe, UMX_ROW_SKIPPED, UMX_NEEDS_TWO_GPUS);
    else
        umx_links_read(&links, umx_topology(), "");
}
