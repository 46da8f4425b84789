#include "tracer/metadata.h"

#include "base/util.h"

#include <elf.h>
#include <string.h>

enum { NT_AMDGPU_METADATA = 32 };

/** A read past the end empties the cursor, and gives zeros. */
struct cursor {
    const unsigned char *at;
    size_t left;
};

enum shape { END, NUMBER, BYTES, ARRAY, MAP };

struct item {
    enum shape shape;
    uint64_t size; /**< A number's value, or the count of bytes, elements or pairs. */
    const char *text;
};

static const unsigned char *take(struct cursor *cursor, uint64_t bytes)
{
    const unsigned char *start = cursor->at;
    if (bytes > cursor->left) {
        cursor->left = 0;
        return NULL;
    }
    cursor->at += bytes;
    cursor->left -= bytes;
    return start;
}

static bool fetch(struct cursor file, uint64_t offset, void *to, size_t bytes)
{
    const unsigned char *from = take(&file, offset) ? take(&file, bytes) : NULL;
    return from && memcpy(to, from, bytes);
}

static uint64_t take_number(struct cursor *cursor, unsigned bytes)
{
    const unsigned char *digits = take(cursor, bytes);
    uint64_t number = 0;
    for (unsigned i = 0; digits && i < bytes; i++)
        number = number << 8 | digits[i];
    return number;
}

static struct item take_item(struct cursor *cursor)
{
    /* An item's size is either in its tag, or in the bytes that follow. In a row of this table,
     * each tag has twice as many size bytes as the one before. */
    static const struct {
        unsigned char first, last, shape, size_bytes;
    } tags[] = {
        {0x00, 0x7f, NUMBER, 0}, {0x80, 0x8f, MAP, 0},    {0x90, 0x9f, ARRAY, 0},
        {0xa0, 0xbf, BYTES, 0},  {0xc0, 0xc3, NUMBER, 0}, {0xc4, 0xc6, BYTES, 1},
        {0xca, 0xcb, NUMBER, 4}, {0xcc, 0xcf, NUMBER, 1}, {0xd0, 0xd3, NUMBER, 1},
        {0xd9, 0xdb, BYTES, 1},  {0xdc, 0xdd, ARRAY, 2},  {0xde, 0xdf, MAP, 2},
        {0xe0, 0xff, NUMBER, 0},
    };
    const unsigned char *tag = take(cursor, 1);
    for (size_t i = 0; tag && i < UMX_COUNT(tags); i++) {
        if (*tag < tags[i].first || *tag > tags[i].last)
            continue;
        struct item item = {tags[i].shape, (uint64_t)(*tag - tags[i].first), NULL};
        if (tags[i].size_bytes)
            item.size = take_number(cursor, (unsigned)tags[i].size_bytes << item.size);
        if (item.shape == BYTES && !(item.text = (const char *)take(cursor, item.size)))
            break;
        return item;
    }
    cursor->left = 0;
    return (struct item){END, 0, NULL};
}

/** Takes an item with all that it holds. */
static struct item take_whole(struct cursor *cursor)
{
    struct item first = take_item(cursor), item = first;
    for (uint64_t pending = 0;; pending--) {
        pending += item.shape == ARRAY ? item.size : item.shape == MAP ? 2 * item.size : 0;
        if (!pending || !cursor->left)
            return first;
        item = take_item(cursor);
    }
}

static uint64_t take_count(struct cursor *cursor, enum shape shape)
{
    struct item item = take_item(cursor);
    if (item.shape != shape || item.size > cursor->left)
        return cursor->left = 0;
    return item.size;
}

static bool is(struct item item, const char *text)
{
    return item.text && item.size == strlen(text) && memcmp(item.text, text, item.size) == 0;
}

static void take_argument(struct cursor *cursor, uint16_t index, struct kernel_metadata *kernel)
{
    struct argument argument = {.index = index};
    bool by_value = false;
    for (uint64_t pairs = take_count(cursor, MAP); pairs; pairs--) {
        struct item key = take_whole(cursor), value = take_whole(cursor);
        if (is(key, ".offset"))
            argument.offset = (uint32_t)value.size;
        if (is(key, ".size"))
            argument.bytes = (uint32_t)value.size;
        if (is(key, ".value_kind")) {
            argument.is_pointer = is(value, "global_buffer");
            by_value = is(value, "by_value");
        }
    }
    if ((argument.is_pointer || by_value) && argument.bytes >= sizeof(uint64_t) &&
        kernel->count < METADATA_MOST_ARGUMENTS)
        kernel->arguments[kernel->count++] = argument;
}

static void take_kernel(struct cursor *cursor, struct kernel_metadata *kernel)
{
    kernel->name = NULL;
    kernel->count = 0;
    for (uint64_t pairs = take_count(cursor, MAP); pairs; pairs--) {
        struct item key = take_whole(cursor);
        if (is(key, ".args")) {
            for (uint64_t i = 0, count = take_count(cursor, ARRAY); i < count; i++)
                take_argument(cursor, (uint16_t)i, kernel);
            continue;
        }
        struct item value = take_whole(cursor);
        if (is(key, ".name")) {
            kernel->name = value.text;
            kernel->name_bytes = value.size;
        }
    }
}

static struct cursor find_in_notes(struct cursor notes)
{
    Elf64_Nhdr note;
    while (fetch(notes, 0, &note, sizeof note)) {
        take(&notes, sizeof note + umx_round_up(note.n_namesz, 4));
        if (note.n_type == NT_AMDGPU_METADATA && note.n_descsz <= notes.left)
            return (struct cursor){notes.at, note.n_descsz};
        take(&notes, umx_round_up(note.n_descsz, 4));
    }
    return (struct cursor){0};
}

static struct cursor find_metadata(struct cursor file)
{
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    struct cursor found = {0};
    if (!fetch(file, 0, &header, sizeof header) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return found;
    for (unsigned i = 0; i < header.e_phnum && !found.left; i++) {
        struct cursor rest = file;
        if (fetch(file, header.e_phoff + i * sizeof segment, &segment, sizeof segment) &&
            segment.p_type == PT_NOTE && take(&rest, segment.p_offset) &&
            segment.p_filesz <= rest.left)
            found = find_in_notes((struct cursor){rest.at, segment.p_filesz});
    }
    return found;
}

void metadata_visit(const void *elf, size_t bytes,
                    void (*visit)(const struct kernel_metadata *kernel, void *context),
                    void *context)
{
    struct cursor cursor = find_metadata((struct cursor){elf, bytes});
    struct kernel_metadata kernel;
    for (uint64_t pairs = take_count(&cursor, MAP); pairs; pairs--) {
        if (!is(take_whole(&cursor), "amdhsa.kernels")) {
            take_whole(&cursor);
            continue;
        }
        for (uint64_t count = take_count(&cursor, ARRAY); count; count--) {
            take_kernel(&cursor, &kernel);
            if (kernel.name)
                visit(&kernel, context);
        }
    }
}
