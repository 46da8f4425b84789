/* The `machine` of a survey, a trace or `umx info`, as it is read. docs/reference/json.md has the
 * meanings.
 */
#ifndef UMX_RESULTS_FACTS_H
#define UMX_RESULTS_FACTS_H

#include "base/shape.h"
#include "base/text.h"

struct umx_gpu_facts {
    bool known;
    const char *name, *platform, *target, *pci, *host_link, *numactl;
    struct umx_number index, device, compute_units, numa_node;
    double memory_bytes, cache_bytes;
    enum umx_flag svm, shared_memory;
};

/** An entry of the machine's `links`. */
struct umx_link_facts {
    double gpu, peer, hops, width, peak_gb_per_s;
    const char *link, *type;
};

struct umx_machine_facts {
    bool known;
    enum umx_flag emulated;
    const char *host, *backend, *runtime_version, *kernel_version;
    const char *xnack, *xnack_basis, *xnack_why, *why_no_gpu, *why_emulated;
    struct umx_number rank;
    struct umx_gpu_facts gpu;  /**< The one that was surveyed or traced. */
    struct umx_number devices; /**< How many GPUs the runtime saw. */
    const json_t *gpus, *links;
};

extern const struct umx_shape umx_machine_keys[];

/** Each borrows from @p object, which can be NULL. */
struct umx_gpu_facts umx_gpu_facts(const json_t *object);
struct umx_link_facts umx_link_facts(const json_t *object);
struct umx_machine_facts umx_machine_facts(const json_t *object);

/** The entry of `gpus` that has a device number in the runtime, or NULL. */
json_t *umx_machine_device(const struct umx_machine_facts *machine, int device);
size_t umx_machine_count_devices(const struct umx_machine_facts *machine);

bool umx_machine_is_cuda(const struct umx_machine_facts *machine);

/** The release of HIP, such as 7; 0 for CUDA, or if it is not known. */
long umx_machine_hip_major(const struct umx_machine_facts *machine);

/** Whether the GPU has XNACK modes at all. */
bool umx_gpu_has_xnack(const struct umx_gpu_facts *gpu);

/** Its target without the features, such as "gfx90a". */
struct umx_text umx_gpu_processor(const struct umx_gpu_facts *gpu);

/** One line: the GPU, the runtime and the kernel. */
struct umx_text umx_machine_versions(const struct umx_machine_facts *machine,
                                     const struct umx_gpu_facts *gpu);

#endif
