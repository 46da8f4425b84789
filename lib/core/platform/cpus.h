/* Sets of CPUs, and which of them are nearest each GPU. */
#ifndef UMX_PLATFORM_CPUS_H
#define UMX_PLATFORM_CPUS_H

#include "core/platform/topology.h"

#include <sched.h>

/** Reads a list of CPUs in Linux's form, such as "0-7,64-71". It stops at the first malformed part,
 *  and ignores CPUs from CPU_SETSIZE on. */
void umx_cpus_parse(const char *list, cpu_set_t *cpus);

/** Formats a set of CPUs in that form. The text is returned by value, so use it within one
 *  expression. */
struct umx_cpu_list {
    char text[CPU_SETSIZE * 5];
} umx_cpus_format(const cpu_set_t *cpus);

/** The CPUs of a NUMA node below @p root; none if it is unknown. */
void umx_node_cpus(const char *root, int node, cpu_set_t *cpus);

/** Finds the cores that are nearest to GPU number @p index, with their hardware threads.
 *
 *  Sysfs says only which NUMA node is nearest. If several GPUs share a node, its cores are divided
 *  evenly among them, in the order of their PCI addresses. On Frontier and LUMI, that matches the
 *  documented wiring. */
void umx_nearest_cpus(const struct umx_topology *topology, const char *root, int index,
                      cpu_set_t *cpus);

#endif
