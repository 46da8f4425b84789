/* Processes and names, and the dispatch of each record. */
#include "tools/trace/model/model.h"

#include "base/util.h"
#include "tools/trace/model/frames.h"

#include <stdlib.h>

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

struct kernel *model_kernel(struct model *model, struct process *process, uint64_t hash)
{
    struct kernel *kernel =
        hash ? map_get(&process->kernels, (struct key){.a = hash}, sizeof *kernel) : NULL;
    if (kernel && !kernel->symbol)
        kernel->symbol = model_name(model, hash);
    return kernel;
}

static struct process *add_process(struct model *model, int32_t pid)
{
    struct process *process = model_new(sizeof *process);
    *process = (struct process){
        .pid = pid,
        .rank = -1,
        .platform = umx_platform_find("", false),
        .elsewhere = {.layer = LAYER_SYSTEM, .kind = UMX_KIND_SYSTEM, .flags = FLAG_FINE},
    };
    TAILQ_INIT(&process->freed);
    *(model->last ? &model->last->next : &model->first) = process;
    return model->last = process;
}

/* A second introduction comes after exec(), or when a number is given out again. */
static struct process *process_of(struct model *model, const struct record *record)
{
    struct pid *pid =
        map_get(&model->by_pid, (struct key){.a = (uint64_t)record->pid}, sizeof *pid);
    if (pid->process && record->type == RECORD_PROCESS)
        pid->process->replaced = pid->process->introduced;
    if (!pid->process || pid->process->replaced)
        pid->process = add_process(model, record->pid);
    return pid->process;
}

static struct name *learn(const struct step *step, uint64_t hash)
{
    struct name *name = model_name(step->model, hash);
    if (name && !name->bytes && step->record->payload_bytes) {
        name->bytes = step->record->payload_bytes;
        name->text = memcpy(model_new(name->bytes + 1), step->payload, name->bytes);
    }
    return name;
}

static void learn_call(const struct step *step)
{
    learn(step, step->record->call);
}

static void learn_stack(const struct step *step)
{
    struct name *site = learn(step, step->record->site);
    site->is_runtime = frames_are_runtime(site);
}

static void learn_symbol(const struct step *step)
{
    static const char blit[] = "__amd_rocclr_";
    struct name *symbol = learn(step, step->record->kernel);
    if (symbol)
        symbol->is_runtime = strncmp(symbol->text, blit, sizeof blit - 1) == 0;
}

static void apply_kernel(const struct step *step)
{
    model_kernel(step->model, step->process, step->record->kernel)->code = step->record->value;
}

static void apply_process(const struct step *step)
{
    step->process->introduced = true;
    step->process->forked = step->record->flags & FLAG_FORKED;
    step->process->rank = step->record->status;
}

static void apply_runtime(const struct step *step)
{
    struct process *process = step->process;
    memcpy(&process->runtime, step->payload, sizeof process->runtime);
    process->has_runtime = true;
    process->platform =
        umx_platform_find(process->runtime.processor, process->runtime.coherent_link);
}

static void apply_exit(const struct step *step)
{
    step->process->exited = true;
}

static void apply_drops(const struct step *step)
{
    step->process->events = (umx_events)step->record->value;
}

static void apply_refused(const struct step *step)
{
    step->process->refused = *step->record;
}

static void apply_gap(const struct step *step)
{
    if (!step->record->status && step->record->value < GAPS)
        step->process->gaps |= 1u << step->record->value;
}

static void apply_no_code(const struct step *step)
{
    step->process->missed_code = true;
}

static void apply_halted(const struct step *step)
{
    step->process->halted = true;
}

static void apply_not_launched(const struct step *step)
{
    struct process *process = step->process;
    struct calls *calls = map_find(&process->calls, (struct key){.a = step->record->call});
    if (calls)
        calls->failed++;
    if (process_has_lost_gpu(process))
        return;
    if (!process->failed_launches++)
        process->launch_error = step->record->status;
}

/* The status of other records is not HIP's. */
static void note_gpu_error(const struct step *step)
{
    enum { ILLEGAL_ADDRESS = 700, FAILED_ASSERTION = 710, LAUNCH_FAILURE = 719 };
    int64_t status = step->record->call ? step->record->status : 0;
    if (!step->process->gpu_error &&
        (status == ILLEGAL_ADDRESS || status == FAILED_ASSERTION || status == LAUNCH_FAILURE))
        step->process->gpu_error = status;
}

bool process_has_lost_gpu(const struct process *process)
{
    return process->faulted || process->halted || process->gpu_error ||
           process->refused.type == RECORD_REFUSED;
}

static void count_call(const struct step *step)
{
    const struct record *record = step->record;
    if (!record->call || (record->type == RECORD_ALLOCATE && record->flags & FLAG_NO_OWNER))
        return;
    uint64_t site = record->type == RECORD_LAUNCH ? 0 : record->site;
    struct calls *calls =
        map_get(&step->process->calls, (struct key){record->call, site, 0}, sizeof *calls);
    if (!calls->call) {
        calls->call = model_name(step->model, record->call);
        calls->site = model_name(step->model, site);
    }
    if (!(record->flags & FLAG_SAME_CALL)) {
        calls->count++;
        calls->failed += record->status != 0;
    }
    calls->bytes += record->status ? 0 : record->bytes;
}

void model_apply(struct model *model, const struct record *record, const void *payload)
{
    static void (*const actions[RECORD_TYPES][2])(const struct step *) = {
        [RECORD_PROCESS] = {apply_process},
        [RECORD_RUNTIME] = {apply_runtime},
        [RECORD_STACK] = {learn_stack},
        [RECORD_CALL] = {learn_call},
        [RECORD_KERNEL] = {learn_symbol, apply_kernel},
        [RECORD_ALLOCATE] = {count_call, apply_allocate},
        [RECORD_RELEASE] = {apply_release},
        [RECORD_RELEASED] = {count_call, apply_released},
        [RECORD_REUSE] = {apply_reuse},
        [RECORD_RESET] = {count_call, apply_reset},
        [RECORD_ADVISE] = {count_call, apply_advise},
        [RECORD_PREFETCH] = {count_call, apply_prefetch},
        [RECORD_COPY] = {apply_copy},
        [RECORD_COPIED] = {count_call, apply_copy},
        [RECORD_LAUNCH] = {count_call, apply_launch},
        [RECORD_NOT_LAUNCHED] = {apply_not_launched},
        [RECORD_NO_CODE] = {apply_no_code},
        [RECORD_HALTED] = {apply_halted},
        [RECORD_GAP] = {count_call, apply_gap},
        [RECORD_PAGING] = {apply_paging},
        [RECORD_FAULT] = {apply_fault},
        [RECORD_CRASH] = {apply_crash},
        [RECORD_EXIT] = {apply_exit},
        [RECORD_DROPS] = {apply_drops},
        [RECORD_RAN] = {learn_symbol, apply_ran},
        [RECORD_TOUCH] = {apply_touch},
        [RECORD_REFUSED] = {learn_symbol, apply_refused},
    };
    const struct step step = {model, process_of(model, record), record, payload};
    note_gpu_error(&step);
    for (size_t i = 0; i < UMX_COUNT(actions[0]) && actions[record->type][i]; i++)
        actions[record->type][i](&step);
}

void model_finish(struct model *model)
{
    for (struct process *process = model->first; process; process = process->next) {
        finish_faults(model, process);
        finish_lifetimes(process);
    }
}
