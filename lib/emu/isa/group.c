#include "emu/isa/group.h"

enum { TURN_INSTRUCTIONS = 4096, ROUNDS_INSTRUCTIONS = 4096 };

static size_t scratch_bytes(const struct isa_job *job)
{
    return (size_t)job->private_bytes * ISA_LANES;
}

size_t isa_group_bytes(const struct isa_job *job)
{
    return sizeof(struct isa_group) + job->lds_bytes + ISA_LDS_MARGIN +
           job->waves_per_group * (sizeof(struct isa_wave) + scratch_bytes(job));
}

static void number_items(struct isa_group *group)
{
    const uint32_t *shape = group->shape;
    unsigned count = 0;
    for (uint32_t z = 0; z < shape[2]; z++)
        for (uint32_t y = 0; y < shape[1]; y++)
            for (uint32_t x = 0; x < shape[0]; x++)
                group->items[count++] = x | y << 10 | z << 20;
    group->wave_count = (count + ISA_LANES - 1) / ISA_LANES;
    group->last_lanes = ISA_ALL_LANES >> (group->wave_count * ISA_LANES - count);
}

/** Most workgroups follow the one that had their storage before, which saves the divisions. */
static void locate(struct isa_group *group, const struct isa_job *job, uint64_t index)
{
    uint32_t *id = group->id;
    if (group->is_prepared && index == group->index + 1 && id[0] + 1 < job->groups_along[0]) {
        id[0]++;
    } else {
        uint64_t rest = index;
        for (unsigned axis = 0; axis < 3; axis++) {
            id[axis] = (uint32_t)(rest % job->groups_along[axis]);
            rest /= job->groups_along[axis];
        }
    }
    group->index = index;
}

/** @return Whether the shape has changed. */
static bool take_shape(struct isa_group *group, const struct isa_dispatch *dispatch)
{
    bool has_changed = false;
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t full = dispatch->workgroup[axis];
        uint32_t left = dispatch->grid[axis] - group->id[axis] * full;
        uint32_t length = left < full ? left : full;
        has_changed |= group->shape[axis] != length;
        group->shape[axis] = length;
    }
    return has_changed;
}

static unsigned char *lds_of(struct isa_group *group, const struct isa_job *job)
{
    return (unsigned char *)&group->waves[job->waves_per_group];
}

/** Sets what is the same for all workgroups of the job, and what no kernel changes. */
static void prepare(struct isa_group *group, const struct isa_job *job, struct isa_core *core)
{
    for (unsigned i = 0; i < job->waves_per_group; i++) {
        struct isa_wave *wave = &group->waves[i];
        wave->core = core;
        wave->lds = lds_of(group, job);
        wave->scratch = wave->lds + job->lds_bytes + i * scratch_bytes(job);
        wave->lds_bytes = job->lds_bytes;
        wave->private_bytes = job->private_bytes;
        wave->zero = 0;
        wave->number = i;
    }
    group->is_prepared = true;
}

static void reset_wave(struct isa_wave *wave, uint64_t entry, uint32_t mode)
{
    wave->pc = entry;
    wave->cycles = wave->clock_pc = 0;
    wave->awaited_arrivals = 0;
    wave->awaited[0] = wave->awaited[1] = 0;
    wave->mode = mode;
    wave->state = ISA_NEXT;
    wave->scc = wave->has_fenced = wave->is_releasing = false;
}

static void set_system_registers(struct isa_wave *wave, uint32_t rsrc2, const uint32_t id[3],
                                 uint32_t information)
{
    unsigned next = isa_bits(rsrc2, 5, 1);
    for (unsigned axis = 0; axis < 3; axis++)
        if (isa_bit(rsrc2, 7 + axis))
            wave->s[next++] = id[axis];
    if (isa_bit(rsrc2, 10))
        wave->s[next++] = information;
    wave->s[next] = 0; /* the private wave offset, which gfx942 does without */
}

typedef uint32_t sixteen_words __attribute__((vector_size(64), may_alias));

static inline void copy_words(uint32_t *to, const uint32_t *from, size_t count)
{
    for (size_t i = 0; i < count; i += 16)
        *(sixteen_words *)&to[i] = *(const sixteen_words *)&from[i];
}

static inline __attribute__((always_inline)) void start_waves(struct isa_group *group,
                                                              const struct isa_job *job)
{
    uint32_t rsrc1 = job->descriptor.rsrc1, rsrc2 = job->descriptor.rsrc2;
    uint32_t mode =
        isa_bits(rsrc1, 19, 12) | isa_bits(rsrc1, 21, 21) << 8 | isa_bits(rsrc1, 23, 23) << 9;
    const uint32_t id[3] = {group->id[0], group->id[1], group->id[2]};
    unsigned count = group->wave_count;
    for (unsigned i = 0; i < count; i++) {
        struct isa_wave *wave = &group->waves[i];
        reset_wave(wave, job->entry, mode);
        copy_words(wave->s, job->user_sgprs, ISA_MAX_USER_SGPRS);
        set_system_registers(wave, rsrc2, id, (uint32_t)(i == 0) << 31 | count);
        isa_set_pair(wave, ISA_EXEC, i + 1 < count ? ISA_ALL_LANES : group->last_lanes);
        copy_words(wave->v, &group->items[i * ISA_LANES], ISA_LANES);
    }
}

/* A start takes as long as its stores do, so it is also built with the widest ones. */
static void start_narrow(struct isa_group *group, const struct isa_job *job)
{
    start_waves(group, job);
}

#ifdef ISA_HAVE_AVX2
__attribute__((target("avx512f"))) static void start_wide(struct isa_group *group,
                                                          const struct isa_job *job)
{
    start_waves(group, job);
}
#endif

isa_starter *isa_starter_for(isa_executor *execute)
{
#ifdef ISA_HAVE_AVX2
    if (execute == isa_execute_avx512)
        return start_wide;
#endif
    (void)execute;
    return start_narrow;
}

void isa_group_start(struct isa_group *group, const struct isa_job *job, uint64_t index,
                     struct isa_core *core)
{
    locate(group, job, index);
    if (take_shape(group, job->dispatch))
        number_items(group);
    if (!group->is_prepared)
        prepare(group, job, core);
    core->dispatch = job->dispatch;
    isa_begin_stretch(core);
    core->result.counts.waves += group->wave_count;
    /* Even for no bytes, memset() can take a hundred nanoseconds on a page that was never used. */
    if (job->lds_bytes)
        memset(lds_of(group, job), 0, job->lds_bytes);
    job->start(group, job);
}

static void open_barrier(struct isa_group *group)
{
    for (unsigned i = 0; i < group->wave_count; i++)
        if (group->waves[i].state == ISA_AT_BARRIER)
            group->waves[i].state = ISA_NEXT;
}

enum isa_step isa_group_run(struct isa_group *group, const struct isa_job *job)
{
    struct isa_core *core = group->waves[0].core;
    core->group = (uint32_t)group->index;
    core->turns.rounds_limit = core->result.counts.instructions + ROUNDS_INSTRUCTIONS;
    core->turns.has_rivals = job->groups > 1;
    if (core->turns.has_rivals)
        isa_begin_stretch(core);
    enum isa_step step = job->execute(group->waves, group->wave_count, TURN_INSTRUCTIONS);
    if (step != ISA_AT_BARRIER)
        return step;
    open_barrier(group);
    return ISA_NEXT;
}
