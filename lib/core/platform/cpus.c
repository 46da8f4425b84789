#include "core/platform/cpus.h"

#include "core/platform/sysfs.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

void umx_cpus_parse(const char *list, cpu_set_t *cpus)
{
    CPU_ZERO(cpus);
    while (isdigit((unsigned char)*list)) {
        char *end;
        size_t first = strtoul(list, &end, 10);
        size_t last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
        for (size_t cpu = first; cpu <= last && cpu < CPU_SETSIZE; cpu++)
            CPU_SET(cpu, cpus);
        list = end + (*end == ',');
    }
}

struct umx_cpu_list umx_cpus_format(const cpu_set_t *cpus)
{
    struct umx_cpu_list list = {""};
    char *end = list.text;
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, cpus))
            continue;
        size_t first = cpu;
        while (CPU_ISSET(cpu + 1, cpus))
            cpu++;
        end += sprintf(end, "%s%zu", end == list.text ? "" : ",", first);
        if (cpu > first)
            end += sprintf(end, "-%zu", cpu);
    }
    return list;
}

void umx_node_cpus(const char *root, int node, cpu_set_t *cpus)
{
    struct umx_sysfs_file file;
    umx_sysfs_read(&file, root, "/sys/devices/system/node/node%d/cpulist", node);
    umx_cpus_parse(file.text, cpus);
}

static void threads_of_core(const char *root, size_t cpu, cpu_set_t *threads)
{
    struct umx_sysfs_file file;
    umx_sysfs_read(&file, root, "/sys/devices/system/cpu/cpu%zu/topology/thread_siblings_list",
                   cpu);
    umx_cpus_parse(file.text, threads);
    CPU_SET(cpu, threads);
}

/* Lists the first hardware thread of each core of a node, and returns how many there are. */
static int cores_of_node(const char *root, int node, size_t cores[CPU_SETSIZE])
{
    cpu_set_t cpus, seen, threads;
    umx_node_cpus(root, node, &cpus);
    CPU_ZERO(&seen);
    int count = 0;
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, &cpus) || CPU_ISSET(cpu, &seen))
            continue;
        cores[count++] = cpu;
        threads_of_core(root, cpu, &threads);
        CPU_OR(&seen, &seen, &threads);
    }
    return count;
}

void umx_nearest_cpus(const struct umx_topology *topology, const char *root, int index,
                      cpu_set_t *cpus)
{
    const struct umx_gpu *gpu = &topology->gpus[index];
    int sharers = 1, position = 0;
    for (int i = 0; i < topology->count; i++) {
        if (i != index && topology->gpus[i].numa_node == gpu->numa_node) {
            sharers++;
            position += strcmp(topology->gpus[i].pci, gpu->pci) < 0;
        }
    }
    size_t cores[CPU_SETSIZE];
    int count = cores_of_node(root, gpu->numa_node, cores);
    int first = count < sharers ? 0 : position * count / sharers;
    int end = count < sharers ? count : (position + 1) * count / sharers;

    CPU_ZERO(cpus);
    for (int core = first; core < end && core < count; core++) {
        cpu_set_t threads;
        threads_of_core(root, cores[core], &threads);
        CPU_OR(cpus, cpus, &threads);
    }
}
