/* The kernels that the runtime has loaded. Thread-safe. A `struct kernel` is never moved or
 * freed. */
#ifndef UMX_TRACER_KERNELS_H
#define UMX_TRACER_KERNELS_H

#include "tracer/metadata.h"

struct kernel {
    uint64_t id;
    uint64_t code; /**< The hash of its code object, or 0 if that was not seen. */
    _Atomic bool announced;
    bool is_partial; /**< It may have more arguments than these. */
    size_t count;
    struct argument arguments[];
};

/** The kernel behind a hipFunction_t. The journal is told of it the first time.
 *  NULL if HIP knows of none, or the tables are full. */
const struct kernel *kernel_of_handle(void *function);

/** Like kernel_of_handle(), for a symbol. @p symbol can be NULL. */
const struct kernel *kernel_of_symbol(const char *symbol);

/** Like kernel_of_handle(), for the host stub that a launch is given. HIP 7 also accepts a
 *  hipFunction_t there.
 *  @param has_no_code Set if HIP cannot load the kernel for this GPU. */
const struct kernel *kernel_of_stub(const void *stub, bool *has_no_code);

/** Keeps a copy of a code object beside the journal, under its hash @p code. */
void kernels_save_code(uint64_t code, const void *elf, size_t bytes);

#endif
