/* How fast are atomic updates on each kind and in LDS, and do they all arrive? */
#include "atomics_built.h"

/* Without contention a thread makes several updates, so that its start-up is a small part of their
 * cost. */
enum { UNCONTENDED = 0, UPDATES_A_THREAD = 8 };

/* Up to here a float counts exactly. */
#define MOST_IN_A_CELL (1u << 24)

/* Runs one sample and returns the updates that it lost. */
static uint64_t sample(struct probe *probe, struct atomic_variant variant,
                       const struct atomic_work *work, struct timing *timing)
{
    static struct atomic_audit so_far;
    struct atomic_audit before = so_far;
    timing_start(probe, timing);
    if (row_ok(probe)) {
        variant_launch(variant, work);
        row_check_launch(probe);
    }
    timing_stop(probe, timing);
    if (row_ok(probe))
        row_check_gpu(probe, atomics_audit(variant_number(variant), work, &so_far),
                      "checking the sums");
    if (so_far.surplus != before.surplus)
        row_stop(probe, UMX_ROW_FAILED, "a cell holds more than was added to it");
    return so_far.lost - before.lost;
}

static uint64_t updates_of(struct atomic_variant variant, const struct atomic_work *work)
{
    return (uint64_t)work->updates * (variant.space == SPACE_LDS ? work->groups : 1);
}

/* An LDS case fills the GPU with workgroups, unless that would make too many updates. */
static unsigned lds_groups(const struct probe *probe)
{
    unsigned affordable = probe->effort.most_updates / (16 * probe->effort.least_updates);
    return probe->groups < affordable ? probe->groups : affordable;
}

/* A CAS loop slows with every thread that contends, so contended cases have a fixed, small number
 * of threads whatever their method: fewer still where each retry may cross the link. */
static unsigned groups_for(const struct probe *probe, umx_kind kind, struct atomic_variant variant,
                           unsigned contention, unsigned addresses)
{
    if (variant.space == SPACE_LDS)
        return lds_groups(probe);
    if (contention != UNCONTENDED)
        return umx_kinds[kind].family == UMX_FAMILY_DEVICE ? 4 : 1;
    unsigned needed = addresses / GROUP_THREADS;
    return needed < probe->groups ? needed : probe->groups;
}

/* A contended CAS loop can be a million times slower than an uncontended add, so the work grows
 * until it takes long enough to time. */
static void size_work(struct probe *probe, struct atomic_variant variant, struct atomic_work *work)
{
    uint64_t exact = (uint64_t)MOST_IN_A_CELL * (variant.space == SPACE_LDS ? 1 : work->addresses);
    unsigned threads = variant.space == SPACE_LDS ? GROUP_THREADS : work->groups * GROUP_THREADS;
    work->updates = probe->effort.least_updates;
    unsigned each = work->addresses < threads ? 1 : UPDATES_A_THREAD;
    while (work->updates < work->addresses || work->updates < each * threads)
        work->updates *= 2;
    /* A first launch also loads the kernel, so one with no updates goes first. */
    if (row_ok(probe))
        variant_launch(variant, &(struct atomic_work){work->cells, 1, 0, 1});
    for (;;) {
        struct timing trial = {0};
        sample(probe, variant, work, &trial);
        if (!row_ok(probe) || trial.unpriced || trial.seconds[0] >= probe->effort.enough_seconds ||
            4 * updates_of(variant, work) > probe->effort.most_updates ||
            4 * (uint64_t)work->updates > exact)
            return;
        work->updates *= 4;
    }
}

static void report(struct probe *probe, struct atomic_variant variant,
                   const struct atomic_work *work, struct timing *timing, uint64_t lost)
{
    double updates = (double)updates_of(variant, work);
    probe->row.addresses = work->addresses;
    probe->row.threads = (double)work->groups * GROUP_THREADS;
    probe->row.updates = updates;
    probe->row.lost_updates = umx_known((double)lost);
    probe->row.correct = umx_flag_of(lost == 0);
    double seconds = timing_report(probe, timing);
    if (seconds > 0)
        probe->row.updates_per_s = updates / seconds;
    if (seconds > 0 && lost > 0)
        probe->row.note = "the throughput of a wrong result";
    if (!probe->emulator)
        return;
    probe->row.instructions_per_update = (double)timing->counted.lane_instructions / updates;
    probe->row.cas_retries_per_update = umx_known((double)timing->counted.cas_retries / updates);
}

/* Only a hardware FP instruction in global memory depends on the grain. */
static void report_documented(struct probe *probe, struct atomic_variant variant,
                              const struct block *block)
{
    umx_atomics verdict = UMX_ATOMICS_SAFE;
    if (variant.space == SPACE_GLOBAL && variant.type != TYPE_U32 &&
        !umx_row_is_like(&probe->row, &(struct umx_row){.method = "cas"}))
        row_check_umx(
            probe, umx_fp_atomics(block->info.device_pointer, UMX_CURRENT_DEVICE, &verdict, NULL));
    if (variant.space == SPACE_GLOBAL)
        probe->row.grain = block->info.grain;
    if (verdict == UMX_ATOMICS_SAFE || verdict == UMX_ATOMICS_LOST)
        probe->row.documented = (struct umx_documented){
            .known = true, .correct = umx_flag_of(verdict == UMX_ATOMICS_SAFE)};
}

static void run_variant(struct probe *probe, const struct block *block,
                        struct atomic_variant variant, unsigned contention)
{
    row_begin(probe, block->info.kind, NULL);
    variant_describe(probe, variant);
    probe->row.contended = umx_flag_of(contention != UNCONTENDED);
    row_checkpoint(probe);
    size_t cell_bytes = variant.type == TYPE_F64 ? 8 : 4;
    size_t all =
        variant.space == SPACE_LDS ? GROUP_THREADS : probe->effort.atomic_bytes / cell_bytes;
    struct atomic_work work = {.cells = block->info.device_pointer,
                               .addresses = contention ? contention : (unsigned)all};
    work.groups = groups_for(probe, block->info.kind, variant, contention, work.addresses);
    if (row_ok(probe))
        atomics_clear(work.cells, block->bytes);
    size_work(probe, variant, &work);

    struct timing timing = {0};
    uint64_t most_lost = 0;
    while (timing_wants_more(probe, &timing)) {
        uint64_t lost = sample(probe, variant, &work, &timing);
        most_lost = lost > most_lost ? lost : most_lost;
    }
    if (row_ok(probe)) {
        report(probe, variant, &work, &timing, most_lost);
        report_documented(probe, variant, block);
    }
    row_end(probe);
}

static void run_operation(struct probe *probe, const struct block *block, enum atomic_space space,
                          enum atomic_operation operation)
{
    static const unsigned contentions[] = {4, 1, 64, UNCONTENDED};
    for (enum atomic_type type = 0; type < ATOMIC_TYPES; type++) {
        for (enum atomic_form form = 0; form < ATOMIC_FORMS; form++) {
            struct atomic_variant variant = {space, operation, type, form};
            size_t levels = !variant_launch(variant, NULL) ? 0
                            : probe->quick                 ? 1
                                                           : UMX_COUNT(contentions);
            for (size_t i = 0; i < levels && !probe->fatal; i++)
                run_variant(probe, block, variant, contentions[i]);
        }
    }
}

/* LDS is not a kind of memory. Its rows have the kind `device`, where the sums are written. */
static void run(struct probe *probe, umx_kind kind)
{
    size_t for_lds = (size_t)lds_groups(probe) * GROUP_THREADS * sizeof(double);
    size_t bytes = probe->effort.atomic_bytes > for_lds ? probe->effort.atomic_bytes : for_lds;
    row_begin(probe, kind, NULL);
    struct block block = block_alloc(probe, kind, bytes);
    block_need_gpu(probe, &block);
    if (row_ok(probe)) {
        run_operation(probe, &block, SPACE_GLOBAL, OPERATION_ADD);
        int in_lds = kind != UMX_KIND_DEVICE ? 0 : probe->quick ? 1 : ATOMIC_OPERATIONS;
        for (int operation = 0; operation < in_lds; operation++)
            run_operation(probe, &block, SPACE_LDS, (enum atomic_operation)operation);
        row_begin(probe, kind, NULL);
    }
    block_free(probe, &block);
    if (!row_ok(probe))
        row_end(probe);
}

const struct probe_definition this_probe = {
    .name = "atomics",
    .summary = "Measures atomic updates on each kind and in LDS, and counts those that are lost.",
    .run = run,
};
