#include "checker/state.h"

#include <pthread.h>
#include <time.h>

enum { NAP_NS = 1000000, SECOND_NS = 1000000000 };

struct state state;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t woken = PTHREAD_COND_INITIALIZER;
static THREAD_LOCAL volatile bool is_locked_here;

void state_lock(void)
{
    is_locked_here = true;
    pthread_mutex_lock(&lock);
}

void state_unlock(void)
{
    pthread_mutex_unlock(&lock);
    is_locked_here = false;
}

bool state_is_locked_here(void)
{
    return is_locked_here;
}

void state_nap(void)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_sec += (until.tv_nsec + NAP_NS) / SECOND_NS;
    until.tv_nsec = (until.tv_nsec + NAP_NS) % SECOND_NS;
    pthread_cond_clockwait(&woken, &lock, CLOCK_MONOTONIC, &until);
}

void state_wake(void)
{
    pthread_cond_broadcast(&woken);
}

long state_system_call(long number, const long arguments[6])
{
    register long fourth __asm__("r10") = arguments[3];
    register long fifth __asm__("r8") = arguments[4];
    register long sixth __asm__("r9") = arguments[5];
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(fourth),
                       "r"(fifth), "r"(sixth)
                     : "rcx", "r11", "memory");
    return number;
}

void state_report(struct record_misuse misuse, struct record_party first,
                  struct record_party second)
{
    const struct record_party parties[] = {first, second};
    state.tracer->write(&(struct record){.type = RECORD_MISUSE, .misuse = misuse}, parties,
                        sizeof parties);
}

void state_report_gap(enum record_gap gap)
{
    static unsigned reported;
    if (reported >> gap & 1)
        return;
    reported |= 1u << gap;
    state.tracer->write(&(struct record){.type = RECORD_GAP, .gap = gap}, NULL, 0);
}
