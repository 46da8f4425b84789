/* The numbers and layouts of HIP's binary interface that umx relies on, so that it builds without
 * HIP's headers and runs on HIP 5 and later. A test compares them with the installed headers. */
#ifndef UMX_RUNTIME_HIP_ABI_H
#define UMX_RUNTIME_HIP_ABI_H

#define HIP_HOST_NUMA_USER 0x20000000u
#define HIP_HOST_COHERENT 0x40000000u
#define HIP_HOST_NON_COHERENT 0x80000000u

enum {
    HIP_DEVICE_FINE = 1,
    HIP_DEVICE_UNCACHED = 3,
    HIP_ATTACH_GLOBAL = 1,
    HIP_REGISTER_COARSE = 8,
    HIP_RANGE_COHERENCY_MODE = 100,

    HIP_ATTRIBUTE_L2_BYTES = 19,
    HIP_ATTRIBUTE_MANAGED = 24,
    HIP_ATTRIBUTE_THREADS_PER_UNIT = 57,
    HIP_ATTRIBUTE_BUS_BITS = 59,
    HIP_ATTRIBUTE_MEMORY_KHZ = 60,
    HIP_ATTRIBUTE_UNITS = 63,
    HIP_ATTRIBUTE_PAGEABLE = 65,
    HIP_ATTRIBUTE_WAVE_LANES = 87,
    HIP_ATTRIBUTE_LARGE_BAR = 10011,

    /* hipDeviceProp_t starts with the name. This is where gcnArchName lies. */
    HIP5_PROPERTIES_TARGET = 396,
    HIP6_PROPERTIES_TARGET = 1160,
    /* Where isLargeBar lies. HIP 5.2 declares the attribute but does not answer it. */
    HIP5_PROPERTIES_LARGE_BAR = 764,

    /* hipMemoryTypeDevice was renumbered in HIP 6, where 0 is unregistered memory. */
    HIP5_TYPE_DEVICE = 1,
    HIP6_TYPE_DEVICE = 2,
};

struct hip_pointer_attributes {
    int type;
    int device;
    void *device_pointer;
    void *host_pointer;
    int is_managed;
    unsigned flags;
};

#endif
