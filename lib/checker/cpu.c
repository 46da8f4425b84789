#include "checker/cpu.h"

#include "checker/doubts.h"
#include "checker/guards.h"
#include "checker/progress.h"
#include "checker/races.h"
#include "checker/settle.h"
#include "checker/sharing.h"
#include "checker/stale.h"
#include "checker/state.h"

#include <sys/syscall.h>

/* Limits on single steps, each of which takes about 10 microseconds. */
enum {
    STEPS_PER_CALL = 32768,
    STEPS_IN_ALL = 1 << 16,
    LATE_STEPS_PER_CALL = 64,
};

/** The uses by unfinished work that a CPU access overlaps. */
struct meeting {
    const struct cpu_access *access;
    int32_t thread;
    /** The use that the access races with. Of several, the latest one at the lowest address. */
    const struct use *clash;
    struct bits_found found;
    const struct use *flag; /**< A use that stored a flag, which this access reads. */
    /** A flag in the same page, for which another thread may be waiting. */
    const struct use *others_flag;
    bool is_in_use; /**< Some work that the CPU has not waited for has used the page. */
};

static uint64_t steps, steps_at_call;

/* The guards are lifted during a HIP call. Another thread can then read a flag without being
 * seen. */
static bool may_have_seen_flag(const struct operation *operation, int32_t thread)
{
    return operation->work.stamp.number <= state.last_signal &&
           (thread != operation->thread || state.has_several_callers);
}

static bool acquires(const struct cpu_access *access, const struct use *use)
{
    if (access->kind == USE_ATOMIC)
        return use->kind == USE_ATOMIC || use->kind == USE_RELEASE;
    return access->kind == USE_READ && use->kind == USE_RELEASE && !access->is_call;
}

static void meet(struct use *use, struct extent at, void *context)
{
    struct meeting *meeting = context;
    if (!races_concern_cpu(use->operation) || may_have_seen_flag(use->operation, meeting->thread))
        return;
    meeting->is_in_use = true;
    if ((use->before || use->kind == USE_RELEASE) && use->operation->thread != meeting->thread)
        meeting->others_flag = use;
    struct bits_found found = use_bytes_in(use, at);
    if (!found.count)
        return;
    if (acquires(meeting->access, use)) {
        meeting->flag = meeting->flag ? meeting->flag : use;
    } else if (use_kinds_clash(meeting->access->kind, use->kind) && !meeting->clash) {
        meeting->clash = use;
        meeting->found = found;
    }
}

static int32_t own_thread(void)
{
    return (int32_t)state_system_call(SYS_gettid, (long[6]){0});
}

static struct meeting meet_uses(const struct cpu_access *access)
{
    struct meeting meeting = {.access = access, .thread = own_thread()};
    uses_visit(access->at, meet, &meeting);
    return meeting;
}

uint64_t cpu_site_of(const struct cpu_access *access)
{
    if (access->site || !access->instruction)
        return access->site;
    return access->is_call ? state.tracer->site_of_call(access->instruction)
                           : state.tracer->site_of_fault(access->instruction, access->can_unwind);
}

static uint64_t site_of(void *access)
{
    return cpu_site_of(access);
}

static struct race describe(void *context)
{
    const struct meeting *meeting = context;
    static const enum party_way ways[USE_KINDS] = {
        [USE_WRITE] = PARTY_WRITES, [USE_ATOMIC] = PARTY_UPDATES};
    const struct cpu_access *access = meeting->access;
    const struct use *use = meeting->clash;
    uint64_t address = meeting->found.first;
    return (struct race){
        .misuse = {.kind = MISUSE_RACE, .block = use->block ? use->block : address},
        .sides = {{.kind = PARTY_CPU,
                   .way = access->is_either ? PARTY_USES : ways[access->kind],
                   .address = address,
                   .bytes = 1,
                   .call = access->call,
                   .site = cpu_site_of(access),
                   .range = state.tracer->range()},
                  use_party(use, use->operation, address)},
    };
}

static void report(struct meeting *meeting)
{
    struct race race = describe(meeting);
    state_report(race.misuse, race.sides[0], race.sides[1]);
}

/* A copy or a fill without Async in its name can still be running after its call. But HIP keeps its
 * memory until it ends, so a free does not race with it. */
static void meet_free(struct use *use, struct extent at, void *context)
{
    struct meeting *meeting = context;
    const struct operation *operation = use->operation;
    if (meeting->clash || !races_concern_cpu(operation) ||
        may_have_seen_flag(operation, meeting->thread) ||
        (operation->party.kind != PARTY_KERNEL && !operation->copy.is_asynchronous))
        return;
    meeting->found = use_bytes_in(use, at);
    meeting->clash = meeting->found.count ? use : NULL;
}

void cpu_check_free(const struct record *record, const struct block *block)
{
    struct cpu_access access = {
        .at = block->at, .kind = USE_WRITE, .call = record->call, .site = record->site};
    if (!(state.checks & CHECK_RACES) || TAILQ_EMPTY(&operations))
        return;
    struct meeting meeting = {.access = &access, .thread = own_thread()};
    uses_visit(block->at, meet_free, &meeting);
    if (!meeting.clash)
        return;
    struct race race = describe(&meeting);
    race.sides[0].kind = PARTY_FREE;
    race.sides[0].gpu = block->gpu;
    state_report(race.misuse, race.sides[0], race.sides[1]);
}

static void check_update(struct meeting meeting)
{
    if (meeting.access->kind != USE_ATOMIC || !(meeting.flag->updates & UPDATE_NARROWED))
        return;
    meeting.clash = meeting.flag;
    meeting.found = use_bytes_in(meeting.flag, meeting.access->at);
    struct race race = describe(&meeting);
    race.misuse.kind = MISUSE_PCIE_ATOMICS;
    state_report(race.misuse, race.sides[0], race.sides[1]);
}

static void catch_up(void)
{
    doubts_conclude(false);
    progress_catch_up();
}

static void acquire(const struct use *flag, struct extent at)
{
    order_finish(&state.order, &flag->operation->work);
    doubts_retract(at);
    catch_up();
}

/* Removes the guards from the whole block. Its other pages would only repeat the same report. */
static void open_block(uint64_t address)
{
    struct extent pages = blocks_guardable(blocks_holding(address));
    guards_open(extent_bytes(pages) ? pages : extent_page(address));
}

static bool may_step(void)
{
    steps++;
    if (steps - steps_at_call <= (steps < STEPS_IN_ALL ? STEPS_PER_CALL : LATE_STEPS_PER_CALL))
        return true;
    guards_give_up();
    return false;
}

/* Whether the waiting kernels must run before the access can be judged. Such a kernel may use the
 * bytes, or may be ahead of a copy that uses them. */
static bool has_to_run_kernels(const struct meeting *meeting)
{
    return operations_kernel_waits() &&
           (meeting->clash || guards_on(meeting->access->at) >> GUARD_SUSPECT & 1);
}

static struct doubtful_read read_of(const struct meeting *meeting)
{
    const struct cpu_access *access = meeting->access;
    return (struct doubtful_read){meeting->thread, access->instruction, access->at.start,
                                  access->registers,
                                  meeting->clash ? meeting->clash->operation : NULL};
}

static struct cpu_answer answer_clash(struct meeting *meeting)
{
    const struct use *clash = meeting->clash;
    struct doubtful_read read = read_of(meeting);
    enum doubt_answer answer = DOUBT_RACES;
    steps++;
    if (meeting->access->kind == USE_READ && clash->before)
        answer = doubts_judge(&read, describe, meeting);
    else
        report(meeting);
    if (answer == DOUBT_RACES)
        open_block(read.address);
    else if (answer == DOUBT_WAITS)
        catch_up();
    return (struct cpu_answer){.is_stepped = answer <= DOUBT_SHOW_NEW,
                               .shown_before = answer == DOUBT_SHOW_OLD ? clash : NULL};
}

/* A page with an atomic access is never guarded again, because it may hold a lock. A thread that
 * waits for a lock makes a system call on it, which the checker cannot intercept. */
struct cpu_answer cpu_fault(const struct cpu_access *access)
{
    struct meeting meeting = meet_uses(access);
    if (has_to_run_kernels(&meeting)) {
        settle_fully();
        return (struct cpu_answer){0};
    }
    struct doubtful_read read = read_of(&meeting);
    if (doubts_move_on(meeting.thread, &read)) {
        catch_up();
        return (struct cpu_answer){0};
    }
    if (access->kind == USE_ATOMIC)
        guards_spare(access->at);
    if (meeting.flag) {
        check_update(meeting);
        acquire(meeting.flag, access->at);
        return (struct cpu_answer){0};
    }
    if (meeting.clash)
        return answer_clash(&meeting);
    if (meeting.others_flag) { /* A single step would open the page for the waiting thread too. */
        acquire(meeting.others_flag, extent_page(access->at.start));
        return (struct cpu_answer){0};
    }
    bool is_studied = sharing_follow_cpu(access->at, site_of, (void *)access);
    bool is_stale_nearby = stale_judge(access);
    if (access->kind != USE_ATOMIC &&
        (is_studied || is_stale_nearby || (meeting.is_in_use && may_step())))
        return (struct cpu_answer){.is_stepped = true};
    guards_open(access->at);
    return (struct cpu_answer){0};
}

void cpu_check(const struct cpu_access *access)
{
    if (guards_on(access->at) && doubts_move_on(own_thread(), NULL))
        catch_up();
    struct meeting meeting = meet_uses(access);
    if (has_to_run_kernels(&meeting)) {
        settle_fully();
        meeting = meet_uses(access);
    }
    if (meeting.clash)
        report(&meeting);
    else if (guards_on(access->at) >> GUARD_STUDY & 1)
        sharing_follow_cpu(access->at, site_of, (void *)access);
    if (!meeting.clash && !access->is_either)
        stale_judge(access);
}

void cpu_acquire(struct extent at)
{
    struct meeting meeting = meet_uses(&(struct cpu_access){.at = at, .kind = USE_READ});
    if (meeting.flag || meeting.clash)
        acquire(meeting.flag ? meeting.flag : meeting.clash, at);
}

void cpu_note_call(void)
{
    if (steps != steps_at_call && doubts_move_on(own_thread(), NULL))
        catch_up();
    steps_at_call = steps;
}
