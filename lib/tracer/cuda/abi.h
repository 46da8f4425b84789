/* The constants and struct layouts of CUPTI and the CUDA driver that the tracer needs. They are
 * repeated here so that it builds without CUDA's headers. tests/cuda/abi.c compares them with those
 * headers. */
#ifndef UMX_TRACER_CUDA_ABI_H
#define UMX_TRACER_CUDA_ABI_H

#include <stddef.h>
#include <stdint.h>

enum { CUPTI_DRIVER = 1, CUPTI_RUNTIME = 2, CUPTI_RESOURCE = 3 };
enum { CUPTI_MODULE_LOADED = 6, CUPTI_MODULE_UNLOADING = 7 };

/** CUpti_CallbackData */
struct cupti_call {
    int has_returned;
    const char *name;
    /** A struct of the parameters. It lies in the stack frame of the called function. */
    const void *parameters;
    const int *status;
    const char *kernel; /**< Only in a launch. */
    void *context;
    uint32_t context_number;
    /** A word that CUPTI keeps for the tracer from the start of the call to its return. */
    uint64_t *kept;
};

/** CUpti_ResourceData, with a CUpti_ModuleResourceData. */
struct cupti_resource {
    void *context, *stream;
    const struct cupti_module {
        uint32_t number;
        size_t bytes;
        const char *cubin;
    } * module;
};

/* The driver and the runtime use the same numbers for these errors. */
enum {
    CUDA_STATUS_INVALID_VALUE = 1,
    CUDA_STATUS_NO_BINARY = 209,
    CUDA_STATUS_UNSUPPORTED_PTX = 222,
    CUDA_STATUS_ILLEGAL_ADDRESS = 700,
    CUDA_STATUS_TIMEOUT = 702,
    CUDA_STATUS_ASSERT = 710,
    CUDA_STATUS_NOT_REGISTERED = 713,
    CUDA_STATUS_FIRST_TRAP = 714,
    CUDA_STATUS_LAST_TRAP = 719,
    CUDA_STATUS_NOT_SUPPORTED = 801,
};

enum { CUDA_ASK_MAJOR = 75, CUDA_ASK_MINOR = 76, CUDA_ASK_PAGEABLE_ACCESS = 88 };
enum { CUDA_ASK_MEMORY_TYPE = 2, CUDA_ASK_IS_MANAGED = 8, CUDA_ASK_RANGE_BYTES = 12 };
enum { CUDA_MEMORY_HOST = 1, CUDA_MEMORY_DEVICE = 2, CUDA_MEMORY_ARRAY = 3 };
enum { CUDA_LOCATION_DEVICE = 1 };
enum { CUDA_STREAM_NON_BLOCKING = 1, CUDA_STREAM_PER_THREAD = 2 };
enum { CUDA_EXTRA_BUFFER = 1, CUDA_EXTRA_SIZE = 2 };

/** CUmemLocation */
struct cuda_location {
    int type, number;
};

/** CUlaunchConfig */
struct cuda_launch {
    unsigned grid[3], block[3], shared_bytes;
    void *stream;
};

/** CUDA_MEMCPY2D */
struct cuda_copy_2d {
    struct cuda_end_2d {
        size_t x, y;
        int memory;
        uint64_t host, device, array;
        size_t pitch;
    } from, to;
    size_t width, rows;
};

/** CUDA_MEMCPY3D and CUDA_MEMCPY3D_PEER */
struct cuda_copy_3d {
    struct cuda_end_3d {
        size_t x, y, z, level;
        int memory;
        uint64_t host, device, array, context;
        size_t pitch, rows;
    } from, to;
    size_t width, rows, slices;
};

/** The bit of a cubin's symbol that nvdisasm shows as STO_CUDA_MANAGED. */
enum { CUBIN_MANAGED = 4 };

#endif
