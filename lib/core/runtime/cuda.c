/* The CUDA back end, for CUDA 12 and 13. CUDA has no grain, so kinds that ask for a particular
 * grain are refused. */
#include "base/error.h"
#include "core/runtime/cuda_abi.h"
#include "core/runtime/runtime.h"
#include "core/runtime/vendor.h"

#include <string.h>

static struct {
    int (*RuntimeGetVersion)(int *);
    int (*HostAlloc)(void **, size_t, unsigned);
    int (*FreeHost)(void *);
    union {
        int (*MemAdvise)(const void *, size_t, int, struct cuda_location);
        int (*MemAdvise12)(const void *, size_t, int, int);
    };
    union {
        int (*MemPrefetchAsync)(const void *, size_t, struct cuda_location, unsigned, void *);
        int (*MemPrefetchAsync12)(const void *, size_t, int, void *);
    };
} cuda;

static int major;

#define SYMBOL(name) "cuda" #name, &cuda.name, false
static const struct umx_symbol symbols[] = {
    {SYMBOL(RuntimeGetVersion)}, {SYMBOL(HostAlloc)},        {SYMBOL(FreeHost)},
    {SYMBOL(MemAdvise)},         {SYMBOL(MemPrefetchAsync)}, {0},
};

static const struct umx_library library = {
    .sonames = (const char *const[]){"libcudart.so.13", "libcudart.so.12", NULL},
    .home_variable = "CUDA_HOME",
    .default_home = "/usr/local/cuda",
    .folder = "lib64",
    .symbols = symbols,
};

static bool cuda_is_loaded(void)
{
    return umx_library_is_loaded(&library);
}

static umx_status cuda_start(umx_machine *machine)
{
    int version = 0;
    umx_status status = umx_vendor_bind(&library, "cuda");
    if (!status)
        status = UMX_CALL(umx_vendor, GetDeviceCount, &machine->devices);
    if (status && umx_last_runtime_error() == CUDA_NO_DRIVER)
        return umx_fail(UMX_ERR_NO_DEVICE, "no NVIDIA driver for this CUDA");
    if (!status && machine->devices < 1)
        status = umx_fail(UMX_ERR_NO_DEVICE, "CUDA sees no GPU");
    if (!status)
        status = UMX_CALL(cuda, RuntimeGetVersion, &version);
    machine->runtime_major = major = version / 1000;
    machine->runtime_minor = version % 1000 / 10;
    return status;
}

static umx_status cuda_describe(int number, umx_device *device)
{
    static const struct umx_attribute_numbers attributes = {
        .cache_bytes = CUDA_ATTRIBUTE_L2_BYTES,
        .units = CUDA_ATTRIBUTE_UNITS,
        .threads_per_unit = CUDA_ATTRIBUTE_THREADS_PER_UNIT,
        .wave_lanes = CUDA_ATTRIBUTE_WARP_LANES,
        .memory_khz = CUDA_ATTRIBUTE_MEMORY_KHZ,
        .bus_bits = CUDA_ATTRIBUTE_BUS_BITS,
        .svm = CUDA_ATTRIBUTE_CONCURRENT_MANAGED,
        .pageable = CUDA_ATTRIBUTE_PAGEABLE,
    };
    _Alignas(16) char properties[4096] = "";
    umx_status status = UMX_CALL(umx_vendor, GetDeviceProperties, properties, number);
    if (!status)
        status = umx_vendor_describe(number, &attributes, device);
    if (status)
        return status;
    snprintf(device->name, sizeof device->name, "%.255s", properties);
    memcpy(&device->memory_bytes, properties + CUDA_PROPERTIES_MEMORY, sizeof(size_t));
    snprintf(device->target, sizeof device->target, "sm_%d%d",
             umx_vendor_attribute(CUDA_ATTRIBUTE_MAJOR, number),
             umx_vendor_attribute(CUDA_ATTRIBUTE_MINOR, number));
    return UMX_OK;
}

static umx_status cuda_supports(umx_kind kind)
{
    umx_kind plain = umx_kind_of(umx_kinds[kind].family, UMX_GRAIN_UNKNOWN);
    if (kind == plain)
        return UMX_OK;
    return umx_fail(UMX_ERR_UNSUPPORTED, "CUDA has no grain, so it has no %s memory; use %s",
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
        return UMX_CALL(cuda, HostAlloc, pointer, request->bytes, flags);
    if (request->kind == UMX_KIND_MANAGED)
        return UMX_CALL(umx_vendor, MallocManaged, pointer, request->bytes,
                        request->use_flags ? flags : CUDA_ATTACH_GLOBAL);
    if (flags)
        return umx_fail(UMX_ERR_UNSUPPORTED, "cudaMalloc takes no flags");
    return UMX_CALL(umx_vendor, Malloc, pointer, request->bytes);
}

static umx_status cuda_pin(const struct umx_request *request, void *pages, void **device_pointer)
{
    return umx_vendor_pin(pages, request->bytes, request->use_flags ? request->flags : 0,
                          device_pointer);
}

static umx_status cuda_release(enum umx_family family, void *pointer)
{
    if (family == UMX_FAMILY_REGISTERED)
        return UMX_CALL(umx_vendor, HostUnregister, pointer);
    return family == UMX_FAMILY_PINNED ? UMX_CALL(cuda, FreeHost, pointer)
                                       : UMX_CALL(umx_vendor, Free, pointer);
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
    int number = umx_vendor_advice(advice);
    int code = major < 13 ? cuda.MemAdvise12(address, bytes, number, device)
                          : cuda.MemAdvise(address, bytes, number, location_of(device));
    return umx_vendor_check(code, "MemAdvise");
}

static umx_status cuda_prefetch_async(const void *address, size_t bytes, int device, void *stream)
{
    int code = major < 13 ? cuda.MemPrefetchAsync12(address, bytes, device, stream)
                          : cuda.MemPrefetchAsync(address, bytes, location_of(device), 0, stream);
    return umx_vendor_check(code, "MemPrefetchAsync");
}

static umx_status cuda_prefetch(const void *address, size_t bytes, int device)
{
    UMX_TRY(cuda_prefetch_async(address, bytes, device, NULL));
    return UMX_CALL(umx_vendor, StreamSynchronize, NULL);
}

static struct umx_pointer cuda_identify(const void *address)
{
    static const enum umx_family families[] = {
        [CUDA_TYPE_HOST] = UMX_FAMILY_PINNED,
        [CUDA_TYPE_DEVICE] = UMX_FAMILY_DEVICE,
        [CUDA_TYPE_MANAGED] = UMX_FAMILY_MANAGED,
    };
    struct cuda_pointer_attributes found = {0};
    if (UMX_CALL(umx_vendor, PointerGetAttributes, &found, address) ||
        found.type < CUDA_TYPE_HOST || found.type > CUDA_TYPE_MANAGED)
        return umx_backend_host.identify(address);
    return (struct umx_pointer){families[found.type], found.device, found.device_pointer, SIZE_MAX};
}

const struct umx_backend umx_backend_cuda = {
    .name = "cuda",
    .hides_managed_pages = true,
    .is_loaded = cuda_is_loaded,
    .start = cuda_start,
    .supports = cuda_supports,
    .requested_grain = cuda_requested_grain,
    .grain = cuda_grain,
    .identify = cuda_identify,
    .describe = cuda_describe,
    .get_device = umx_vendor_get_device,
    .set_device = umx_vendor_set_device,
    .alloc = cuda_alloc,
    .pin = cuda_pin,
    .release = cuda_release,
    .advise = cuda_advise,
    .prefetch = cuda_prefetch,
    .prefetch_async = cuda_prefetch_async,
    .copy = umx_vendor_copy,
    .copy_async = umx_vendor_copy_async,
};
