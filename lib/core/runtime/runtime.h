/* The GPU runtime behind one table of operations. */
#ifndef UMX_RUNTIME_RUNTIME_H
#define UMX_RUNTIME_RUNTIME_H

#include "core/platform/behaviour.h"
#include "core/platform/topology.h"

/** One allocation or registration, on the calling thread's current device. */
struct umx_request {
    umx_kind kind;
    size_t bytes;
    bool use_flags;
    unsigned flags;
    bool numa_bound; /**< The thread's memory policy names a node, and is to be followed. */
    /** The memory is for a pool, so even UMX_KIND_SYSTEM gets whole pages from mmap. */
    bool for_pool;
};

/** What a runtime knows of an address. */
struct umx_pointer {
    enum umx_family family; /**< UMX_FAMILY_SYSTEM if the runtime does not know the address. */
    int device;
    void *device_pointer;
    size_t rest; /**< Bytes from there to the end of its allocation, or SIZE_MAX if not known. */
};

/** A back end. An operation that fails sets umx_last_error(). All entries are required, except that
 *  a back end without GPUs may leave out describe() and the entries after it. */
struct umx_backend {
    const char *name;
    bool has_grain;           /**< A kind's documented grain applies. */
    bool has_xnack;           /**< HSA_XNACK chooses the runtime's mode. */
    bool uses_kfd;            /**< The driver is amdkfd, which has events and can be emulated. */
    bool hides_managed_pages; /**< The CPU's page tables do not show where managed pages are. */

    /** Whether the process has this runtime already. Starts nothing. */
    bool (*is_loaded)(void);
    /** Loads and starts the runtime, and fills in its version and a device count above 0. */
    umx_status (*start)(umx_machine *machine);
    /** Whether the runtime has a call that makes this kind. */
    umx_status (*supports)(umx_kind kind);
    /** The grain that a request asks for; unknown where there is no such thing. */
    umx_grain (*requested_grain)(const struct umx_request *request);
    /** The grain that the runtime reports for a range; unknown if it does not tell. */
    umx_grain (*grain)(const void *address, size_t bytes);
    struct umx_pointer (*identify)(const void *address);

    /** Fills in @p device, except for its platform and source. The peak bandwidth assumes one
     *  transfer in each clock cycle; the caller corrects it. */
    umx_status (*describe)(int number, umx_device *device);
    umx_status (*get_device)(int *number);
    umx_status (*set_device)(int number);
    /** Makes a pinned, device or managed block. */
    umx_status (*alloc)(const struct umx_request *request, void **pointer);
    /** Registers host pages, and tells their address on the GPU. */
    umx_status (*pin)(const struct umx_request *request, void *pages, void **device_pointer);
    /** Undoes alloc() or pin(). */
    umx_status (*release)(enum umx_family family, void *pointer);
    /** @p device is a GPU's number or UMX_HOST. */
    umx_status (*advise)(const void *address, size_t bytes, umx_advice advice, int device);
    umx_status (*prefetch)(const void *address, size_t bytes, int device);
    umx_status (*prefetch_async)(const void *address, size_t bytes, int device, void *stream);
    /** The runtime works out the direction of the copy from the two addresses. */
    umx_status (*copy)(void *to, const void *from, size_t bytes);
    umx_status (*copy_async)(void *to, const void *from, size_t bytes, void *stream);
};

extern const struct umx_backend umx_backend_hip, umx_backend_cuda, umx_backend_host;

/** Returns a GPU's bit in a set of GPUs. All GPUs from number 63 on share one bit. */
static inline uint64_t umx_device_bit(int device)
{
    return UINT64_C(1) << (device < 63 ? device : 63);
}

struct umx_runtime_device {
    umx_device device;
    const struct umx_platform *platform;
    uint64_t hive;         /**< A bit for each device that xGMI joins it to, itself included. */
    bool ignores_prefetch; /**< As UMX_TRAP_PREFETCH_IGNORED describes. */
};

/** The state of the process's runtime. It never changes after the runtime has started. */
struct umx_runtime {
    const struct umx_backend *backend;
    umx_status status; /**< Not UMX_OK if UMX_BACKEND is bad; machine.why_host says how. */
    umx_machine machine;
    umx_basis basis; /**< The basis of everything that is observed through this runtime. */
    struct umx_runtime_device *devices;
};

/** Returns the process's runtime, which the first call chooses and starts. Without a GPU, the back
 *  end is umx_backend_host. */
const struct umx_runtime *umx_runtime(void);

/** Whether umx_runtime() has returned before. */
bool umx_runtime_is_started(void);

/** The basis of what is observed in this process, without starting anything. */
umx_basis umx_runtime_basis(void);

/** Whether the process uses amdkfd or is about to, without starting anything. */
bool umx_runtime_expects_kfd(void);

/** Makes the first umx_runtime() try this back end alone. It is how tests inject failures. */
void umx_runtime_prefer(const struct umx_backend *backend);

/** Checks a GPU's number, after replacing UMX_CURRENT_DEVICE with the thread's. */
umx_status umx_runtime_resolve_device(int *number);

#endif
