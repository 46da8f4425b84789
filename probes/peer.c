/* How fast does each GPU reach each other GPU's memory, and what do managed pages cost to move? */
#include "peer.h"

#include "harness/gpu.h"

/* Each of these ends with that GPU selected and idle. */
static void fill_on(struct probe *probe, int device, struct block *block)
{
    block_select_gpu(probe, device);
    block_gpu_write(probe, block, fresh_pattern());
    block_gpu_verify(probe);
}

static void check_on(struct probe *probe, int device, const struct block *block)
{
    block_select_gpu(probe, device);
    block_gpu_read(probe, block);
    block_gpu_verify(probe);
}

static struct block alloc_on(struct probe *probe, int device, umx_kind kind, size_t bytes)
{
    block_select_gpu(probe, device);
    return block_alloc(probe, kind, bytes);
}

static void copy(struct probe *probe, struct pair pair, struct block *far, struct timing *timing)
{
    struct block near = alloc_on(probe, pair.gpu, far->info.kind, far->bytes);
    fill_on(probe, pair.gpu, &near);
    timing_start(probe, timing);
    if (row_ok(probe))
        row_check_gpu(probe,
                      gpu_copy_to_peer(far->info.base, pair.peer, near.info.base, far->bytes),
                      "a copy");
    timing_stop(probe, timing);
    far->first = near.first;
    check_on(probe, pair.peer, far);
    block_free(probe, &near);
}

static void read_in_place(struct probe *probe, struct pair pair, struct block *far,
                          struct timing *timing)
{
    fill_on(probe, pair.peer, far);
    block_select_gpu(probe, pair.gpu);
    timing_start(probe, timing);
    block_gpu_read(probe, far);
    timing_stop(probe, timing);
    block_gpu_verify(probe);
}

static void write_in_place(struct probe *probe, struct pair pair, struct block *far,
                           struct timing *timing)
{
    block_select_gpu(probe, pair.gpu);
    timing_start(probe, timing);
    block_gpu_write(probe, far, fresh_pattern());
    timing_stop(probe, timing);
    check_on(probe, pair.peer, far);
}

/* Its published figures are listed under its name and the link's width, such as peer-copy-4. */
static const struct transfer {
    const char *name;
    void (*sample)(struct probe *probe, struct pair pair, struct block *far, struct timing *timing);
    bool needs_access; /* Without it a copy still works, by way of the host. */
} transfers[] = {
    {"peer-copy", copy, false},
    {"peer-read", read_in_place, true},
    {"peer-write", write_in_place, true},
};

static void run_transfer(struct probe *probe, struct pair pair, const struct transfer *transfer)
{
    size_t bytes = probe->effort.peer_bytes;
    pair_row_begin(probe, pair, UMX_KIND_DEVICE, transfer->name);
    probe->row.bytes = (double)bytes;
    pair_connect(probe, (struct pair){.gpu = pair.peer, .peer = pair.gpu}, false);
    pair_connect(probe, pair, transfer->needs_access);
    struct block far = alloc_on(probe, pair.peer, UMX_KIND_DEVICE, bytes);
    struct timing timing = {0};
    while (timing_wants_more(probe, &timing))
        transfer->sample(probe, pair, &far, &timing);
    timing_report_rate(probe, &timing, bytes);
    timing_report_published(probe, umx_text("%s-%u", transfer->name, pair.width).text, bytes);
    block_free(probe, &far);
    row_end(probe);
}

static void touch(struct probe *probe, struct block *block)
{
    block_gpu_read(probe, block);
}

static void prefetch(struct probe *probe, struct block *block)
{
    if (row_ok(probe))
        row_check_umx(probe, umx_prefetch(block->info.base, 0, UMX_CURRENT_DEVICE));
}

static const struct move {
    const char *name, *published;
    void (*act)(struct probe *probe, struct block *block);
    bool reads; /* It has a rate even if no page moves. */
} moves[] = {
    {"peer-touch", "peer-fault", touch, true},
    {"peer-prefetch", "peer-prefetch", prefetch, false},
};

/* The pages that have arrived on a GPU: by the driver's counter, which loses none, or else by the
 * block's events. */
static struct umx_number arrivals(struct probe *probe, int device, struct block *block)
{
    umx_counters counters = UMX_COUNTERS_INIT;
    umx_portion portion = UMX_PORTION_INIT;
    block_observe(probe, block);
    if (umx_device_counters_query(device, &counters) == UMX_OK)
        return umx_known((double)counters.pages_to_device);
    if (!row_ok(probe) || block->info.events == UMX_EVENTS_UNAVAILABLE ||
        umx_portion_query(block->info.base, device, &portion))
        return (struct umx_number){0};
    return umx_known((double)portion.bytes_in / UMX_PAGE_BYTES);
}

/* Each sample has a new block, since a prefetch sticks to the pages. With XNACK off, only a
 * prefetch puts them on the peer. @return How many pages moved. */
static struct umx_number sample_move(struct probe *probe, struct pair pair, const struct move *move,
                                     umx_kind kind, struct timing *timing)
{
    struct block block = alloc_on(probe, pair.peer, kind, probe->effort.peer_migrate_bytes);
    prefetch(probe, &block);
    fill_on(probe, pair.peer, &block);
    struct umx_number before = arrivals(probe, pair.gpu, &block);
    block_select_gpu(probe, pair.gpu);
    timing_start(probe, timing);
    move->act(probe, &block);
    timing_stop(probe, timing);
    struct umx_number moved = arrivals(probe, pair.gpu, &block);
    probe->row.pages_on = block_place(&block);
    if (!move->reads)
        block_gpu_read(probe, &block);
    block_gpu_verify(probe);
    block_free(probe, &block);
    moved.value -= before.value;
    return moved;
}

static void run_move(struct probe *probe, struct pair pair, const struct move *move, umx_kind kind)
{
    size_t bytes = probe->effort.peer_migrate_bytes;
    pair_row_begin(probe, pair, kind, move->name);
    probe->row.bytes = (double)bytes;
    if (!probe->device.svm)
        row_stop(probe, UMX_ROW_UNSUPPORTED, "managed memory cannot move on this machine");
    struct timing timing = {0};
    struct umx_number moved = {0};
    while (timing_wants_more(probe, &timing))
        moved = sample_move(probe, pair, move, kind, &timing);
    bool stayed = moved.known && moved.value == 0;
    if (row_ok(probe))
        probe->row.pages_moved = moved;
    if (row_ok(probe) && stayed)
        probe->row.note = move->reads ? "read in place: no page moved" : "no rate: no page moved";
    if (move->reads || !stayed)
        timing_report_rate(probe, &timing, bytes);
    if (!stayed)
        timing_report_published(probe, move->published, bytes);
    row_end(probe);
}

/* The links are timed on one kind. The other device kinds differ in what atomics do. */
static void run_pair(struct probe *probe, struct pair pair, umx_kind kind)
{
    for (size_t i = 0; kind == UMX_KIND_DEVICE && i < UMX_COUNT(transfers); i++)
        run_transfer(probe, pair, &transfers[i]);
    if (umx_kinds[kind].family == UMX_FAMILY_DEVICE)
        pair_atomics(probe, pair, kind);
    for (size_t i = 0; umx_kinds[kind].family == UMX_FAMILY_MANAGED && i < UMX_COUNT(moves); i++)
        run_move(probe, pair, &moves[i], kind);
}

static void run(struct probe *probe, umx_kind kind)
{
    pairs_visit(probe, kind, run_pair);
}

const struct probe_definition this_probe = {
    .name = "peer",
    .summary = "Measures copies, kernels, managed pages and atomics between each pair of GPUs.",
    .run = run,
    .prepare = pairs_prepare,
};
