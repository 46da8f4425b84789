#include "gpus/catalogue.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define CRUSHER "OLCF Crusher Quick-Start Guide"
#define ROCM "ROCm documentation and the Linux amdkfd source"
#define CUDA "CUDA C++ Programming Guide"

/* The behaviour of atomics is from ROCm's "Hardware atomics operation support", and the cache sizes
 * are from its "GPU hardware specifications". The clocks and the latencies of loads are from D.
 * Ernst's gpu-benches; for gfx90a they were measured on an MI210. If two rows fit a processor and
 * its link, the first is used. */
const struct umx_platform umx_platforms[] = {
    {
        .name = "mi100",
        .specs = {.processor = "gfx908", .memory_gib = 32},
        .model = UMX_MODEL_DISCRETE,
        .fine_fp_atomics = UMX_ATOMICS_LOST,
        .source = ROCM,
        .transfers_per_clock = 2,
        .adds_only_f32 = true,
        .caveats.xnack = "An MI100 has XNACK only if amdgpu was loaded with noretry=0. Otherwise "
                         "it silently stays off, which `umx info` shows.",
    },
    {
        .name = "mi210",
        .specs = {.processor = "gfx90a",
                  .memory_gib = 64,
                  .is_emulated = true,
                  .node_gpus = 1,
                  .compute_units = 104,
                  .clock_mhz = 1700,
                  .l2_mib = 8,
                  .l1_cycles = 125,
                  .l2_cycles = 258,
                  .load_cycles = 665,
                  .link_mb_per_s = 32000},
        .model = UMX_MODEL_DISCRETE,
        .fine_fp_atomics = UMX_ATOMICS_LOST,
        .source = ROCM,
        .transfers_per_clock = 2,
    },
    {
        /* One of its two dies, in a node like Frontier's or LUMI's. */
        .name = "mi250x",
        .specs = {.processor = "gfx90a",
                  .series = "mi200",
                  .memory_gib = 64,
                  .host_gib = 512,
                  .coherent_link = true,
                  .is_emulated = true,
                  .node_gpus = 8,
                  .compute_units = 110,
                  .clock_mhz = 1700,
                  .l2_mib = 8,
                  .l1_cycles = 125,
                  .l2_cycles = 258,
                  .load_cycles = 665,
                  .link_mb_per_s = 36000},
        .model = UMX_MODEL_DISCRETE,
        .fine_fp_atomics = UMX_ATOMICS_LOST,
        .source = CRUSHER,
        .transfers_per_clock = 2,
        .is_typical = true,
        .stand_ins = UMX_CPU_AS_AFTER_PREFETCH | UMX_FAR_CPU_AS_COPIES | UMX_NO_CLIFF_WITHOUT_XNACK,
        .caveats.returns = "Some drivers leave pages on an MI250X when the CPU touches them, which "
                           "is faster than this prediction. To find out what your driver does, "
                           "survey the machine and give the result as --profile.",
    },
    {
        .name = "mi300a",
        .specs = {.processor = "gfx942",
                  .memory_gib = 128,
                  .coherent_link = true,
                  .is_emulated = true,
                  .node_gpus = 4,
                  .compute_units = 228,
                  .clock_mhz = 2100,
                  .l2_mib = 24,
                  .l1_cycles = 120,
                  .l2_cycles = 213,
                  .load_cycles = 826,
                  .link_mb_per_s = 819200},
        .relatives = {"gfx940"},
        .model = UMX_MODEL_SHARED,
        .fine_fp_atomics = UMX_ATOMICS_SAFE,
        .source = ROCM,
        .transfers_per_clock = 4,
        .outer_cache_mib = 256,
        .is_typical = true,
        .stand_ins = UMX_COPY_OUT_AS_IN | UMX_LAUNCH_AS_SHORTEST_COPY,
        .caveats.xnack = "XNACK itself can slow kernels: DGEMM on an MI300A loses 7 to 10% "
                         "[documented: CINES, Adastra porting guide].",
        .caveats.copies = "HSA_ENABLE_SDMA=0 made 64 MiB copies on an MI300A about 15 times as "
                          "fast [documented: Wahlgren et al., IISWC 2025, benchmark data].",
    },
    {
        /* It reports a memory clock of 1300 MHz on 8192 bits, and its documented peak is 5.3 TB/s.
         */
        .name = "mi300x",
        .specs = {.processor = "gfx942",
                  .series = "mi300",
                  .memory_gib = 192,
                  .is_emulated = true,
                  .node_gpus = 8,
                  .compute_units = 304,
                  .clock_mhz = 2100,
                  .l2_mib = 32,
                  .l1_cycles = 120,
                  .l2_cycles = 213,
                  .load_cycles = 892,
                  .link_mb_per_s = 64000},
        .relatives = {"gfx941"},
        .model = UMX_MODEL_DISCRETE,
        .fine_fp_atomics = UMX_ATOMICS_SAFE,
        .source = ROCM,
        .transfers_per_clock = 4,
        .outer_cache_mib = 256,
        .stand_ins = UMX_LAUNCH_AS_SHORTEST_COPY | UMX_LINK_BY_PEAKS | UMX_REST_AS_MI250X |
                     UMX_FAR_CPU_AS_COPIES,
    },
    {
        .name = "mi350",
        .specs = {.processor = "gfx950", .series = "mi350"},
        .model = UMX_MODEL_DISCRETE,
        .fine_fp_atomics = UMX_ATOMICS_SAFE,
        .source = ROCM,
        .transfers_per_clock = 4,
        .outer_cache_mib = 256,
    },
    {
        .name = "vega-apu",
        .relatives = {"gfx90[29c]"},
        .model = UMX_MODEL_SHARED,
        .fine_fp_atomics = UMX_ATOMICS_UNKNOWN,
        .source = ROCM,
    },
    {
        .name = "rdna-apu",
        .relatives = {"gfx103[356]", "gfx1103", "gfx115?"},
        .model = UMX_MODEL_SHARED,
        .fine_fp_atomics = UMX_ATOMICS_LOST,
        .source = ROCM,
    },
    {
        .name = "rdna2",
        .relatives = {"gfx103?"},
        .model = UMX_MODEL_DISCRETE,
        .fine_fp_atomics = UMX_ATOMICS_LOST,
        .source = ROCM,
        .outer_cache_mib = 128,
    },
    {
        /* The sizes are those of an RX 7900 XTX. */
        .name = "rdna3",
        .specs = {.processor = "gfx1100", .series = "rdna3", .memory_gib = 24},
        .relatives = {"gfx110?"},
        .model = UMX_MODEL_DISCRETE,
        .fine_fp_atomics = UMX_ATOMICS_LOST,
        .source = ROCM,
        .outer_cache_mib = 96,
        .adds_only_f32 = true,
    },
    {
        .name = "rdna4",
        .relatives = {"gfx120?"},
        .model = UMX_MODEL_DISCRETE,
        .fine_fp_atomics = UMX_ATOMICS_SAFE,
        .source = ROCM,
        .outer_cache_mib = 64,
    },
    {
        .name = "nvidia",
        .relatives = {"sm_*"},
        .model = UMX_MODEL_CUDA,
        .fine_fp_atomics = UMX_ATOMICS_SAFE,
        .source = CUDA,
        .transfers_per_clock = 2,
    },
    {0},
};

static const struct umx_platform unknown = {.name = "unknown", .source = ""};

static bool covers(const struct umx_platform *row, const char *processor)
{
    for (size_t i = 0; i < UMX_MOST_RELATIVES && row->relatives[i]; i++)
        if (fnmatch(row->relatives[i], processor, 0) == 0)
            return true;
    return row->specs.processor && strcmp(row->specs.processor, processor) == 0;
}

static const struct umx_platform *find_with_link(const char *processor, bool coherent_link)
{
    for (const struct umx_platform *row = umx_platforms; row->name; row++)
        if (row->specs.coherent_link == coherent_link && covers(row, processor))
            return row;
    return NULL;
}

const struct umx_platform *umx_platform_find(const char *processor, bool coherent_link)
{
    const struct umx_platform *found = coherent_link ? find_with_link(processor, true) : NULL;
    if (!found)
        found = find_with_link(processor, false);
    return found ? found : &unknown;
}

const struct umx_platform *umx_platform_named(const char *name)
{
    for (const struct umx_platform *row = umx_platforms; row->name; row++)
        if (strcasecmp(row->name, name) == 0)
            return row;
    return NULL;
}

bool umx_platform_is_target(const struct umx_platform *platform)
{
    return platform->specs.memory_gib > 0;
}

const struct umx_platform *umx_platform_typical(const struct umx_platform *platform)
{
    bool is_apu = platform->model == UMX_MODEL_SHARED;
    for (const struct umx_platform *row = umx_platforms; row->name; row++)
        if (row->is_typical && (row->model == UMX_MODEL_SHARED) == is_apu)
            return row;
    return &unknown;
}

const struct umx_specs *umx_specs_of(const char *name)
{
    const struct umx_platform *platform = umx_platform_named(name);
    return platform ? &platform->specs : NULL;
}

typedef bool row_filter(const struct umx_platform *row);

static const struct umx_platform *first_from(const struct umx_platform *row, row_filter *wanted)
{
    while (row->name && !wanted(row))
        row++;
    return row->name ? row : NULL;
}

static void extend(struct umx_gpu_list *list, row_filter *wanted, const char *separator,
                   const char *last)
{
    for (const struct umx_platform *row = first_from(umx_platforms, wanted), *next; row;
         row = next) {
        size_t used = strlen(list->text);
        next = first_from(row + 1, wanted);
        const char *before = next ? separator : last;
        snprintf(list->text + used, sizeof list->text - used, "%s%s", used ? before : "",
                 row->name);
    }
}

struct umx_gpu_list umx_list_targets(const char *separator, const char *last)
{
    struct umx_gpu_list list = {""};
    extend(&list, umx_platform_is_target, separator, last);
    return list;
}

static bool is_emulated_on_request(const struct umx_platform *row)
{
    return row->specs.is_emulated && strcmp(row->name, UMX_DEFAULT_EMULATED_GPU) != 0;
}

struct umx_gpu_list umx_list_emulated(const char *separator, const char *last)
{
    struct umx_gpu_list list = {UMX_DEFAULT_EMULATED_GPU};
    extend(&list, is_emulated_on_request, separator, last);
    return list;
}
