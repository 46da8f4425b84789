/* Static libraries: ordinary ones, and thin ones whose members are other files. */
#include "base/error.h"
#include "base/util.h"
#include "binary/reader.h"

#include <ar.h>
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

enum { MAX_DEPTH = 4 };

struct archive {
    struct umx_span span;
    struct umx_span long_names;
    bool thin;
    char name[PATH_MAX]; /* The name of the current member. */
};

/* A header's fields are padded with spaces and have no NUL. */
static uint64_t number_in(const char *field, size_t width)
{
    uint64_t number = 0;
    for (size_t i = 0; i < width && isdigit((unsigned char)field[i]); i++)
        number = number * 10 + (uint64_t)(field[i] - '0');
    return number;
}

/* In the BSD format, the name is stored at the start of the member. It is removed from
 * @p contents. */
static umx_status read_name(struct archive *archive, const struct ar_hdr *header,
                            struct umx_span *contents)
{
    char *name = archive->name;
    if (header->ar_name[0] == '/') {
        UMX_TRY(umx_span_text(archive->long_names, number_in(header->ar_name + 1, 15), name,
                              PATH_MAX, "a member's name"));
        name[strcspn(name, "\n")] = '\0';
    } else if (umx_starts_with(header->ar_name, "#1/") &&
               isdigit((unsigned char)header->ar_name[3])) {
        struct umx_span text;
        UMX_TRY(umx_span_part(*contents, 0, number_in(header->ar_name + 3, 13), "a name", &text));
        UMX_TRY(umx_span_text(text, 0, name, PATH_MAX, "a member's name"));
        *contents = umx_span_from(*contents, text.size);
    } else {
        snprintf(name, PATH_MAX, "%.16s", header->ar_name);
    }
    for (size_t end = strlen(name); end > 0 && strchr(" /", name[end - 1]); end--)
        name[end - 1] = '\0';
    return UMX_OK;
}

static umx_status keep(umx_binary *binary, const char *text, const char **kept)
{
    UMX_TRY(umx_strings_add(&binary->names, text, PATH_MAX));
    *kept = binary->names.items[binary->names.count - 1];
    return UMX_OK;
}

static umx_status read_linked_file(umx_binary *binary, const char *name)
{
    char path[2 * PATH_MAX];
    const char *slash = name[0] == '/' ? NULL : strrchr(binary->path, '/');
    struct umx_source source;
    bool known;
    snprintf(path, sizeof path, "%.*s%s", slash ? (int)(slash + 1 - binary->path) : 0, binary->path,
             name);
    UMX_TRY(keep(binary, path, &binary->file));
    UMX_TRY(umx_source_open(&source, path));
    umx_status status = umx_read_any(binary, umx_span_of(&source), &known);
    umx_source_close(&source);
    return status;
}

static umx_status read_member(umx_binary *binary, struct archive *archive,
                              const struct ar_hdr *header, struct umx_span contents)
{
    bool known;
    UMX_TRY(read_name(archive, header, &contents));
    /* If a thin archive includes an ordinary archive, it lists that file once for each of the
     * file's members. The file is read only once. */
    if (archive->thin && memchr(header->ar_name, ':', sizeof header->ar_name) && binary->file &&
        strcmp(basename(binary->file), basename(archive->name)) == 0)
        return UMX_OK;
    UMX_TRY(keep(binary, archive->name, &binary->member));
    umx_status status = archive->thin ? read_linked_file(binary, archive->name)
                                      : umx_read_any(binary, contents, &known);
    return status ? umx_fail(status, "member %.100s: %s", archive->name, umx_last_error()) : UMX_OK;
}

static umx_status read_members(umx_binary *binary, struct archive *archive)
{
    for (uint64_t at = SARMAG; at < archive->span.size;) {
        struct ar_hdr header;
        struct umx_span contents;
        UMX_TRY(umx_span_read(archive->span, at, &header, sizeof header, "a member's header"));
        if (memcmp(header.ar_fmag, ARFMAG, sizeof header.ar_fmag) != 0)
            return umx_fail(UMX_ERR_INVALID, "damaged: an archive member has no header");
        bool table = header.ar_name[0] == '/' && !isdigit((unsigned char)header.ar_name[1]);
        uint64_t size =
            archive->thin && !table ? 0 : number_in(header.ar_size, sizeof header.ar_size);
        UMX_TRY(umx_span_part(archive->span, at + sizeof header, size, "a member", &contents));
        if (!table)
            UMX_TRY(read_member(binary, archive, &header, contents));
        else if (header.ar_name[1] == '/')
            archive->long_names = contents;
        at += sizeof header + size + size % 2;
    }
    return UMX_OK;
}

umx_status umx_read_archive(umx_binary *binary, struct umx_span span)
{
    char magic[SARMAG];
    UMX_TRY(umx_span_peek(span, magic, sizeof magic));
    struct archive archive = {.span = span, .thin = memcmp(magic, ARMAG, SARMAG) != 0};
    if (archive.thin && !binary->path)
        return umx_fail(UMX_ERR_UNSUPPORTED, "a thin archive has to be opened by its path");
    if (archive.thin && binary->depth > 0)
        return umx_fail(
            UMX_ERR_INVALID,
            "damaged: a thin archive is a member of an archive, which can form a cycle");
    if (binary->depth == MAX_DEPTH)
        return umx_fail(UMX_ERR_OVERFLOW, "archives are nested past the limit of %d", MAX_DEPTH);
    binary->depth++;
    umx_status status = read_members(binary, &archive);
    binary->depth--;
    return status;
}
