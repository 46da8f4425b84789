/* The tracer's own calls of the CUDA driver. They do not change the runtime's last error. Call them
 * only inside a hook. Thread-safe. */
#ifndef UMX_TRACER_CUDA_DRIVER_H
#define UMX_TRACER_CUDA_DRIVER_H

#include "journal/records.h"
#include "tracer/metadata.h"

/** Sets the function pointer at @p function. @return false if @p library lacks the name. */
bool cuda_bind(void *function, void *library, const char *name);

/** Finds the driver's functions, and those of the loaded CUPTI at @p cupti. Call it first.
 *  @return false if one is missing. */
bool cuda_driver_bind(void *cupti);

/** At its first call, records the runtime and the GPUs, if there are any. */
void cuda_driver_describe(void);

/** Gives the GPU of a context. The GPU is unknown if @p context is NULL. */
struct record_gpu cuda_driver_gpu_of(void *context);

bool cuda_driver_is_capturing(const struct record_stream *stream);

struct cuda_memory {
    bool is_known; /**< CUDA has allocated, registered or mapped it. */
    bool is_on_host, is_managed;
    size_t bytes; /**< The size of its whole block. */
};

struct cuda_memory cuda_driver_memory_at(uint64_t address);

/** Lists the arguments of a CUfunction or a CUkernel that are large enough to hold an address.
 *  @return false if the driver cannot tell, as before CUDA 12.4. */
bool cuda_driver_list_arguments(void *handle, struct kernel_metadata *kernel);

#endif
