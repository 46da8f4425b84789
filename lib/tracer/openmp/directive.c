#include "tracer/openmp/directive.h"

#include "tracer/openmp/libraries.h"
#include "tracer/openmp/tasks.h"
#include "tracer/openmp/tool.h"
#include "tracer/stack.h"
#include "tracer/watch.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static _Thread_local struct directive *current __attribute__((tls_model("initial-exec")));

/** With the checks on, only one thread runs a directive at a time. Otherwise the tracer could not
 *  see in which order the runtime handles two threads' maps of one variable. */
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static bool is_followed;

void directive_note_gap(enum record_gap gap)
{
    static atomic_uint told;
    if (!(atomic_fetch_or(&told, 1u << gap) >> gap & 1))
        hook_write(&(struct record){.type = RECORD_GAP, .gap = gap}, NULL, 0);
}

/* Asking for the number of devices makes the runtime start them, if it has not yet. */
static void start(void)
{
    static struct hook counter = {.name = "omp_get_num_devices"};
    if (!loader_library("libomptarget"))
        return;
    int devices = hook_next(&counter) ? ((int (*)(void))counter.next)() : 0;
    is_followed = !devices || tool_is_connected();
    if (is_followed)
        watch_start_openmp(devices, libraries_require_unified_memory());
    else
        directive_note_gap(GAP_OPENMP);
}

void directive_begin(struct directive *directive, struct hook *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (hook_is_inside() || !hook_attach_if_hip() || !hook_enter())
        return;
    pthread_once(&once, start);
    if (!is_followed) {
        hook_leave();
        return;
    }
    if (&umx_checker)
        pthread_mutex_lock(&turn);
    call_start_record(&directive->call, name, true);
    directive->call.record.stream = tasks_stream();
    current = directive;
}

void directive_end(struct directive *directive)
{
    struct record *record = &directive->call.record;
    if (record->stream.handle == OPENMP_WAITING_STREAM) {
        record->wait = (struct record_wait){.target = WAIT_FOR_STREAM};
        record->outcome = (struct record_outcome){0};
        call_write_without_site(&directive->call, RECORD_WAITED);
    }
    current = NULL;
    call_end(&directive->call);
    if (&umx_checker)
        pthread_mutex_unlock(&turn);
}

struct directive *directive_current(void)
{
    return current;
}

struct record *directive_proceed(struct directive *directive, int device)
{
    struct record *record = &directive->call.record;
    if (&umx_checker)
        umx_checker.proceed();
    /* A routine with _async in its name makes its own task, so the stream can have changed. */
    record->stream = tasks_stream();
    record->gpu = (struct record_gpu){.is_known = device >= 0, .number = (uint16_t)device};
    record->outcome = (struct record_outcome){0};
    return record;
}

/* flang 19 gives no place for a target region, but the kernel's symbol ends with its line. */
static struct source_place place_of(const struct directive *directive)
{
    const char *text = directive->place ? directive->place->source : NULL;
    const char *function = text && *text == JOURNAL_SOURCE_MARK ? strchr(text + 1, ';') : NULL;
    const char *line = function ? strchr(function + 1, ';') : NULL;
    if (!line)
        return (struct source_place){0};
    struct source_place place = {text, (size_t)(line - text), strtoull(line + 1, NULL, 10)};
    const char *symbol = place.line ? NULL : libraries_symbol(directive->region);
    if (symbol && strrchr(symbol, 'l'))
        place.line = strtoull(strrchr(symbol, 'l') + 1, NULL, 10);
    return place;
}

/* A directive counts as one call. After its first record of a type that is counted, the rest get
 * @c continues_call. */
void directive_write(struct directive *directive, enum record_type type, const void *name,
                     size_t length)
{
    if (!directive->call.record.site)
        directive->call.record.site =
            stack_note_directive(directive->call.caller, place_of(directive));
    call_write_with(&directive->call, type, name, length);
    directive->call.record.continues_call |= type != RECORD_COPY && type != RECORD_RELEASE;
}
