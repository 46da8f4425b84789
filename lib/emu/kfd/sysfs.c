#include "emu/kfd/sysfs.h"

#include "emu/device/device.h"
#include "emu/device/kfd.h"
#include "emu/device/settings.h"
#include "emu/host/libc.h"
#include "emu/memory/buffers.h"
#include "emu/memory/lock.h"
#include "emu/memory/memory.h"
#include "emu/memory/paging.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PATH_BYTES = 128, CPU = 0, GPU = 1 };

enum {
    CAPABILITY_BASE = 0x2000 | 0x100000 | 0x4000000, /* Doorbell type 2, memory ECC, SRAM ECC */
    CAPABILITY_SVM = 0x8000000,
    CAPABILITY_COHERENT_HOST_ACCESS = 0x10000000,
};

#define FIRST_SIMD_ID 0x80001000u

/* Each printer takes the descriptor to fill and its file's number from the table below. */

static void print_number(int out, int number)
{
    dprintf(out, "%d\n", number);
}

static void print_system(int out, int unused)
{
    (void)unused;
    dprintf(out, "platform_oem 0\nplatform_id 0\nplatform_rev 0\n");
}

static void print_name(int out, int node)
{
    dprintf(out, "%s\n", node == GPU ? "aldebaran" : "");
}

static void print_cpu(int out, int unused)
{
    (void)unused;
    dprintf(out,
            "cpu_cores_count %ld\nsimd_count 0\nmem_banks_count 1\ncaches_count 0\n"
            "io_links_count 1\ncpu_core_id_base 0\nmax_engine_clk_ccompute 2000\n",
            sysconf(_SC_NPROCESSORS_ONLN));
}

static void print_gpu(int out, int unused)
{
    const struct platform *platform = settings()->platform;
    unsigned units = platform->rates->compute_units;
    unsigned capability = CAPABILITY_BASE | (settings()->hmm ? CAPABILITY_SVM : 0) |
                          (platform->coherent_link ? CAPABILITY_COHERENT_HOST_ACCESS : 0);
    (void)unused;
    dprintf(out,
            "cpu_cores_count 0\nsimd_count %u\nmem_banks_count 1\ncaches_count 2\n"
            "io_links_count 1\nsimd_id_base %u\nmax_waves_per_simd 8\nlds_size_in_kb 64\n"
            "gds_size_in_kb 0\nnum_gws 64\nwave_front_size 64\narray_count 8\n"
            "simd_arrays_per_engine 1\ncu_per_simd_array %u\nsimd_per_cu 4\n"
            "max_slots_scratch_cu 32\ngfx_target_version 90010\nvendor_id 4098\ndevice_id %u\n"
            "location_id 49408\ndomain 0\ndrm_render_minor %d\nhive_id %" PRIu64 "\n"
            "num_sdma_engines 2\nnum_sdma_xgmi_engines 0\nnum_sdma_queues_per_engine 8\n"
            "num_cp_queues 24\nmax_engine_clk_fcompute %.0f\nlocal_mem_size 0\nfw_version 78\n"
            "sdma_fw_version 8\ndebug_prop 0\ncapability %u\nunique_id 1234567\nnum_xcc 1\n",
            4 * units, FIRST_SIMD_ID, (units + 7) / 8, platform->device_id, KFD_RENDER_MINOR,
            platform->hive_id, platform->rates->die->hertz / 1e6, capability);
}

static void print_memory(int out, int node)
{
    uint64_t host = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    dprintf(out, "heap_type %d\nsize_in_bytes %" PRIu64 "\nflags 0\nwidth %d\nmem_clk_max 1600\n",
            node == GPU, node == GPU ? settings()->memory_bytes : host, node == GPU ? 4096 : 64);
}

static void print_cache(int out, int level)
{
    dprintf(out,
            "processor_id_low %u\nlevel %d\nsize %d\ncache_line_size 64\ncache_lines_per_tag 1\n"
            "association 16\nlatency 0\ntype 9\nsibling_map 1\n",
            FIRST_SIMD_ID, level, level == 1 ? 16 : 8192);
}

static void print_link(int out, int node)
{
    const struct platform *platform = settings()->platform;
    dprintf(out,
            "type %d\nversion_major 0\nversion_minor 0\nnode_from %d\nnode_to %d\nweight %d\n"
            "min_latency 0\nmax_latency 0\nmin_bandwidth 0\nmax_bandwidth %u\n"
            "recommended_transfer_size 0\nflags 1\n",
            platform->coherent_link ? 11 : 2, node, !node, platform->coherent_link ? 15 : 20,
            platform->link_mb_per_s);
}

static void print_live(int out, int unused)
{
    (void)unused;
    dprintf(out, "live\n");
}

enum counter { FAULTS, PAGES_IN, PAGES_OUT, DEVICE_BYTES };

static void print_counter(int out, int counter)
{
    memory_lock();
    if (counter == PAGES_OUT) /* A CPU touch changes no other. */
        memory_refresh();
    struct paging totals = paging_totals();
    const uint64_t values[] = {
        [FAULTS] = totals.faults,
        [PAGES_IN] = totals.to_device / KFD_PAGE_BYTES,
        [PAGES_OUT] = totals.to_host / KFD_PAGE_BYTES,
        [DEVICE_BYTES] = buffers_device_bytes(),
    };
    memory_unlock();
    dprintf(out, "%" PRIu64 "\n", values[counter]);
}

static bool has_counters(void)
{
    return device_is_open() && settings()->hmm;
}

static const struct file {
    const char *pattern; /**< A format for the process's id and then the GPU's. */
    void (*print)(int out, int number);
    int number;
    bool (*exists)(void); /**< NULL for always. */
} files[] = {
    {"kfd/topology/generation_id", print_number, 1, NULL},
    {"kfd/topology/system_properties", print_system, 0, NULL},
    {"kfd/topology/nodes/0/gpu_id", print_number, KFD_HOST, NULL},
    {"kfd/topology/nodes/0/name", print_name, CPU, NULL},
    {"kfd/topology/nodes/0/properties", print_cpu, 0, NULL},
    {"kfd/topology/nodes/0/mem_banks/0/properties", print_memory, CPU, NULL},
    {"kfd/topology/nodes/0/io_links/0/properties", print_link, CPU, NULL},
    {"kfd/topology/nodes/1/gpu_id", print_number, KFD_GPU_ID, NULL},
    {"kfd/topology/nodes/1/name", print_name, GPU, NULL},
    {"kfd/topology/nodes/1/properties", print_gpu, 0, NULL},
    {"kfd/topology/nodes/1/mem_banks/0/properties", print_memory, GPU, NULL},
    {"kfd/topology/nodes/1/caches/0/properties", print_cache, 1, NULL},
    {"kfd/topology/nodes/1/caches/1/properties", print_cache, 2, NULL},
    {"kfd/topology/nodes/1/io_links/0/properties", print_link, GPU, NULL},
    {"kfd/proc/%d/counters_%d/faults", print_counter, FAULTS, has_counters},
    {"kfd/proc/%d/counters_%d/page_in", print_counter, PAGES_IN, has_counters},
    {"kfd/proc/%d/counters_%d/page_out", print_counter, PAGES_OUT, has_counters},
    {"kfd/proc/%d/vram_%d", print_counter, DEVICE_BYTES, device_is_open},
    {"initstate", print_live, 0, NULL},
};
enum { FILE_COUNT = sizeof files / sizeof *files };

/** Where the tree shows: under @c parent lies the top-level entry @c name of the table. */
static const struct {
    const char *parent;
    const char *name;
} mounts[] = {
    {"/sys/class/kfd/", "kfd"},
    {"/sys/devices/virtual/kfd/", "kfd"},
    {"/sys/module/amdgpu/", "initstate"},
};

/** What follows @p prefix in @p path if that is a slash or nothing, or else NULL. */
static const char *below(const char *path, const char *prefix)
{
    size_t length = strlen(prefix);
    bool matches = strncmp(path, prefix, length) == 0 && (!path[length] || path[length] == '/');
    return matches ? path + length : NULL;
}

/** Rewrites @p path as the table spells it, without doubled or final slashes. */
static bool to_table_path(const char *path, char result[PATH_BYTES])
{
    if (!path || strncmp(path, "/sys/", 5) != 0)
        return false;
    char tidy[PATH_BYTES];
    size_t length = 0;
    for (; *path && length < PATH_BYTES - 1; path++)
        if (*path != '/' || (path[1] && path[1] != '/'))
            tidy[length++] = *path;
    tidy[length] = '\0';

    for (size_t i = 0; i < sizeof mounts / sizeof *mounts; i++) {
        size_t parent = strlen(mounts[i].parent);
        if (strncmp(tidy, mounts[i].parent, parent) == 0 && below(tidy + parent, mounts[i].name)) {
            memcpy(result, tidy + parent, length - parent + 1);
            return true;
        }
    }
    return false;
}

/** What remains of the path of @p file below @p path, kept in @p spelled; NULL if not below. */
static const char *remainder_of(const struct file *file, const char *path, char spelled[PATH_BYTES])
{
    char wanted[PATH_BYTES];
    if (!to_table_path(path, wanted) || (file->exists && !file->exists()))
        return NULL;
    snprintf(spelled, PATH_BYTES, file->pattern, getpid(), KFD_GPU_ID);
    return below(spelled, wanted);
}

static enum sysfs_kind look_up(const char *path, const struct file **found)
{
    char spelled[PATH_BYTES];
    for (*found = files; *found < files + FILE_COUNT; ++*found) {
        const char *rest = remainder_of(*found, path, spelled);
        if (rest)
            return *rest ? SYSFS_DIRECTORY : SYSFS_FILE;
    }
    return SYSFS_MISSING;
}

bool sysfs_owns(const char *path)
{
    char unused[PATH_BYTES];
    return to_table_path(path, unused);
}

enum sysfs_kind sysfs_kind_of(const char *path)
{
    const struct file *file;
    return look_up(path, &file);
}

int sysfs_open(const char *path, int flags)
{
    const struct file *file;
    enum sysfs_kind kind = look_up(path, &file);
    if (kind != SYSFS_FILE)
        return libc_fail(kind == SYSFS_MISSING ? ENOENT : EISDIR);
    if (flags & O_DIRECTORY)
        return libc_fail(ENOTDIR);
    if ((flags & O_ACCMODE) != O_RDONLY)
        return libc_fail(EACCES);

    int descriptor = memfd_create("umx-emu-sysfs", flags & O_CLOEXEC ? MFD_CLOEXEC : 0);
    if (descriptor >= 0) {
        file->print(descriptor, file->number);
        lseek(descriptor, 0, SEEK_SET);
    }
    return descriptor;
}

void sysfs_list(const char *path, struct sysfs_listing *listing)
{
    char spelled[PATH_BYTES];
    listing->count = 0;
    for (const struct file *file = files; file < files + FILE_COUNT; file++) {
        const char *rest = remainder_of(file, path, spelled);
        if (!rest || !*rest++)
            continue;
        int length = (int)strcspn(rest, "/");
        struct sysfs_entry entry = {.kind = rest[length] ? SYSFS_DIRECTORY : SYSFS_FILE};
        snprintf(entry.name, sizeof entry.name, "%.*s", length, rest);
        /* The table keeps the files of one directory together. */
        if (!listing->count || strcmp(listing->entries[listing->count - 1].name, entry.name) != 0)
            listing->entries[listing->count++] = entry;
    }
}
