#include "binary/span.h"

#include "base/error.h"
#include "base/util.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static uint64_t allowance_for(uint64_t size)
{
    return 4 * size + 256 * UMX_MIB;
}

static umx_status read_file(struct umx_source *source, uint64_t offset, void *to, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(source->fd, (char *)to + done, size - done, (off_t)(offset + done));
        if (got == 0 || (got < 0 && errno != EINTR))
            return umx_fail(UMX_ERR_IO, "%s", got ? strerror(errno) : "it shrank while being read");
        done += got > 0 ? (size_t)got : 0;
    }
    return UMX_OK;
}

static umx_status read_memory(struct umx_source *source, uint64_t offset, void *to, size_t size)
{
    memcpy(to, (const char *)source->data + offset, size);
    return UMX_OK;
}

umx_status umx_source_open(struct umx_source *source, const char *path)
{
    struct stat file;
    *source = (struct umx_source){.read = read_file, .fd = -1};
    /* Opening a pipe or a device can block, or set something off. */
    if (stat(path, &file) != 0)
        return umx_fail(UMX_ERR_IO, "%s", strerror(errno));
    if (!S_ISREG(file.st_mode))
        return umx_fail(UMX_ERR_IO, "not a regular file");
    source->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (source->fd < 0)
        return umx_fail(UMX_ERR_IO, "%s", strerror(errno));
    source->size = (uint64_t)file.st_size;
    source->allowance = allowance_for(source->size);
    return UMX_OK;
}

struct umx_source umx_source_of_memory(const void *bytes, size_t size)
{
    return (struct umx_source){read_memory, -1, bytes, size, allowance_for(size)};
}

void umx_source_close(struct umx_source *source)
{
    if (source->fd >= 0)
        close(source->fd);
    source->fd = -1;
}

struct umx_span umx_span_of(struct umx_source *source)
{
    return (struct umx_span){source, 0, source->size};
}

struct umx_span umx_span_from(struct umx_span span, uint64_t offset)
{
    return (struct umx_span){span.source, span.start + offset, span.size - offset};
}

umx_status umx_span_part(struct umx_span span, uint64_t offset, uint64_t size, const char *what,
                         struct umx_span *part)
{
    if (offset > span.size || size > span.size - offset)
        return umx_fail(UMX_ERR_INVALID,
                        "truncated or damaged: %s takes %" PRIu64 " bytes from offset %" PRIu64
                        ", and there are %" PRIu64 " in all",
                        what, size, offset, span.size);
    *part = (struct umx_span){span.source, span.start + offset, size};
    return UMX_OK;
}

umx_status umx_span_read(struct umx_span span, uint64_t offset, void *to, size_t size,
                         const char *what)
{
    UMX_TRY(umx_span_part(span, offset, size, what, &span));
    if (size > span.source->allowance)
        return umx_fail(UMX_ERR_OVERFLOW,
                        "its tables point to the same bytes over and over; it is probably damaged");
    span.source->allowance -= size;
    return size ? span.source->read(span.source, span.start, to, size) : UMX_OK;
}

umx_status umx_span_load(struct umx_span span, uint64_t offset, uint64_t size, uint64_t limit,
                         const char *what, void **bytes)
{
    *bytes = NULL;
    UMX_TRY(umx_span_part(span, offset, size, what, &span));
    if (size > limit)
        return umx_fail(UMX_ERR_OVERFLOW, "%s is larger than the limit of %" PRIu64 " MiB", what,
                        limit / UMX_MIB);
    char *copy = calloc(size + 1, 1);
    if (!copy)
        return umx_fail(UMX_ERR_NO_MEMORY, "no memory for %s", what);
    umx_status status = umx_span_read(span, 0, copy, size, what);
    if (status)
        free(copy);
    else
        *bytes = copy;
    return status;
}

umx_status umx_span_peek(struct umx_span span, void *to, size_t size)
{
    memset(to, 0, size);
    return umx_span_read(span, 0, to, size < span.size ? size : span.size, "a header");
}

umx_status umx_span_text(struct umx_span span, uint64_t offset, char *text, size_t size,
                         const char *what)
{
    struct umx_span first;
    UMX_TRY(umx_span_part(span, offset, 1, what, &first));
    text[size - 1] = '\0';
    return umx_span_peek(umx_span_from(span, offset), text, size - 1);
}
