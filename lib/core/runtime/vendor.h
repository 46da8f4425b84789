/* The calls that HIP and CUDA share. Their names differ only in the prefix "hip" or "cuda", and
 * their constants are the same. A process uses only one runtime, so there is one table. It is
 * filled by the latest call of umx_vendor_bind(). */
#ifndef UMX_RUNTIME_VENDOR_H
#define UMX_RUNTIME_VENDOR_H

#include "core/runtime/library.h"

/** hipMemcpyDefault and cudaMemcpyDefault. */
enum { UMX_VENDOR_COPY_DEFAULT = 4 };

extern struct umx_vendor {
    const char *prefix;
    int (*GetDeviceCount)(int *);
    int (*GetDevice)(int *);
    int (*SetDevice)(int);
    int (*GetDeviceProperties)(void *, int);
    int (*DeviceGetAttribute)(int *, int, int);
    int (*DeviceGetPCIBusId)(char *, int, int);
    int (*Malloc)(void **, size_t);
    int (*MallocManaged)(void **, size_t, unsigned);
    int (*HostRegister)(void *, size_t, unsigned);
    int (*HostGetDevicePointer)(void **, void *, unsigned);
    int (*HostUnregister)(void *);
    int (*Free)(void *);
    int (*Memcpy)(void *, const void *, size_t, int);
    int (*MemcpyAsync)(void *, const void *, size_t, int, void *);
    int (*StreamSynchronize)(void *);
    int (*PointerGetAttributes)(void *, const void *);
    const char *(*GetErrorName)(int);
    int (*GetLastError)(void);
} umx_vendor;

/** Binds a runtime's own symbols, and the common ones under @p prefix. */
umx_status umx_vendor_bind(const struct umx_library *library, const char *prefix);

/** Turns a runtime's error code into a status and a message. It also clears the runtime's last
 *  error. Otherwise the program's next GetLastError would blame a kernel launch for it.
 *  @param call  The name of the runtime's function, without its prefix. */
umx_status umx_vendor_check(int code, const char *call);

/** Makes and checks a call from a table of function pointers. */
#define UMX_CALL(table, name, ...) umx_vendor_check((table).name(__VA_ARGS__), #name)

/** These implement the operations of the same names in struct umx_backend. */
umx_status umx_vendor_get_device(int *number);
umx_status umx_vendor_set_device(int number);
umx_status umx_vendor_pin(void *pages, size_t bytes, unsigned flags, void **device_pointer);
umx_status umx_vendor_copy(void *to, const void *from, size_t bytes);
umx_status umx_vendor_copy_async(void *to, const void *from, size_t bytes, void *stream);

/** A device's attribute, or 0 if the runtime does not answer. */
int umx_vendor_attribute(int which, int device);

/** A runtime's numbers for the attributes that both report. */
struct umx_attribute_numbers {
    int cache_bytes, units, threads_per_unit, wave_lanes, memory_khz, bus_bits, svm, pageable;
};

/** Fills in the device's PCI address and those attributes. */
umx_status umx_vendor_describe(int number, const struct umx_attribute_numbers *which,
                               umx_device *device);

/** The number that HIP and CUDA give an advice, or 0 if there is no such advice. */
int umx_vendor_advice(umx_advice advice);

#endif
