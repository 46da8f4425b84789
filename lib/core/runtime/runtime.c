/* Chooses the back end, once, and describes the machine through it. */
#include "core/runtime/runtime.h"

#include "base/error.h"
#include "base/sized.h"
#include "base/util.h"
#include "core/platform/xnack.h"
#include "emu/emulator.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct umx_backend *const backends[] = {&umx_backend_hip, &umx_backend_cuda,
                                                     &umx_backend_host};

static struct umx_runtime runtime;
static char why_host[UMX_MESSAGE_BYTES];
static const struct umx_backend *preferred;
static atomic_bool started;

static const struct umx_platform *platform_of(const umx_device *device)
{
    /* HSA_OVERRIDE_GFX_VERSION changes the processor that the runtime reports, so sysfs is
     * preferred. */
    const struct umx_gpu *gpu = umx_topology_find(umx_topology(), device->pci);
    if (gpu)
        return umx_platform_find(gpu->processor, gpu->coherent_link);
    char processor[sizeof device->target];
    snprintf(processor, sizeof processor, "%.*s", (int)strcspn(device->target, ":"),
             device->target);
    return umx_platform_find(processor, false);
}

static void add_place(umx_device *device)
{
    const struct umx_gpu *gpu = umx_topology_find(umx_topology(), device->pci);
    device->driver_id = gpu ? gpu->gpu_id : 0;
    device->numa_node = gpu ? gpu->numa_node : umx_pci_numa_node("", device->pci);
}

/* Some releases give every partition of a GPU the PCI address of the first. */
static void forget_repeated_ids(int count)
{
    for (int first = 0; first < count; first++) {
        uint64_t id = runtime.devices[first].device.driver_id;
        for (int other = first + 1; other < count; other++)
            if (runtime.devices[other].device.driver_id == id)
                runtime.devices[first].device.driver_id = runtime.devices[other].device.driver_id =
                    0;
    }
}

static umx_status describe_devices(const struct umx_backend *backend, int count)
{
    runtime.devices = calloc((size_t)count, sizeof *runtime.devices);
    if (!runtime.devices)
        return umx_fail(UMX_ERR_NO_MEMORY, "out of host memory");
    for (int number = 0; number < count; number++) {
        struct umx_runtime_device *entry = &runtime.devices[number];
        entry->device.size = sizeof entry->device;
        umx_status status = backend->describe(number, &entry->device);
        if (status) {
            free(runtime.devices);
            runtime.devices = NULL;
            return status;
        }
        entry->platform = platform_of(&entry->device);
        entry->device.platform = entry->platform->name;
        entry->device.source = entry->platform->source;
        entry->device.peak_gb_per_s *= entry->platform->transfers_per_clock;
        entry->device.shared_memory = entry->platform->model == UMX_MODEL_SHARED;
        add_place(&entry->device);
    }
    forget_repeated_ids(count);
    return UMX_OK;
}

static bool is_on_emulator(void)
{
    return dlsym(RTLD_DEFAULT, UMX_EMULATOR_SYMBOL);
}

static void note_mode(umx_machine *machine, const struct umx_backend *backend)
{
    machine->xnack = UMX_XNACK_UNSUPPORTED;
    for (int i = 0; i < machine->devices && machine->xnack == UMX_XNACK_UNSUPPORTED; i++)
        machine->xnack = umx_xnack_of_target(runtime.devices[i].device.target);
    const char *request = getenv("HSA_XNACK");
    machine->xnack_refused = backend->has_xnack && request && strcmp(request, "1") == 0 &&
                             machine->xnack != UMX_XNACK_ON;
    machine->emulated = backend->uses_kfd && is_on_emulator();
}

/* HIP lets every GPU of the process reach managed memory. Without XNACK the driver then has to keep
 * it mapped for all of them, so it moves pages only to a GPU that all the others can reach. */
static void note_hives(const umx_machine *machine)
{
    const struct umx_topology *topology = umx_topology();
    for (int i = 0; i < machine->devices; i++) {
        struct umx_runtime_device *entry = &runtime.devices[i];
        const struct umx_gpu *gpu = umx_topology_find(topology, entry->device.pci);
        for (int j = 0; gpu && j < machine->devices; j++) {
            const struct umx_gpu *other =
                umx_topology_find(topology, runtime.devices[j].device.pci);
            if (other && umx_gpus_share_hive(gpu, other))
                entry->hive |= umx_device_bit(j);
            else if (other && machine->xnack != UMX_XNACK_ON)
                entry->ignores_prefetch = entry->platform->model == UMX_MODEL_DISCRETE;
        }
    }
}

static bool try_backend(const struct umx_backend *backend)
{
    umx_machine machine = {.size = sizeof machine, .backend = backend->name, .why_host = ""};
    umx_status status = backend->start(&machine);
    if (!status)
        status = describe_devices(backend, machine.devices);
    runtime.status = status == UMX_ERR_NO_MEMORY ? status : UMX_OK;
    if (status) {
        size_t used = strlen(why_host);
        snprintf(why_host + used, sizeof why_host - used, "%s%s", used ? "; " : "",
                 umx_last_error());
        return false;
    }
    note_mode(&machine, backend);
    note_hives(&machine);
    runtime.backend = backend;
    runtime.machine = machine;
    runtime.basis = machine.emulated ? UMX_BASIS_MODELLED : UMX_BASIS_MEASURED;
    return true;
}

static const char *requested_name(void)
{
    const char *name = getenv("UMX_BACKEND");
    return name && *name ? name : NULL;
}

/* The back end that a test, the user or the process has settled on, or NULL. */
static const struct umx_backend *settled_backend(void)
{
    if (preferred)
        return preferred;
    const char *name = requested_name();
    for (size_t i = 0; i < UMX_COUNT(backends); i++)
        if (name ? strcasecmp(name, backends[i]->name) == 0 : backends[i]->is_loaded())
            return backends[i];
    return NULL;
}

static void choose(void)
{
    runtime = (struct umx_runtime){
        .backend = &umx_backend_host,
        .machine = {.size = sizeof(umx_machine), .backend = "host", .why_host = why_host},
        .basis = UMX_BASIS_MEASURED,
    };
    const struct umx_backend *settled = settled_backend();
    if (settled) {
        try_backend(settled);
    } else if (requested_name()) {
        runtime.status = UMX_ERR_INVALID;
        snprintf(why_host, sizeof why_host, "UMX_BACKEND is '%.64s', not hip, cuda or host",
                 requested_name());
    } else if (!try_backend(&umx_backend_hip) && !runtime.status) {
        try_backend(&umx_backend_cuda);
    }
    atomic_store_explicit(&started, true, memory_order_release);
}

bool umx_runtime_is_started(void)
{
    return atomic_load_explicit(&started, memory_order_acquire);
}

const struct umx_runtime *umx_runtime(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!umx_runtime_is_started())
        pthread_once(&once, choose);
    return &runtime;
}

umx_basis umx_runtime_basis(void)
{
    if (umx_runtime_is_started())
        return runtime.basis;
    return is_on_emulator() ? UMX_BASIS_MODELLED : UMX_BASIS_MEASURED;
}

bool umx_runtime_expects_kfd(void)
{
    const struct umx_backend *backend =
        umx_runtime_is_started() ? runtime.backend : settled_backend();
    return backend && backend->uses_kfd;
}

void umx_runtime_prefer(const struct umx_backend *backend)
{
    preferred = backend;
}

umx_status umx_runtime_resolve_device(int *number)
{
    int count = umx_runtime()->machine.devices;
    if (count == 0)
        return umx_fail(runtime.status ? runtime.status : UMX_ERR_NO_DEVICE, "no GPU is usable: %s",
                        why_host);
    if (*number == UMX_CURRENT_DEVICE)
        return runtime.backend->get_device(number);
    if (*number < 0 || *number >= count)
        return umx_fail(UMX_ERR_NO_DEVICE,
                        "there is no GPU %d; this process sees %d, numbered from 0", *number,
                        count);
    return UMX_OK;
}

umx_status umx_machine_query(umx_machine *machine)
{
    umx_status status = umx_check_struct(machine, UMX_SIZED_MACHINE);
    if (status)
        return status;
    if (umx_runtime()->status)
        return umx_fail(runtime.status, "%s", why_host);
    umx_copy_struct(machine, &runtime.machine);
    return UMX_OK;
}

umx_status umx_device_query(int number, umx_device *device)
{
    umx_status status = umx_check_struct(device, UMX_SIZED_DEVICE);
    if (!status)
        status = umx_runtime_resolve_device(&number);
    if (!status)
        umx_copy_struct(device, &runtime.devices[number].device);
    return status;
}
