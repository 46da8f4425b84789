/* Reads the kernels' arguments from the MessagePack note of a code object of version 3 or later. It
 * allocates nothing, and damaged input is safe. */
#ifndef UMX_TRACER_METADATA_H
#define UMX_TRACER_METADATA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { METADATA_MOST_ARGUMENTS = 256 };

/** A kernel argument that the program passes, and that is large enough to hold an address. */
struct argument {
    uint32_t offset; /**< Its offset in the packed arguments. */
    uint32_t bytes;
    uint16_t index;
    bool is_pointer;
};

struct kernel_metadata {
    const char *name; /**< Not terminated. */
    size_t name_bytes;
    size_t count; /**< Arguments that do not fit in the array are left out. */
    struct argument arguments[METADATA_MOST_ARGUMENTS];
};

/** Calls @p visit for each kernel. It stops at the first damaged part of the note. */
void metadata_visit(const void *elf, size_t bytes,
                    void (*visit)(const struct kernel_metadata *kernel, void *context),
                    void *context);

#endif
