/* Where does each kind start, and what do a GPU touch and then a CPU touch do to it? The answer
 * comes from where the pages are before and after each touch. */
#include "harness/probe.h"

static umx_access access_seen(umx_place before, umx_place after, umx_place home)
{
    if (before == UMX_PLACE_UNKNOWN || after == UMX_PLACE_UNKNOWN)
        return UMX_ACCESS_UNKNOWN;
    if (after != home)
        return UMX_ACCESS_ZERO_COPY;
    return before == home ? UMX_ACCESS_LOCAL : UMX_ACCESS_MIGRATE;
}

static void set_seen(struct probe *probe, umx_place initial, umx_access gpu, umx_access cpu)
{
    probe->row.initial = initial;
    probe->row.gpu_access = gpu;
    probe->row.cpu_access = cpu;
}

/* Tells the survey which row to record if the next access kills the process. */
static void expect_death(struct probe *probe, umx_place initial, umx_access gpu, umx_access cpu)
{
    set_seen(probe, initial, gpu, cpu);
    row_checkpoint(probe);
}

static void set_record(struct probe *probe, const umx_info *info)
{
    probe->row.documented = (struct umx_documented){.known = true,
                                                    .initial = info->initial,
                                                    .gpu_access = info->gpu_access,
                                                    .cpu_access = info->cpu_access,
                                                    .grain = info->grain_requested,
                                                    .source = probe->device.source};
    if (info->grain != UMX_GRAIN_UNKNOWN && info->grain_basis != UMX_BASIS_DOCUMENTED)
        probe->row.grain = info->grain;
    probe->row.traps = umx_json_traps(info->traps);
}

static umx_place place_now(struct probe *probe, struct block *block)
{
    block_observe(probe, block);
    return row_ok(probe) ? block_place(block) : UMX_PLACE_UNKNOWN;
}

/* An APU has one memory, which the CPU's page tables call the host's and the runtime may call the
 * device's. Pages that stay put there are local to both. */
static umx_access on_one_memory(const struct block *block, umx_access seen)
{
    bool shared =
        block->info.gpu_access == UMX_ACCESS_LOCAL && block->info.cpu_access == UMX_ACCESS_LOCAL;
    return shared && seen == UMX_ACCESS_ZERO_COPY ? UMX_ACCESS_LOCAL : seen;
}

static void touch(struct probe *probe, struct block *block)
{
    block_fill(probe, block);
    umx_place initial = place_now(probe, block);
    set_record(probe, &block->info);
    if (!probe->faults)
        block_need_gpu(probe, block);

    /* No CPU access can follow a fatal GPU access, so that row reports the CPU's first fill. */
    umx_access filled = access_seen(initial, initial, UMX_PLACE_HOST);
    expect_death(probe, initial, UMX_ACCESS_FAULT, filled);
    block_gpu_read(probe, block);
    block_gpu_write(probe, block, fresh_pattern());
    block_gpu_verify(probe);
    if (probe->status == UMX_ROW_FAULT)
        return;
    umx_place after_gpu = place_now(probe, block);
    umx_access gpu = on_one_memory(block, access_seen(initial, after_gpu, UMX_PLACE_DEVICE));

    umx_access cpu = UMX_ACCESS_UNKNOWN;
    if (row_ok(probe) && (probe->faults || block->info.cpu_access != UMX_ACCESS_FAULT)) {
        expect_death(probe, initial, gpu, UMX_ACCESS_FAULT);
        block_cpu_read(probe, block);
        cpu = on_one_memory(block, access_seen(after_gpu, place_now(probe, block), UMX_PLACE_HOST));
    } else if (row_ok(probe)) {
        probe->row.note = "a CPU access is documented to fault; not tried";
    }
    set_seen(probe, initial, gpu, cpu);
    if (row_ok(probe) && gpu == UMX_ACCESS_UNKNOWN) {
        probe->row.observable = UMX_NO;
        row_stop(probe, UMX_ROW_UNSUPPORTED,
                 "the kernel does not tell where these pages are (a container can refuse "
                 "move_pages, and it does not describe CUDA's managed memory)");
    }
}

static void run(struct probe *probe, umx_kind kind)
{
    row_begin(probe, kind, NULL);
    struct block block = block_alloc(probe, kind, SYSTEM_BLOCK_BYTES);
    if (row_ok(probe))
        touch(probe, &block);
    block_free(probe, &block);
    row_end(probe);
    json_decref((json_t *)probe->row.traps);
}

const struct probe_definition this_probe = {
    .name = "placement",
    .summary =
        "Shows each kind's grain, where it starts, and what a GPU touch and then a CPU touch do.",
    .run = run,
};
