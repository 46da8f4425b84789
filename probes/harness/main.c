/* The main function of every probe program. */
#include "core/platform/behaviour.h"
#include "harness/gpu.h"
#include "harness/probe.h"
#include "harness/stream.h"
#include "tools/options/options.h"
#include "tools/results/machine.h"
#include "tools/results/survey.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

static const struct effort on_hardware = {
    .sampling = {.fewest = UMX_FEWEST_SAMPLES, .most = 25, .patience = 0.25},
    .warm_ups = 1,
    .passes = 8,
    .device_bytes = 2 * UMX_GIB,
    .host_bytes = 512 * UMX_MIB,
    .migrate_bytes = 256 * UMX_MIB,
    .allocate_bytes = 256 * UMX_MIB,
    .peer_bytes = 512 * UMX_MIB,
    .peer_migrate_bytes = 16 * UMX_MIB,
    .peer_updates = 1u << 18,
    .chase_steps = 8192,
    .line_bytes = 128,
    .latency_bytes = 512 * UMX_MIB,
    .atomic_bytes = 16 * UMX_MIB,
    .least_updates = 256,
    .most_updates = 1u << 30,
    .enough_seconds = 1e-3,
};

/* The model has no noise and no cold start, so one sample is enough. Its caches hold sectors of 64
 * bytes, and it prices all of a kernel's loads alike, so a chase cannot warm them by other loads.
 */
static const struct effort on_emulator = {
    .sampling = {.fewest = 1, .most = 1},
    .warm_ups = 0,
    .passes = 1,
    .device_bytes = 16 * UMX_MIB,
    .host_bytes = 16 * UMX_MIB,
    .migrate_bytes = 16 * UMX_MIB,
    .allocate_bytes = 4 * UMX_MIB,
    .peer_bytes = 4 * UMX_MIB,
    .peer_migrate_bytes = 4 * UMX_MIB,
    .peer_updates = 1024,
    .chase_steps = 256,
    .line_bytes = 64,
    .lap_bytes = 16 * UMX_MIB,
    .atomic_bytes = 16 * UMX_KIB,
    .least_updates = 4096,
    .most_updates = 1u << 18,
    .enough_seconds = 2e-4,
    .sleeps = true,
};

struct settings {
    umx_kind_set kinds;
    int device;
    int samples;
    size_t bytes;
    struct report_target report;
};

static void parse(struct probe *probe, struct settings *settings, int argc, char **argv)
{
    const struct option_spec options[] = {
        {"kinds", "LIST", parse_kinds, &settings->kinds, "kinds of memory (default: all)"},
        {"device", "N", parse_index, &settings->device, "the GPU to use (default: 0)"},
        {"numa-node", "N", parse_index, &probe->numa_node, "put host memory on this node"},
        {"size", "BYTES", parse_block_size, &settings->bytes, "the largest block, such as 64MiB"},
        {"samples", "N", parse_samples, &settings->samples,
         "take exactly N samples of each figure"},
        {"quick", NULL, parse_flag, &probe->quick, "one size, and the main cases only"},
        {"faults", NULL, parse_flag, &probe->faults, "make accesses that are known to be fatal"},
        {"oversubscribe", NULL, parse_flag, &probe->oversubscribe,
         "let migration use more memory than the GPU has"},
        {"lines", NULL, parse_flag, &probe->lines, "stream JSON lines, as the survey reads them"},
        REPORT_OPTIONS(&settings->report),
        {0},
    };
    char examples[512];
    snprintf(examples, sizeof examples,
             "  HSA_XNACK=1 %s --kinds managed\n  umx emulate -- %s --json\n",
             program_invocation_short_name, program_invocation_short_name);
    const struct command_spec command = {program_invocation_short_name, "", this_probe.summary,
                                         examples, options};
    parse_options_only(&command, argc, argv);
}

static size_t within(size_t bytes, size_t limit)
{
    while (bytes > limit && bytes > SYSTEM_BLOCK_BYTES)
        bytes /= 2;
    return bytes;
}

/* A block that the cache holds much of would show the cache's rate, not the memory's. */
static size_t past_cache(size_t bytes, const struct probe *probe)
{
    while (bytes <= CACHES_IN_A_BLOCK * probe->cache_bytes)
        bytes *= 2;
    return bytes;
}

static void choose_effort(struct probe *probe, const struct settings *settings)
{
    struct effort *effort = &probe->effort;
    *effort = probe->machine.emulated ? on_emulator : on_hardware;
    size_t *sizes[] = {&effort->device_bytes, &effort->host_bytes, &effort->migrate_bytes,
                       &effort->allocate_bytes, &effort->latency_bytes};
    if (probe->machine.emulated) /* Two sizes past the caches show the memory. */
        effort->latency_bytes = probe->cache_bytes * CACHES_IN_A_BLOCK * 2;
    for (size_t i = 0; i < UMX_COUNT(sizes); i++) {
        size_t bytes = probe->machine.emulated ? *sizes[i] : past_cache(*sizes[i], probe);
        /* A triad needs three blocks, and other programs may be using the GPU too. */
        *sizes[i] =
            settings->bytes ? settings->bytes : within(bytes, probe->device.memory_bytes / 8);
    }
    /* The blocks between GPUs do not grow with the cache. There are many pairs to measure, and no
     * cache holds a peer's memory for long. */
    effort->peer_bytes = settings->bytes
                             ? settings->bytes
                             : within(effort->peer_bytes, probe->device.memory_bytes / 8);
    if (settings->bytes)
        effort->peer_migrate_bytes = settings->bytes;
    if (settings->samples)
        effort->sampling.fewest = effort->sampling.most = (size_t)settings->samples;
}

static void find_gpu(struct probe *probe, int number)
{
    if (umx_machine_query(&probe->machine))
        exit_with(EXIT_USAGE, "%s", umx_last_error());
    if (probe->machine.devices == 0)
        exit_with(EXIT_CANNOT_TELL, "no GPU is usable: %s%s", probe->machine.why_host,
                  strcmp(gpu_build, "cuda") ? "; run this under `umx emulate --`" : "");
    if (umx_device_query(number, &probe->device))
        exit_with(EXIT_USAGE, "%s", umx_last_error());
    probe->cache_bytes = umx_largest_cache(&probe->device);
    int groups = probe->device.compute_units * (probe->device.threads_per_unit / GROUP_THREADS);
    probe->groups = groups > 0 ? (unsigned)groups : 1;
    if (probe->machine.emulated)
        probe->emulator = dlsym(RTLD_DEFAULT, UMX_EMULATOR_SYMBOL);
}

static void run_kind(struct probe *probe, umx_kind kind)
{
    row_check_umx(probe, umx_kind_check(kind));
    if (row_ok(probe)) {
        this_probe.run(probe, kind);
        return;
    }
    row_begin(probe, kind, NULL);
    row_end(probe);
}

static void run(struct probe *probe, const struct settings *settings)
{
    block_select_gpu(probe, settings->device);
    if (row_ok(probe))
        block_self_test(probe);
    if (row_ok(probe) && this_probe.prepare)
        this_probe.prepare(probe);
    if (!row_ok(probe)) {
        row_begin(probe, UMX_KIND_COUNT, NULL);
        row_end(probe);
        return;
    }
    for (umx_kind kind = 0; kind < UMX_KIND_COUNT && !probe->fatal; kind++)
        if (settings->kinds & UMX_KIND_BIT(kind))
            run_kind(probe, kind);
}

int main(int argc, char **argv)
{
    /* Otherwise the first large free() raises the threshold, and later blocks land in the heap. */
    mallopt(M_MMAP_THRESHOLD, 128 * 1024);

    struct settings settings = {.kinds = UMX_ALL_KINDS};
    struct probe probe = {.status = UMX_ROW_OK,
                          .numa_node = UMX_ANY_NODE,
                          .machine = UMX_MACHINE_INIT,
                          .device = UMX_DEVICE_INIT,
                          .results = json_array()};
    parse(&probe, &settings, argc, argv);
    if (umx_kind_check(UMX_KIND_SYSTEM) == UMX_ERR_INVALID)
        exit_with(EXIT_USAGE, "%s", umx_last_error());
    exit_if_failed(report_check(&settings.report));
    find_gpu(&probe, settings.device);
    choose_effort(&probe, &settings);
    probe.echo = probe.lines || settings.report.json ? NULL : stdout;

    rows_start(&probe);
    run(&probe, &settings);
    rows_finish(&probe);

    bool problem = probe.fatal || probe.failed;
    if (settings.report.json || settings.report.path) {
        json_t *survey = umx_survey_new(umx_machine_json(NULL), settings.device);
        json_object_set(survey, "results", probe.results);
        exit_if_failed(report_write(&settings.report, survey));
        json_decref(survey);
    }
    json_decref(probe.results);
    return problem ? EXIT_PROBLEM : EXIT_FINE;
}
