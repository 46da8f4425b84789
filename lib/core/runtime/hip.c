/* The HIP back end, for HIP 5 and later. */
#include "base/error.h"
#include "core/runtime/hip_abi.h"
#include "core/runtime/runtime.h"
#include "core/runtime/vendor.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static struct {
    int (*RuntimeGetVersion)(int *);
    int (*GetDevicePropertiesR0600)(void *, int);
    int (*DeviceTotalMem)(size_t *, int);
    int (*ExtMallocWithFlags)(void **, size_t, unsigned);
    int (*HostMalloc)(void **, size_t, unsigned);
    int (*HostFree)(void *);
    int (*MemAdvise)(const void *, size_t, int, int);
    int (*MemPrefetchAsync)(const void *, size_t, int, void *);
    int (*MemRangeGetAttribute)(void *, size_t, int, const void *, size_t);
    int (*MemGetAddressRange)(void **, size_t *, const void *);
} hip;

static int major, minor;

#define SYMBOL(name) "hip" #name, &hip.name
static const struct umx_symbol symbols[] = {
    {SYMBOL(RuntimeGetVersion), false},
    {SYMBOL(DeviceTotalMem), false},
    {SYMBOL(GetDevicePropertiesR0600), true},
    {SYMBOL(ExtMallocWithFlags), false},
    {SYMBOL(HostMalloc), false},
    {SYMBOL(HostFree), false},
    {SYMBOL(MemAdvise), false},
    {SYMBOL(MemPrefetchAsync), false},
    {SYMBOL(MemRangeGetAttribute), false},
    {SYMBOL(MemGetAddressRange), false},
    {0},
};

static const struct umx_library library = {
    .sonames =
        (const char *const[]){"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", NULL},
    .home_variable = "ROCM_PATH",
    .default_home = "/opt/rocm",
    .folder = "lib",
    .symbols = symbols,
};

static bool hip_is_loaded(void)
{
    return umx_library_is_loaded(&library);
}

/* Checks the driver before HIP is loaded. Loading HIP is slow, and HIP gives the same error for a
 * missing driver as for a missing permission. */
static umx_status check_driver(void)
{
    int driver = open("/dev/kfd", O_RDWR | O_CLOEXEC);
    if (driver >= 0) {
        close(driver);
        return UMX_OK;
    }
    if (errno == ENOENT)
        return umx_fail(UMX_ERR_NO_DEVICE, "no AMD GPU driver (/dev/kfd is missing)");
    return umx_fail(UMX_ERR_NO_DEVICE, "cannot open /dev/kfd: %s%s", strerror(errno),
                    errno == EACCES ? " (is this user in the render group?)" : "");
}

static umx_status hip_start(umx_machine *machine)
{
    int version = 0;
    umx_status status = check_driver();
    if (!status)
        status = umx_vendor_bind(&library, "hip");
    if (!status)
        status = UMX_CALL(hip, RuntimeGetVersion, &version);
    if (!status)
        status = UMX_CALL(umx_vendor, GetDeviceCount, &machine->devices);
    if (!status && machine->devices < 1)
        status = umx_fail(UMX_ERR_NO_DEVICE, "HIP sees no GPU");
    machine->runtime_major = major = version / 10000000;
    machine->runtime_minor = minor = version / 100000 % 100;
    machine->runtime_patch = version % 100000;
    return status;
}

static umx_status hip_describe(int number, umx_device *device)
{
    static const struct umx_attribute_numbers attributes = {
        .cache_bytes = HIP_ATTRIBUTE_L2_BYTES,
        .units = HIP_ATTRIBUTE_UNITS,
        .threads_per_unit = HIP_ATTRIBUTE_THREADS_PER_UNIT,
        .wave_lanes = HIP_ATTRIBUTE_WAVE_LANES,
        .memory_khz = HIP_ATTRIBUTE_MEMORY_KHZ,
        .bus_bits = HIP_ATTRIBUTE_BUS_BITS,
        .svm = HIP_ATTRIBUTE_MANAGED,
        .pageable = HIP_ATTRIBUTE_PAGEABLE,
    };
    _Alignas(16) char properties[4096] = "";
    bool renamed = hip.GetDevicePropertiesR0600;
    umx_status status = renamed ? UMX_CALL(hip, GetDevicePropertiesR0600, properties, number)
                                : UMX_CALL(umx_vendor, GetDeviceProperties, properties, number);
    if (!status)
        status = umx_vendor_describe(number, &attributes, device);
    if (!status)
        status = UMX_CALL(hip, DeviceTotalMem, &device->memory_bytes, number);
    if (status)
        return status;
    snprintf(device->name, sizeof device->name, "%.255s", properties);
    snprintf(device->target, sizeof device->target, "%.63s",
             properties + (renamed ? HIP6_PROPERTIES_TARGET : HIP5_PROPERTIES_TARGET));
    device->cpu_access = renamed ? umx_vendor_attribute(HIP_ATTRIBUTE_LARGE_BAR, number)
                                 : properties[HIP5_PROPERTIES_LARGE_BAR];
    return UMX_OK;
}

static umx_status hip_supports(umx_kind kind)
{
    if (kind == UMX_KIND_DEVICE_UNCACHED && major == 5 && minor < 5)
        return umx_fail(UMX_ERR_UNSUPPORTED, "device-uncached needs HIP 5.5; this is HIP %d.%d",
                        major, minor);
    return UMX_OK;
}

static unsigned flags_of(const struct umx_request *request)
{
    static const unsigned own[UMX_KIND_COUNT] = {
        [UMX_KIND_PINNED_COARSE] = HIP_HOST_NON_COHERENT, [UMX_KIND_DEVICE_FINE] = HIP_DEVICE_FINE,
        [UMX_KIND_DEVICE_UNCACHED] = HIP_DEVICE_UNCACHED, [UMX_KIND_MANAGED] = HIP_ATTACH_GLOBAL,
        [UMX_KIND_MANAGED_COARSE] = HIP_ATTACH_GLOBAL,
    };
    return request->use_flags ? request->flags : own[request->kind];
}

static umx_grain hip_requested_grain(const struct umx_request *request)
{
    unsigned flags = flags_of(request);
    enum umx_family family = umx_kinds[request->kind].family;
    if (family == UMX_FAMILY_DEVICE)
        return flags == HIP_DEVICE_FINE || flags == HIP_DEVICE_UNCACHED ? UMX_GRAIN_FINE
                                                                        : UMX_GRAIN_COARSE;
    if (family == UMX_FAMILY_PINNED && flags & (HIP_HOST_COHERENT | HIP_HOST_NON_COHERENT))
        return flags & HIP_HOST_COHERENT ? UMX_GRAIN_FINE : UMX_GRAIN_COARSE;
    if (family == UMX_FAMILY_REGISTERED && flags & HIP_REGISTER_COARSE)
        return UMX_GRAIN_COARSE;
    return umx_kinds[request->kind].grain;
}

/* Up to HIP 6.2, a GPU with no fine-grained pool answers a request for it with "out of memory". */
static umx_status alloc_on_device(const struct umx_request *request, void **pointer)
{
    if (request->kind == UMX_KIND_DEVICE && !request->use_flags)
        return UMX_CALL(umx_vendor, Malloc, pointer, request->bytes);
    umx_status status =
        UMX_CALL(hip, ExtMallocWithFlags, pointer, request->bytes, flags_of(request));
    void *small;
    if (status != UMX_ERR_NO_MEMORY || hip_requested_grain(request) != UMX_GRAIN_FINE)
        return status;
    if (UMX_CALL(hip, ExtMallocWithFlags, &small, 1, flags_of(request)) == UMX_OK) {
        umx_vendor.Free(small);
        return status;
    }
    if (umx_vendor.Malloc(&small, 1) != 0)
        return status;
    umx_vendor.Free(small);
    return umx_fail(UMX_ERR_UNSUPPORTED, "this GPU has no fine-grained device pool, which needs "
                                         "an xGMI hive or HSA_FORCE_FINE_GRAIN_PCIE=1");
}

static umx_status hip_alloc(const struct umx_request *request, void **pointer)
{
    switch (umx_kinds[request->kind].family) {
    case UMX_FAMILY_PINNED:
        return UMX_CALL(hip, HostMalloc, pointer, request->bytes,
                        flags_of(request) | (request->numa_bound ? HIP_HOST_NUMA_USER : 0));
    case UMX_FAMILY_MANAGED:
        return UMX_CALL(umx_vendor, MallocManaged, pointer, request->bytes, flags_of(request));
    default:
        return alloc_on_device(request, pointer);
    }
}

static umx_status hip_pin(const struct umx_request *request, void *pages, void **device_pointer)
{
    return umx_vendor_pin(pages, request->bytes, flags_of(request), device_pointer);
}

static umx_status hip_release(enum umx_family family, void *pointer)
{
    if (family == UMX_FAMILY_REGISTERED)
        return UMX_CALL(umx_vendor, HostUnregister, pointer);
    return family == UMX_FAMILY_PINNED ? UMX_CALL(hip, HostFree, pointer)
                                       : UMX_CALL(umx_vendor, Free, pointer);
}

static umx_status hip_advise(const void *address, size_t bytes, umx_advice advice, int device)
{
    return UMX_CALL(hip, MemAdvise, address, bytes, umx_vendor_advice(advice), device);
}

/** If @p device is another GPU than the current one, waits for its default stream. */
static umx_status wait_for_other_gpu(int device)
{
    int current;
    UMX_TRY(umx_vendor_get_device(&current));
    if (device == UMX_HOST || device == current)
        return UMX_OK;
    UMX_TRY(umx_vendor_set_device(device));
    umx_status status = UMX_CALL(umx_vendor, StreamSynchronize, NULL);
    umx_vendor.SetDevice(current);
    return status;
}

static umx_status hip_prefetch_async(const void *address, size_t bytes, int device, void *stream)
{
    return UMX_CALL(hip, MemPrefetchAsync, address, bytes, device, stream);
}

/* HIP puts a prefetch to a GPU in that GPU's default stream, whichever is current. */
static umx_status hip_prefetch(const void *address, size_t bytes, int device)
{
    UMX_TRY(hip_prefetch_async(address, bytes, device, NULL));
    UMX_TRY(UMX_CALL(umx_vendor, StreamSynchronize, NULL));
    return wait_for_other_gpu(device);
}

static umx_grain hip_grain(const void *address, size_t bytes)
{
    static const umx_grain modes[] = {UMX_GRAIN_FINE, UMX_GRAIN_COARSE, UMX_GRAIN_MIXED};
    uint32_t mode = UINT32_MAX;
    if (UMX_CALL(hip, MemRangeGetAttribute, &mode, sizeof mode, HIP_RANGE_COHERENCY_MODE, address,
                 bytes))
        return UMX_GRAIN_UNKNOWN;
    return mode < 3 ? modes[mode] : UMX_GRAIN_UNKNOWN;
}

static struct umx_pointer hip_identify(const void *address)
{
    /* With XNACK on, HIP 5.2 calls malloc memory device memory, in a range with no end. */
    struct hip_pointer_attributes found = {0};
    void *base;
    size_t bytes;
    if (UMX_CALL(hip, MemGetAddressRange, &base, &bytes, address) || bytes == SIZE_MAX ||
        UMX_CALL(umx_vendor, PointerGetAttributes, &found, address) ||
        (major >= 6 && found.type == 0))
        return umx_backend_host.identify(address);

    struct umx_pointer pointer = {UMX_FAMILY_PINNED, found.device, found.device_pointer, SIZE_MAX};
    /* This is false if base is an address on the GPU. */
    if ((uintptr_t)address - (uintptr_t)base < bytes)
        pointer.rest = (uintptr_t)base + bytes - (uintptr_t)address;
    if (found.is_managed)
        pointer.family = UMX_FAMILY_MANAGED;
    else if (found.type == (major >= 6 ? HIP6_TYPE_DEVICE : HIP5_TYPE_DEVICE))
        pointer.family = UMX_FAMILY_DEVICE;
    else if (found.device_pointer != address)
        pointer.family = UMX_FAMILY_REGISTERED;
    return pointer;
}

const struct umx_backend umx_backend_hip = {
    .name = "hip",
    .has_grain = true,
    .has_xnack = true,
    .uses_kfd = true,
    .is_loaded = hip_is_loaded,
    .start = hip_start,
    .supports = hip_supports,
    .requested_grain = hip_requested_grain,
    .grain = hip_grain,
    .identify = hip_identify,
    .describe = hip_describe,
    .get_device = umx_vendor_get_device,
    .set_device = umx_vendor_set_device,
    .alloc = hip_alloc,
    .pin = hip_pin,
    .release = hip_release,
    .advise = hip_advise,
    .prefetch = hip_prefetch,
    .prefetch_async = hip_prefetch_async,
    .copy = umx_vendor_copy,
    .copy_async = umx_vendor_copy_async,
};
