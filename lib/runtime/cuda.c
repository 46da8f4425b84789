/* The CUDA back end, for CUDA 12 and 13. CUDA has no grain, so it has no kind that names one. */
#include "base/error.h"
#include "runtime/cuda_abi.h"
#include "runtime/library.h"
#include "runtime/runtime.h"

#include <string.h>

static struct {
    int (*RuntimeGetVersion)(int *);
    int (*GetDeviceCount)(int *);
    int (*GetDevice)(int *);
    int (*SetDevice)(int);
    int (*GetDeviceProperties)(void *, int);
    int (*DeviceGetAttribute)(int *, int, int);
    int (*DeviceGetPCIBusId)(char *, int, int);
    int (*Malloc)(void **, size_t);
    int (*HostAlloc)(void **, size_t, unsigned);
    int (*MallocManaged)(void **, size_t, unsigned);
    int (*HostRegister)(void *, size_t, unsigned);
    int (*HostGetDevicePointer)(void **, void *, unsigned);
    int (*Free)(void *);
    int (*FreeHost)(void *);
    int (*HostUnregister)(void *);
    union {
        int (*MemAdvise)(const void *, size_t, int, struct cuda_location);
        int (*MemAdvise12)(const void *, size_t, int, int);
    };
    union {
        int (*MemPrefetchAsync)(const void *, size_t, struct cuda_location, unsigned, void *);
        int (*MemPrefetchAsync12)(const void *, size_t, int, void *);
    };
    int (*StreamSynchronize)(void *);
    int (*PointerGetAttributes)(struct cuda_pointer_attributes *, const void *);
} cuda;

static int major;

static struct umx_library library;

#define SYMBOL(name) "cuda" #name, &cuda.name, false
static const struct umx_symbol symbols[] = {
    {SYMBOL(RuntimeGetVersion)},
    {SYMBOL(GetDeviceCount)},
    {SYMBOL(GetDevice)},
    {SYMBOL(SetDevice)},
    {SYMBOL(GetDeviceProperties)},
    {SYMBOL(DeviceGetAttribute)},
    {SYMBOL(DeviceGetPCIBusId)},
    {SYMBOL(Malloc)},
    {SYMBOL(HostAlloc)},
    {SYMBOL(MallocManaged)},
    {SYMBOL(HostRegister)},
    {SYMBOL(HostGetDevicePointer)},
    {SYMBOL(Free)},
    {SYMBOL(FreeHost)},
    {SYMBOL(HostUnregister)},
    {SYMBOL(MemAdvise)},
    {SYMBOL(MemPrefetchAsync)},
    {SYMBOL(StreamSynchronize)},
    {SYMBOL(PointerGetAttributes)},
    {"cudaGetErrorName", &library.error_name, false},
    {"cudaGetLastError", &library.take_last_error, false},
    {0},
};

static struct umx_library library = {
    .sonames = (const char *const[]){"libcudart.so.13", "libcudart.so.12", NULL},
    .home_variable = "CUDA_HOME",
    .default_home = "/usr/local/cuda",
    .folder = "lib64",
    .symbols = symbols,
};

#define CALL(name, ...) umx_library_check(&library, cuda.name(__VA_ARGS__), "cuda" #name)

static bool cuda_is_loaded(void)
{
    return umx_library_is_loaded(&library);
}

static umx_status cuda_start(umx_machine *machine)
{
    int version = 0;
    umx_status status = umx_library_bind(&library);
    if (!status)
        status = CALL(GetDeviceCount, &machine->devices);
    if (status && umx_last_runtime_error() == CUDA_NO_DRIVER)
        return umx_fail(UMX_ERR_NO_DEVICE, "no NVIDIA driver for this CUDA");
    if (!status && machine->devices < 1)
        status = umx_fail(UMX_ERR_NO_DEVICE, "CUDA sees no GPU");
    if (!status)
        status = CALL(RuntimeGetVersion, &version);
    machine->runtime_major = major = version / 1000;
    machine->runtime_minor = version % 1000 / 10;
    return status;
}

static int attribute(int which, int device)
{
    int value = 0;
    return CALL(DeviceGetAttribute, &value, which, device) ? 0 : value;
}

static umx_status cuda_describe(int number, umx_device *device)
{
    _Alignas(16) char properties[4096] = "";
    umx_status status = CALL(GetDeviceProperties, properties, number);
    if (!status)
        status = CALL(DeviceGetPCIBusId, device->pci, sizeof device->pci, number);
    if (status)
        return status;
    snprintf(device->name, sizeof device->name, "%.255s", properties);
    memcpy(&device->memory_bytes, properties + CUDA_PROPERTIES_MEMORY, sizeof(size_t));
    snprintf(device->target, sizeof device->target, "sm_%d%d",
             attribute(CUDA_ATTRIBUTE_MAJOR, number), attribute(CUDA_ATTRIBUTE_MINOR, number));
    device->cache_bytes = (size_t)attribute(CUDA_ATTRIBUTE_L2_BYTES, number);
    device->compute_units = attribute(CUDA_ATTRIBUTE_UNITS, number);
    device->threads_per_unit = attribute(CUDA_ATTRIBUTE_THREADS_PER_UNIT, number);
    device->wave_lanes = attribute(CUDA_ATTRIBUTE_WARP_LANES, number);
    device->peak_gb_per_s = umx_library_peak(attribute(CUDA_ATTRIBUTE_MEMORY_KHZ, number),
                                             attribute(CUDA_ATTRIBUTE_BUS_BITS, number));
    device->svm = attribute(CUDA_ATTRIBUTE_CONCURRENT_MANAGED, number);
    device->pageable_access = attribute(CUDA_ATTRIBUTE_PAGEABLE, number);
    return UMX_OK;
}

static umx_status cuda_get_device(int *number)
{
    return CALL(GetDevice, number);
}

static umx_status cuda_set_device(int number)
{
    return CALL(SetDevice, number);
}

static umx_status cuda_supports(umx_kind kind)
{
    umx_kind plain = umx_kind_of(umx_kinds[kind].family, UMX_GRAIN_UNKNOWN);
    if (kind == plain)
        return UMX_OK;
    return umx_fail(UMX_ERR_UNSUPPORTED, "CUDA has no grain, so no %s memory; use %s",
                    umx_kind_name(kind), umx_kind_name(plain));
}

static umx_grain cuda_requested_grain(const struct umx_request *request)
{
    (void)request;
    return UMX_GRAIN_UNKNOWN;
}

static umx_grain cuda_grain(const void *address, size_t bytes)
{
    return umx_backend_host.grain(address, bytes);
}

static umx_status cuda_alloc(const struct umx_request *request, void **pointer)
{
    unsigned flags = request->use_flags ? request->flags : 0;
    if (request->kind == UMX_KIND_PINNED)
        return CALL(HostAlloc, pointer, request->bytes, flags);
    if (request->kind == UMX_KIND_MANAGED)
        return CALL(MallocManaged, pointer, request->bytes,
                    request->use_flags ? flags : CUDA_ATTACH_GLOBAL);
    if (flags)
        return umx_fail(UMX_ERR_UNSUPPORTED, "cudaMalloc takes no flags");
    return CALL(Malloc, pointer, request->bytes);
}

static umx_status cuda_pin(const struct umx_request *request, void *pages, void **device_pointer)
{
    umx_status status =
        CALL(HostRegister, pages, request->bytes, request->use_flags ? request->flags : 0);
    if (status)
        return status;
    status = CALL(HostGetDevicePointer, device_pointer, pages, 0);
    if (status)
        cuda.HostUnregister(pages);
    return status;
}

static umx_status cuda_release(enum umx_family family, void *pointer)
{
    if (family == UMX_FAMILY_REGISTERED)
        return CALL(HostUnregister, pointer);
    return family == UMX_FAMILY_PINNED ? CALL(FreeHost, pointer) : CALL(Free, pointer);
}

static struct cuda_location location_of(int device)
{
    return device == UMX_HOST ? (struct cuda_location){CUDA_LOCATION_HOST, 0}
                              : (struct cuda_location){CUDA_LOCATION_DEVICE, device};
}

static umx_status cuda_advise(const void *address, size_t bytes, umx_advice advice, int device)
{
    if (advice == UMX_ADVISE_COARSE_GRAIN || advice == UMX_ADVISE_FINE_GRAIN)
        return umx_fail(UMX_ERR_UNSUPPORTED, "CUDA has no grain to advise on");
    int number = umx_library_advice(advice);
    int code = major < 13 ? cuda.MemAdvise12(address, bytes, number, device)
                          : cuda.MemAdvise(address, bytes, number, location_of(device));
    return umx_library_check(&library, code, "cudaMemAdvise");
}

static umx_status cuda_prefetch(const void *address, size_t bytes, int device)
{
    int code = major < 13 ? cuda.MemPrefetchAsync12(address, bytes, device, NULL)
                          : cuda.MemPrefetchAsync(address, bytes, location_of(device), 0, NULL);
    umx_status status = umx_library_check(&library, code, "cudaMemPrefetchAsync");
    return status ? status : CALL(StreamSynchronize, NULL);
}

static struct umx_pointer cuda_identify(const void *address)
{
    static const enum umx_family families[] = {
        [CUDA_TYPE_HOST] = UMX_FAMILY_PINNED,
        [CUDA_TYPE_DEVICE] = UMX_FAMILY_DEVICE,
        [CUDA_TYPE_MANAGED] = UMX_FAMILY_MANAGED,
    };
    struct cuda_pointer_attributes found = {0};
    if (CALL(PointerGetAttributes, &found, address) || found.type < CUDA_TYPE_HOST ||
        found.type > CUDA_TYPE_MANAGED)
        return umx_backend_host.identify(address);
    return (struct umx_pointer){families[found.type], found.device, found.device_pointer, SIZE_MAX};
}

const struct umx_backend umx_backend_cuda = {
    .name = "cuda",
    .is_loaded = cuda_is_loaded,
    .start = cuda_start,
    .supports = cuda_supports,
    .requested_grain = cuda_requested_grain,
    .grain = cuda_grain,
    .identify = cuda_identify,
    .describe = cuda_describe,
    .get_device = cuda_get_device,
    .set_device = cuda_set_device,
    .alloc = cuda_alloc,
    .pin = cuda_pin,
    .release = cuda_release,
    .advise = cuda_advise,
    .prefetch = cuda_prefetch,
};
