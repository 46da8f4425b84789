/* Putting host pages on a NUMA node, through libnuma. */
#ifndef UMX_PLATFORM_BINDING_H
#define UMX_PLATFORM_BINDING_H

#include <umx.h>

/** Checks that this process may take memory from @p node. */
umx_status umx_node_check(int node);

/** Binds whole pages to a node and moves those that exist. UMX_ANY_NODE lifts the binding. */
umx_status umx_bind_range(void *start, size_t bytes, int node);

/** A thread's memory policy, kept while it is bound to one node. */
struct umx_policy {
    int mode;
    struct bitmask *nodes;
};

/** Binds the calling thread's new pages to @p node, for allocators that fill pages at once.
 *  After success the caller must call umx_unbind_thread(). */
umx_status umx_bind_thread(int node, struct umx_policy *saved);
void umx_unbind_thread(struct umx_policy *saved);

#endif
