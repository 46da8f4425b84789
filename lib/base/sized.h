/* The public structs that start with their size. A caller's can be smaller than ours, if it was
 * built with an earlier header, or larger. Only the part that both have is read or written.
 *
 * A new field goes at the end, and past any padding there, since a caller may leave that unset. */
#ifndef UMX_BASE_SIZED_H
#define UMX_BASE_SIZED_H

#include "base/error.h"

#include <stddef.h>
#include <string.h>

struct umx_sized {
    size_t least; /**< Where the struct's fields ended in the first release that had it. */
    const char *initialiser;
};

#define UMX_SIZED(type, last, initialiser) \
    ((struct umx_sized){offsetof(type, last) + sizeof((type *)0)->last, initialiser})

#define UMX_SIZED_OPTIONS UMX_SIZED(umx_options, flags, "UMX_OPTIONS_INIT")
#define UMX_SIZED_POOL_INFO UMX_SIZED(umx_pool_info, growths, "UMX_POOL_INFO_INIT")
#define UMX_SIZED_INFO UMX_SIZED(umx_info, tag, "UMX_INFO_INIT")
#define UMX_SIZED_MACHINE UMX_SIZED(umx_machine, emulated, "UMX_MACHINE_INIT")
#define UMX_SIZED_DEVICE UMX_SIZED(umx_device, cpu_access, "UMX_DEVICE_INIT")
#define UMX_SIZED_COUNTERS UMX_SIZED(umx_counters, pages_to_host, "UMX_COUNTERS_INIT")
#define UMX_SIZED_PORTION UMX_SIZED(umx_portion, bytes_out, "UMX_PORTION_INIT")
#define UMX_SIZED_WORKLOAD UMX_SIZED(umx_workload, possible_atomics, "UMX_WORKLOAD_INIT")
#define UMX_SIZED_CHOICE UMX_SIZED(umx_choice, to_host, "UMX_CHOICE_INIT")

static inline umx_status umx_check_struct(const void *given, struct umx_sized type)
{
    if (!given || *(const size_t *)given < type.least)
        return umx_fail(UMX_ERR_INVALID, "the struct is NULL or not set up with %s",
                        type.initialiser);
    return UMX_OK;
}

/** Copies the fields that both structs have. The @c size of @p to is not changed. */
static inline void umx_copy_struct(void *to, const void *from)
{
    size_t ours = *(size_t *)to, theirs = *(const size_t *)from;
    memcpy(to, from, ours < theirs ? ours : theirs);
    *(size_t *)to = ours;
}

/** Checks a caller's struct, and copies it over @p ours, which holds the defaults.
 *  @retval UMX_ERR_UNSUPPORTED  It sets a field that this library does not have. */
static inline umx_status umx_take_struct(void *ours, const void *given, struct umx_sized type)
{
    umx_status status = umx_check_struct(given, type);
    if (status)
        return status;
    for (size_t i = *(size_t *)ours; i < *(const size_t *)given; i++)
        if (((const char *)given)[i])
            return umx_fail(UMX_ERR_UNSUPPORTED,
                            "the struct sets an option that is newer than this library");
    umx_copy_struct(ours, given);
    return UMX_OK;
}

#endif
