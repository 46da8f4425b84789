#include "binary/elf_file.h"

#include "base/error.h"
#include "base/util.h"

#include <stdlib.h>

#define MAX_TABLE_BYTES (256 * UMX_MIB)

static umx_status check_table(struct umx_span span, uint64_t offset, uint64_t count, size_t stride,
                              size_t expected, const char *what)
{
    if (count && stride != expected)
        return umx_fail(UMX_ERR_INVALID, "damaged: the rows of %s have the wrong size", what);
    return count ? umx_span_part(span, offset, count * stride, what, &span) : UMX_OK;
}

umx_status umx_elf_header(struct umx_span span, Elf64_Ehdr *header)
{
    UMX_TRY(umx_span_read(span, 0, header, sizeof *header, "the ELF header"));
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_ident[EI_CLASS] != ELFCLASS64 ||
        header->e_ident[EI_DATA] != ELFDATA2LSB)
        return umx_fail(UMX_ERR_UNSUPPORTED, "not a 64-bit little-endian ELF file");
    UMX_TRY(check_table(span, header->e_phoff, header->e_phnum, header->e_phentsize,
                        sizeof(Elf64_Phdr), "the segment table"));
    return check_table(span, header->e_shoff, header->e_shoff ? header->e_shnum : 0,
                       header->e_shentsize, sizeof(Elf64_Shdr), "the section table");
}

/* Counts that do not fit in the header are kept in the first section's row. */
static umx_status load_sections(struct umx_elf *elf)
{
    Elf64_Shdr first;
    UMX_TRY(
        umx_span_read(elf->span, elf->header.e_shoff, &first, sizeof first, "the section table"));
    size_t count = elf->header.e_shnum ? elf->header.e_shnum : (uint32_t)first.sh_size;
    size_t names = elf->header.e_shstrndx == SHN_XINDEX ? first.sh_link : elf->header.e_shstrndx;
    if (names == SHN_UNDEF) /* Sections are found by name, so without names they are ignored. */
        return UMX_OK;
    UMX_TRY(umx_span_load(elf->span, elf->header.e_shoff, count * sizeof first, MAX_TABLE_BYTES,
                          "the section table", (void **)&elf->sections));
    elf->section_count = count;
    UMX_TRY(umx_elf_load(elf, names, "the table of section names", (void **)&elf->names));
    elf->name_bytes = elf->sections[names].sh_size;
    if (elf->sections[names].sh_type != SHT_STRTAB)
        return umx_fail(UMX_ERR_INVALID, "damaged: the section names are not in a string table");
    return UMX_OK;
}

umx_status umx_elf_open(struct umx_elf *elf, struct umx_span span)
{
    *elf = (struct umx_elf){.span = span};
    UMX_TRY(umx_elf_header(span, &elf->header));
    if (elf->header.e_phnum)
        UMX_TRY(umx_span_load(span, elf->header.e_phoff, elf->header.e_phnum * sizeof(Elf64_Phdr),
                              MAX_TABLE_BYTES, "the segment table", (void **)&elf->segments));
    return elf->header.e_shoff ? load_sections(elf) : UMX_OK;
}

void umx_elf_close(struct umx_elf *elf)
{
    free(elf->segments);
    free(elf->sections);
    free(elf->names);
}

const char *umx_elf_name(const struct umx_elf *elf, const Elf64_Shdr *section)
{
    return section->sh_name < elf->name_bytes ? elf->names + section->sh_name : "";
}

umx_status umx_elf_load(const struct umx_elf *elf, size_t number, const char *what, void **bytes)
{
    if (number >= elf->section_count)
        return umx_fail(UMX_ERR_INVALID, "damaged: %s is not among the sections", what);
    return umx_span_load(elf->span, elf->sections[number].sh_offset, elf->sections[number].sh_size,
                         MAX_TABLE_BYTES, what, bytes);
}

umx_status umx_elf_at(const struct umx_elf *elf, uint64_t address, const char *what,
                      struct umx_span *span)
{
    for (size_t i = 0; i < elf->header.e_phnum; i++) {
        const Elf64_Phdr *segment = &elf->segments[i];
        if (segment->p_type != PT_LOAD || address - segment->p_vaddr >= segment->p_filesz)
            continue;
        UMX_TRY(umx_span_part(elf->span, segment->p_offset, segment->p_filesz, "a segment", span));
        *span = umx_span_from(*span, address - segment->p_vaddr);
        return UMX_OK;
    }
    return umx_fail(UMX_ERR_INVALID, "damaged: no segment holds %s", what);
}
