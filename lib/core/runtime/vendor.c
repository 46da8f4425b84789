#include "core/runtime/vendor.h"

#include "base/error.h"
#include "base/util.h"

/* These codes have the same values in hipError_t and cudaError_t. */
enum { INVALID_VALUE = 1, OUT_OF_MEMORY = 2, NO_DEVICE = 100, NOT_SUPPORTED = 801 };

struct umx_vendor umx_vendor;

#define SYMBOL(name) #name, &umx_vendor.name, false
static const struct umx_symbol common[] = {
    {SYMBOL(GetDeviceCount)},
    {SYMBOL(GetDevice)},
    {SYMBOL(SetDevice)},
    {SYMBOL(GetDeviceProperties)},
    {SYMBOL(DeviceGetAttribute)},
    {SYMBOL(DeviceGetPCIBusId)},
    {SYMBOL(Malloc)},
    {SYMBOL(MallocManaged)},
    {SYMBOL(HostRegister)},
    {SYMBOL(HostGetDevicePointer)},
    {SYMBOL(HostUnregister)},
    {SYMBOL(Free)},
    {SYMBOL(Memcpy)},
    {SYMBOL(MemcpyAsync)},
    {SYMBOL(StreamSynchronize)},
    {SYMBOL(PointerGetAttributes)},
    {SYMBOL(GetErrorName)},
    {SYMBOL(GetLastError)},
    {0},
};

umx_status umx_vendor_bind(const struct umx_library *library, const char *prefix)
{
    umx_vendor.prefix = prefix;
    umx_status status = umx_library_bind(library);
    return status ? status : umx_library_bind_more(library, prefix, common);
}

umx_status umx_vendor_check(int code, const char *call)
{
    if (code == 0)
        return UMX_OK;
    umx_set_error(code, "%s%s returned %s", umx_vendor.prefix, call, umx_vendor.GetErrorName(code));
    umx_vendor.GetLastError();
    switch (code) {
    case INVALID_VALUE:
        return UMX_ERR_INVALID;
    case OUT_OF_MEMORY:
        return UMX_ERR_NO_MEMORY;
    case NO_DEVICE:
        return UMX_ERR_NO_DEVICE;
    case NOT_SUPPORTED:
        return UMX_ERR_UNSUPPORTED;
    default:
        return UMX_ERR_RUNTIME;
    }
}

umx_status umx_vendor_get_device(int *number)
{
    return UMX_CALL(umx_vendor, GetDevice, number);
}

umx_status umx_vendor_set_device(int number)
{
    return UMX_CALL(umx_vendor, SetDevice, number);
}

umx_status umx_vendor_pin(void *pages, size_t bytes, unsigned flags, void **device_pointer)
{
    umx_status status = UMX_CALL(umx_vendor, HostRegister, pages, bytes, flags);
    if (status)
        return status;
    status = UMX_CALL(umx_vendor, HostGetDevicePointer, device_pointer, pages, 0);
    if (status)
        umx_vendor.HostUnregister(pages);
    return status;
}

/* Memcpy can return before a copy to device memory has ended. */
umx_status umx_vendor_copy(void *to, const void *from, size_t bytes)
{
    UMX_TRY(UMX_CALL(umx_vendor, Memcpy, to, from, bytes, UMX_VENDOR_COPY_DEFAULT));
    return UMX_CALL(umx_vendor, StreamSynchronize, NULL);
}

umx_status umx_vendor_copy_async(void *to, const void *from, size_t bytes, void *stream)
{
    return UMX_CALL(umx_vendor, MemcpyAsync, to, from, bytes, UMX_VENDOR_COPY_DEFAULT, stream);
}

int umx_vendor_attribute(int which, int device)
{
    int value = 0;
    return UMX_CALL(umx_vendor, DeviceGetAttribute, &value, which, device) ? 0 : value;
}

umx_status umx_vendor_describe(int number, const struct umx_attribute_numbers *which,
                               umx_device *device)
{
    device->cache_bytes = (size_t)umx_vendor_attribute(which->cache_bytes, number);
    device->compute_units = umx_vendor_attribute(which->units, number);
    device->threads_per_unit = umx_vendor_attribute(which->threads_per_unit, number);
    device->wave_lanes = umx_vendor_attribute(which->wave_lanes, number);
    device->svm = umx_vendor_attribute(which->svm, number);
    device->pageable_access = umx_vendor_attribute(which->pageable, number);
    double ticks_per_s = 1e3 * umx_vendor_attribute(which->memory_khz, number);
    device->peak_gb_per_s = ticks_per_s * umx_vendor_attribute(which->bus_bits, number) / 8 / 1e9;
    return UMX_CALL(umx_vendor, DeviceGetPCIBusId, device->pci, sizeof device->pci, number);
}

int umx_vendor_advice(umx_advice advice)
{
    static const int numbers[] = {
        [UMX_ADVISE_READ_MOSTLY] = 1,        [UMX_ADVISE_NOT_READ_MOSTLY] = 2,
        [UMX_ADVISE_PREFERRED_LOCATION] = 3, [UMX_ADVISE_NO_PREFERRED_LOCATION] = 4,
        [UMX_ADVISE_ACCESSED_BY] = 5,        [UMX_ADVISE_NOT_ACCESSED_BY] = 6,
        [UMX_ADVISE_COARSE_GRAIN] = 100,     [UMX_ADVISE_FINE_GRAIN] = 101,
    };
    return (size_t)advice < UMX_COUNT(numbers) ? numbers[advice] : 0;
}
