#include "emu/host/vma.h"

#include "emu/host/libc.h"
#include "emu/host/report.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

enum { LINE_BYTES = 256 }; /* Only a path can be longer, and only its start matters. */
enum { ENTRY_BYTES = 768 };

void vma_open(struct vma_reader *reader, bool detailed)
{
    /* Unlike /proc/self, this still works once the main thread has ended. */
    const char *path = detailed ? "/proc/thread-self/smaps" : "/proc/thread-self/maps";
    reader->descriptor = libc()->openat(AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    reader->detailed = detailed;
    reader->used = reader->filled = 0;
    if (reader->descriptor < 0)
        report_stop("cannot open %s: %s", path, strerror(errno));
}

void vma_close(struct vma_reader *reader)
{
    close(reader->descriptor);
}

/* Linux walks the pages of every entry that it needs to fill a read of smaps. A read that is about
 * as long as one entry keeps it from walking far beyond the last one that is wanted. */
static bool refill(struct vma_reader *reader)
{
    size_t bytes = reader->detailed ? ENTRY_BYTES : sizeof reader->text;
    ssize_t got = TEMP_FAILURE_RETRY(read(reader->descriptor, reader->text, bytes));
    reader->used = 0;
    reader->filled = got > 0 ? (size_t)got : 0;
    return got > 0;
}

static bool read_line(struct vma_reader *reader, char line[LINE_BYTES])
{
    size_t length = 0;
    while (reader->used < reader->filled || refill(reader)) {
        const char *text = reader->text + reader->used;
        const char *end = memchr(text, '\n', reader->filled - reader->used);
        size_t bytes = end ? (size_t)(end - text) : reader->filled - reader->used;
        size_t kept = MIN(bytes, LINE_BYTES - 1 - length);
        memcpy(line + length, text, kept);
        length += kept;
        reader->used += bytes;
        if (end) {
            reader->used++;
            line[length] = '\0';
            return true;
        }
    }
    return false;
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static enum vma_kind kind_of(const char *name)
{
    static const struct {
        const char *prefix;
        enum vma_kind kind;
    } names[] = {
        {"[heap]", VMA_HEAP},
        {"[stack]", VMA_STACK},
        {"[anon:", VMA_ANONYMOUS},
        {"[v", VMA_DEVICE}, /* vvar, vdso and vsyscall */
        {"/memfd:" VMA_DEVICE_PREFIX, VMA_DEVICE},
    };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (starts_with(name, names[i].prefix))
            return names[i].kind;
    return *name ? VMA_FILE : VMA_ANONYMOUS;
}

static bool is_compiler(const char *path)
{
    static const char *const libraries[] = {"/libamd_comgr.so", "/libLLVM", "/libclang-cpp.so"};
    const char *name = strrchr(path, '/');
    for (size_t i = 0; name && i < sizeof libraries / sizeof *libraries; i++)
        if (starts_with(name, libraries[i]))
            return true;
    return false;
}

/** Parses "start-end permissions offset device inode name". */
static bool parse_heading(const char *line, struct vma *vma)
{
    char *rest;
    *vma = (struct vma){.at.start = strtoull(line, &rest, 16)};
    if (*rest != '-')
        return false;
    vma->at.end = strtoull(rest + 1, &rest, 16);
    vma->readable = starts_with(rest, " r");
    vma->writable = starts_with(rest, " rw");
    for (int field = 0; field < 4; field++) {
        rest += strspn(rest, " ");
        rest += strcspn(rest, " ");
    }
    vma->kind = kind_of(rest + strspn(rest, " "));
    vma->compiler = is_compiler(rest);
    return true;
}

/** The figure of a line such as "Rss:  12 kB". */
static uint64_t bytes_in(const char *line)
{
    return strtoull(strchr(line, ':') + 1, NULL, 10) << 10;
}

/** Reads up to VmFlags, which ends an entry of smaps. */
static bool read_details(struct vma_reader *reader, struct vma *vma)
{
    char line[LINE_BYTES];
    while (read_line(reader, line)) {
        if (starts_with(line, "Rss:")) {
            vma->present = bytes_in(line);
            vma->only_cached = vma->present > 0;
        }
        if (starts_with(line, "Anonymous:") || starts_with(line, "Swap:"))
            vma->only_cached &= !bytes_in(line);
        if (starts_with(line, "AnonHugePages:"))
            vma->huge = bytes_in(line);
        if (starts_with(line, "Referenced:"))
            vma->referenced = bytes_in(line);
        if (starts_with(line, "VmFlags:")) {
            vma->advised = strstr(line, " rr") || strstr(line, " sr");
            return true;
        }
    }
    return false;
}

bool vma_next(struct vma_reader *reader, struct vma *vma)
{
    char line[LINE_BYTES];
    return read_line(reader, line) && parse_heading(line, vma) &&
           (!reader->detailed || read_details(reader, vma));
}

/* PROCMAP_QUERY, of Linux 6.11, which older headers lack. */
struct query {
    uint64_t size, flags, address;
    uint64_t start, end, permissions, page_bytes, offset, inode;
    uint32_t device[2], name_bytes, build_id_bytes;
    uint64_t name, build_id;
};

enum { QUERY_READABLE = 1, QUERY_WRITABLE = 2, QUERY_OR_NEXT = 0x10 };

/** @return 0, or the error. */
static int ask_kernel(struct vma_reader *reader, uint64_t address, struct vma *vma)
{
    struct query query = {.size = sizeof query,
                          .flags = QUERY_OR_NEXT,
                          .address = address,
                          .name_bytes = sizeof reader->text,
                          .name = (uint64_t)reader->text};
    if (libc()->ioctl(reader->descriptor, _IOWR('f', 17, struct query), &query) != 0)
        return errno;
    const char *name = query.name_bytes ? reader->text : "";
    *vma = (struct vma){.at = {query.start, query.end},
                        .kind = kind_of(name),
                        .readable = query.permissions & QUERY_READABLE,
                        .writable = query.permissions & QUERY_READABLE &&
                                    query.permissions & QUERY_WRITABLE,
                        .compiler = is_compiler(name)};
    return 0;
}

bool vma_next_from(struct vma_reader *reader, uint64_t address, struct vma *vma)
{
    if (!reader->detailed && !reader->filled) {
        int error = ask_kernel(reader, address, vma);
        if (!error || error == ENOENT)
            return !error;
    }
    while (vma_next(reader, vma))
        if (vma->at.end > address)
            return true;
    return false;
}

bool vma_find(uint64_t address, bool detailed, struct vma *vma)
{
    struct vma_reader reader;
    vma_open(&reader, detailed);
    bool reached = vma_next_from(&reader, address, vma);
    vma_close(&reader);
    return reached && vma->at.start <= address;
}
