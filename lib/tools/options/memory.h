/* When memory runs out, a command or a probe says so and exits with status 3. So no caller has to
 * check an allocation, and nobody mistakes a partial answer for a complete one. */
#ifndef UMX_OPTIONS_MEMORY_H
#define UMX_OPTIONS_MEMORY_H

#include <stddef.h>

/** After this call, the process exits if a JSON value cannot be allocated. Standard output is also
 *  buffered until it is flushed, so that a partial answer can be dropped. parse_options() calls
 *  this. */
void memory_guard(void);

/** Drops the output that is held back, runs the handlers of at_quick_exit(), and exits. It can be
 *  called from inside any library, so those handlers must not allocate. */
_Noreturn void exit_out_of_memory(void);

/** Returns @p block, or exits if it is NULL. */
void *or_out_of_memory(void *block);

/** Exits unless @p bytes more can be allocated, with room to spare. Call it before printing output
 *  that may be too long for the buffer of standard output. */
void memory_check_room(size_t bytes);

#endif
