/* The part of the amdkfd ioctl interface that the emulator serves.
 *
 * <linux/kfd_ioctl.h> needs libdrm's headers, and older copies lack SVM, so the layouts are here.
 * A structure ends at the last field that the emulator uses, unless it is an array's element. */
#ifndef UMX_EMU_DEVICE_KFD_H
#define UMX_EMU_DEVICE_KFD_H

#include <stdint.h>

enum {
    KFD_IOCTL_TYPE = 'K',
    KFD_PAGE_BYTES = 4096,
};

struct kfd_version {
    uint32_t major, minor;
};

struct kfd_clock_counters {
    uint64_t gpu, cpu, system, system_hertz;
};

struct kfd_aperture {
    uint64_t lds_base, lds_limit, scratch_base, scratch_limit, gpuvm_base, gpuvm_limit;
    uint32_t gpu_id, pad;
};

struct kfd_apertures {
    uint64_t array;
    uint32_t count;
};

struct kfd_tile_config {
    uint64_t tiles, macro_tiles;
    uint32_t tile_count, macro_tile_count;
};

struct kfd_available_memory {
    uint64_t bytes;
    uint32_t gpu_id;
};

struct kfd_smi_events {
    uint32_t gpu_id, descriptor;
};

/* Buffers */

enum {
    KFD_BUFFER_VRAM = 1 << 0,
    KFD_BUFFER_GTT = 1 << 1,
    KFD_BUFFER_USERPTR = 1 << 2,
    KFD_BUFFER_DOORBELL = 1 << 3,
    KFD_BUFFER_MMIO = 1 << 4,
    KFD_BUFFER_COHERENT = 1 << 26,
    KFD_BUFFER_PUBLIC = 1 << 29,
    KFD_BUFFER_STORED = KFD_BUFFER_VRAM | KFD_BUFFER_GTT, /* The driver provides the memory. */
};
#define KFD_BUFFER_WRITABLE (UINT32_C(1) << 31)

struct kfd_alloc {
    uint64_t address, bytes, handle;
    uint64_t mmap_offset; /**< For USERPTR, on the way in: the CPU's address. */
    uint32_t gpu_id, flags;
};

struct kfd_map {
    uint64_t handle, gpu_ids;
    uint32_t gpu_count;
    uint32_t done; /**< Also an input: a repeated request continues from this number. */
};

/* Sharing */

struct kfd_export {
    uint64_t handle;
    uint32_t flags;
    int32_t descriptor;
};

struct kfd_describe {
    uint64_t bytes, metadata;
    uint32_t metadata_bytes; /**< On the way in: the room at @c metadata. */
    uint32_t gpu_id, flags;
    int32_t descriptor;
};

struct kfd_import {
    uint64_t address, handle;
    uint32_t gpu_id;
    int32_t descriptor;
};

struct kfd_share_handle {
    uint32_t words[4];
};

struct kfd_export_handle {
    uint64_t handle;
    struct kfd_share_handle shared;
    uint32_t gpu_id, runtime_flags;
};

struct kfd_import_handle {
    uint64_t handle, address, mmap_offset;
    struct kfd_share_handle shared;
    uint32_t gpu_id, runtime_flags;
};

/* Events */

enum { KFD_EVENT_SIGNAL = 0, KFD_EVENT_MEMORY = 8, KFD_EVENT_LIMIT = 4096 };
enum { KFD_WAIT_COMPLETE, KFD_WAIT_TIMEOUT, KFD_WAIT_FAILED };

struct kfd_create_event {
    uint64_t page_offset;
    uint32_t trigger_data, type, auto_reset, node, id, slot;
};

struct kfd_memory_exception {
    uint32_t not_present, read_only, no_execute, imprecise;
    uint64_t address;
    uint32_t gpu_id, error_type;
};

struct kfd_event_data {
    union {
        struct kfd_memory_exception exception;
        uint64_t last_age;
    };
    uint64_t extension;
    uint32_t id, pad;
};

struct kfd_wait_events {
    uint64_t array;
    uint32_t count, wait_for_all, timeout_ms, result;
};

/* Queues */

enum { KFD_QUEUE_SDMA = 1, KFD_QUEUE_AQL = 2, KFD_QUEUE_SDMA_XGMI = 3 };

struct kfd_create_queue {
    uint64_t ring, write_index, read_index, doorbell_offset;
    uint32_t ring_bytes, gpu_id, type, percentage, priority, id;
};

struct kfd_update_queue {
    uint64_t ring;
    uint32_t id, ring_bytes, percentage, priority;
};

/* Shared virtual memory */

enum { KFD_SVM_SET, KFD_SVM_GET };

enum kfd_svm_type {
    KFD_SVM_PREFERRED,
    KFD_SVM_PREFETCH,
    KFD_SVM_ACCESS,
    KFD_SVM_ACCESS_IN_PLACE,
    KFD_SVM_NO_ACCESS,
    KFD_SVM_SET_FLAGS,
    KFD_SVM_CLEAR_FLAGS,
    KFD_SVM_GRANULARITY,
};

enum {
    KFD_SVM_HOST_ACCESS = 0x01,
    KFD_SVM_COHERENT = 0x02,
    KFD_SVM_READ_ONLY = 0x08,
    KFD_SVM_ALWAYS_MAPPED = 0x40,
};

enum { KFD_HOST = 0 };
#define KFD_NOWHERE UINT32_MAX

struct kfd_svm_attribute {
    uint32_t type, value;
};

struct kfd_svm {
    uint64_t start, bytes;
    uint32_t operation, count;
    struct kfd_svm_attribute attributes[];
};

#endif
