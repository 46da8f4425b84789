/* The constants and struct layouts of HIP and ROCr that only the tracer needs. They are repeated
 * here so that it builds without ROCm's headers. A test compares them with the installed
 * headers. */
#ifndef UMX_TRACER_ABI_H
#define UMX_TRACER_ABI_H

#include <stddef.h>
#include <stdint.h>

enum {
    HSA_ERROR = 0x1000,
    HSA_EVENT_MEMORY_FAULT = 0,
    HSA_INFO_PAGEABLE_ACCESS = 0x202,
    HSA_AGENT_TYPE = 17,
    HSA_TYPE_GPU = 1,
    HSA_AGENT_PCI_LOCATION = 0xa006,
    HSA_AGENT_PCI_DOMAIN = 0xa00f,
    HSA_POINTER_POOL = 1,
    HSA_POINTER_LOCKED = 2,
    HSA_POOL_FINE = 2,
    HSA_POOL_COARSE = 4,

    HIP_DEVICE_SIGNAL = 2,
    HIP_EXTRA_BUFFER = 1,
    HIP_EXTRA_SIZE = 2,
    HIP_EXTRA_END = 3,
    HIP_LOCATION_DEVICE = 1,
    HIP_OPERAND_POINTER = 1,
    HIP_LAUNCH_NO_WAIT_BEFORE = 1,
    HIP_LAUNCH_NO_WAIT_AFTER = 2,

    HIP_STREAM_LEGACY = 1,
    HIP_STREAM_PER_THREAD = 2,
    HIP_STREAM_NON_BLOCKING = 1,
};

enum hip_status {
    HIP_STATUS_INVALID_VALUE = 1,
    HIP_STATUS_INVALID_POINTER = 17,
    HIP_STATUS_INVALID_FUNCTION = 98,
    HIP_STATUS_NO_DEVICE = 100,
    HIP_STATUS_INVALID_DEVICE = 101,
    HIP_STATUS_INVALID_IMAGE = 200,
    HIP_STATUS_NO_BINARY = 209,
    HIP_STATUS_INVALID_FILE = 218,
    HIP_STATUS_NOT_READY = 600,
    HIP_STATUS_ILLEGAL_ADDRESS = 700,
    HIP_STATUS_ASSERTION = 710,
    HIP_STATUS_NOT_REGISTERED = 713,
    HIP_STATUS_LAUNCH_FAILURE = 719,
    HIP_STATUS_NOT_SUPPORTED = 801,
};

enum hip_advice {
    HIP_ADVICE_READ_MOSTLY = 1,
    HIP_ADVICE_NOT_READ_MOSTLY,
    HIP_ADVICE_PREFER,
    HIP_ADVICE_NO_PREFERENCE,
    HIP_ADVICE_ACCESSED_BY,
    HIP_ADVICE_NOT_ACCESSED_BY,
    HIP_ADVICE_COARSE_GRAIN = 100,
    HIP_ADVICE_FINE_GRAIN,
};

/** What one major and one minor release add to HIP's version number. */
enum { HIP_VERSION_PER_MAJOR = 10000000, HIP_VERSION_PER_MINOR = 100000 };

enum hip_node_type { HIP_NODE_KERNEL, HIP_NODE_COPY, HIP_NODE_FILL, HIP_NODE_EMPTY = 5 };

enum hip_copy_kind {
    HIP_HOST_TO_HOST,
    HIP_HOST_TO_DEVICE,
    HIP_DEVICE_TO_HOST,
    HIP_DEVICE_TO_DEVICE,
    HIP_EITHER_WAY,
};

struct hsa_event {
    int type;
    uint64_t agent;
    uint64_t address;
};

struct hsa_pointer {
    uint32_t size;
    int type;
    void *device_base;
    void *host_base;
    size_t bytes;
    void *user_data;
    uint64_t owner;
    uint32_t pool_flags;
};

struct hip_dim3 {
    uint32_t x, y, z;
};

/** hipExtent and hipPos. */
struct hip_extent {
    size_t width, height, depth;
};

struct hip_pitched {
    void *pointer;
    size_t pitch, width, height;
};

struct hip_copy_3d {
    struct {
        void *array;
        struct hip_extent position;
        struct hip_pitched memory;
    } from, to;
    struct hip_extent extent;
    int kind;
};

struct hip_copy_3d_peer {
    struct {
        void *array;
        struct hip_extent position;
        struct hip_pitched memory;
        int device;
    } from, to;
    struct hip_extent extent;
};

/** One end of a copy in the driver API. @c type says which of the three pointers is used. */
struct hip_copy_end {
    int type;
    void *host, *device, *array;
};

struct hip_copy_2d {
    struct {
        size_t x, y;
        struct hip_copy_end end;
        size_t pitch;
    } from, to;
    size_t width, height;
};

/** HIP_MEMCPY3D, from HIP 6 on. */
struct hip_driver_copy_3d {
    struct {
        size_t position[4];
        struct hip_copy_end end;
        size_t pitch, height;
    } from, to;
    struct hip_extent extent;
};

/** HIP_MEMCPY3D in HIP 5. */
struct hip5_driver_copy_3d {
    struct {
        uint32_t position[4];
        struct hip_copy_end end;
        uint32_t pitch, height;
    } from, to;
    uint32_t width, height, depth;
};

struct hip_location {
    int type, id;
};

/** hipIpcMemHandle_t and hipIpcEventHandle_t. */
struct hip_ipc_handle {
    char bytes[64];
};

/** hipMemAccessDesc. */
struct hip_access {
    struct hip_location location;
    int flags;
};

/** hipMemAllocationProp, from HIP 6 on. */
struct hip_memory_properties {
    int type, handle_type;
    struct hip_location location;
    uint64_t rest[2];
};

/** hipMemcpy3DBatchOp. */
struct hip_batch_copy_3d {
    struct hip_operand {
        int type;
        void *pointer; /**< Or an array, as the type says. */
        size_t layout[3];
    } from, to;
    struct hip_extent extent;
    int order;
    unsigned flags;
};

/** hipLaunchParams. */
struct hip_stub_launch {
    void *stub;
    struct hip_dim3 grid, block;
    void **values;
    size_t lds;
    void *stream;
};

/** The start of hipLaunchConfig_t. */
struct hip_stub_settings {
    struct hip_dim3 grid, block;
    size_t lds;
    void *stream;
};

/** The start of HIP_LAUNCH_CONFIG. */
struct hip_handle_settings {
    struct hip_dim3 grid, block;
    unsigned lds;
    void *stream;
};

/** The start of hipKernelNodeParams. */
struct hip_kernel_node {
    struct hip_dim3 block;
    void **extra;
    void *stub;
};

/** hipFunctionLaunchParams. */
struct hip_handle_launch {
    void *handle;
    struct hip_dim3 grid, block;
    unsigned lds;
    void *stream;
    void **values;
};

#endif
