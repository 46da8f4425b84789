/* Between the staging area and global memory, LDS or private memory. */
#include "emu/isa/core/access.h"
#include "emu/isa/core/traffic.h"

enum { CHUNK = 64, ROW_BYTES = ISA_LANES * 4 };

/* With constant @p bytes and @p write, this is one move. */
ALWAYS_INLINE void move(unsigned char *memory, unsigned char *staged, size_t bytes, bool write)
{
    memcpy(write ? memory : staged, write ? staged : memory, bytes);
}

/* The C library's memcpy may store a word twice, which could undo another thread's atomic. */
ALWAYS_INLINE void move_run(unsigned char *memory, unsigned char *staged, size_t bytes, bool write)
{
    size_t done = 0;
    for (; bytes - done >= CHUNK; done += CHUNK)
        move(memory + done, staged + done, CHUNK, write);
    for (; bytes - done >= 8; done += 8)
        move(memory + done, staged + done, 8, write);
    for (size_t part = 4; part; part /= 2)
        if (bytes - done >= part) {
            move(memory + done, staged + done, part, write);
            done += part;
        }
}

ALWAYS_INLINE enum isa_step move_global(struct tally *tally, uint64_t address,
                                        unsigned char *staged, unsigned bytes, bool write)
{
    struct isa_core *core = tally->wave->core;
    while (bytes) {
        const struct isa_page *page = isa_tlb_find(&core->tlb, address, write);
        if (!page)
            return isa_fault(&core->result, address, write);
        unsigned part = isa_within_page(address, bytes);
        read_ahead(page, address % ISA_PAGE_BYTES, part);
        move_run(page->host + address % ISA_PAGE_BYTES, staged, part, write);
        count_visit(tally, page, sectors_of(address % ISA_PAGE_BYTES, part), part, write);
        address += part;
        staged += part;
        bytes -= part;
    }
    return ISA_NEXT;
}

ALWAYS_INLINE bool all_alike(const uint64_t *address)
{
    uint64_t stray = 0;
    for (size_t lane = 0; lane < ISA_LANES; lane++)
        stray |= address[lane] ^ address[0];
    return !stray;
}

ALWAYS_INLINE enum isa_step scatter_global(struct tally *tally, struct isa_access *access,
                                           unsigned bytes, bool write)
{
    struct isa_core *core = tally->wave->core;
    for (uint64_t left = access->global; left;) {
        unsigned lane = first_lane(left);
        uint64_t address = access->address[lane], start = address - address % ISA_PAGE_BYTES;
        if (isa_within_page(address, bytes) < bytes) {
            if (move_global(tally, address, &access->data.bytes[lane * bytes], bytes, write))
                return ISA_STOPPED;
            left &= left - 1;
            continue;
        }
        const struct isa_page *page = isa_tlb_find(&core->tlb, address, write);
        if (!page)
            return isa_fault(&core->result, address, write);
        unsigned char *host = page->host;
        uint64_t before = left, sectors = 0;
        for (; left; left &= left - 1) {
            lane = first_lane(left);
            uint64_t offset = access->address[lane] - start;
            if (offset > ISA_PAGE_BYTES - bytes)
                break;
            move(host + offset, &access->data.bytes[lane * bytes], bytes, write);
            sectors |= UINT64_C(1) << offset / ISA_SECTOR_BYTES;
        }
        count_visit(tally, page, sectors, count_lanes(before ^ left) * bytes, write);
    }
    return ISA_NEXT;
}

ALWAYS_INLINE enum isa_step transfer_global(struct isa_wave *wave, struct isa_access *access,
                                            unsigned bytes, bool write)
{
    struct tally tally = {.wave = wave, .time = (uint32_t)wave->cycles};
    isa_tlb_refresh(&wave->core->tlb);
    enum isa_step step = access->is_run ? move_global(&tally, access->address[0],
                                                      access->data.bytes, ISA_LANES * bytes, write)
                                        : scatter_global(&tally, access, bytes, write);
    settle(&tally, write);
    return step;
}

ALWAYS_INLINE void transfer_lds(struct isa_wave *wave, struct isa_access *access, size_t bytes,
                                bool write)
{
    unsigned char *lds = wave->lds;
    size_t size = wave->lds_bytes, first = (uint32_t)access->address[0];
    count_lds(wave, access->lds,
              (uint32_t)(access->address[second_lane(access->lds)] -
                         access->address[first_lane(access->lds)]),
              bytes);
    if (access->is_run && first + ISA_LANES * bytes <= size) {
        move_run(lds + first, access->data.bytes, ISA_LANES * bytes, write);
        return;
    }
    for (uint64_t left = access->lds; left; left &= left - 1) {
        unsigned char *staged = &access->data.bytes[first_lane(left) * bytes];
        size_t offset = (uint32_t)access->address[first_lane(left)];
        if (offset + bytes <= size)
            move(lds + offset, staged, bytes, write);
        else if (!write)
            memset(staged, 0, bytes);
    }
}

ALWAYS_INLINE unsigned char *private_byte(struct isa_wave *wave, size_t lane, size_t offset)
{
    return wave->scratch + offset / 4 * ROW_BYTES + lane * 4 + offset % 4;
}

/* Spills and unoptimised code use whole words at the same offset in every lane: rows. */
ALWAYS_INLINE bool transfer_private_rows(struct isa_wave *wave, struct isa_access *access,
                                         size_t words, bool write)
{
    size_t offset = (uint32_t)access->address[0];
    if (offset % 4 || offset + 4 * words > wave->private_bytes || !all_alike(access->address))
        return false;
    uint32_t *rows = (uint32_t *)private_byte(wave, 0, offset), *staged = access->data.words;
    alignas(64) uint32_t split[ISA_MAX_LANE_WORDS * ISA_LANES];
    if (words == 1) {
        merge_rows(write ? rows : staged, write ? staged : rows, 1, access->scratch);
    } else if (write) {
        split_words(split, staged, words);
        merge_rows(rows, split, (unsigned)words, access->scratch);
    } else if (access->scratch == isa_exec(wave)) { /* No other space has staged anything. */
        join_words(staged, rows, words);
    } else {
        return false;
    }
    return true;
}

ALWAYS_INLINE enum isa_step transfer_private(struct isa_wave *wave, struct isa_access *access,
                                             size_t bytes, bool write)
{
    if (bytes % 4 == 0 && transfer_private_rows(wave, access, bytes / 4, write))
        return ISA_NEXT;
    for (uint64_t left = access->scratch; left; left &= left - 1) {
        size_t lane = first_lane(left), offset = (uint32_t)access->address[lane];
        if (offset + bytes > wave->private_bytes)
            return isa_fault(&wave->core->result, ISA_SCRATCH_APERTURE + offset, write);
        unsigned char *staged = &access->data.bytes[lane * bytes];
        if (offset % 4 == 0 && bytes % 4 == 0)
            for (size_t done = 0; done < bytes; done += 4)
                move(private_byte(wave, lane, offset + done), staged + done, 4, write);
        else
            for (size_t done = 0; done < bytes; done++)
                move(private_byte(wave, lane, offset + done), staged + done, 1, write);
    }
    return ISA_NEXT;
}

ALWAYS_INLINE enum isa_step transfer(struct isa_wave *wave, struct isa_access *access,
                                     unsigned bytes, bool write)
{
    if (access->lds)
        transfer_lds(wave, access, bytes, write);
    if (access->scratch && transfer_private(wave, access, bytes, write) != ISA_NEXT)
        return ISA_STOPPED;
    return access->global ? transfer_global(wave, access, bytes, write) : ISA_NEXT;
}

/* Has the compiler specialise all of the above for each size. */
ALWAYS_INLINE enum isa_step transfer_sized(struct isa_wave *wave, struct isa_access *access,
                                           bool write)
{
    switch (access->bytes) {
    case 1:
        return transfer(wave, access, 1, write);
    case 2:
        return transfer(wave, access, 2, write);
    case 4:
        return transfer(wave, access, 4, write);
    case 8:
        return transfer(wave, access, 8, write);
    case 12:
        return transfer(wave, access, 12, write);
    default:
        return transfer(wave, access, 16, write);
    }
}

enum isa_step isa_transfer(struct isa_wave *wave, struct isa_access *access, bool write)
{
    wave->clock_pc = 0;
    return write ? transfer_sized(wave, access, true) : transfer_sized(wave, access, false);
}
