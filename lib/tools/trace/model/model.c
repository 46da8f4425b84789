#include "tools/trace/model/model.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

struct pid {
    struct map_entry entry;
    struct process *process;
};

struct name *model_name(struct model *model, uint64_t hash)
{
    static char none[1];
    struct name *name = hash ? map_get(&model->names, (struct key){.a = hash}, sizeof *name) : NULL;
    if (name && !name->text)
        name->text = none;
    return name;
}

bool model_is_directive(const struct name *call)
{
    return call && call->api == API_OPENMP && strchr(call->text, ' ');
}

struct kernel *model_kernel(struct model *model, struct process *process, uint64_t hash)
{
    struct kernel *kernel =
        hash ? map_get(&process->kernels, (struct key){.a = hash}, sizeof *kernel) : NULL;
    if (kernel && !kernel->symbol)
        kernel->symbol = model_name(model, hash);
    return kernel;
}

struct kernel_share *model_share(struct kernel *kernel, struct record_gpu gpu)
{
    size_t number = gpu.is_known ? gpu.number : 0;
    if (number >= kernel->share_count) {
        struct kernel_share *shares = model_new((number + 1) * sizeof *shares);
        if (kernel->shares)
            memcpy(shares, kernel->shares, kernel->share_count * sizeof *shares);
        free(kernel->shares);
        kernel->shares = shares;
        kernel->share_count = number + 1;
    }
    return &kernel->shares[number];
}

const struct launch *model_launch(struct kernel *kernel)
{
    const struct kernel_share *share = model_share(kernel, kernel->gpu);
    uint64_t number = share->runs ? MIN(share->runs, share->launches) : share->launches;
    return share->latest && share->launches - number < LAUNCHES_KEPT
               ? &share->latest[(number - 1) % LAUNCHES_KEPT]
               : NULL;
}

void slices_add(struct slices *slices, uint64_t bytes, struct range part)
{
    uint64_t each = bytes / SLICES + 1, last = MIN((part.end - 1) / each, SLICES - 1);
    for (uint64_t number = part.start / each; number <= last; number++) {
        uint64_t *word = &slices->words[number / SLICES_IN_WORD];
        uint64_t bit = UINT64_C(1) << number % SLICES_IN_WORD;
        slices->count += !(*word & bit);
        *word |= bit;
    }
}

struct name *model_name_of(struct model *model, const void *text, size_t bytes)
{
    struct name *name = model_name(model, record_hash_bytes(text, bytes));
    if (!name->bytes) {
        name->bytes = bytes;
        name->text = memcpy(model_new(bytes + 1), text, bytes);
    }
    return name;
}

/* The site is a stack of one frame, whose module is the saved copy of the code object. */
struct name *model_line(struct model *model, const struct kernel *kernel, uint32_t offset)
{
    struct {
        uint64_t offset;
        char module[PATH_MAX];
    } frame = {.offset = offset};
    if (!kernel || !kernel->code || !offset || !model->journal)
        return NULL;
    snprintf(frame.module, sizeof frame.module, JOURNAL_CODE_FILE, model->journal,
             (unsigned long long)kernel->code);
    struct name *line =
        model_name_of(model, &frame, sizeof frame.offset + strlen(frame.module) + 1);
    line->is_gpu_code = true;
    return line;
}

static struct process *add_process(struct model *model, int32_t pid)
{
    struct process *process = model_new(sizeof *process);
    *process = (struct process){
        .pid = pid,
        .rank = -1,
        .platform = umx_platform_find("", false),
        .elsewhere = {.layer = LAYER_SYSTEM, .kind = UMX_KIND_SYSTEM, .grain = UMX_GRAIN_FINE},
    };
    TAILQ_INIT(&process->freed);
    *(model->last ? &model->last->next : &model->first) = process;
    return model->last = process;
}

/* A second RECORD_PROCESS for a pid starts a new process. It comes after exec(), or when Linux
 * reuses the pid. */
struct process *model_process(struct model *model, const struct record *record)
{
    struct pid *pid =
        map_get(&model->by_pid, (struct key){.a = (uint64_t)record->pid}, sizeof *pid);
    if (pid->process && record->type == RECORD_PROCESS)
        pid->process->replaced = pid->process->introduced;
    if (!pid->process || pid->process->replaced)
        pid->process = add_process(model, record->pid);
    return pid->process;
}

struct record_gpu process_among_several(const struct process *process, struct record_gpu gpu)
{
    return process->gpu_count > 1 && gpu.is_known && gpu.number < process->gpu_count
               ? gpu
               : (struct record_gpu){.is_known = false};
}

struct record_gpu process_gpu_of(const struct process *process, const struct record *record)
{
    for (size_t number = 0; record->gpu_id && number < process->gpu_count; number++)
        if (process->gpus[number].id == record->gpu_id)
            return process_among_several(process, (struct record_gpu){true, (uint16_t)number});
    return process_among_several(process, record->gpu);
}

bool process_has_one_memory(const struct process *process)
{
    return process->platform->model == UMX_MODEL_SHARED && process->platform->specs.coherent_link;
}

/* RDNA4's hardware atomics are safe too, but need a compiler flag. So only gfx9 counts. */
bool process_adds_in_hardware(const struct process *process)
{
    return process->platform->fine_fp_atomics == UMX_ATOMICS_SAFE &&
           strncmp(process->runtime.processor, "gfx9", strlen("gfx9")) == 0;
}

bool process_has_lost_gpu(const struct process *process)
{
    return process->faulted || process->halted || process->gpu_error || process->was_refused;
}
