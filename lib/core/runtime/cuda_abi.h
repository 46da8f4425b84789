/* The numbers and layouts of the CUDA runtime's binary interface that umx relies on, for CUDA 12
 * and 13. A test compares them with the installed headers. */
#ifndef UMX_RUNTIME_CUDA_ABI_H
#define UMX_RUNTIME_CUDA_ABI_H

enum {
    CUDA_ATTACH_GLOBAL = 1,
    CUDA_NO_DRIVER = 35,

    CUDA_ATTRIBUTE_WARP_LANES = 10,
    CUDA_ATTRIBUTE_UNITS = 16,
    CUDA_ATTRIBUTE_MEMORY_KHZ = 36,
    CUDA_ATTRIBUTE_BUS_BITS = 37,
    CUDA_ATTRIBUTE_L2_BYTES = 38,
    CUDA_ATTRIBUTE_THREADS_PER_UNIT = 39,
    CUDA_ATTRIBUTE_MAJOR = 75,
    CUDA_ATTRIBUTE_MINOR = 76,
    CUDA_ATTRIBUTE_PAGEABLE = 88,
    CUDA_ATTRIBUTE_CONCURRENT_MANAGED = 89,

    /* cudaDeviceProp starts with the name. This is where totalGlobalMem lies. */
    CUDA_PROPERTIES_MEMORY = 288,

    CUDA_TYPE_HOST = 1,
    CUDA_TYPE_DEVICE = 2,
    CUDA_TYPE_MANAGED = 3,

    CUDA_LOCATION_DEVICE = 1,
    CUDA_LOCATION_HOST = 2,
};

/** What advice and prefetch take from CUDA 13 on, in place of a device number. */
struct cuda_location {
    int type;
    int id;
};

struct cuda_pointer_attributes {
    int type;
    int device;
    void *device_pointer;
    void *host_pointer;
    long reserved[8];
};

#endif
