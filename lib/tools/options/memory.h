/* What a command or a probe does when memory runs out: it says so and exits with status 3, so that
 * no caller has to check, and no part of an answer is taken for the whole. */
#ifndef UMX_OPTIONS_MEMORY_H
#define UMX_OPTIONS_MEMORY_H

#include <stddef.h>

/** From now on, a JSON value that cannot be allocated ends the process, and standard output is held
 *  back until it is flushed. parse_options() calls this. */
void memory_guard(void);

/** Drops the output that is held back, runs the handlers of at_quick_exit(), and exits. It can be
 *  called from inside any library, so those handlers must not allocate. */
_Noreturn void exit_out_of_memory(void);

/** Returns @p block, or exits if it is NULL. */
void *or_out_of_memory(void *block);

/** Exits unless @p bytes more could be allocated, with room to spare. Call it before output that
 *  may be too long to hold back. */
void memory_check_room(size_t bytes);

#endif
