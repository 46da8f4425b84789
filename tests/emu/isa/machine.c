#include "emu/isa/machine.h"

#include "emu/isa/core/decode.h"
#include "emu/isa/job.h"

#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

/* So that a test meets blocks, translations and the change from one to the other. */
enum { RUNS_BEFORE_TRANSLATION = 20 };

enum { MAX_BLOCKS = 256, IMAGE_BYTES = 1 << 20 };
enum { TWO_USER_SGPRS = 2 << 1, KEEPS_DENORMALS = 0xf0 << 12, ARGUMENTS_ONLY = 8 };

static struct block {
    uint64_t start, bytes;
    struct isa_page kind;
} blocks[MAX_BLOCKS];
static _Atomic size_t block_count;

static struct block *find_block(uint64_t address)
{
    for (size_t i = 0; i < block_count; i++)
        if (address - blocks[i].start < blocks[i].bytes)
            return &blocks[i];
    return NULL;
}

static bool translate(void *context, uint64_t address, bool write, struct isa_page *page)
{
    (void)context;
    const struct block *block = find_block(address);
    if (!block || (write && !block->kind.writable))
        return false;
    *page = block->kind;
    page->host = (page->host ? page->host : (unsigned char *)block->start) +
                 (address - block->start) / ISA_PAGE_BYTES * ISA_PAGE_BYTES;
    uint64_t before = (address - block->start) / ISA_PAGE_BYTES;
    page->alike_before = (uint16_t)MIN(before, page->alike_before);
    page->alike_after =
        (uint16_t)MIN(block->bytes / ISA_PAGE_BYTES - before - 1, page->alike_after);
    return true;
}

_Atomic uint64_t machine_epoch;
struct isa_memory machine_memory = {.translate = translate, .epoch = &machine_epoch};

void *machine_map(size_t bytes, struct isa_page kind)
{
    bytes = (bytes + ISA_PAGE_BYTES - 1) / ISA_PAGE_BYTES * ISA_PAGE_BYTES;
    void *start = mmap(NULL, bytes + ISA_PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED || mprotect(start, bytes, PROT_READ | PROT_WRITE))
        err(1, "mapping %zu bytes", bytes);
    if (block_count == MAX_BLOCKS)
        errx(1, "too many blocks");
    blocks[block_count] = (struct block){(uintptr_t)start, bytes, kind};
    block_count++;
    return start;
}

void *machine_alloc(size_t bytes)
{
    return machine_map(bytes, (struct isa_page){.place = ISA_DEVICE, .writable = true});
}

struct isa_page *machine_kind(const void *block)
{
    return &find_block((uintptr_t)block)->kind;
}

static const unsigned char *map_file(const char *path)
{
    int file = open(path, O_RDONLY);
    void *start = mmap(NULL, IMAGE_BYTES, PROT_READ, MAP_PRIVATE, file, 0);
    if (start == MAP_FAILED)
        err(1, "%s", path);
    close(file);
    return start;
}

static unsigned char *load_segments(const unsigned char *file)
{
    const Elf64_Ehdr *header = (const void *)file;
    const Elf64_Phdr *segments = (const void *)(file + header->e_phoff);
    unsigned char *image = machine_alloc(IMAGE_BYTES);
    for (unsigned i = 0; i < header->e_phnum; i++)
        if (segments[i].p_type == PT_LOAD)
            memcpy(image + segments[i].p_vaddr, file + segments[i].p_offset, segments[i].p_filesz);
    return image;
}

static uint64_t find_symbol(const unsigned char *file, const char *name)
{
    const Elf64_Ehdr *header = (const void *)file;
    const Elf64_Shdr *sections = (const void *)(file + header->e_shoff);
    for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
        if (table->sh_type != SHT_DYNSYM)
            continue;
        const Elf64_Sym *symbols = (const void *)(file + table->sh_offset);
        const char *names = (const char *)file + sections[table->sh_link].sh_offset;
        for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++)
            if (strcmp(names + symbols[i].st_name, name) == 0)
                return symbols[i].st_value;
    }
    errx(1, "no symbol %s", name);
}

struct isa_dispatch machine_kernel(const char *name, uint32_t items, const uint64_t *arguments,
                                   size_t count)
{
    static const unsigned char *file, *image;
    if (!file) {
        file = map_file(MACHINE_KERNELS);
        image = load_segments(file);
    }
    char symbol[64];
    snprintf(symbol, sizeof symbol, "%s.kd", name);
    const struct isa_descriptor *descriptor = (const void *)(image + find_symbol(file, symbol));
    return (struct isa_dispatch){
        .descriptor = (uintptr_t)descriptor,
        .arguments = (uintptr_t)memcpy(machine_alloc(ISA_PAGE_BYTES), arguments, count * 8),
        .grid = {items, 1, 1},
        .workgroup = {256, 1, 1},
        .translate_after = RUNS_BEFORE_TRANSLATION,
        .lds_bytes = descriptor->lds_bytes,
        .private_bytes = descriptor->private_bytes,
    };
}

struct isa_dispatch machine_code(const uint32_t *code, const void *arguments)
{
    static struct isa_descriptor *descriptor;
    if (!descriptor)
        descriptor = machine_alloc(sizeof *descriptor);
    *descriptor = (struct isa_descriptor){
        .entry_offset = (intptr_t)code - (intptr_t)descriptor,
        .rsrc1 = KEEPS_DENORMALS,
        .rsrc2 = TWO_USER_SGPRS,
        .properties = ARGUMENTS_ONLY,
    };
    return (struct isa_dispatch){.descriptor = (uintptr_t)descriptor,
                                 .arguments = (uintptr_t)arguments,
                                 .grid = {ISA_LANES, 1, 1},
                                 .workgroup = {ISA_LANES, 1, 1},
                                 .translate_after = RUNS_BEFORE_TRANSLATION};
}

struct isa_result machine_run(struct isa_dispatch dispatch)
{
    struct isa_result result;
    isa_run(&dispatch, &machine_memory, &result);
    return result;
}

uint64_t machine_random(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return (*seed ^ *seed >> 32) * 0xd6e8feb86659fd93u ^ *seed >> 29;
}

uint32_t *machine_append_random(enum isa_target target, uint32_t *code, uint64_t *seed)
{
    static const uint32_t prefixes[][2] = {
        {0x00000000, 0x7fffffff}, {0x7e000000, 0x01ffffff}, {0x000000f9, 0x7ffffe00},
        {0x000000fa, 0x7ffffe00}, {0x80000000, 0x3fffffff}, {0xbe800000, 0x007f3fff},
        {0xc0000000, 0x007fffff}, {0xd0000000, 0x03ffffff}, {0xd3800000, 0x007fffff},
        {0xd8000000, 0x03fe00ff}, {0xdc000000, 0x03ffe0ff}, {0xe0000000, 0x01fff0ff},
    };
    const uint32_t *prefix = prefixes[machine_random(seed) % (sizeof prefixes / sizeof *prefixes)];
    for (;;) {
        code[0] = prefix[0] | ((uint32_t)machine_random(seed) & prefix[1]);
        code[1] = (uint32_t)machine_random(seed);
        struct isa_instruction instruction;
        char name[ISA_NAME_BYTES];
        isa_decode(target, code[0], code[1], &instruction);
        isa_name(&instruction, name);
        if (instruction.run && !strstr(name, "branch") && !strstr(name, "pc_b64") &&
            !strstr(name, "call") && !strstr(name, "gws"))
            return code + instruction.bytes / 4;
    }
}
