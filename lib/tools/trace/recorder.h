/* The process that reads the journal while the program runs, and then writes the trace. */
#ifndef UMX_TRACE_RECORDER_H
#define UMX_TRACE_RECORDER_H

#include "tools/launch/supervise.h"
#include "tools/options/options.h"

struct recording {
    char *const *command;
    bool witnessed;  /**< The emulator writes to the journal too. */
    unsigned checks; /**< As in journal/checker.h. */
    bool quiet;
    struct report_target report;
    const char *timeline;
    json_t *suppress, *fail_on; /**< Rules, as in filter.h. */
};

/** Records the program until it ends, and then writes the summary and the files.
 *  @param verdict Receives the exit status that --fail-on asks for (see verdict.h), or EXIT_USAGE
 *  if the program did not start or the timeline could not be written. */
umx_status recorder_run(const struct recording *recording, struct supervisor supervisor,
                        int *verdict);

#endif
