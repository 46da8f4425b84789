/* Where pages are, from the CPU's page tables. Nothing here touches or faults a page. */
#ifndef UMX_OBSERVE_RESIDENCY_H
#define UMX_OBSERVE_RESIDENCY_H

#include <umx.h>

struct umx_residency {
    bool known;
    int numa_node; /**< The node of the first host page, or UMX_ANY_NODE. */
    size_t host, device, untouched;
};

/** Returns how many pages a range touches. */
size_t umx_pages_spanned(uintptr_t start, size_t bytes);

/** Counts where the pages of an ordinary mapping are. A page in swap looks like a page on a PCIe
 *  GPU. Such pages count as device pages if @p gpu_may_hold, and as host pages otherwise. */
struct umx_residency umx_residency_of(uintptr_t start, size_t bytes, bool gpu_may_hold);

/** Whether an address is in the brk heap or the main stack. After the first call it is cheap. */
bool umx_in_heap(uintptr_t address);

/** Whether every page of a range is mapped. */
bool umx_is_mapped(uintptr_t start, size_t bytes);

#endif
