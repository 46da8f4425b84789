/* The table in which LLVM lists a file's kernels, its device variables and its OpenMP `requires`
 * directives. The layouts are from LLVM's offload/libomptarget/PluginManager.cpp. */
#include "base/util.h"
#include "binary/reader.h"

#include <stdlib.h>

#define MAX_TABLE_BYTES (256 * UMX_MIB)

enum { FOR_OPENMP = 1, IS_REQUIREMENT = 0x10, UNIFIED_SHARED_MEMORY = 0x8 };

/* Up to LLVM 19. */
struct old_entry {
    uint64_t address, name, size;
    uint32_t flags, data;
};

/* From LLVM 20 on. HIP and CUDA can have entries in the same table. */
struct entry {
    uint64_t zero;
    uint16_t version, language;
    uint32_t flags;
    uint64_t address, name, size, data, other_address;
};

/* The section's name does not show the layout. A zero in the first field does not show it either,
 * since an old entry's address can be 0 until the loader fills it in. So the version is checked
 * too. */
static bool has_new_layout(const struct entry *entries, uint64_t bytes)
{
    for (size_t i = 0; i < bytes / sizeof *entries; i++)
        if (entries[i].zero != 0 || entries[i].version != 1)
            return false;
    return bytes % sizeof *entries == 0;
}

static unsigned traits_of_entry(uint32_t flags, uint64_t data)
{
    if (flags == IS_REQUIREMENT && data & UNIFIED_SHARED_MEMORY)
        return UMX_BINARY_OPENMP | UMX_BINARY_UNIFIED_MEMORY;
    return UMX_BINARY_OPENMP;
}

/* A table in a layout that umx does not know gives no traits. */
static unsigned traits_of_table(const void *table, uint64_t bytes)
{
    const struct entry *entries = table;
    const struct old_entry *old = table;
    unsigned traits = 0;
    if (has_new_layout(entries, bytes)) {
        for (size_t i = 0; i < bytes / sizeof *entries; i++)
            if (entries[i].language == FOR_OPENMP)
                traits |= traits_of_entry(entries[i].flags, entries[i].data);
    } else if (bytes % sizeof *old == 0) {
        for (size_t i = 0; i < bytes / sizeof *old; i++)
            traits |= traits_of_entry(old[i].flags, old[i].data);
    }
    return traits;
}

umx_status umx_read_entries(umx_binary *binary, struct umx_span span)
{
    void *table;
    UMX_TRY(umx_span_load(span, 0, span.size, MAX_TABLE_BYTES, "the offload entries", &table));
    binary->traits |= traits_of_table(table, span.size);
    free(table);
    return UMX_OK;
}
