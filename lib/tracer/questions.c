/* HIP keeps a last error for each thread, which can be cleared but not set. Up to HIP 6, every call
 * replaces it. In HIP 7, every call that fails does. So if the program has an error pending, the
 * question runs on a separate thread. */
#include "tracer/questions.h"

#include "tracer/abi.h"
#include "tracer/hook.h"
#include "tracer/streams.h"

#include <pthread.h>
#include <signal.h>

struct errand {
    void (*question)(void *context);
    void *context;
    int device;
};

static void *run_errand(void *context)
{
    static struct hook set_device = {.name = "hipSetDevice"};
    const struct errand *errand = context;
    hook_enter(); /* The thread stays inside the hook until it ends. */
    if (errand->device > 0 && hook_next(&set_device))
        ((int (*)(int))set_device.next)(errand->device);
    errand->question(errand->context);
    return NULL;
}

/** The thread takes none of the program's signals. @return false if it could not be started. */
static bool ask_elsewhere(struct errand errand)
{
    sigset_t all, old;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    bool started = pthread_create(&thread, NULL, run_errand, &errand) == 0;
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    if (started)
        pthread_join(thread, NULL);
    return started;
}

static int last_error(struct hook *getter)
{
    return hook_next(getter) ? ((int (*)(void))getter->next)() : 0;
}

void questions_ask(void (*question)(void *context), void *context)
{
    static struct hook peek = {.name = "hipPeekAtLastError"}, clear = {.name = "hipGetLastError"};
    int pending = last_error(&peek);
    bool may_lack_gpu = pending == HIP_STATUS_NO_DEVICE || pending == HIP_STATUS_INVALID_DEVICE;
    if (pending && ask_elsewhere((struct errand){question, context,
                                                 may_lack_gpu ? 0 : streams_current_gpu().number}))
        return;
    question(context);
    if (!pending)
        last_error(&clear);
}
