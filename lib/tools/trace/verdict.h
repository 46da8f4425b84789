/* The exit status that --fail-on asks for. */
#ifndef UMX_TRACE_VERDICT_H
#define UMX_TRACE_VERDICT_H

#include "tools/trace/model/model.h"

/** @param rules The rules of --fail-on. With none, the verdict is EXIT_FINE.
 *  @param document The finished trace of all the processes in @p model.
 *  @retval EXIT_PROBLEM A finding matches a rule.
 *  @retval EXIT_CANNOT_TELL No finding matches, but the trace saw too little to be sure. */
int verdict_of(const json_t *rules, const struct model *model, const json_t *document);

#endif
