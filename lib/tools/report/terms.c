/* What the page's words mean, for a reader who is about to port. */
#include "base/util.h"
#include "core/platform/kinds.h"
#include "tools/report/draft.h"

static const struct {
    const char *hip, *cuda;
} calls[UMX_KIND_COUNT] = {
    [UMX_KIND_SYSTEM] = {"malloc or new", "malloc or new"},
    [UMX_KIND_SYSTEM_COARSE] = {"malloc, then hipMemAdviseSetCoarseGrain", ""},
    [UMX_KIND_REGISTERED] = {"malloc, then hipHostRegister", "malloc, then cudaHostRegister"},
    [UMX_KIND_PINNED] = {"hipHostMalloc", "cudaHostAlloc or cudaMallocHost"},
    [UMX_KIND_PINNED_COARSE] = {"hipHostMalloc with hipHostMallocNonCoherent", ""},
    [UMX_KIND_DEVICE] = {"hipMalloc", "cudaMalloc"},
    [UMX_KIND_DEVICE_COARSE] = {"hipExtMallocWithFlags with hipDeviceMallocDefault", ""},
    [UMX_KIND_DEVICE_FINE] = {"hipExtMallocWithFlags with hipDeviceMallocFinegrained", ""},
    [UMX_KIND_DEVICE_UNCACHED] = {"hipExtMallocWithFlags with hipDeviceMallocUncached", ""},
    [UMX_KIND_MANAGED] = {"hipMallocManaged", "cudaMallocManaged"},
    [UMX_KIND_MANAGED_COARSE] = {"hipMallocManaged, then hipMemAdviseSetCoarseGrain", ""},
};

static const char *const terms[][2] = {
    {"Grain", "Fine-grained memory stays coherent with the CPU while a kernel runs. Coarse-grained "
              "memory does so only between kernels, so the GPU can cache it. CUDA has no such "
              "setting."},
    {"XNACK", "An AMD GPU's mode in which it retries an access after a page fault. Pages can then "
              "migrate on demand, and kernels can use malloc memory. HSA_XNACK=1 turns it on."},
    {"Zero-copy", "The GPU uses host memory where it is, across the link, at each access."},
    {"APU", "A CPU and a GPU that share one memory, as in an MI300A. Every access is local and no "
            "page migrates, but a copy still takes time."},
    {"xGMI",
     "AMD's link between GPUs, also called Infinity Fabric. Some pairs have several side by "
     "side, and some have none and are routed through other GPUs."},
    {"Hardware FP atomic", "An atomic add in one instruction, as -munsafe-fp-atomics gives. An "
                           "MI200 silently drops it on fine-grained memory."},
    {"CAS loop", "An atomic add by compare-and-swap, repeated until it succeeds. It is slower."},
    {"Unstable (~)", "A figure that varied by more than 5% while it was measured. No conclusion "
                     "rests on it unless that holds at both ends of its uncertainty."},
};

void umx_draft_terms(struct umx_draft *draft)
{
    static const struct umx_column columns[] = {
        {.title = "kind"}, {.title = "HIP"}, {.title = "CUDA"}};
    if (draft->count == 0)
        return;
    umx_page_section(draft->page, "terms", "Terms");
    struct umx_card *card =
        umx_page_card(draft->page, (struct umx_card){"Words", .basis = "documented"});
    for (size_t i = 0; i < UMX_COUNT(terms); i++)
        umx_card_add(card, (struct umx_remark){terms[i][0], .text = terms[i][1]});

    struct umx_table table =
        UMX_TABLE_OF("The call that makes each kind of memory.", NULL, columns);
    table.prose = true;
    for (umx_kind kind = 0; kind < UMX_KIND_COUNT; kind++) {
        umx_table_put(&table, (struct umx_cell){umx_kind_name(kind), .tone = UMX_CODE});
        umx_table_cell(&table, calls[kind].hip);
        umx_table_cell(&table, calls[kind].cuda);
    }
    umx_page_table(draft->page, table);
}
