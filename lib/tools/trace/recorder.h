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

/** @param verdict  EXIT_PROBLEM if a finding is among those to fail on, and EXIT_CANNOT_TELL if
 * there are such rules and the trace saw nothing to apply them to, or a kernel failed. */
umx_status recorder_run(const struct recording *recording, struct supervisor supervisor,
                        int *verdict);

#endif
