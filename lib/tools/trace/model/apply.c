/* Dispatches each record to its handlers. Also handles the records that only name or count
 * something. */
#include "tools/trace/model/apply.h"

#include "base/util.h"
#include "tools/trace/model/frames.h"
#include "tools/trace/model/peers.h"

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
    struct name *call = learn(step, step->record->call);
    if (call)
        call->api = step->record->api;
}

static void learn_stack(const struct step *step)
{
    struct name *site = learn(step, step->record->site);
    site->is_runtime = frames_are_runtime(site);
}

static void learn_symbol(const struct step *step, uint64_t id)
{
    static const char blit[] = "__amd_rocclr_";
    struct name *symbol = learn(step, id);
    if (symbol)
        symbol->is_runtime = strncmp(symbol->text, blit, sizeof blit - 1) == 0;
}

static void apply_kernel(const struct step *step)
{
    const struct record_kernel *kernel = &step->record->kernel;
    learn_symbol(step, kernel->id);
    model_kernel(step->model, step->process, kernel->id)->code = kernel->code;
}

static void learn_what_ran(const struct step *step)
{
    learn_symbol(step, step->record->ran.kernel);
}

static void apply_process(const struct step *step)
{
    step->process->introduced = true;
    step->process->forked = step->record->process.is_forked;
    step->process->rank = step->record->process.rank;
}

static void apply_runtime(const struct step *step)
{
    struct process *process = step->process;
    bool requires_unified = process->runtime.requires_unified;
    if (step->record->api != API_OPENMP || !process->has_runtime)
        process->runtime = step->record->runtime;
    process->runtime.requires_unified = requires_unified || step->record->runtime.requires_unified;
    process->has_runtime = true;
    process->apis |= 1u << step->record->api;
    process->platform =
        umx_platform_find(process->runtime.processor, process->runtime.coherent_link);
}

static void apply_exit(const struct step *step)
{
    step->process->exited = true;
}

static void apply_drops(const struct step *step)
{
    step->process->events = step->record->drops.quality;
}

static void apply_refused(const struct step *step)
{
    learn_symbol(step, step->record->refused.kernel);
    step->process->refused = step->record->refused;
    step->process->refused_on = step->gpu;
    step->process->was_refused = true;
}

static void spend(struct spent *spent, uint64_t bytes, uint64_t nanoseconds, bool is_unpriced)
{
    spent->count++;
    spent->unpriced += is_unpriced;
    spent->bytes += bytes;
    spent->nanoseconds += nanoseconds;
}

static void time_what_ran(const struct step *step)
{
    struct process *process = step->process;
    const struct record_ran *ran = &step->record->ran;
    spend(process->running ? &process->running->spent : &process->transfers[TRANSFER_BY_KERNEL], 0,
          ran->modelled_ns, ran->is_unpriced);
    if (process->running)
        spend(&model_share(process->running, step->gpu)->spent, 0, ran->modelled_ns,
              ran->is_unpriced);
}

static void apply_moved(const struct step *step)
{
    const struct record_moved *moved = &step->record->moved;
    if (moved->kind < TRANSFER_KINDS)
        spend(&step->process->transfers[moved->kind], moved->bytes, moved->modelled_ns,
              moved->is_unpriced);
}

static void apply_gap(const struct step *step)
{
    if (!record_failed(step->record) && step->record->gap < GAPS)
        step->process->gaps |= 1u << step->record->gap;
}

static void apply_followed(const struct step *step)
{
    step->process->gaps &= ~(1u << step->record->gap);
}

static void apply_no_code(const struct step *step)
{
    step->process->missed_code = true;
}

static void apply_halted(const struct step *step)
{
    step->process->halted = true;
}

static void count_wait(const struct step *step)
{
    step->process->waits++;
}

static void apply_not_launched(const struct step *step)
{
    struct process *process = step->process;
    struct calls *calls =
        map_find(&process->calls, (struct key){step->record->call, step->record->site, 0});
    if (calls)
        calls->failed++;
    if (process_has_lost_gpu(process))
        return;
    if (!process->failed_launches++)
        process->launch_error = step->record->outcome.code;
}

static void note_gpu_error(const struct step *step)
{
    if (!step->process->gpu_error && step->record->outcome.kind == OUTCOME_KERNEL_FAILED)
        step->process->gpu_error = step->record->outcome.code;
}

static uint64_t bytes_of(const struct record *record)
{
    switch (record->type) {
    case RECORD_ALLOCATE:
        return record->allocate.mirrors ? 0 : record->allocate.bytes;
    case RECORD_ADVISE:
        return record->advise.span.bytes;
    case RECORD_PREFETCH:
        return record->prefetch.span.bytes;
    case RECORD_COPIED:
        return record->copy.bytes;
    default:
        return 0;
    }
}

static void count_call(const struct step *step)
{
    const struct record *record = step->record;
    if (!record->call || (record->type == RECORD_ALLOCATE && record->allocate.is_unowned))
        return;
    struct calls *calls =
        map_get(&step->process->calls, (struct key){record->call, record->site, 0}, sizeof *calls);
    if (!calls->call) {
        calls->call = model_name(step->model, record->call);
        calls->site = model_name(step->model, record->site);
    }
    if (!record->continues_call) {
        calls->count++;
        calls->failed += record_failed(record);
    }
    calls->bytes += record_failed(record) ? 0 : bytes_of(record);
}

void model_apply(struct model *model, const struct record *record, const void *payload)
{
    static void (*const actions[RECORD_TYPES][6])(const struct step *) = {
        [RECORD_PROCESS] = {apply_process},
        [RECORD_RUNTIME] = {apply_runtime},
        [RECORD_GPU] = {apply_gpu},
        [RECORD_STACK] = {learn_stack},
        [RECORD_CALL] = {learn_call},
        [RECORD_KERNEL] = {apply_kernel},
        [RECORD_ALLOCATE] = {count_call, apply_allocate},
        [RECORD_RELEASE] = {apply_release},
        [RECORD_RELEASED] = {count_call, apply_released},
        [RECORD_REUSE] = {apply_reuse},
        [RECORD_LABEL] = {apply_label},
        [RECORD_RESET] = {count_call, apply_reset},
        [RECORD_PEER] = {count_call, apply_peer},
        [RECORD_SHARE] = {apply_share},
        [RECORD_ADVISE] = {count_call, apply_advise, check_hint},
        [RECORD_PREFETCH] = {count_call, apply_prefetch, check_hint},
        [RECORD_COPY] = {apply_copy},
        [RECORD_COPIED] = {count_call, apply_copied, check_copied, note_peer_copy, check_staging,
                           arrays_follow_copy},
        [RECORD_MAP] = {count_call, apply_map, check_map, arrays_follow_map},
        [RECORD_LAUNCH] = {count_call, arrays_follow_launch, apply_launch},
        [RECORD_NOT_LAUNCHED] = {apply_not_launched},
        [RECORD_NO_CODE] = {apply_no_code},
        [RECORD_HALTED] = {apply_halted},
        [RECORD_WAITED] = {count_wait},
        [RECORD_QUERIED] = {count_wait},
        [RECORD_GAP] = {count_call, apply_gap},
        [RECORD_FOLLOWED] = {apply_followed},
        [RECORD_PAGING] = {apply_paging},
        [RECORD_FAULT] = {apply_fault},
        [RECORD_CRASH] = {apply_crash},
        [RECORD_EXIT] = {apply_exit},
        [RECORD_DROPS] = {apply_drops},
        [RECORD_RAN] = {learn_what_ran, apply_ran, time_what_ran, arrays_follow_run},
        [RECORD_TOUCH] = {apply_touch},
        [RECORD_CPU_TURN] = {apply_cpu_turn, arrays_follow_cpu_turn},
        [RECORD_RETURNED] = {arrays_follow_return},
        [RECORD_REFUSED] = {apply_refused},
        [RECORD_MOVED] = {apply_moved},
        [RECORD_MISUSE] = {apply_misuse, arrays_follow_misuse},
    };
    struct process *process = model_process(model, record);
    const struct step step = {model, process, record, payload, process_gpu_of(process, record)};
    note_gpu_error(&step);
    follow_order(&step);
    for (size_t i = 0; i < UMX_COUNT(actions[0]) && actions[record->type][i]; i++)
        actions[record->type][i](&step);
}

void model_finish(struct model *model)
{
    for (struct process *process = model->first; process; process = process->next) {
        finish_faults(model, process);
        finish_arrays(process);
        finish_lifetimes(process);
    }
}
