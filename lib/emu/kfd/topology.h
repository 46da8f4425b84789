/* The texts of the driver's topology: what it tells of each node, its memory, caches and links.
 * Each function writes one file to the descriptor @p out. Thread-safe. */
#ifndef UMX_EMU_KFD_TOPOLOGY_H
#define UMX_EMU_KFD_TOPOLOGY_H

#include "emu/kfd/tree.h"

/** An indirect link joins a GPU to a NUMA node other than its own. */
enum topology_part { TOPOLOGY_CACHES, TOPOLOGY_DIRECT_LINKS, TOPOLOGY_INDIRECT_LINKS };

unsigned topology_nodes(void);

/** The GPU that @p node is, or NULL for one of the host's. */
const struct gpu *topology_gpu(unsigned node);

/** How many of them @p node has. */
unsigned topology_count(unsigned node, enum topology_part part);

/** The subject's first number is the node. For the last three functions, its second number says
 *  which cache or link of that node is meant. */
void topology_print_node(int out, const struct tree_subject *subject);
void topology_print_memory(int out, const struct tree_subject *subject);
void topology_print_cache(int out, const struct tree_subject *subject);
void topology_print_direct_link(int out, const struct tree_subject *subject);
void topology_print_indirect_link(int out, const struct tree_subject *subject);

#endif
