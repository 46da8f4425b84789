/* A read of what a kernel has just stored is a race, unless it is a turn of a loop that waits for
 * that store. The kernel has run already, so such a loop would end at once and look the same. The
 * read is therefore shown the old value, as it could be on hardware. If the same instruction comes
 * back for the same address, the program is waiting. If not, it was a race. */
#include "checker/cpu.h"

#include "checker/guards.h"
#include "checker/progress.h"
#include "checker/races.h"
#include "checker/settle.h"
#include "checker/sharing.h"
#include "checker/state.h"

#include <sys/syscall.h>

/* A step takes about 10 microseconds. */
enum {
    STEPS_PER_CALL = 16384,
    STEPS_IN_ALL = 1 << 18,
    LATE_STEPS_PER_CALL = 64,
    MOST_DOUBTS = 8,
};

/** A read that has been shown an old value. */
struct doubt {
    const void *instruction;
    struct order_stamp stamp; /**< The kernel's. */
    struct record_misuse misuse;
    struct record_party sides[2];
};

/** What an access meets. */
struct meeting {
    const struct cpu_access *access;
    int32_t thread;
    const struct use *clash; /**< At the lowest address, and of those the latest. */
    struct bits_found found;
    const struct use *flag; /**< One that the access acquires. */
    bool is_in_use;         /**< Some work that concerns the CPU has used the page. */
};

static struct doubt doubts[MOST_DOUBTS];
static unsigned doubt_count;
static uint64_t steps, steps_at_call;

/* The guards are down during a call of HIP, when another thread can read a flag unseen. */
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

static struct meeting meet_uses(const struct cpu_access *access)
{
    struct meeting meeting = {.access = access,
                              .thread = (int32_t)state_system_call(SYS_gettid, (long[6]){0})};
    uses_visit(access->at, meet, &meeting);
    return meeting;
}

static uint64_t site_of(void *context)
{
    const struct cpu_access *access = context;
    if (access->site || !access->instruction)
        return access->site;
    return access->is_call ? state.tracer->site_of_call(access->instruction)
                           : state.tracer->site_of_fault(access->instruction, access->can_unwind);
}

static struct doubt describe(const struct meeting *meeting)
{
    static const enum party_way ways[USE_KINDS] = {
        [USE_WRITE] = PARTY_WRITES, [USE_ATOMIC] = PARTY_UPDATES};
    const struct cpu_access *access = meeting->access;
    const struct use *use = meeting->clash;
    uint64_t address = meeting->found.first;
    return (struct doubt){
        .instruction = access->instruction,
        .stamp = use->operation->work.stamp,
        .misuse = {.kind = MISUSE_RACE, .block = use->block ? use->block : address},
        .sides = {{.kind = PARTY_CPU,
                   .way = access->is_either ? PARTY_USES : ways[access->kind],
                   .address = address,
                   .bytes = 1,
                   .call = access->call,
                   .site = site_of((void *)access),
                   .range = state.tracer->range()},
                  use_party(use, use->operation, address)},
    };
}

static void report(struct doubt race)
{
    state_report(race.misuse, race.sides[0], race.sides[1]);
}

static void drop_doubts(uint64_t address)
{
    for (struct doubt *doubt = doubts + doubt_count; doubt-- > doubts;)
        if (doubt->sides[0].address == address)
            *doubt = doubts[--doubt_count];
}

static void acquire(const struct use *flag, uint64_t address)
{
    drop_doubts(address);
    order_finish(&state.order, &flag->operation->work);
    progress_catch_up();
    cpu_conclude(false);
}

static bool is_waiting(const struct cpu_access *access)
{
    for (const struct doubt *doubt = doubts; doubt < doubts + doubt_count; doubt++)
        if (doubt->instruction == access->instruction &&
            doubt->sides[0].address == access->at.start)
            return true;
    return false;
}

/* One report stands for the whole block, whose other pages would only repeat it. */
static void report_and_open(const struct meeting *meeting)
{
    uint64_t address = meeting->found.first;
    struct extent pages = blocks_guardable(blocks_holding(address));
    report(describe(meeting));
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

/* A kernel that has not run may use the bytes, or may hold up the copy that does. */
static bool has_to_run_kernels(const struct meeting *meeting)
{
    return operations_kernel_waits() &&
           (meeting->clash || guards_on(meeting->access->at) >> GUARD_SUSPECT & 1);
}

static struct cpu_answer answer_clash(const struct meeting *meeting)
{
    const struct cpu_access *access = meeting->access;
    if (access->kind != USE_READ || !meeting->clash->before || doubt_count == MOST_DOUBTS) {
        report_and_open(meeting);
        return (struct cpu_answer){0};
    }
    if (is_waiting(access)) {
        acquire(meeting->clash, access->at.start);
        return (struct cpu_answer){0};
    }
    doubts[doubt_count++] = describe(meeting);
    return (struct cpu_answer){.is_stepped = true, .shown_before = meeting->clash};
}

/* A lock can lie in the page. Its waiters make a system call that the checker cannot see coming. */
struct cpu_answer cpu_fault(const struct cpu_access *access)
{
    struct meeting meeting = meet_uses(access);
    if (has_to_run_kernels(&meeting)) {
        settle_fully();
        return (struct cpu_answer){0};
    }
    if (access->kind == USE_ATOMIC)
        guards_spare(access->at);
    if (meeting.flag) {
        acquire(meeting.flag, access->at.start);
        return (struct cpu_answer){0};
    }
    if (meeting.clash)
        return answer_clash(&meeting);
    bool is_studied = sharing_follow_cpu(access->at, site_of, (void *)access);
    if (access->kind != USE_ATOMIC && (is_studied || (meeting.is_in_use && may_step())))
        return (struct cpu_answer){.is_stepped = true};
    guards_open(access->at);
    return (struct cpu_answer){0};
}

void cpu_check(const struct cpu_access *access)
{
    struct meeting meeting = meet_uses(access);
    if (has_to_run_kernels(&meeting)) {
        settle_fully();
        meeting = meet_uses(access);
    }
    if (meeting.clash)
        report(describe(&meeting));
    else if (guards_on(access->at) >> GUARD_STUDY & 1)
        sharing_follow_cpu(access->at, site_of, (void *)access);
}

void cpu_acquire(struct extent at)
{
    struct meeting meeting = meet_uses(&(struct cpu_access){.at = at, .kind = USE_READ});
    if (meeting.flag || meeting.clash)
        acquire(meeting.flag ? meeting.flag : meeting.clash, at.start);
}

void cpu_note_call(void)
{
    steps_at_call = steps;
}

void cpu_conclude(bool by_query)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < doubt_count; i++) {
        if (!order_has_ended(&state.order, doubts[i].stamp))
            doubts[kept++] = doubts[i];
        else if (!by_query)
            report(doubts[i]);
    }
    doubt_count = kept;
}

void cpu_finish(void)
{
    for (unsigned i = 0; i < doubt_count; i++)
        report(doubts[i]);
    doubt_count = 0;
}
