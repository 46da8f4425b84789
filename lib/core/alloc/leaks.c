#include "core/alloc/leaks.h"

#include "base/controls.h"
#include "base/error.h"
#include "base/output.h"
#include "core/alloc/dump.h"
#include "core/runtime/runtime.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char report_pattern[3 * PATH_MAX];
static bool report_per_process, withheld;
static pid_t first_pid;

void umx_leaks_read_name(void)
{
    const char *name = getenv("UMX_REPORT");
    char folder[PATH_MAX], *end = report_pattern;
    if (!name || !*name)
        return;
    if (name[0] != '/' && getcwd(folder, sizeof folder)) {
        for (const char *letter = folder; *letter; letter++)
            end += sprintf(end, *letter == '%' ? "%%%c" : "%c", *letter);
        *end++ = '/';
    }
    snprintf(end, PATH_MAX, "%s", name);
    report_per_process = strstr(name, "%p");
}

void umx_leaks_withhold(void)
{
    withheld = true;
}

__attribute__((constructor)) static void note_first_pid(void)
{
    first_pid = getpid();
}

static umx_status write_report(const char *pattern)
{
    struct umx_output output;
    umx_status status = umx_output_open(&output, pattern);
    if (status)
        return status;
    status = umx_dump_with(umx_runtime_is_started() ? umx_runtime() : NULL, output.stream);
    if (!status)
        return umx_output_commit(&output);
    umx_output_discard(&output);
    return status;
}

/* A destructor runs after the program's own exit handlers, so what is left has leaked. A forked
 * child would overwrite its parent's report, unless the name holds the process id. */
__attribute__((destructor)) static void report_at_exit(void)
{
    if (withheld)
        return;
    if (!report_pattern[0])
        umx_leaks_read_name();
    if (!report_pattern[0] || (getpid() != first_pid && !report_per_process))
        return;
    /* The library prints only here, where it has no caller to tell. */
    if (write_report(report_pattern)) {
        char message[UMX_MESSAGE_BYTES];
        umx_controls_spell(message, sizeof message, umx_last_error(), "");
        fprintf(stderr, "umx: UMX_REPORT: %s\n", message);
    }
}
