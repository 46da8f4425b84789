/* Call sites. A site is a whole stack, since an allocator's direct caller is often only a memory
 * pool. */
#ifndef UMX_TRACER_STACK_H
#define UMX_TRACER_STACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct source_place {
    const char *text; /**< Its first @c bytes are ";file;function". The string must stay valid. */
    size_t bytes;
    uint64_t line;
};

/** Call it once, before the others. */
void stack_start(void);

/** Gives the hash of the stack from the return address @p caller upwards. Each new stack is written
 *  to the journal. Once very many are known, a new stack is cut to its first frame. Thread-safe. */
uint64_t stack_note(const void *caller);

/** Like stack_note(), for an OpenMP directive, whose call has no line in clang's debug information.
 *  @param source The directive's position. Its line is 0 if that is not known. */
uint64_t stack_note_directive(const void *caller, struct source_place source);

/** Like stack_note(), for a call that has already returned. The stack has only that one frame. */
uint64_t stack_note_alone(const void *caller);

/** Like stack_note(), in a signal handler. It starts from the @p instruction that faulted.
 *  @param with_callers Unwind the stack too. That needs some kilobytes of free stack. */
uint64_t stack_note_fault(const void *instruction, bool with_callers);

/** Whether an allocation or a free from @p caller must not be recorded. There are two such callers.
 *  The unwinder may be holding its lock. And the C library allocates and frees in threads that
 *  ThreadSanitizer has not set up yet, where any function that the sanitizer wraps would crash. */
bool stack_is_delicate(const void *caller);

#endif
