#include "emu/kfd/requests.h"

#include "emu/device/device.h"
#include "emu/device/events.h"
#include "emu/device/kfd.h"
#include "emu/device/settings.h"
#include "emu/kfd/allocations.h"
#include "emu/kfd/ipc.h"
#include "emu/kfd/objects.h"
#include "emu/kfd/svm.h"
#include "emu/memory/lock.h"
#include "emu/memory/memory.h"
#include "emu/memory/refusal.h"
#include "emu/memory/smi.h"
#include "emu/memory/touch.h"
#include "emu/queues/queues.h"

#include <errno.h>

/** For settings of hardware that the emulator does not have: caches, trap handlers, CU masks. */
static int accept(void *request)
{
    (void)request;
    return 0;
}

/** For the debugger's interface. ROCr tries it, and goes on when it fails. */
static int decline(void *request)
{
    (void)request;
    return EINVAL;
}

static int get_version(void *request)
{
    /* What the runtime does with each version of the interface:
     * 1.14: events have ages, so several threads of ROCm 6 can sleep on one signal.
     * 1.15: ROCr offers the virtual memory API, with which ROCm 7 reserves managed memory.
     * 1.16: hipDeviceMallocContiguous works. */
    *(struct kfd_version *)request = (struct kfd_version){1, 16};
    return 0;
}

/** ROCr converts GPU timestamps to host time with the ratio of these two clocks. Both are exact
 *  multiples of the host's time, so the ratio never changes and modelled intervals stay exact. */
static int get_clock_counters(void *request)
{
    uint64_t ticks = clock_read_counter(&machine()->clock);
    *(struct kfd_clock_counters *)request = (struct kfd_clock_counters){
        .gpu = ticks,
        .cpu = ticks * CLOCK_TICK_NS,
        .system = ticks * CLOCK_TICK_NS,
        .system_hertz = 1000000000,
    };
    return 0;
}

static struct kfd_aperture aperture_of(const struct gpu *gpu)
{
    return (struct kfd_aperture){
        .lds_base = ISA_LDS_APERTURE,
        .lds_limit = ISA_LDS_APERTURE + ISA_APERTURE_BYTES - 1,
        .scratch_base = ISA_SCRATCH_APERTURE,
        .scratch_limit = ISA_SCRATCH_APERTURE + ISA_APERTURE_BYTES - 1,
        .gpuvm_base = 0x10000,
        .gpuvm_limit = (UINT64_C(1) << 47) - 1,
        .gpu_id = gpu->id,
    };
}

/** Fills as many entries as there is room for. With room for none, it only counts the GPUs. */
static int get_apertures(void *request)
{
    struct kfd_apertures *apertures = request;
    struct kfd_aperture *entries = (struct kfd_aperture *)apertures->array;
    GPUS_FOREACH (gpu)
        if (gpu->index < apertures->count)
            entries[gpu->index] = aperture_of(gpu);
    if (!apertures->count || apertures->count > machine()->gpu_count)
        apertures->count = (uint32_t)machine()->gpu_count;
    return 0;
}

static int get_tile_config(void *request)
{
    struct kfd_tile_config *config = request;
    config->tile_count = config->macro_tile_count = 0;
    return 0;
}

/** A runtime starts here, so this is where the user learns if CPU touches cannot be seen. */
static int acquire_vm(void *request)
{
    device_note_runtime();
    if (settings()->hmm)
        touch_support();
    return accept(request);
}

static int set_xnack_mode(void *request)
{
    int32_t *mode = request;
    if (!settings()->hmm)
        return EPERM;
    if (*mode < 0)
        *mode = device_xnack();
    else if (queues_exist())
        return EBUSY;
    else
        device_set_xnack(*mode);
    return 0;
}

static int available_memory(void *request)
{
    struct kfd_available_memory *available = request;
    const struct gpu *gpu = machine_gpu_with_id(available->gpu_id);
    if (!gpu)
        return EINVAL;
    available->bytes = gpu_available_bytes(gpu);
    return 0;
}

static int create_queue(void *request)
{
    uint32_t type = ((const struct kfd_create_queue *)request)->type;
    if (type == KFD_QUEUE_AQL || type == KFD_QUEUE_SDMA || type == KFD_QUEUE_SDMA_XGMI)
        return queues_create(request);
    refusal_report("queues of type %u%s are not emulated, so the request fails", type,
                   type ? "" : " (PM4)");
    return EINVAL;
}

static int open_smi_events(void *request)
{
    memory_refresh_from_now_on();
    return smi_open(request);
}

static int wait_events(void *request)
{
    queues_poke();
    return events_wait(request);
}

static const struct request {
    const char *name;
    int (*serve)(void *request); /**< NULL if it is not emulated. */
    bool locks_memory;
} requests[] = {
    [0x01] = {"GET_VERSION", get_version, false},
    [0x02] = {"CREATE_QUEUE", create_queue, false},
    [0x03] = {"DESTROY_QUEUE", queues_destroy, false},
    [0x04] = {"SET_MEMORY_POLICY", accept, false},
    [0x05] = {"GET_CLOCK_COUNTERS", get_clock_counters, false},
    [0x06] = {"GET_PROCESS_APERTURES", NULL, false},
    [0x07] = {"UPDATE_QUEUE", queues_update, false},
    [0x08] = {"CREATE_EVENT", events_create, false},
    [0x09] = {"DESTROY_EVENT", events_destroy, false},
    [0x0a] = {"SET_EVENT", events_set, false},
    [0x0b] = {"RESET_EVENT", events_reset, false},
    [0x0c] = {"WAIT_EVENTS", wait_events, false},
    [0x0d] = {"DBG_REGISTER", NULL, false},
    [0x0e] = {"DBG_UNREGISTER", NULL, false},
    [0x0f] = {"DBG_ADDRESS_WATCH", NULL, false},
    [0x10] = {"DBG_WAVE_CONTROL", NULL, false},
    [0x11] = {"SET_SCRATCH_BACKING_VA", accept, false},
    [0x12] = {"GET_TILE_CONFIG", get_tile_config, false},
    [0x13] = {"SET_TRAP_HANDLER", accept, false},
    [0x14] = {"GET_PROCESS_APERTURES_NEW", get_apertures, false},
    [0x15] = {"ACQUIRE_VM", acquire_vm, true},
    [0x16] = {"ALLOC_MEMORY_OF_GPU", objects_allocate, true},
    [0x17] = {"FREE_MEMORY_OF_GPU", objects_free, true},
    [0x18] = {"MAP_MEMORY_TO_GPU", allocations_map, true},
    [0x19] = {"UNMAP_MEMORY_FROM_GPU", allocations_unmap, true},
    [0x1a] = {"SET_CU_MASK", accept, false},
    [0x1b] = {"GET_QUEUE_WAVE_STATE", NULL, false},
    [0x1c] = {"GET_DMABUF_INFO", ipc_describe_descriptor, true},
    [0x1d] = {"IMPORT_DMABUF", ipc_import_descriptor, true},
    [0x1e] = {"ALLOC_QUEUE_GWS", accept, false},
    [0x1f] = {"SMI_EVENTS", open_smi_events, true},
    [0x20] = {"SVM", svm_request, false},
    [0x21] = {"SET_XNACK_MODE", set_xnack_mode, false},
    [0x22] = {"CRIU_OP", NULL, false},
    [0x23] = {"AVAILABLE_MEMORY", available_memory, true},
    [0x24] = {"EXPORT_DMABUF", ipc_export_descriptor, true},
    [0x25] = {"RUNTIME_ENABLE", decline, false},
    [0x26] = {"DBG_TRAP", decline, false},
    /* From AMD's out-of-tree driver. */
    [0x80] = {"IPC_IMPORT_HANDLE", ipc_import_handle, true},
    [0x81] = {"IPC_EXPORT_HANDLE", ipc_export_handle, true},
    [0x82] = {"DBG_TRAP", decline, false},
    [0x83] = {"CROSS_MEMORY_COPY", NULL, false},
    [0x84] = {"RLC_SPM", NULL, false},
    [0x85] = {"PC_SAMPLE", NULL, false},
};

/** A real driver gives the same error for a request that it lacks, and ROCm passes the error on. */
static int refuse(unsigned number, const char *name)
{
    if (name)
        refusal_report("the request AMDKFD_IOC_%s is not emulated, so it fails", name);
    else
        refusal_report("the amdkfd request 0x%02x is not emulated, so it fails", number);
    return EINVAL;
}

int requests_serve(unsigned number, void *arguments)
{
    if (number >= sizeof requests / sizeof *requests)
        return refuse(number, NULL);
    const struct request *request = &requests[number];
    if (!request->serve)
        return refuse(number, request->name);
    if (!arguments)
        return EFAULT;

    if (request->locks_memory)
        memory_lock();
    int error = request->serve(arguments);
    if (request->locks_memory)
        memory_unlock();
    return error;
}
