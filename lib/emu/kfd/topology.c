#include "emu/kfd/topology.h"

#include "emu/device/settings.h"
#include "gpus/specs.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { CAPABILITY_SVM = 0x8000000, CAPABILITY_COHERENT_HOST_ACCESS = 0x10000000 };
enum { LINK_HYPERTRANSPORT = 1, LINK_PCIE = 2, LINK_XGMI = 11 };
enum { WEIGHT_OF_A_HOP = 15, FIRST_UNIQUE_ID = 1234567, CPU_CACHE_KIB = 32 };

/** One direction of a link between two nodes. */
struct link {
    unsigned type, weight;
    unsigned least_mb_per_s, most_mb_per_s;
};

unsigned topology_nodes(void)
{
    return machine()->numa_nodes + (unsigned)machine()->gpu_count;
}

const struct gpu *topology_gpu(unsigned node)
{
    return node < machine()->numa_nodes ? NULL : &machine()->gpus[node - machine()->numa_nodes];
}

/* In a hive (GPUs joined by Infinity Fabric), each GPU lists a link to every other. A link that
 * goes through other GPUs has no bandwidth in the list. */
static struct link peer_link(const struct gpu *from, const struct gpu *to)
{
    const struct node_plan *plan = &machine()->platform->node;
    struct route route = wiring_route(&plan->wiring, from->index, to->index);
    unsigned each = route.hops == 1 ? plan->link_mb_per_s : 0;
    return (struct link){.type = LINK_XGMI,
                         .weight = route.hops * WEIGHT_OF_A_HOP,
                         .least_mb_per_s = each,
                         .most_mb_per_s = route.width * each};
}

static struct link host_link(const struct gpu *gpu, unsigned numa_node)
{
    const struct node_plan *plan = &machine()->platform->node;
    bool is_indirect = numa_node != gpu->numa_node;
    return (struct link){.type = gpu->coherent_link ? LINK_XGMI : LINK_PCIE,
                         .weight = plan->host_weight + (is_indirect ? plan->numa_distance : 0),
                         .most_mb_per_s = umx_specs_of(gpu->platform->name)->link_mb_per_s};
}

static struct link link_between(unsigned from, unsigned to)
{
    const struct gpu *first = topology_gpu(from), *second = topology_gpu(to);
    if (first && second)
        return peer_link(first, second);
    if (first || second)
        return first ? host_link(first, to) : host_link(second, from);
    return (struct link){.type = LINK_HYPERTRANSPORT,
                         .weight = machine()->platform->node.numa_distance};
}

static bool is_gpu_of_another(unsigned node, unsigned numa_node)
{
    const struct gpu *gpu = topology_gpu(node);
    return gpu && !topology_gpu(numa_node) && gpu->numa_node != numa_node;
}

/** Lists the nodes at the other end of a node's direct or indirect links. @return their number. */
static unsigned list_links(unsigned node, bool indirect, unsigned ends[MACHINE_MOST_NODES])
{
    unsigned count = 0;
    for (unsigned end = 0; end < topology_nodes(); end++)
        if (end != node &&
            (is_gpu_of_another(node, end) || is_gpu_of_another(end, node)) == indirect)
            ends[count++] = end;
    return count;
}

/* If a CPU node lists no cache, ROCm reads the caches of the real NUMA node with that number. The
 * real host may have no such node, unless it is node 0. */
unsigned topology_count(unsigned node, enum topology_part part)
{
    unsigned ends[MACHINE_MOST_NODES];
    if (part != TOPOLOGY_CACHES)
        return list_links(node, part == TOPOLOGY_INDIRECT_LINKS, ends);
    if (!topology_gpu(node))
        return machine()->numa_nodes > 1;
    return machine()->platform->chip.l3_mib ? 3 : 2;
}

static uint64_t share_of_a_numa_node(long total)
{
    return ((uint64_t)total + machine()->numa_nodes - 1) / machine()->numa_nodes;
}

static void print_cpu(int out)
{
    bool is_in_hive = machine()->gpus[0].coherent_link;
    dprintf(out,
            "cpu_cores_count %" PRIu64 "\nsimd_count 0\ncpu_core_id_base 0\nhive_id %" PRIu64
            "\nmax_engine_clk_ccompute 2000\n",
            share_of_a_numa_node(sysconf(_SC_NPROCESSORS_ONLN)),
            is_in_hive ? machine()->platform->hive_id : 0);
}

static unsigned first_simd_id(const struct gpu *gpu)
{
    return 0x80001000u + gpu->index * 0x1000;
}

static void print_gpu(int out, const struct gpu *gpu)
{
    const struct platform *platform = gpu->platform;
    const struct chip *chip = &platform->chip;
    unsigned bus = platform->node.pci_bus[gpu->index];
    unsigned capability = chip->capability | (settings()->hmm ? CAPABILITY_SVM : 0) |
                          (gpu->coherent_link ? CAPABILITY_COHERENT_HOST_ACCESS : 0);
    dprintf(out,
            "cpu_cores_count 0\nsimd_count %u\nsimd_id_base %u\nmax_waves_per_simd 8\n"
            "lds_size_in_kb 64\ngds_size_in_kb 0\nnum_gws 64\nwave_front_size 64\n"
            "array_count %u\nsimd_arrays_per_engine 1\ncu_per_simd_array %u\nsimd_per_cu 4\n",
            4 * gpu->rates.compute_units, first_simd_id(gpu), chip->shader_arrays,
            chip->units_per_array);
    dprintf(out,
            "max_slots_scratch_cu 32\ngfx_target_version %u\nvendor_id 4098\ndevice_id %u\n"
            "location_id %u\ndomain %u\ndrm_render_minor %d\nhive_id %" PRIu64 "\n",
            gpu->target_version, platform->device_id, (bus & 0xff) << 8, bus >> 8,
            gpu->render_minor, platform->hive_id);
    dprintf(out,
            "num_sdma_engines 2\nnum_sdma_xgmi_engines %u\nnum_sdma_queues_per_engine 8\n"
            "num_cp_queues 24\nmax_engine_clk_fcompute %.0f\nlocal_mem_size 0\nfw_version %u\n"
            "sdma_fw_version %u\ndebug_prop 0\ncapability %u\nunique_id %u\nnum_xcc %u\n",
            chip->peer_engines, gpu->rates.die.hertz / 1e6, chip->firmware, chip->engine_firmware,
            capability, FIRST_UNIQUE_ID + gpu->index, chip->chiplets);
}

void topology_print_node(int out, const struct tree_subject *subject)
{
    unsigned node = subject->numbers[0];
    if (subject->gpu)
        print_gpu(out, subject->gpu);
    else
        print_cpu(out);
    dprintf(out, "mem_banks_count 1\ncaches_count %u\nio_links_count %u\np2p_links_count %u\n",
            topology_count(node, TOPOLOGY_CACHES), topology_count(node, TOPOLOGY_DIRECT_LINKS),
            topology_count(node, TOPOLOGY_INDIRECT_LINKS));
}

void topology_print_memory(int out, const struct tree_subject *subject)
{
    const struct gpu *gpu = subject->gpu;
    const struct chip *chip = &machine()->platform->chip;
    uint64_t host = share_of_a_numa_node(sysconf(_SC_PHYS_PAGES)) * (uint64_t)sysconf(_SC_PAGESIZE);
    dprintf(out, "heap_type %d\nsize_in_bytes %" PRIu64 "\nflags 0\nwidth %u\nmem_clk_max %u\n",
            gpu != NULL, gpu ? gpu->memory_bytes : host, gpu ? chip->memory_bits : 64,
            chip->memory_mhz);
}

void topology_print_cache(int out, const struct tree_subject *subject)
{
    enum { DATA = 1, OF_A_CPU = 4, OF_A_GPU = 8 };
    const struct gpu *gpu = subject->gpu;
    const struct chip *chip = &machine()->platform->chip;
    unsigned l2_mib = umx_specs_of(machine()->platform->name)->l2_mib / chip->chiplets;
    const unsigned kib[] = {gpu ? chip->l1_kib : CPU_CACHE_KIB, l2_mib << 10, chip->l3_mib << 10};
    dprintf(out,
            "processor_id_low %u\nlevel %u\nsize %u\ncache_line_size 64\ncache_lines_per_tag 1\n"
            "association 16\nlatency 0\ntype %d\nsibling_map 1\n",
            gpu ? first_simd_id(gpu) : 0, subject->numbers[1] + 1, kib[subject->numbers[1]],
            DATA | (gpu ? OF_A_GPU : OF_A_CPU));
}

static void print_link(int out, const struct tree_subject *subject, bool indirect)
{
    unsigned from = subject->numbers[0], ends[MACHINE_MOST_NODES] = {0};
    list_links(from, indirect, ends);
    unsigned to = ends[subject->numbers[1]];
    struct link link = link_between(from, to);
    dprintf(out,
            "type %u\nversion_major 0\nversion_minor 0\nnode_from %u\nnode_to %u\nweight %u\n"
            "min_latency 0\nmax_latency 0\nmin_bandwidth %u\nmax_bandwidth %u\n"
            "recommended_transfer_size 0\nflags 1\n",
            link.type, from, to, link.weight, link.least_mb_per_s, link.most_mb_per_s);
}

void topology_print_direct_link(int out, const struct tree_subject *subject)
{
    print_link(out, subject, false);
}

void topology_print_indirect_link(int out, const struct tree_subject *subject)
{
    print_link(out, subject, true);
}
