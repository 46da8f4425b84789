#include "core/alloc/process.h"

#include "base/error.h"
#include "core/alloc/leaks.h"
#include "core/alloc/registry.h"
#include "core/alloc/watch.h"
#include "core/observe/events.h"
#include "core/runtime/runtime.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static atomic_uint allowed; /* A umx_kind_set. Empty until ready, and if UMX_KINDS is bad. */
static char settings_error[UMX_MESSAGE_BYTES];

static void before_fork(void)
{
    umx_events_before_fork();
    umx_registry_lock();
}

static void in_parent(void)
{
    umx_registry_unlock();
    umx_events_after_fork(false);
}

static void in_child(void)
{
    umx_registry_unlock();
    umx_events_after_fork(true);
}

static void start_listener(void)
{
    umx_events_start(umx_watch_credit);
}

/* Events are not kept for a later listener, so it starts before a block can have any. */
static void listen_if_kfd(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (umx_runtime_expects_kfd())
        pthread_once(&once, start_listener);
}

static void read_allowed_kinds(void)
{
    const char *list = getenv("UMX_KINDS");
    umx_kind_set kinds = UMX_ALL_KINDS;
    if (list && *list && umx_kind_set_parse(list, &kinds))
        snprintf(settings_error, sizeof settings_error, "UMX_KINDS: %s", umx_last_error());
    else if (!kinds)
        snprintf(settings_error, sizeof settings_error, "UMX_KINDS names no kind");
    else
        allowed = kinds;
}

static void get_ready(void)
{
    pthread_atfork(before_fork, in_parent, in_child);
    umx_leaks_read_name();
    listen_if_kfd();
    read_allowed_kinds();
}

static void be_ready(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, get_ready);
}

umx_status umx_process_admit(umx_kind kind)
{
    if ((unsigned)kind >= UMX_KIND_COUNT)
        return umx_fail(UMX_ERR_INVALID, "%d is not a umx_kind", (int)kind);
    if (allowed & UMX_KIND_BIT(kind))
        return UMX_OK;
    be_ready();
    if (settings_error[0])
        return umx_fail(UMX_ERR_INVALID, "%s", settings_error);
    if (!(allowed & UMX_KIND_BIT(kind)))
        return umx_fail(UMX_ERR_NOT_ALLOWED, "%s memory is not allowed by UMX_KINDS=%s",
                        umx_kind_name(kind), umx_kind_set_format(allowed).text);
    return UMX_OK;
}

static atomic_bool listening_settled;

const struct umx_runtime *umx_process_runtime(void)
{
    const struct umx_runtime *runtime = umx_runtime();
    if (!listening_settled) {
        be_ready();
        listen_if_kfd();
        listening_settled = true;
    }
    return runtime;
}
