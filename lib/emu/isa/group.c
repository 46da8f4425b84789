#include "emu/isa/group.h"

enum { TURN_INSTRUCTIONS = 4096 };

static size_t scratch_bytes(const struct isa_job *job)
{
    return (size_t)job->private_bytes * ISA_LANES;
}

size_t isa_group_bytes(const struct isa_job *job)
{
    return sizeof(struct isa_group) + job->lds_bytes +
           job->waves_per_group * (sizeof(struct isa_wave) + scratch_bytes(job));
}

static void number_items(struct isa_group *group, const uint32_t shape[3])
{
    if (memcmp(group->shape, shape, sizeof group->shape) == 0)
        return;
    memcpy(group->shape, shape, sizeof group->shape);
    uint32_t *item = group->items;
    for (uint32_t z = 0; z < shape[2]; z++)
        for (uint32_t y = 0; y < shape[1]; y++)
            for (uint32_t x = 0; x < shape[0]; x++)
                *item++ = x | y << 10 | z << 20;
}

static void locate(const struct isa_job *job, uint64_t index, uint32_t id[3], uint32_t shape[3])
{
    for (unsigned axis = 0; axis < 3; axis++) {
        id[axis] = (uint32_t)(index % job->groups_along[axis]);
        index /= job->groups_along[axis];
        uint32_t full = job->dispatch->workgroup[axis];
        uint32_t left = job->dispatch->grid[axis] - id[axis] * full;
        shape[axis] = left < full ? left : full;
    }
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

static void reset_wave(struct isa_wave *wave, const struct isa_job *job)
{
    uint32_t rsrc1 = job->descriptor.rsrc1;
    wave->pc = job->entry;
    wave->cycles = wave->clock_pc = 0;
    wave->awaited_arrivals = 0;
    wave->zero = 0;
    wave->awaited[0] = wave->awaited[1] = 0;
    wave->lds_bytes = job->lds_bytes;
    wave->private_bytes = job->private_bytes;
    wave->mode =
        isa_bits(rsrc1, 19, 12) | isa_bits(rsrc1, 21, 21) << 8 | isa_bits(rsrc1, 23, 23) << 9;
    wave->state = ISA_NEXT;
    wave->scc = wave->has_fenced = wave->is_releasing = false;
    memcpy(wave->s, job->user_sgprs, sizeof job->user_sgprs);
}

void isa_group_start(struct isa_group *group, const struct isa_job *job, uint64_t index,
                     struct isa_core *core)
{
    uint32_t id[3], shape[3];
    locate(job, index, id, shape);
    number_items(group, shape);
    unsigned items = shape[0] * shape[1] * shape[2];
    group->index = index;
    core->dispatch = job->dispatch;
    isa_begin_stretch(core);
    group->wave_count = (items + ISA_LANES - 1) / ISA_LANES;
    core->result.counts.waves += group->wave_count;

    unsigned char *lds = (unsigned char *)&group->waves[job->waves_per_group];
    memset(lds, 0, job->lds_bytes);
    for (unsigned i = 0; i < group->wave_count; i++, items -= ISA_LANES) {
        struct isa_wave *wave = &group->waves[i];
        reset_wave(wave, job);
        wave->core = core;
        wave->lds = lds;
        wave->scratch = lds + job->lds_bytes + i * scratch_bytes(job);
        wave->number = i;
        set_system_registers(wave, job->descriptor.rsrc2, id,
                             (uint32_t)(i == 0) << 31 | group->wave_count);
        isa_set_pair(wave, ISA_EXEC,
                     items < ISA_LANES ? (UINT64_C(1) << items) - 1 : ISA_ALL_LANES);
        memcpy(wave->v, &group->items[i * ISA_LANES], ISA_LANES * sizeof *wave->v);
    }
}

static void open_barrier(struct isa_group *group)
{
    for (unsigned i = 0; i < group->wave_count; i++)
        if (group->waves[i].state == ISA_AT_BARRIER)
            group->waves[i].state = ISA_NEXT;
}

enum isa_step isa_group_run(struct isa_group *group, const struct isa_job *job)
{
    unsigned waves_in[ISA_STOPPED] = {0};
    struct isa_core *core = group->waves[0].core;
    core->group = (uint32_t)group->index;
    if (job->groups > 1) /* Or else no other can have had a turn. */
        isa_begin_stretch(core);
    for (unsigned i = 0; i < group->wave_count; i++) {
        struct isa_wave *wave = &group->waves[i];
        if (wave->state == ISA_NEXT || wave->state == ISA_WAITING)
            wave->state = job->execute(wave, TURN_INSTRUCTIONS);
        if (wave->state == ISA_STOPPED)
            return ISA_STOPPED;
        waves_in[wave->state]++;
    }
    if (waves_in[ISA_NEXT])
        return ISA_NEXT;
    if (waves_in[ISA_WAITING])
        return ISA_WAITING;
    if (!waves_in[ISA_AT_BARRIER])
        return ISA_ENDED;
    open_barrier(group);
    return ISA_NEXT;
}
