/* One call of a HIP function, from the start of its hook to its return. */
#ifndef UMX_TRACER_CALL_H
#define UMX_TRACER_CALL_H

#include "tracer/abi.h"
#include "tracer/hook.h"

#include <string.h>

struct call {
    any_function *next;
    const void *caller;
    bool traced;     /**< The call is being traced, so the hook must call call_end(). */
    bool per_thread; /**< In this function, the null stream means the thread's own. */
    bool submits;    /**< It adds work to a stream. */
    int status;      /**< What HIP returned. */
    /** For a query: the value of call_submissions() when the query began. */
    uint64_t earlier_submissions;
    void *context; /**< For the hook's own use. */
    struct record record;
};

/** Enters a hook, and fills in the record's header. The first call also starts the runtime, and
 *  starts to listen for the driver's events. @p call must be zeroed, apart from @c caller and
 *  @c per_thread. */
void call_begin(struct call *call, struct hook *hook);

/** Like call_begin(), for a call that uses none of the program's memory. It starts nothing. The
 *  thread does not count as inside a hook, so the calls that HIP makes meanwhile are recorded as
 *  usual. */
void call_begin_lightly(struct call *call, struct hook *hook);

/** The last step of the two functions above. It is for a front end that enters its hooks by
 *  itself. */
void call_start_record(struct call *call, struct hook *hook, bool uses_memory);

/** Gives the record the stream behind @p handle, and that stream's GPU. */
void call_name_stream(struct call *call, void *handle);

/** Like call_name_stream(), for a call that adds work to the stream. */
void call_submit_to(struct call *call, void *handle);

/** Gives the record the outcome of @c status. */
void call_returned(struct call *call);

/** Writes the call's record as @p type, with its call site. */
void call_write(struct call *call, enum record_type type);

/** Like call_write(), with a payload. */
void call_write_with(struct call *call, enum record_type type, const void *payload, size_t bytes);

/** Like call_write(), without the site. It is for calls that no finding names. */
void call_write_without_site(struct call *call, enum record_type type);

void call_end(struct call *call);

/** How many calls in the process have added work to a stream and returned. */
uint64_t call_submissions(void);

/* A program that is built with -fgpu-default-stream=per-thread calls functions that end in _spt. */
#define IS_PER_THREAD(name) (strcmp(&(name)[sizeof(name) - sizeof "_spt"], "_spt") == 0)

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_HOOK(begin, function, parameters, arguments, before, after)                  \
    EXPORTED int function parameters;                                                       \
    int function parameters                                                                 \
    {                                                                                       \
        LISTED_HOOK(function);                                                              \
        struct call call = {.caller = CALLER, .per_thread = IS_PER_THREAD(#function)};      \
        begin(&call, &hook);                                                                \
        if (call.traced)                                                                    \
            before;                                                                         \
        call.status =                                                                       \
            call.next ? ((int(*) parameters)call.next)arguments : HIP_STATUS_NOT_SUPPORTED; \
        if (call.traced) {                                                                  \
            call_returned(&call);                                                           \
            after;                                                                          \
            call_end(&call);                                                                \
        }                                                                                   \
        return call.status;                                                                 \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/** Defines the hook of a HIP function. @p before and @p after are expressions that run before and
 *  after the real function, if the call is traced. They can use the variable `call`. */
#define HIP_HOOK(function, parameters, arguments, before, after) \
    DEFINE_HOOK(call_begin, function, parameters, arguments, before, after)

/** Like HIP_HOOK, but with call_begin_lightly(). */
#define LIGHT_HIP_HOOK(function, parameters, arguments, before, after) \
    DEFINE_HOOK(call_begin_lightly, function, parameters, arguments, before, after)

#define NOTHING ((void)0)

/** Takes the brackets off parameters or arguments, so that more can be added. */
#define LIST(...) __VA_ARGS__

#endif
