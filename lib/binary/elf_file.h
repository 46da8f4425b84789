/* The tables of a 64-bit little-endian ELF file. Unlike libelf, this reports a truncated file. */
#ifndef UMX_BINARY_ELF_FILE_H
#define UMX_BINARY_ELF_FILE_H

#include "binary/span.h"

#include <elf.h>

struct umx_elf {
    struct umx_span span;
    Elf64_Ehdr header;
    Elf64_Phdr *segments; /**< header.e_phnum of them. */
    Elf64_Shdr *sections;
    size_t section_count;
    char *names;
    size_t name_bytes;
};

/** Reads the header alone, and checks that the tables it names lie within the span.
 *  @retval UMX_ERR_UNSUPPORTED  It is not 64-bit little-endian ELF. */
umx_status umx_elf_header(struct umx_span span, Elf64_Ehdr *header);

/** Reads the header and the tables. Call umx_elf_close() whether or not it succeeds. */
umx_status umx_elf_open(struct umx_elf *elf, struct umx_span span);
void umx_elf_close(struct umx_elf *elf);

/** The section's name, or "". */
const char *umx_elf_name(const struct umx_elf *elf, const Elf64_Shdr *section);

/** Loads a section as umx_span_load() does, given its number. */
umx_status umx_elf_load(const struct umx_elf *elf, size_t number, const char *what, void **bytes);

/** The rest of the loadable segment that holds an address, from that address on. */
umx_status umx_elf_at(const struct umx_elf *elf, uint64_t address, const char *what,
                      struct umx_span *span);

#endif
