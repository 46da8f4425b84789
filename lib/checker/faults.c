#include "checker/faults.h"

#include "checker/calls.h"
#include "checker/cpu.h"
#include "checker/guards.h"
#include "checker/stale.h"
#include "checker/state.h"
#include "checker/traps.h"
#include "checker/watchpoints.h"
#include "checker/x86.h"
#include "tracer/loader.h"

#include <errno.h>
#include <ucontext.h>

enum {
    TRAP_FLAG = 1 << 8,
    FAULT_ON_WRITE = 1 << 1,
    FAULT_ON_FETCH = 1 << 4,
    MOST_PAGES_IN_STEP = 4,
    UNWINDING_BYTES = 32 << 10,
};

/** The instruction that this thread is stepping. */
static THREAD_LOCAL struct step {
    uint64_t pages[MOST_PAGES_IN_STEP];
    unsigned page_count;
    bool has_stepped;
    bool is_showing;
    /** The guards' generation, plus one, at the last fault on a page that had no guard. */
    uint64_t retried_in;
} step;

static bool has_room_to_unwind(const ucontext_t *context)
{
    uint64_t depth = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)context->uc_stack.ss_sp;
    return depth > context->uc_stack.ss_size || depth > UNWINDING_BYTES;
}

static uint64_t hash_of_registers(const greg_t *registers)
{
    return record_hash_bytes(registers, REG_RIP * sizeof *registers);
}

/* If an access starts before a guarded page and reaches into it, the fault's address is the page's
 * start. The size inside the page is then unknown. */
static struct cpu_access access_of(uint64_t address, const ucontext_t *context)
{
    const greg_t *registers = context->uc_mcontext.gregs;
    const unsigned char *code = (const unsigned char *)registers[REG_RIP];
    enum use_kind plain = registers[REG_ERR] & FAULT_ON_WRITE ? USE_WRITE : USE_READ;
    unsigned bytes = address % UMX_PAGE_BYTES ? x86_access_bytes(code) : 1;
    return (struct cpu_access){.at = extent_common(extent_of(address, bytes), extent_page(address)),
                               .kind = x86_is_atomic(code) ? USE_ATOMIC : plain,
                               .instruction = code,
                               .also_reads = x86_updates(code),
                               .registers = hash_of_registers(registers),
                               .can_unwind = has_room_to_unwind(context)};
}

static void show_before(const struct use *use, uint64_t address)
{
    uint64_t word = umx_round_down(address, GUARD_SHOWN_BYTES);
    unsigned which = 0;
    for (unsigned i = 0; i < GUARD_SHOWN_BYTES; i++)
        which |= (unsigned)use_bytes_in(use, extent_of(word + i, 1)).count << i;
    guards_show(word, &use->before[word - use->page], which);
    step.is_showing = true;
}

static void begin_step(uint64_t address, const struct use *shown_before, ucontext_t *context)
{
    if (step.page_count == MOST_PAGES_IN_STEP) {
        guards_open(extent_page(address));
        return;
    }
    guards_let_in(address);
    if (shown_before && !guards_are_showing())
        show_before(shown_before, address);
    step.pages[step.page_count++] = address;
    step.has_stepped = true;
    context->uc_mcontext.gregs[REG_EFL] |= TRAP_FLAG;
}

static void end_step(ucontext_t *context)
{
    context->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
    state_lock();
    if (step.is_showing)
        guards_stop_showing();
    step.is_showing = false;
    while (step.page_count)
        guards_restore(step.pages[--step.page_count]);
    state_unlock();
}

/* Another thread may have lifted the guard since the fault. Then the instruction will work when it
 * is tried again. */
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
    /* Try again after the other thread's single step. */
    if (guards_are_showing() && !step.is_showing)
        return true;
    struct cpu_access access = access_of(address, context);
    struct cpu_answer answer = cpu_fault(&access);
    if (answer.is_stepped)
        begin_step(address, answer.shown_before, context);
    return true;
}

/* Reads inside the C library are ignored. Its string functions load whole vectors, and so read past
 * the ends of their strings. */
static void take_watchpoint(uint64_t address, const ucontext_t *context)
{
    const unsigned char *next = (const unsigned char *)context->uc_mcontext.gregs[REG_RIP];
    bool is_in_library = strstr(loader_library_at(next), "/libc.so");
    struct watchpoint hit;
    state_lock();
    if (state.checks)
        stale_take_trap(address, has_room_to_unwind(context) ? next : NULL, !is_in_library);
    if (watchpoints_take(address, &hit) && state.checks && !(hit.sees_reads && is_in_library)) {
        if (hit.may_be_flag && x86_may_wait_or_be_atomic(next))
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
