#include "tools/doctor/dynamic.h"

#include "base/error.h"
#include "base/util.h"
#include "binary/elf_file.h"

#include <stdlib.h>

enum { MAX_NEEDED = 4096, MAX_STRING = 64 << 10 };

static umx_status read_string(struct umx_span strings, uint64_t offset, char **string)
{
    char text[MAX_STRING];
    for (size_t size = 256; size <= sizeof text; size *= 16) {
        UMX_TRY(umx_span_text(strings, offset, text, size, "a library's name or search path"));
        if (strlen(text) == size - 1)
            continue;
        free(*string);
        *string = strdup(text);
        return *string ? UMX_OK : UMX_ERR_NO_MEMORY;
    }
    return umx_fail(UMX_ERR_OVERFLOW, "a name or search path is past the limit of 64 KiB");
}

static umx_status read_tag(struct umx_span strings, const Elf64_Dyn *row,
                           struct umx_dynamic *dynamic)
{
    struct umx_strings *needed = &dynamic->needed;
    switch (row->d_tag) {
    case DT_NEEDED:
        UMX_TRY(UMX_GROW(needed->items, needed->count, MAX_NEEDED, "needed libraries"));
        return read_string(strings, row->d_un.d_val, &needed->items[needed->count - 1]);
    case DT_SONAME:
        return read_string(strings, row->d_un.d_val, &dynamic->soname);
    case DT_RPATH:
        return read_string(strings, row->d_un.d_val, &dynamic->rpath);
    case DT_RUNPATH:
        return read_string(strings, row->d_un.d_val, &dynamic->runpath);
    case DT_FLAGS_1:
        dynamic->no_default_folders = row->d_un.d_val & DF_1_NODEFLIB;
        return UMX_OK;
    default:
        return UMX_OK;
    }
}

static umx_status read_rows(const struct umx_elf *elf, const Elf64_Dyn *rows, size_t capacity,
                            struct umx_dynamic *dynamic)
{
    struct umx_span strings = {0};
    size_t count = 0;
    for (; count < capacity && rows[count].d_tag != DT_NULL; count++)
        if (rows[count].d_tag == DT_STRTAB && !strings.source)
            UMX_TRY(umx_elf_at(elf, rows[count].d_un.d_ptr, "the dynamic strings", &strings));
    for (size_t i = 0; i < count; i++)
        UMX_TRY(read_tag(strings, &rows[i], dynamic));
    return UMX_OK;
}

static umx_status read_segment(const struct umx_elf *elf, struct umx_dynamic *dynamic)
{
    for (size_t i = 0; i < elf->header.e_phnum; i++) {
        const Elf64_Phdr *segment = &elf->segments[i];
        Elf64_Dyn *rows;
        if (segment->p_type != PT_DYNAMIC || segment->p_filesz == 0)
            continue;
        UMX_TRY(umx_span_load(elf->span, segment->p_offset, segment->p_filesz, UMX_MIB,
                              "the dynamic section", (void **)&rows));
        umx_status status = read_rows(elf, rows, segment->p_filesz / sizeof *rows, dynamic);
        free(rows);
        return status;
    }
    return UMX_OK;
}

umx_status umx_dynamic_read(struct umx_span file, struct umx_dynamic *dynamic)
{
    struct umx_elf elf;
    umx_status status = umx_elf_open(&elf, file);
    *dynamic = (struct umx_dynamic){.machine = elf.header.e_machine};
    if (!status)
        status = read_segment(&elf, dynamic);
    umx_elf_close(&elf);
    return status;
}

void umx_dynamic_free(struct umx_dynamic *dynamic)
{
    free(dynamic->soname);
    free(dynamic->rpath);
    free(dynamic->runpath);
    umx_strings_free(&dynamic->needed);
    *dynamic = (struct umx_dynamic){0};
}

const char *umx_cache_find(const char *cache, size_t size, const char *name, size_t *next)
{
    static const char magic[] = "glibc-ld.so.cache1.1";
    enum { HEADER_BYTES = 48 };
    struct {
        uint32_t flags, name, path, unused;
        uint64_t capabilities;
    } entry;
    /* Up to glibc 2.31 a table in an older format comes first. */
    const char *table = size ? memmem(cache, size, magic, strlen(magic)) : NULL;
    size = table ? size - (size_t)(table - cache) : 0;
    if (size < HEADER_BYTES)
        return NULL;
    size_t count = umx_number_at(table + strlen(magic), 4);
    while (*next < count && *next < (size - HEADER_BYTES) / sizeof entry) {
        memcpy(&entry, table + HEADER_BYTES + (*next)++ * sizeof entry, sizeof entry);
        if (!entry.capabilities && entry.name < size && entry.path < size &&
            strcmp(table + entry.name, name) == 0)
            return table + entry.path;
    }
    return NULL;
}
