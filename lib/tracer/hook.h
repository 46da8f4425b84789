/* What all the hooks of libumx-trace.so share. A hook guards against re-entry, calls the real
 * function, and writes records. It draws no conclusions; `umx trace` does that. */
#ifndef UMX_TRACER_HOOK_H
#define UMX_TRACER_HOOK_H

#include "journal/checker.h"
#include "journal/writer.h"
#include "tracer/loader.h"

#define EXPORTED __attribute__((visibility("default")))
#define CALLER __builtin_return_address(0)

/** There is one of these for each function that the tracer hooks or calls. Set only @c name and
 *  @c api. */
struct hook {
    const char *name;
    enum record_api api;
    any_function *_Atomic next;
    _Atomic uint64_t id;
    any_function *own; /**< In a listed hook: the tracer's own function of that name. */
};

/** Defines `hook` for a function of HIP or ROCr that the tracer exports, and lists it for
 *  hook_named(). The linker gathers the list. */
#define LISTED_HOOK(function)                                                         \
    static struct hook hook = {.name = #function, .own = (any_function *)(function)}; \
    static struct hook *listed __attribute__((used, section("listed_hooks"))) = &hook

/** The listed hook of that name, or NULL. It calls no library function. */
struct hook *hook_named(const char *name);

/** Gives the real function that the hook hides, or NULL. It also finds a runtime that was loaded
 *  with dlopen(). */
any_function *hook_next(struct hook *hook);

/** Gives the hash of the hook's name. The first call also writes the name to the journal. */
uint64_t hook_id(struct hook *hook);

/** Like journal_write(), but the checker sees the record first. */
void hook_write(struct record *record, const void *payload, size_t bytes);

/** Opens the journal, unless it is open. A hook can run before the tracer's constructor, for
 *  example in another library's constructor. */
void hook_open_journal(void);

/** Opens the journal for a process that uses a GPU runtime. From then on, the process's system
 *  memory is recorded too. */
void hook_attach(void);

/** Calls hook_attach() if HIP or libomptarget is loaded. A dlopen() can have loaded one since the
 *  process started.
 *  @return hook_is_active(). */
bool hook_attach_if_hip(void);

/** Marks the thread as inside a hook.
 *  @return false if there is no journal, or if the thread is in a hook already. After true, call
 *  hook_leave(). */
bool hook_enter(void);
void hook_leave(void);
bool hook_is_inside(void);

/** Whether hook_attach() has succeeded. Processes that use no GPU, such as the shell that starts
 *  the program, are left alone. */
bool hook_is_active(void);

/** Gives zeroed memory from mmap, or NULL. Using malloc would change where the program's own blocks
 *  go. Only the pages that are used take real memory. */
void *hook_map(size_t bytes);

/** Whether @p pointer is not NULL, and the process has no mapping there. */
bool hook_is_unmapped(const void *pointer);

#endif
