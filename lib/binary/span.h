/* Bounded reading. Every byte that a parser sees comes through a span, which checks its range. */
#ifndef UMX_BINARY_SPAN_H
#define UMX_BINARY_SPAN_H

#include "base/error.h"

#include <umx.h>

#include <string.h>

/** A file, a block of memory, or what a decoder makes. Files are read and not mapped: a mapping
 *  would count as resident memory, and would kill the process if the file shrank. */
struct umx_source {
    umx_status (*read)(struct umx_source *source, uint64_t offset, void *to, size_t size);
    int fd;
    const void *data;
    uint64_t size;
    /** How many more bytes may be read. This limit stops a damaged file whose tables point to the
     *  same part again and again. */
    uint64_t allowance;
};

struct umx_span {
    struct umx_source *source;
    uint64_t start, size;
};

/** Opens a regular file. After a failure, the caller has to add the file's name to the message. */
umx_status umx_source_open(struct umx_source *source, const char *path);
struct umx_source umx_source_of_memory(const void *bytes, size_t size);
void umx_source_close(struct umx_source *source);

struct umx_span umx_span_of(struct umx_source *source);

/** Returns the rest of the span from @p offset on. The offset must be within the span. */
struct umx_span umx_span_from(struct umx_span span, uint64_t offset);

/* The following functions fail with UMX_ERR_INVALID if the range is not inside the span. The
 * message calls the range @p what. */
umx_status umx_span_part(struct umx_span span, uint64_t offset, uint64_t size, const char *what,
                         struct umx_span *part);
umx_status umx_span_read(struct umx_span span, uint64_t offset, void *to, size_t size,
                         const char *what);

/** Copies a range, and a NUL after it, into memory that the caller frees. NULL on failure.
 *  @retval UMX_ERR_OVERFLOW  It is longer than @p limit. */
umx_status umx_span_load(struct umx_span span, uint64_t offset, uint64_t size, uint64_t limit,
                         const char *what, void **bytes);

/** Reads the first @p size bytes, with zeros for those that the span lacks. */
umx_status umx_span_peek(struct umx_span span, void *to, size_t size);

/** Reads text up to its NUL, the span's end or @p size - 1 bytes. */
umx_status umx_span_text(struct umx_span span, uint64_t offset, char *text, size_t size,
                         const char *what);

/** A little-endian number of up to 8 bytes. */
static inline uint64_t umx_number_at(const void *bytes, size_t size)
{
    uint64_t number = 0;
    memcpy(&number, bytes, size);
    return number;
}

static inline bool umx_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

#endif
