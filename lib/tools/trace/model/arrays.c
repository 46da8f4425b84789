/* Gives the records of maps, kernels and the CPU's touches to the arrays that they concern. */
#include "tools/trace/model/arrays.h"

#include "tools/trace/model/blocks.h"

#include <sys/param.h>

/* Linux puts a program's data and heap much further than this from its other mappings. */
#define NEAR_BYTES (UINT64_C(1) << 40)

static struct offload *offload_of(const struct step *step)
{
    struct process *process = step->process;
    if (!process->offload) {
        process->offload = model_new(sizeof *process->offload);
        process->offload->is_witnessed = step->model->witnessed;
        process->offload->is_checked = step->model->witnessed && step->model->checks;
        process->offload->tells_repeats =
            step->model->witnessed && step->model->checks & CHECK_TRAFFIC;
    }
    return process->offload;
}

static bool is_region(const struct kernel *kernel)
{
    static const char prefix[] = "__omp_offloading_";
    return kernel && strncmp(kernel->symbol->text, prefix, sizeof prefix - 1) == 0;
}

static struct region_kernel *region_of(struct offload *offload, const struct kernel *kernel)
{
    struct region_kernel *region =
        map_get(&offload->kernels, (struct key){.a = (uintptr_t)kernel}, sizeof *region);
    if (!region->kernel) {
        region->kernel = kernel;
        region->number = offload->kernel_count++;
    }
    return region;
}

static enum place place_of(const struct process *process, const struct block *block)
{
    uint64_t heap = process->runtime.heap_address;
    enum umx_family family = block_family(block);
    if (family != UMX_FAMILY_SYSTEM && family != UMX_FAMILY_MANAGED)
        return PLACE_PINNED;
    if (block->role == ROLE_VARIABLE || block == &process->elsewhere)
        return PLACE_FIXED;
    return MAX(heap, block->base) - MIN(heap, block->base) < NEAR_BYTES ? PLACE_HEAP
                                                                        : PLACE_MAPPING;
}

/* The process's `elsewhere` block keeps growing and shares its granules, so it gets no table of
 * them. */
static uint64_t granules_in(const struct process *process, const struct block *block)
{
    return block == &process->elsewhere ? 0 : block->bytes / GRANULE_BYTES + 2;
}

static struct array_block *state_of(const struct step *step, struct block *block)
{
    struct process *process = step->process;
    if (block->in_array)
        return block->in_array;
    enum place place = place_of(process, block);
    struct key key = {(uintptr_t)block->site, (uintptr_t)block->label,
                      block->bytes * PLACES + place};
    struct array *array = map_get(&offload_of(step)->arrays, key, sizeof *array);
    if (!array->most_live) {
        array->site = block->site;
        array->place = place;
        array->bytes = block->bytes;
    }
    array->live++;
    array->most_live = MAX(array->most_live, array->live);
    block->in_array = model_new(sizeof *block->in_array + granules_in(process, block));
    block->in_array->array = array;
    return block->in_array;
}

static void note_gpu(struct array_block *state, struct record_gpu gpu)
{
    state->gpus |= gpu_bit(gpu);
    state->array->has_several_gpus |= __builtin_popcountll(state->gpus) > 1;
}

static void enter(const struct step *step, struct array_block *state, uint64_t bytes)
{
    struct offload *offload = offload_of(step);
    struct array *array = state->array;
    struct name *site = model_name(step->model, step->record->site);
    if (!array->maps++)
        array->site = site;
    if (state->ever_mapped && !array->remap_site)
        array->remap_site = site;
    state->open.is_remapped |= state->ever_mapped > 0;
    state->ever_mapped += bytes;
    state->mapped += bytes;
    offload->mapped += bytes;
    offload->most_mapped = MAX(offload->most_mapped, offload->mapped);
    *(step->record->map.is_zero_copy ? &offload->has_zero_copy : &offload->has_copies) = true;
    note_gpu(state, step->gpu);
}

static void leave(struct offload *offload, struct array_block *state, uint64_t bytes)
{
    bytes = MIN(bytes, state->mapped);
    state->exit_launch = offload->launches;
    state->mapped -= bytes;
    offload->mapped -= bytes;
}

/* An attached pointer is reported as exposed too, but that does not expose the rest of its struct.
 * When maps copy, the runtime writes the pointer on the GPU, which counts as a copy. */
static void expose(const struct step *step, struct array_block *state, uint64_t bytes)
{
    if (bytes > sizeof(void *))
        state->is_exposed = true;
    else if (state->mapped && !step->record->map.is_zero_copy)
        tally_add(&state->array->in.all, (struct tally){1, bytes});
}

void arrays_follow_map(const struct step *step)
{
    const struct record_map *map = &step->record->map;
    struct block *block = blocks_live(step->process, range_of(map->address, map->bytes));
    if (!block || map->action == MAP_NAME || (map->action != MAP_ENTER && !block->in_array))
        return;
    struct array_block *state = state_of(step, block);
    if (!state->array->variable)
        state->array->variable = block->label;
    if (map->action == MAP_ENTER)
        enter(step, state, map->bytes);
    else if (map->action == MAP_TO)
        tally_add(&state->open.in, (struct tally){1, map->bytes});
    else if (map->action == MAP_FROM)
        array_copy_out(state, map->bytes, offload_of(step)->launches);
    else if (map->action == MAP_EXIT)
        leave(offload_of(step), state, map->bytes);
    else
        expose(step, state, map->bytes);
}

/* Counts the copies that no map makes. A map's own copies are counted from RECORD_MAPs. A `declare
 * target` variable is recognised by being in no block. */
void arrays_follow_copy(const struct step *step)
{
    const struct record_copy *copy = &step->record->copy;
    if (step->record->api != API_OPENMP || record_failed(step->record) ||
        copy->to.said_on_device == copy->from.said_on_device)
        return;
    uint64_t on_gpu = copy->to.said_on_device ? copy->to.address : copy->from.address;
    const struct block *block = blocks_live(step->process, range_of(on_gpu, 1));
    if (!block || !block->mirrors)
        tally_add(block ? &offload_of(step)->others : &offload_of(step)->declared,
                  (struct tally){1, copy->bytes});
}

void arrays_follow_misuse(const struct step *step)
{
    const struct record_misuse *misuse = &step->record->misuse;
    struct block *block = blocks_live(step->process, range_of(misuse->block, 1));
    if (misuse->kind == MISUSE_REPEATED_MAP && block && block->in_array)
        tally_add(&block->in_array->open.repeated, (struct tally){1, misuse->bytes});
}

void arrays_follow_launch(const struct step *step)
{
    struct kernel *kernel = model_kernel(step->model, step->process, step->record->launch.kernel);
    if (!is_region(kernel))
        return;
    struct offload *offload = offload_of(step);
    region_of(offload, kernel);
    offload->launches++;
    offload->runs += !step->model->witnessed;
}

void arrays_follow_run(const struct step *step)
{
    if (!is_region(step->process->running))
        return;
    struct offload *offload = offload_of(step);
    struct region_kernel *region = region_of(offload, step->process->running);
    region->paging_ns += step->record->ran.paging_ns;
    region->compute_ns += step->record->ran.compute_ns;
    offload->runs++;
}

static struct array_use *begin_use(const struct step *step, struct array_block *state,
                                   const struct kernel *kernel)
{
    struct offload *offload = offload_of(step);
    struct array_use *use =
        map_get(&state->array->uses, (struct key){.a = (uintptr_t)kernel}, sizeof *use);
    use->kernel = region_of(offload, kernel);
    use->launches += use->run != offload->runs;
    use->run = offload->runs;
    if (state->run != offload->runs) {
        state->array->is_unmapped |= !state->mapped && state->exit_launch < offload->runs;
        array_begin_use(offload, state, use, offload->runs);
    }
    note_gpu(state, kernel->gpu);
    return use;
}

static void reach_granule(struct offload *offload, struct array_use *use, uint64_t number)
{
    struct key key = {.a = number};
    if (map_find(&offload->granules, key))
        return;
    map_get(&offload->granules, key, sizeof(struct map_entry));
    use->granules++;
    use->faults += use->fault_run != offload->runs;
    use->fault_run = offload->runs;
}

static void reach(const struct step *step, const struct block *block, struct array_use *use,
                  struct range part)
{
    struct offload *offload = offload_of(step);
    for (uint64_t number = part.start / GRANULE_BYTES; number * GRANULE_BYTES < part.end;
         number++) {
        uint64_t index = number - block->base / GRANULE_BYTES;
        reach_granule(offload, use, number);
        if (index >= granules_in(step->process, block) || block->in_array->granules[index])
            continue;
        block->in_array->granules[index] = true;
        use->first_bytes +=
            range_bytes(range_common(block->at, range_of(number * GRANULE_BYTES, GRANULE_BYTES)));
        use->firsts += use->first_run != offload->runs;
        use->first_run = offload->runs;
    }
    if (block != &step->process->elsewhere)
        slices_add(&block->in_array->reached, block->bytes,
                   range_of(part.start - block->base, range_bytes(part)));
}

/** Finds the host's block for the @p part of @p block that a kernel uses, or gives NULL. It
 *  translates @p part to the host's addresses. */
static struct block *host_block(const struct step *step, struct block *block, struct range *part)
{
    if (!block->mirrors)
        return block->in_array || block_family(block) == UMX_FAMILY_SYSTEM ? block : NULL;
    *part = range_of(block->mirrors + (part->start - block->base), range_bytes(*part));
    struct block *host = blocks_live(step->process, *part);
    if (host)
        *part = range_common(*part, host->at);
    return host;
}

void arrays_note_use(const struct step *step, const struct kernel *kernel, struct block *block,
                     struct range part, struct record_traffic traffic)
{
    const struct record_touch *pages = step->model->witnessed ? &step->record->touch : NULL;
    block_allocation(step->process, block)->has_other_kernels |= !is_region(kernel);
    struct block *host = is_region(kernel) ? host_block(step, block, &part) : NULL;
    if (!host)
        return;
    struct array_block *state = state_of(step, host);
    struct array_use *use = begin_use(step, state, kernel);
    struct array *array = state->array;
    block->allocation->has_regions = true;
    array->variable = array->variable ? array->variable : host->label;
    array->bytes = host->bytes;
    array->has_fp_atomics |=
        pages && pages->fp_atomics &&
        range_bytes(range_common(block->at, range_of(pages->atomic_address, 1)));
    use->kernel->used_host |= host == block && (!pages || pages->is_on_host);
    use->touched += range_bytes(part);
    use->read += traffic.read;
    use->written += traffic.written;
    bool writes = !pages || pages->was_written || pages->atomic_address || pages->has_int_atomics;
    state->is_dirty |= writes;
    state->was_written |= writes;
    /* Migrated pages count as watched, since the emulator reports each page that the CPU takes
     * back. */
    state->open.was_on_gpu |= host == block && pages && !pages->is_on_host;
    state->open.is_watched |= state->open.was_on_gpu;
    reach(step, host, use, part);
}

/* A touch may not be the program's touch of this array. The record's count covers all the watched
 * pages, and the checker itself reads mapped pages. */
static void note_turn(const struct step *step, struct block *block, struct range part)
{
    struct array_block *state = block ? block->in_array : NULL;
    if (!state || state->run != offload_of(step)->runs)
        return;
    state->ended.is_watched = true;
    const struct record_cpu_turn *turn = &step->record->cpu_turn;
    uint64_t touched = MIN(turn->touched_bytes, range_bytes(part));
    uint64_t others = turn->bytes - range_bytes(range_inner_pages(part));
    bool is_its_own =
        turn->touched_bytes > others && !(state->ever_mapped && offload_of(step)->is_checked);
    *(is_its_own ? &state->ended.cpu_bytes : &state->ended.maybe_bytes) += touched;
}

void arrays_follow_cpu_turn(const struct step *step)
{
    const struct record_cpu_turn *turn = &step->record->cpu_turn;
    if (step->process->offload)
        blocks_visit(step, range_of(turn->address, turn->bytes), note_turn);
}

static bool holds_other_array(const struct process *process, struct range range,
                              const struct block *own)
{
    for (const struct block *block; (block = blocks_live(process, range));
         range.start = block->at.end)
        if (block != own && block->in_array)
            return true;
    return false;
}

static void note_return(const struct step *step, struct block *block, struct range part)
{
    const struct record_cpu_turn *turn = &step->record->cpu_turn;
    if (!block || !block->in_array)
        return;
    struct gap *gap = &block->in_array->open;
    bool is_shared = holds_other_array(step->process, range_of(turn->address, turn->bytes), block);
    *(is_shared ? &gap->maybe_bytes : &gap->cpu_bytes) += range_bytes(part);
}

void arrays_follow_return(const struct step *step)
{
    const struct record_cpu_turn *turn = &step->record->cpu_turn;
    if (step->process->offload)
        blocks_visit(step, range_of(turn->address, turn->bytes), note_return);
}

void finish_arrays(struct process *process)
{
    for (enum layer layer = 0; layer < LAYER_FREED && process->offload; layer++) {
        struct range left = {0, UINT64_MAX};
        for (struct block *block; (block = blocks_in(process, layer, left));) {
            array_end_block(process, block);
            left.start = block->at.end;
        }
    }
    array_end_block(process, &process->elsewhere);
}
