/* Writing a command's document where its options say. */
#include "base/output.h"

#include "base/error.h"
#include "base/json_write.h"
#include "base/util.h"
#include "tools/options/memory.h"
#include "tools/options/options.h"
#include "tools/options/protect.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct umx_output output;

static void remove_draft(void)
{
    if (output.draft[0])
        unlink(output.draft);
}

static umx_status open_output(const char *pattern)
{
    static bool registered;
    if (!registered)
        registered = at_quick_exit(remove_draft) == 0;
    umx_status status = umx_output_open(&output, pattern);
    if (status == UMX_ERR_NO_MEMORY)
        exit_out_of_memory();
    return status;
}

umx_status parse_output(const struct option_spec *option, const char *text)
{
    struct report_target *target = option->target;
    target->json |= umx_is_standard(text);
    target->path = umx_is_standard(text) ? NULL : text;
    return text[0] ? UMX_OK : umx_fail(UMX_ERR_INVALID, "must not be empty");
}

umx_status output_check(const char *option, const char *pattern)
{
    struct stat pipe;
    UMX_TRY(protect_from_output(option, pattern));
    /* Opening and closing a named pipe would tell its reader that there is no more to come. */
    if (stat(pattern, &pipe) == 0 && S_ISFIFO(pipe.st_mode))
        return UMX_OK;
    UMX_TRY(open_output(pattern));
    umx_output_discard(&output);
    return UMX_OK;
}

umx_status report_check(const struct report_target *target)
{
    return target->path ? output_check("-o", target->path) : UMX_OK;
}

static void write_json(const struct report_target *target, const json_t *document, FILE *stream)
{
    if (!umx_json_write(document, target->series, stream) && !ferror(stream))
        exit_out_of_memory();
}

/* A trace's %r and %p are known only when its program has run, so the name is checked again. */
static umx_status write_draft(const struct report_target *target, const json_t *document)
{
    umx_status status = open_output(target->path);
    if (status)
        return status;
    if (protected_input(output.path)) {
        umx_output_discard(&output);
        return umx_fail(UMX_ERR_INVALID, "%.400s would overwrite an input", output.path);
    }
    if (target->write)
        target->write(document, output.stream);
    else
        write_json(target, document, output.stream);
    fflush(output.stream);
    return UMX_OK;
}

/* An existing file is replaced last, when no other step can still run out of memory. */
umx_status report_write(const struct report_target *target, const json_t *document)
{
    signal(SIGXFSZ, SIG_IGN); /* Past `ulimit -f`, a write fails as on a full disk. */
    memory_check_room(0);
    umx_status status = target->path ? write_draft(target, document) : UMX_OK;
    if (target->json)
        write_json(target, document, stdout);
    if (target->path && !status)
        status = umx_output_commit(&output);
    if (status && target->write)
        return status;
    /* The file failed, so print the results in order not to lose them. */
    if (status && !target->json)
        write_json(target, document, stdout);
    if (status)
        return umx_fail(status, "%s; the JSON is on standard output instead", umx_last_error());
    if (fflush(stdout) != 0 || ferror(stdout))
        return umx_fail(UMX_ERR_IO, "cannot write to standard output: %s", strerror(errno));
    return UMX_OK;
}

struct umx_text output_free_ending(const char *path, const char *ending)
{
    struct umx_text tried = umx_text("%s", ending);
    struct stat file;
    for (int number = 2; lstat(umx_text("%s%s", path, tried.text).text, &file) == 0; number++)
        tried = umx_text("%s-%d", ending, number);
    return tried;
}
