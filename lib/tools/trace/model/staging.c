/* Finds staging copies. If the CPU and the GPU share one memory, a copy between the host and the
 * device only moves data within that memory. The call alone shows this, so it is found on hardware
 * too. */
#include "gpus/published.h"
#include "tools/trace/model/blocks.h"
#include "tools/trace/model/hazards.h"

static double seconds_of(const struct umx_published *figure)
{
    return (double)figure->bytes / (figure->gb_per_s * 1e9);
}

/** Interpolates a copy's time between the two nearest published sizes, or gives 0 if none is
 *  published. It uses the figures for copies to the device in both directions. Only those are
 *  published at several sizes, and large copies are equally fast the other way. */
static double seconds_of_copy(const struct process *process, uint64_t bytes, bool is_pageable)
{
    const char *platform = process->platform->name;
    const char *quantity = is_pageable ? "pageable-copy-in" : "pinned-copy-in";
    const struct umx_published *below = NULL, *above = NULL;
    while ((above = umx_published_next(platform, quantity, below)) && above->bytes < bytes)
        below = above;
    if (!above)
        return below ? (double)bytes / (below->gb_per_s * 1e9) : 0;
    if (!below)
        return seconds_of(above);
    double share = (double)(bytes - below->bytes) / (double)(above->bytes - below->bytes);
    return seconds_of(below) + share * (seconds_of(above) - seconds_of(below));
}

/** Which side an end of a copy was allocated for. */
enum purpose { FOR_HOST, FOR_BOTH, FOR_DEVICE, FOR_UNKNOWN };

/* An end that is in no block can be a variable or an array on the device. */
static enum purpose purpose_of(const struct block *block, struct record_copy_end end)
{
    if (!block)
        return end.address && !end.said_on_device ? FOR_HOST : FOR_UNKNOWN;
    if (block_family(block) == UMX_FAMILY_MANAGED)
        return FOR_BOTH;
    return block_family(block) == UMX_FAMILY_DEVICE ? FOR_DEVICE : FOR_HOST;
}

void check_staging(const struct step *step)
{
    const struct record *record = step->record;
    const struct record_copy *copy = &record->copy;
    struct process *process = step->process;
    if (!process_has_one_memory(process) || !(step->model->checks & CHECK_TRAFFIC) ||
        record_failed(record) || copy->bytes < LEAST_STAGED_BYTES)
        return;
    struct block *to = blocks_live(process, range_of(copy->to.address, 1));
    struct block *from = blocks_live(process, range_of(copy->from.address, 1));
    enum purpose target = purpose_of(to, copy->to), source = purpose_of(from, copy->from);
    if (target == source || target == FOR_UNKNOWN || source == FOR_UNKNOWN)
        return;
    bool is_inward = target > source;
    struct block *host = is_inward ? from : to;
    struct party side = hazards_call_side(step, PARTY_COPY);
    side.way = is_inward ? PARTY_WRITES : PARTY_READS;
    side.address = is_inward ? copy->to.address : copy->from.address;
    struct staging staging = {
        .inward = is_inward,
        .twin = {.call = host ? host->call : NULL, .site = host ? host->site : NULL},
        .is_twin_pinned = host && block_family(host) == UMX_FAMILY_PINNED,
        .has_pageable = !host || host->kind == UMX_KIND_SYSTEM};
    double seconds = seconds_of_copy(process, copy->bytes, staging.has_pageable);
    hazards_add(process, is_inward ? to : from,
                (struct hazard){.cause = CAUSE_STAGING_COPY,
                                .call = side.call,
                                .site = side.site,
                                .address = side.address,
                                .sides = {side},
                                .staging = staging,
                                .amount = copy->bytes,
                                .nanoseconds = (uint64_t)(seconds * 1e9)});
}
