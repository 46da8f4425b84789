#include "base/output.h"

#include "base/error.h"
#include "base/job.h"
#include "base/util.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

/* Writes what the start of the pattern stands for, and returns how many characters that took. */
static int expand_one(const char *pattern, FILE *path)
{
    struct utsname host;
    int rank;
    switch (pattern[0] == '%' ? pattern[1] : 0) {
    case 'h':
        fputs(uname(&host) == 0 ? host.nodename : "unknown", path);
        return 2;
    case 'r':
        rank = umx_job_read().rank;
        fprintf(path, "%d", rank < 0 ? 0 : rank);
        return 2;
    case 'p':
        fprintf(path, "%ld", (long)getpid());
        return 2;
    case '%':
        fputc('%', path);
        return 2;
    default:
        fputc(pattern[0], path);
        return 1;
    }
}

static bool expand(const char *pattern, char path[PATH_MAX])
{
    path[0] = '\0';
    FILE *stream = fmemopen(path, PATH_MAX, "w");
    if (!stream)
        return false;
    while (*pattern)
        pattern += expand_one(pattern, stream);
    long length = ftell(stream);
    fclose(stream);
    errno = length ? ENAMETOOLONG : ENOENT;
    return length > 0 && length < PATH_MAX - 1;
}

static umx_status cannot_write(const char *path)
{
    umx_status status = errno == ENOMEM ? UMX_ERR_NO_MEMORY : UMX_ERR_IO;
    return umx_fail(status, "cannot write %.400s: %s", path, strerror(errno));
}

umx_status umx_output_name(const char *pattern, char path[PATH_MAX])
{
    return expand(pattern, path) ? UMX_OK : cannot_write(pattern);
}

/* Returns the descriptor of standard output or standard error if it writes to @p file, or -1. */
static int standard_stream_to(const struct stat *file)
{
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        struct stat status;
        if (fstat(stream, &status) == 0 && status.st_dev == file->st_dev &&
            status.st_ino == file->st_ino)
            return stream;
    }
    return -1;
}

static bool names_a_descriptor(const char *path)
{
    return strstr(path, "/dev/fd/") == path || strstr(path, "/proc/") == path;
}

bool umx_output_replaces(const char *path)
{
    struct stat old;
    return stat(path, &old) == 0 && S_ISREG(old.st_mode) && old.st_size > 0 &&
           standard_stream_to(&old) < 0 && !names_a_descriptor(path);
}

/* Renaming over a link would replace the link, so the draft goes beside what it points to. */
static FILE *open_draft(struct umx_output *output, const char *path, const struct stat *old)
{
    if (old && (access(path, W_OK) != 0 || !realpath(path, output->path)))
        return NULL;
    snprintf(output->draft, sizeof output->draft, "%s.%ld.tmp", output->path, (long)getpid());
    FILE *stream = fopen(output->draft, "wxe");
    if (stream && old)
        fchmod(fileno(stream), old->st_mode & ACCESSPERMS);
    return stream;
}

umx_status umx_output_open(struct umx_output *output, const char *pattern)
{
    char path[PATH_MAX];
    *output = (struct umx_output){0};
    if (!expand(pattern, path))
        return cannot_write(pattern);
    memcpy(output->path, path, strlen(path) + 1);

    /* A redirected stream, a pipe or a device is appended to, since its contents must not be
     * replaced. */
    struct stat old;
    bool exists = stat(path, &old) == 0;
    int standard = umx_is_standard(path) ? STDOUT_FILENO : exists ? standard_stream_to(&old) : -1;
    if (standard >= 0) {
        fflush(NULL);
        output->stream = fdopen(fcntl(standard, F_DUPFD_CLOEXEC, 0), "w");
    } else if (exists && (!S_ISREG(old.st_mode) || names_a_descriptor(path))) {
        output->stream = fopen(path, "ae");
    } else {
        output->stream = open_draft(output, path, exists ? &old : NULL);
    }
    return output->stream ? UMX_OK : cannot_write(path);
}

umx_status umx_output_commit(struct umx_output *output)
{
    bool written = !ferror(output->stream);
    written &= fclose(output->stream) == 0;
    output->stream = NULL;
    if (written && (!output->draft[0] || rename(output->draft, output->path) == 0))
        return UMX_OK;
    umx_status status = cannot_write(output->path);
    umx_output_discard(output);
    return status;
}

void umx_output_discard(struct umx_output *output)
{
    if (output->stream)
        fclose(output->stream);
    output->stream = NULL;
    if (output->draft[0])
        unlink(output->draft);
}
