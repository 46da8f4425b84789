#include "tools/disassemble/symbols.h"

#include "base/error.h"
#include "binary/elf_file.h"

#include <jansson.h>
#include <stdlib.h>

/* In code object version 2, a kernel has its own symbol type, and its code follows a descriptor. */
enum { STT_OLD_KERNEL = 10, OLD_DESCRIPTOR_BYTES = 256, MAX_NAME = 64 << 10 };

struct symbols {
    struct umx_elf elf;
    Elf64_Sym *rows;
    size_t count, name_bytes;
    char *names;
    json_t *kernels; /* Keyed by name. */
};

static umx_status load(struct symbols *symbols)
{
    const struct umx_elf *elf = &symbols->elf;
    size_t table = 0;
    for (size_t i = 0; i < elf->section_count; i++)
        if (elf->sections[i].sh_type == SHT_SYMTAB ||
            (!table && elf->sections[i].sh_type == SHT_DYNSYM))
            table = i;
    if (!table)
        return umx_fail(UMX_ERR_UNSUPPORTED, "it has no symbols");
    size_t names = elf->sections[table].sh_link;
    UMX_TRY(umx_elf_load(elf, table, "the symbol table", (void **)&symbols->rows));
    UMX_TRY(umx_elf_load(elf, names, "the table of symbol names", (void **)&symbols->names));
    symbols->count = elf->sections[table].sh_size / sizeof(Elf64_Sym);
    symbols->name_bytes = elf->sections[names].sh_size;
    return UMX_OK;
}

static const char *name_of(const struct symbols *symbols, const Elf64_Sym *row)
{
    bool sound = row->st_name < symbols->name_bytes &&
                 strnlen(symbols->names + row->st_name, MAX_NAME) < MAX_NAME;
    return sound ? symbols->names + row->st_name : "";
}

/* A function is a kernel if it has a descriptor. The descriptor's symbol is the function's name
 * followed by ".kd". */
static void find_kernels(struct symbols *symbols)
{
    for (size_t i = 0; i < symbols->count; i++) {
        const char *name = name_of(symbols, &symbols->rows[i]);
        size_t length = strlen(name);
        if (length > 3 && strcmp(name + length - 3, ".kd") == 0)
            json_object_setn_new_nocheck(symbols->kernels, name, length - 3, json_true());
    }
}

/* Hand-written kernels have no size, and run to the next function or the section's end. */
static uint64_t size_of(const struct symbols *symbols, const Elf64_Sym *row,
                        const Elf64_Shdr *section)
{
    uint64_t end = section->sh_addr + section->sh_size;
    if (row->st_size)
        return row->st_size;
    for (const Elf64_Sym *other = symbols->rows; other < symbols->rows + symbols->count; other++)
        if (ELF64_ST_TYPE(other->st_info) == ELF64_ST_TYPE(row->st_info) &&
            other->st_value > row->st_value && other->st_value < end)
            end = other->st_value;
    return end - row->st_value;
}

/* Leaves the function empty if the symbol is not one. */
static umx_status describe(const struct symbols *symbols, const Elf64_Sym *row,
                           struct umx_function *function)
{
    const struct umx_elf *elf = &symbols->elf;
    bool old = ELF64_ST_TYPE(row->st_info) == STT_OLD_KERNEL;
    struct umx_span span;
    if ((!old && ELF64_ST_TYPE(row->st_info) != STT_FUNC) || row->st_shndx == SHN_UNDEF ||
        row->st_shndx >= elf->section_count)
        return UMX_OK;
    const Elf64_Shdr *section = &elf->sections[row->st_shndx];
    UMX_TRY(umx_span_part(elf->span, section->sh_offset, section->sh_size, "the code", &span));
    UMX_TRY(umx_span_part(span, row->st_value - section->sh_addr, size_of(symbols, row, section),
                          "a function", &span));
    uint64_t cost = span.size + (row->st_size ? 0 : symbols->count);
    if (cost > span.source->allowance)
        return umx_fail(
            UMX_ERR_OVERFLOW,
            "its symbols point to the same bytes over and over; it is probably damaged");
    span.source->allowance -= cost;
    if (old && span.size >= OLD_DESCRIPTOR_BYTES)
        span = umx_span_from(span, OLD_DESCRIPTOR_BYTES);
    const char *name = name_of(symbols, row);
    *function =
        (struct umx_function){name, old || json_object_get(symbols->kernels, name),
                              (const unsigned char *)span.source->data + span.start, span.size};
    return UMX_OK;
}

umx_status umx_functions_visit(const void *elf, size_t size,
                               umx_status (*visit)(const struct umx_function *function,
                                                   void *context),
                               void *context)
{
    struct umx_source source = umx_source_of_memory(elf, size);
    struct symbols symbols = {.kernels = json_object()};
    umx_status status = umx_elf_open(&symbols.elf, umx_span_of(&source));
    if (!status)
        status = load(&symbols);
    find_kernels(&symbols);
    for (size_t i = 0; i < symbols.count && !status; i++) {
        struct umx_function function = {0};
        status = describe(&symbols, &symbols.rows[i], &function);
        if (!status && function.bytes)
            status = visit(&function, context);
    }
    umx_elf_close(&symbols.elf);
    free(symbols.rows);
    free(symbols.names);
    json_decref(symbols.kernels);
    return status;
}
