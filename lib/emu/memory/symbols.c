/* A code object's first segment holds its ELF header and dynamic symbols as well as the kernel
 * descriptors, so the header is at the start of a page at or below any descriptor. */
#include "emu/memory/symbols.h"

#include "base/demangle.h"
#include "emu/device/kfd.h"
#include "emu/memory/buffers.h"
#include "emu/memory/lock.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/** A loaded code object, with whatever follows it in its buffer. */
struct image {
    const unsigned char *base;
    uint64_t bytes;
};

static bool fetch(struct image image, uint64_t offset, void *to, size_t bytes)
{
    if (offset > image.bytes || bytes > image.bytes - offset)
        return false;
    memcpy(to, image.base + offset, bytes);
    return true;
}

/** The value of an entry of the dynamic section, or 0. */
static uint64_t dynamic_value(struct image image, int64_t tag)
{
    Elf64_Ehdr header;
    Elf64_Phdr segment = {0};
    if (!fetch(image, 0, &header, sizeof header))
        return 0;
    for (unsigned i = 0; segment.p_type != PT_DYNAMIC; i++)
        if (i == header.e_phnum ||
            !fetch(image, header.e_phoff + i * sizeof segment, &segment, sizeof segment))
            return 0;

    Elf64_Dyn entry;
    for (uint64_t at = segment.p_vaddr;
         fetch(image, at, &entry, sizeof entry) && entry.d_tag != DT_NULL; at += sizeof entry)
        if (entry.d_tag == tag)
            return entry.d_un.d_val;
    return 0;
}

/** A copy of the name of the object at @p offset, or NULL. */
static char *object_name(struct image image, uint64_t offset)
{
    uint64_t table = dynamic_value(image, DT_SYMTAB);
    uint64_t strings = dynamic_value(image, DT_STRTAB);
    Elf64_Sym symbol;
    /* The linker puts the strings after the symbol table, so the table ends before they start. */
    for (uint64_t at = table; at < strings && fetch(image, at, &symbol, sizeof symbol);
         at += sizeof symbol) {
        uint64_t name = strings + symbol.st_name;
        if (symbol.st_value == offset && ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT &&
            name < image.bytes)
            return strndup((const char *)image.base + name, image.bytes - name);
    }
    return NULL;
}

static uint64_t loaded_bytes(struct image image)
{
    Elf64_Ehdr header = {0};
    Elf64_Phdr segment;
    uint64_t end = 0;
    fetch(image, 0, &header, sizeof header);
    for (unsigned i = 0; i < header.e_phnum; i++)
        if (fetch(image, header.e_phoff + i * sizeof segment, &segment, sizeof segment) &&
            segment.p_type == PT_LOAD)
            end = segment.p_vaddr + segment.p_memsz;
    return end;
}

static char *descriptor_name(uint64_t descriptor, struct interval *code)
{
    const struct buffer *buffer = buffers_find(descriptor);
    if (!buffer)
        return NULL;
    uint64_t offset = descriptor - buffer->at.start;
    for (uint64_t page = offset / KFD_PAGE_BYTES + 1; page-- > 0;) {
        uint64_t start = page * KFD_PAGE_BYTES;
        struct image image = {buffer->host + start, interval_bytes(buffer->at) - start};
        if (memcmp(image.base, ELFMAG, SELFMAG) != 0)
            continue;
        code->start = buffer->at.start + start;
        code->end = code->start + loaded_bytes(image);
        return object_name(image, offset - start);
    }
    return NULL;
}

char *symbols_kernel(uint64_t descriptor, struct interval *code)
{
    memory_lock();
    char *symbol = descriptor_name(descriptor, code);
    memory_unlock();
    char *suffix = symbol ? strrchr(symbol, '.') : NULL;
    if (suffix && strcmp(suffix, ".kd") == 0)
        *suffix = '\0';
    return symbol;
}

bool symbols_is_runtimes(const char *symbol)
{
    static const char blit[] = "__amd_rocclr_";
    return !symbol || strncmp(symbol, blit, sizeof blit - 1) == 0;
}

void symbols_kernel_name(uint64_t descriptor, char name[SYMBOL_BYTES])
{
    struct interval code;
    char *mangled = symbols_kernel(descriptor, &code);
    if (!mangled) {
        snprintf(name, SYMBOL_BYTES, "(built into ROCr)");
        return;
    }
    char *plain = umx_demangle(mangled);
    snprintf(name, SYMBOL_BYTES, "%s", plain ? plain : mangled);
    free(plain);
    free(mangled);
}
