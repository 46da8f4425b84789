/* Do atomic adds on another GPU's memory all arrive, also while that GPU makes its own? */
#include "atomics_built.h"
#include "harness/gpu.h"
#include "peer.h"

enum { ADDRESSES = 64, GROUPS = 4 };

#ifdef UMX_CUDA
#define HARDWARE_FORM FORM_DEFAULT
#else
#define HARDWARE_FORM FORM_UNSAFE
#endif

static const struct test_case {
    const char *name;
    struct atomic_variant variant;
    bool shared; /* The peer adds to the same cells at the same time. */
} cases[] = {
    {"peer-atomics", {SPACE_GLOBAL, OPERATION_ADD, TYPE_U32, FORM_SYSTEM}, false},
    {"peer-atomics", {SPACE_GLOBAL, OPERATION_ADD, TYPE_F64, HARDWARE_FORM}, false},
    {"shared-atomics", {SPACE_GLOBAL, OPERATION_ADD, TYPE_U32, FORM_SYSTEM}, true},
};

static void launch_on(struct probe *probe, int device, const struct test_case *test,
                      const struct atomic_work *work)
{
    block_select_gpu(probe, device);
    if (!row_ok(probe))
        return;
    variant_launch(test->variant, work);
    row_check_launch(probe);
}

static void wait_on(struct probe *probe, int device)
{
    block_select_gpu(probe, device);
    if (row_ok(probe))
        row_check_gpu(probe, gpu_wait(), "a kernel");
}

/* The GPU that holds the cells checks them and clears them. @return The updates that were lost. */
static uint64_t audit_on(struct probe *probe, int device, const struct test_case *test,
                         const struct atomic_work *work)
{
    static struct atomic_audit totals[GPU_MOST_DEVICES];
    struct atomic_audit *total = &totals[device], before = *total;
    block_select_gpu(probe, device);
    if (row_ok(probe))
        row_check_gpu(probe, atomics_audit(variant_number(test->variant), work, total),
                      "checking the sums");
    if (total->surplus != before.surplus)
        row_stop(probe, UMX_ROW_FAILED, "a cell holds more than was added to it");
    return total->lost - before.lost;
}

/* The GPU that adds across the link is slower, so it starts first. Then the two kernels overlap. */
static uint64_t sample(struct probe *probe, struct pair pair, const struct test_case *test,
                       struct atomic_work work, struct timing *timing)
{
    block_select_gpu(probe, pair.gpu);
    timing_start(probe, timing);
    launch_on(probe, pair.gpu, test, &work);
    if (test->shared) {
        launch_on(probe, pair.peer, test, &work);
        work.updates *= 2;
    }
    block_select_gpu(probe, pair.gpu);
    timing_stop(probe, timing);
    return audit_on(probe, pair.peer, test, &work);
}

/* Only fine grain makes two GPUs' updates atomic with each other, and PCIe may not carry them. */
static void report_documented(struct probe *probe, struct pair pair, const struct test_case *test,
                              const struct block *block)
{
    umx_atomics verdict = pair.is_xgmi ? UMX_ATOMICS_SAFE : UMX_ATOMICS_UNKNOWN;
    if (test->shared && block->info.grain != UMX_GRAIN_FINE)
        verdict = UMX_ATOMICS_UNKNOWN;
    if (pair.is_xgmi && test->variant.type == TYPE_F64 &&
        !umx_row_is_like(&probe->row, &(struct umx_row){.method = "cas"}))
        row_check_umx(probe, umx_fp_atomics(block->info.base, pair.gpu, &verdict, NULL));
    if (verdict == UMX_ATOMICS_SAFE || verdict == UMX_ATOMICS_LOST)
        probe->row.documented = (struct umx_documented){
            .known = true, .correct = umx_flag_of(verdict == UMX_ATOMICS_SAFE)};
}

static void report(struct probe *probe, const struct test_case *test, struct timing *timing,
                   uint64_t lost)
{
    probe->row.addresses = ADDRESSES;
    probe->row.updates = probe->effort.peer_updates * (test->shared ? 2 : 1);
    probe->row.lost_updates = umx_known((double)lost);
    probe->row.correct = umx_flag_of(lost == 0);
    double seconds = test->shared ? 0 : timing_report(probe, timing);
    if (seconds > 0)
        probe->row.updates_per_s = probe->row.updates / seconds;
    if (seconds > 0 && lost > 0)
        probe->row.note = "the throughput of a wrong result";
}

static void run_case(struct probe *probe, struct pair pair, umx_kind kind,
                     const struct test_case *test)
{
    pair_row_begin(probe, pair, kind, test->name);
    variant_describe(probe, test->variant);
    pair_connect(probe, pair, true);
    block_select_gpu(probe, pair.peer);
    struct block block = block_alloc(probe, kind, UMX_PAGE_BYTES);
    if (row_ok(probe))
        atomics_clear(block.info.base, block.bytes);
    wait_on(probe, pair.peer);
    /* A first launch also loads the kernel, so one with no updates goes first. */
    launch_on(probe, pair.gpu, test, &(struct atomic_work){block.info.base, 1, 0, 1});

    struct atomic_work work = {block.info.base, ADDRESSES, probe->effort.peer_updates, GROUPS};
    struct timing timing = {0};
    uint64_t most_lost = 0;
    while (timing_wants_more(probe, &timing)) {
        uint64_t lost = sample(probe, pair, test, work, &timing);
        most_lost = lost > most_lost ? lost : most_lost;
    }
    if (row_ok(probe)) {
        probe->row.grain = block.info.grain;
        report(probe, test, &timing, most_lost);
        report_documented(probe, pair, test, &block);
    }
    block_free(probe, &block);
    row_end(probe);
}

void pair_atomics(struct probe *probe, struct pair pair, umx_kind kind)
{
    for (size_t i = 0; i < UMX_COUNT(cases); i++)
        run_case(probe, pair, kind, &cases[i]);
}
