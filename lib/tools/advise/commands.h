/* The `umx try` commands that check the advice for a trace. */
#ifndef UMX_ADVISE_COMMANDS_H
#define UMX_ADVISE_COMMANDS_H

#include "tools/advise/site.h"

#include <stdio.h>

/** A new array of shell commands. One makes all the advised changes together, since a kernel gains
 *  little until all its arrays have changed. Another adds those that may gain or lose.
 *  @param sites  Judged, with the most urgent first.
 *  @param trace  Its `machine` and `program` say how to run `umx try`. */
json_t *umx_try_commands(const struct umx_call_site *const *sites, size_t count,
                         const struct umx_node *node, const json_t *trace);

/** Whether the advice avoids faults by pinning malloc blocks, and the trace names none of them. */
bool umx_command_cannot_pin(const struct umx_call_site *const *sites, size_t count,
                            const struct umx_node *node);

/** Adds `commands_need` to an @p answer whose `commands` are for an MI300, unless the trace shows
 *  that the program already runs on one. */
void umx_command_add_needs(json_t *answer, const struct umx_node *node, const json_t *trace);

/** Prints that sentence, if the answer has it. */
void umx_command_print_needs(const json_t *answer, FILE *stream);

/** The options, each after a space, that emulate the node; or "" if the trace is of a real GPU. */
struct umx_text umx_command_emulator(const struct umx_node *node, const json_t *trace);

/** The traced program and its arguments, quoted for a shell. */
struct umx_text umx_command_program(const json_t *trace);

#endif
