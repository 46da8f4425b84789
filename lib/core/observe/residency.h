/* Where pages are, from the CPU's page tables. Nothing here touches or faults a page. */
#ifndef UMX_OBSERVE_RESIDENCY_H
#define UMX_OBSERVE_RESIDENCY_H

#include <umx.h>

struct umx_residency {
    bool known;
    int numa_node; /**< Of the first host page, or UMX_ANY_NODE. */
    size_t host, device, untouched;
};

/** How many pages hold some of a range. */
size_t umx_pages_spanned(uintptr_t start, size_t bytes);

/** Counts the pages of an ordinary mapping. A page in swap looks like one on a PCIe GPU, so
 *  without @p gpu_may_hold such pages count as the host's, and with it as the device's. */
struct umx_residency umx_residency_of(uintptr_t start, size_t bytes, bool gpu_may_hold);

/** Whether an address is in the brk heap or the main stack. After the first call it is cheap. */
bool umx_in_heap(uintptr_t address);

/** Whether every page of a range is mapped. */
bool umx_is_mapped(uintptr_t start, size_t bytes);

#endif
