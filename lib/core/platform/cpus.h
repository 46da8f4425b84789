/* Sets of CPUs, and which of them are nearest each GPU. */
#ifndef UMX_PLATFORM_CPUS_H
#define UMX_PLATFORM_CPUS_H

#include "core/platform/topology.h"

#include <sched.h>

/** Reads a kernel list such as "0-7,64-71", up to its first flaw and to CPU_SETSIZE. */
void umx_cpus_parse(const char *list, cpu_set_t *cpus);

/** The same form back. Meant to be used within one expression. */
struct umx_cpu_list {
    char text[CPU_SETSIZE * 5];
} umx_cpus_format(const cpu_set_t *cpus);

/** The CPUs of a NUMA node below @p root; none if it is unknown. */
void umx_node_cpus(const char *root, int node, cpu_set_t *cpus);

/** The cores to give GPU number @p index, with their hardware threads.
 *
 * Sysfs says only which NUMA node is nearest. GPUs that share a node get equal runs of its cores
 * in PCI order, which on Frontier's and LUMI's nodes is the documented wiring. */
void umx_nearest_cpus(const struct umx_topology *topology, const char *root, int index,
                      cpu_set_t *cpus);

#endif
