/* What the compiler really put in each kernel. The build reads the instructions and writes these
 * tables (cmake/UmxDescribeKernels.cmake); each ends in a row with no name. */
#ifndef UMX_HARNESS_BUILT_H
#define UMX_HARNESS_BUILT_H

struct built_kernel {
    const char *target; /**< Such as "gfx90a:xnack+" or "sm_90". */
    const char *name;   /**< Mangled. */
    unsigned code_bytes;
    unsigned hardware_atomics;
    unsigned compare_and_swaps;
};

extern const struct built_kernel built_stream[], built_zero_copy[], built_atomics[],
    built_atomics_unsafe[];

/** The kernel whose name holds @p part, as built for a device's target id, or NULL. */
const struct built_kernel *built_find(const struct built_kernel *table, const char *part,
                                      const char *device_target);

/** "hardware" or "cas"; NULL if @p kernel is NULL, or holds both or neither. */
const char *built_method(const struct built_kernel *kernel);

#endif
