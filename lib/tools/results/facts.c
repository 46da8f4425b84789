#include "tools/results/facts.h"

#include <stdlib.h>
#include <string.h>

static const struct umx_shape gpu_keys[] = {
    {MEMBER(umx_gpu_facts, name, UMX_TEXT)},
    {MEMBER(umx_gpu_facts, platform, UMX_TEXT)},
    {MEMBER(umx_gpu_facts, target, UMX_TEXT)},
    {MEMBER(umx_gpu_facts, pci, UMX_TEXT)},
    {MEMBER(umx_gpu_facts, host_link, UMX_TEXT)},
    {MEMBER(umx_gpu_facts, numactl, UMX_TEXT)},
    {MEMBER(umx_gpu_facts, index, UMX_TALLY)},
    {MEMBER(umx_gpu_facts, device, UMX_TALLY)},
    {MEMBER(umx_gpu_facts, compute_units, UMX_TALLY)},
    {MEMBER(umx_gpu_facts, numa_node, UMX_TALLY)},
    {MEMBER(umx_gpu_facts, memory_bytes, UMX_WHOLE)},
    {MEMBER(umx_gpu_facts, cache_bytes, UMX_WHOLE)},
    {MEMBER(umx_gpu_facts, svm, UMX_FLAG)},
    {MEMBER(umx_gpu_facts, shared_memory, UMX_FLAG)},
    {0},
};

static const struct umx_shape link_keys[] = {
    {MEMBER(umx_link_facts, gpu, UMX_WHOLE)},
    {MEMBER(umx_link_facts, peer, UMX_WHOLE)},
    {MEMBER(umx_link_facts, link, UMX_TEXT)},
    {MEMBER(umx_link_facts, type, UMX_TEXT)},
    {MEMBER(umx_link_facts, hops, UMX_WHOLE)},
    {MEMBER(umx_link_facts, width, UMX_WHOLE)},
    {MEMBER(umx_link_facts, peak_gb_per_s, UMX_AMOUNT)},
    {0},
};

const struct umx_shape umx_machine_keys[] = {
    {MEMBER(umx_machine_facts, emulated, UMX_FLAG)},
    {MEMBER(umx_machine_facts, host, UMX_TEXT)},
    {MEMBER(umx_machine_facts, backend, UMX_TEXT)},
    {MEMBER(umx_machine_facts, runtime_version, UMX_TEXT)},
    {MEMBER(umx_machine_facts, kernel_version, UMX_TEXT)},
    {MEMBER(umx_machine_facts, xnack, UMX_TEXT)},
    {MEMBER(umx_machine_facts, xnack_basis, UMX_TEXT)},
    {MEMBER(umx_machine_facts, xnack_why, UMX_TEXT)},
    {MEMBER(umx_machine_facts, why_no_gpu, UMX_TEXT)},
    {MEMBER(umx_machine_facts, why_emulated, UMX_TEXT)},
    {MEMBER(umx_machine_facts, rank, UMX_TALLY)},
    {MEMBER(umx_machine_facts, gpu, UMX_OBJECT), .parts = gpu_keys},
    {MEMBER(umx_machine_facts, gpus, UMX_LIST), .parts = FIELDS(OBJECT_AT("", gpu_keys))},
    {MEMBER(umx_machine_facts, links, UMX_LIST), .parts = FIELDS(OBJECT_AT("", link_keys))},
    {MEMBER(umx_machine_facts, devices, UMX_TALLY)},
    {0},
};

struct umx_gpu_facts umx_gpu_facts(const json_t *object)
{
    struct umx_gpu_facts gpu = {.known = object};
    umx_shape_read(object, gpu_keys, &gpu);
    return gpu;
}

struct umx_link_facts umx_link_facts(const json_t *object)
{
    struct umx_link_facts link;
    umx_shape_read(object, link_keys, &link);
    return link;
}

struct umx_machine_facts umx_machine_facts(const json_t *object)
{
    struct umx_machine_facts machine = {.known = object};
    umx_shape_read(object, umx_machine_keys, &machine);
    return machine;
}

json_t *umx_machine_device(const struct umx_machine_facts *machine, int device)
{
    for (size_t i = 0; i < json_array_size(machine->gpus); i++) {
        struct umx_number number = umx_gpu_facts(json_array_get(machine->gpus, i)).device;
        if (number.known && number.value == device)
            return json_array_get(machine->gpus, i);
    }
    return NULL;
}

size_t umx_machine_count_devices(const struct umx_machine_facts *machine)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(machine->gpus); i++)
        count += umx_gpu_facts(json_array_get(machine->gpus, i)).device.known;
    return count;
}

bool umx_machine_is_cuda(const struct umx_machine_facts *machine)
{
    return strcmp(machine->backend, "cuda") == 0;
}

long umx_machine_hip_major(const struct umx_machine_facts *machine)
{
    return strcmp(machine->backend, "hip") == 0 ? strtol(machine->runtime_version, NULL, 10) : 0;
}

bool umx_gpu_has_xnack(const struct umx_gpu_facts *gpu)
{
    return strstr(gpu->target, "xnack");
}

struct umx_text umx_gpu_processor(const struct umx_gpu_facts *gpu)
{
    return umx_text("%.*s", (int)strcspn(gpu->target, ":"), gpu->target);
}

struct umx_text umx_machine_versions(const struct umx_machine_facts *machine,
                                     const struct umx_gpu_facts *gpu)
{
    return umx_text("%s, %s; %s %s; Linux %s", gpu->name, umx_gpu_processor(gpu).text,
                    umx_machine_is_cuda(machine) ? "CUDA" : "HIP", machine->runtime_version,
                    machine->kernel_version);
}
