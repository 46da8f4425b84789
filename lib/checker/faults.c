#include "checker/faults.h"

#include "checker/cpu.h"
#include "checker/guards.h"
#include "checker/state.h"
#include "checker/traps.h"
#include "checker/watchpoints.h"
#include "checker/calls.h"
#include "tracer/loader.h"

#include <errno.h>
#include <ucontext.h>

enum {
    TRAP_FLAG = 1 << 8,
    FAULT_ON_WRITE = 1 << 1,
    FAULT_ON_FETCH = 1 << 4,
    LOCK_PREFIX = 0xf0,
    MOST_PREFIXES = 4,
    MOST_PAGES_IN_STEP = 4,
    FLAG_BYTES = 8,
    UNWINDING_BYTES = 32 << 10,
};

/** The instruction that this thread is stepping. */
static THREAD_LOCAL struct step {
    uint64_t pages[MOST_PAGES_IN_STEP];
    unsigned page_count;
    bool has_stepped;
    unsigned char *shown; /**< The word that holds old bytes, or NULL. */
    unsigned char hidden[FLAG_BYTES];
    uint64_t retried_in; /**< One more than the guards' generation at the last fault of no guard. */
} step;

static bool is_prefix(unsigned char byte)
{
    static const unsigned char prefixes[] = {0x26, 0x2e, 0x36, 0x3e, 0x64,
                                             0x65, 0x66, 0x67, 0xf2, 0xf3};
    return (byte & 0xf0) == 0x40 || memchr(prefixes, byte, sizeof prefixes);
}

/** Whether an x86 instruction has the lock prefix, or is an xchg. */
static bool is_atomic(const unsigned char *code)
{
    for (int i = 0; i < MOST_PREFIXES && is_prefix(*code); i++)
        code++;
    return *code == LOCK_PREFIX || *code == 0x86 || *code == 0x87;
}

static bool has_room_to_unwind(const ucontext_t *context)
{
    uint64_t depth = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)context->uc_stack.ss_sp;
    return depth > context->uc_stack.ss_size || depth > UNWINDING_BYTES;
}

static struct cpu_access access_of(uint64_t address, const ucontext_t *context)
{
    const greg_t *registers = context->uc_mcontext.gregs;
    const unsigned char *code = (const unsigned char *)registers[REG_RIP];
    enum use_kind plain = registers[REG_ERR] & FAULT_ON_WRITE ? USE_WRITE : USE_READ;
    return (struct cpu_access){.at = extent_of(address, 1),
                               .kind = is_atomic(code) ? USE_ATOMIC : plain,
                               .instruction = code,
                               .can_unwind = has_room_to_unwind(context)};
}

static void show_before(const struct use *use, uint64_t address)
{
    uint64_t word = umx_round_down(address, FLAG_BYTES);
    step.shown = (unsigned char *)word;
    memcpy(step.hidden, step.shown, FLAG_BYTES);
    for (unsigned i = 0; i < FLAG_BYTES; i++)
        if (use_bytes_in(use, extent_of(word + i, 1)).count)
            step.shown[i] = use->before[word + i - use->page];
}

static void begin_step(uint64_t address, const struct use *shown_before, ucontext_t *context)
{
    if (step.page_count == MOST_PAGES_IN_STEP) {
        guards_open(extent_page(address));
        return;
    }
    guards_let_in(address);
    if (shown_before && !step.shown)
        show_before(shown_before, address);
    step.pages[step.page_count++] = address;
    step.has_stepped = true;
    context->uc_mcontext.gregs[REG_EFL] |= TRAP_FLAG;
}

static void end_step(ucontext_t *context)
{
    context->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
    state_lock();
    if (step.shown) {
        guards_let_in((uintptr_t)step.shown);
        memcpy(step.shown, step.hidden, FLAG_BYTES);
    }
    step.shown = NULL;
    while (step.page_count)
        guards_restore(step.pages[--step.page_count]);
    state_unlock();
}

/* The guard may have been lifted since the fault. Then the instruction works if it is tried again.
 */
static bool is_worth_retrying(void)
{
    uint64_t last = step.retried_in;
    step.retried_in = guards_generation() + 1;
    return step.retried_in != last;
}

/** @return false if the fault is the program's own. */
static bool take_fault(uint64_t address, ucontext_t *context)
{
    bool is_guarded = guards_stand() && guards_on(extent_of(address, 1));
    if (!is_guarded)
        return is_worth_retrying();
    struct cpu_access access = access_of(address, context);
    struct cpu_answer answer = cpu_fault(&access);
    if (answer.is_stepped)
        begin_step(address, answer.shown_before, context);
    return true;
}

/* There is no old value to show here, so the code around the access has to tell. A byte that only
 * looks like one of these instructions hides a race, and raises no false alarm. */
static bool may_wait_or_be_atomic(const unsigned char *next)
{
    enum { BEHIND = 10, AHEAD = 24 };
    struct extent code = extent_common(extent_page((uintptr_t)next),
                                       extent_of((uintptr_t)next - BEHIND, BEHIND + AHEAD));
    for (const unsigned char *at = (const unsigned char *)code.start; (uintptr_t)at < code.end; at++) {
        bool is_branch = (*at & 0xf0) == 0x70 || *at == 0xeb || *at == 0xe9 || *at == 0xc3 ||
                         (*at == 0x0f && (uintptr_t)at + 1 < code.end && (at[1] & 0xf0) == 0x80);
        if (*at == LOCK_PREFIX || (at >= next && is_branch))
            return true;
    }
    return extent_bytes(code) < BEHIND + AHEAD;
}

/* The C library's string functions read whole vectors, and so past the ends of their strings. */
static void take_watchpoint(uint64_t address, const ucontext_t *context)
{
    const unsigned char *next = (const unsigned char *)context->uc_mcontext.gregs[REG_RIP];
    bool is_in_library = strstr(loader_library_at(next), "/libc.so");
    struct watchpoint hit;
    state_lock();
    if (watchpoints_take(address, &hit) && state.checks && !(hit.sees_reads && is_in_library)) {
        if (hit.may_be_flag && may_wait_or_be_atomic(next))
            cpu_acquire(hit.at);
        else
            cpu_check(&(struct cpu_access){.at = hit.at,
                                           .kind = hit.sees_reads ? USE_READ : USE_WRITE,
                                           .instruction = has_room_to_unwind(context) ? next : NULL,
                                           .is_call = true,
                                           .is_either = hit.sees_reads});
    }
    state_unlock();
}

static bool take(int number, const siginfo_t *info, ucontext_t *context)
{
    uint64_t address = (uintptr_t)info->si_addr;
    if (number == SIGTRAP && info->si_code == TRAP_OF_WATCHPOINT) {
        if (!state_is_locked_here() && !calls_is_inside())
            take_watchpoint(address, context);
        return true;
    }
    if (number == SIGTRAP) {
        if (info->si_code != TRAP_TRACE || !step.has_stepped)
            return false;
        end_step(context);
        return true;
    }
    if (info->si_code != SEGV_ACCERR || context->uc_mcontext.gregs[REG_ERR] & FAULT_ON_FETCH)
        return false;
    /* A signal handler of the program's has interrupted the checker. */
    if (state_is_locked_here()) {
        bool is_guarded = guards_on(extent_of(address, 1));
        if (is_guarded)
            guards_let_in(address);
        return is_guarded;
    }
    state_lock();
    bool is_taken = take_fault(address, context);
    state_unlock();
    return is_taken;
}

void faults_handle(int number, siginfo_t *info, void *context)
{
    int error = errno;
    bool is_taken = take(number, info, context);
    errno = error;
    if (!is_taken)
        traps_pass_on(number, info, context);
}
