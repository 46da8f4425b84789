#include "tracer/spare_stack.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <ucontext.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char stack[256 << 10];
static ucontext_t there, back;

/* swapcontext() would be shorter, but AddressSanitizer prints a warning at it. */
void spare_stack_run(void (*work)(void))
{
    volatile bool has_run = false;
    pthread_mutex_lock(&lock);
    getcontext(&back);
    if (!has_run) {
        has_run = true;
        getcontext(&there);
        there.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
        there.uc_link = &back;
        sigfillset(&there.uc_sigmask);
        makecontext(&there, work, 0);
        setcontext(&there);
    }
    pthread_mutex_unlock(&lock);
}

void spare_stack_after_fork(void)
{
    pthread_mutex_init(&lock, NULL);
}
