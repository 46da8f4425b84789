#include "base/output.h"

#include "base/error.h"
#include "base/util.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

static long job_rank(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                        "SLURM_PROCID"};
    for (size_t i = 0; i < UMX_COUNT(names); i++) {
        const char *value = getenv(names[i]);
        if (value)
            return strtol(value, NULL, 10);
    }
    return 0;
}

/* Writes what the start of the pattern stands for, and returns how many characters that took. */
static int expand_one(const char *pattern, FILE *path)
{
    struct utsname host;
    switch (pattern[0] == '%' ? pattern[1] : 0) {
    case 'h':
        fputs(uname(&host) == 0 ? host.nodename : "unknown", path);
        return 2;
    case 'r':
        fprintf(path, "%ld", job_rank());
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
    return umx_fail(UMX_ERR_IO, "cannot write %.400s: %s", path, strerror(errno));
}

umx_status umx_output_open(struct umx_output *output, const char *pattern)
{
    char path[PATH_MAX];
    *output = (struct umx_output){0};
    if (!expand(pattern, path))
        return cannot_write(pattern);

    /* Renaming over a link or a device such as /dev/stdout would replace the link or device. */
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (!realpath(path, output->path))
        memcpy(output->path, path, sizeof path);
    if (exists && !S_ISREG(old.st_mode)) {
        output->stream = fopen(path, "we");
    } else if (!exists || access(path, W_OK) == 0) {
        snprintf(output->draft, sizeof output->draft, "%s.%ld.tmp", output->path, (long)getpid());
        output->stream = fopen(output->draft, "wxe");
    }
    if (!output->stream)
        return cannot_write(path);
    if (exists && output->draft[0])
        fchmod(fileno(output->stream), old.st_mode & ACCESSPERMS);
    return UMX_OK;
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
